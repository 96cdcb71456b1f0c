"""The lines of a text file, each of which knows where it is."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from townsfolk.formats.values import Floats, FormatError

_LARGEST = 1e12


class Line(NamedTuple):
    file: str
    position: int  # counted from 1
    text: str

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.position}"

    def error(self, text: str) -> FormatError:
        return FormatError(f"{self.where}: {text}")

    def numbers(self, part: str | None = None) -> Floats:
        """The numbers between white space. Some exporters write them with a decimal comma."""
        words = (self.text if part is None else part).replace(",", ".").split()
        try:
            numbers = np.array(words, np.float64)
        except ValueError:
            numbers = np.array([_number(word) for word in words])
        if len(wrong := np.flatnonzero(~(np.abs(numbers) < _LARGEST))):
            word = (self.text if part is None else part).split()[wrong[0]]
            raise self.error(f'"{word[:40]}" is not a usable number. Correct it.')
        return numbers

    def number(self, part: str) -> float:
        if not (words := part.split()):
            raise self.error("a number is missing. Add it.")
        return float(self.numbers(words[0])[0])


def lines_of(text: str, file: str) -> Iterator[Line]:
    """Those that hold something other than a comment."""
    for position, line in enumerate(text.split("\n"), 1):
        if (line := line.strip().strip("\0\x1a")) and not line.startswith(("#", "//")):
            yield Line(file, position, line)


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan
