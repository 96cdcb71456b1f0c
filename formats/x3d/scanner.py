"""The words, numbers and strings of VRML97 and ClassicVRML."""

import re

from townsfolk.formats.values import Floats, FormatError
from townsfolk.formats.x3d.nodes import parse_numbers, unescaped

_BLANK = re.compile(r"(?:[\s,\x00-\x1f\ufeff]++|#/\*.*?\*/#|#[^\n]*+)*+", re.DOTALL)
_WORD = re.compile(r'[^\s,\x00-\x1f\[\]{}"#]++')
_NUMBERS = re.compile(r"(?:[-+.0-9][-+.\w]*+[\s,]*+)++")  # a whole run at once, for speed
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"', re.DOTALL)


class Scanner:
    """A position in the text, always at the start of something that matters."""

    def __init__(self, text: str, name: str) -> None:
        self._text, self._name = text, name
        self._at = 0
        self.line = 1
        self._advance(0)

    @property
    def next(self) -> str:
        """The next character; none at the end."""
        return self._text[self._at : self._at + 1]

    @property
    def next_word(self) -> str:
        found = _WORD.match(self._text, self._at)
        return found[0] if found else ""

    @property
    def at_number(self) -> bool:
        return self.next != "" and self.next in "+-.0123456789"

    def accept(self, token: str) -> bool:
        """Pass over a keyword or a bracket, if it is next."""
        if found := token == (self.next_word or self.next):
            self._advance(self._at + len(token))
        return found

    def expect(self, token: str, purpose: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f'"{token}" {purpose}')

    def word(self, wanted: str) -> str:
        if not (word := self.next_word):
            raise self.unexpected(wanted)
        self._advance(self._at + len(word))
        return word

    def string(self) -> str:
        if not (found := _STRING.match(self._text, self._at)):
            raise self.unexpected("a string between quotes")
        self._advance(found.end())
        return unescaped(found[1])

    def numbers(self) -> Floats:
        """All the numbers up to the next thing that is none."""
        runs, line = [], self.line
        while found := _NUMBERS.match(self._text, self._at):
            runs.append(found[0])
            self._advance(found.end())
        if not runs:
            raise self.unexpected("a number")
        try:
            return parse_numbers(" ".join(runs))
        except ValueError as error:
            raise FormatError(f"{self._name}, line {line}: {error}. Correct it.") from error

    def unexpected(self, wanted: str) -> FormatError:
        found = f'"{(self.next_word or self.next)[:40]}"' if self.next else "the end of the file"
        return FormatError(
            f"{self._name}, line {self.line}: expected {wanted}, but found {found}. "
            "Check the brackets and quotes before it, or export the file again."
        )

    def _advance(self, to: int) -> None:
        blank = _BLANK.match(self._text, to)
        end = blank.end() if blank else to
        self.line += self._text.count("\n", self._at, end)
        self._at = end
