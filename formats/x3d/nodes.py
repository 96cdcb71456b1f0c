"""The tree of nodes that all three encodings share.

No table of node types is needed: a field is kept as it was written, and whoever asks for it says
what kind of value it should be and what its default is.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from townsfolk.formats.values import Floats, FormatError, Indices

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"', re.DOTALL)
_TRUTH = {"true": 1.0, "false": 0.0}
_LARGEST = 1e30  # fields hold 32-bit numbers, and products of larger ones would overflow


@dataclass(slots=True, eq=False)
class Source:
    """A file, and the units that it declares."""

    name: str
    metres: float = 1.0  # in its unit of length
    radians: float = 1.0  # in its unit of angle


# Numbers (TRUE is 1), strings, nodes, or the text of an XML attribute, which may be the first two.
Value = Floats | tuple[str, ...] | tuple["Node", ...] | str


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """One node. Each USE of it is this same object, and no node holds itself."""

    type: str
    name: str  # its DEF name, or ""
    source: Source
    line: int
    fields: dict[str, Value] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<{self.type} {self.name}>"

    @property
    def where(self) -> str:
        return f"{self.source.name}, line {self.line}"

    def error(self, text: str) -> FormatError:
        return FormatError(f"{self.where}: {text}")

    def nodes(self, *names: str) -> list["Node"]:
        """The nodes in these fields, or in all fields if none is named."""
        values = [self.fields.get(name) for name in names or self.fields]
        return [n for v in values if isinstance(v, tuple) for n in v if isinstance(n, Node)]

    def node(self, name: str) -> "Node | None":
        return next(iter(self.nodes(name)), None)

    def strings(self, name: str) -> list[str]:
        value = self.fields.get(name)
        if isinstance(value, str):
            if value.lstrip().startswith('"'):
                return [unescaped(text) for text in _QUOTED.findall(value)]
            return [value] if value else []
        return [s for s in value if isinstance(s, str)] if isinstance(value, tuple) else []

    def string(self, name: str, default: str = "") -> str:
        return next(iter(self.strings(name)), default)

    def numbers(self, name: str, default: Sequence[float] = ()) -> Floats:
        """All the numbers of a field, in one row."""
        value = self.fields.get(name)
        if value is None:
            return np.array(default, np.float64)
        if isinstance(value, str):
            try:
                value = self.fields[name] = parse_numbers(value)
            except ValueError as error:
                raise self.error(f"in {name} of {self.type}, {error}.") from error
        if isinstance(value, tuple) and value:
            raise self.error(f"{name} of {self.type} must hold numbers.")
        return np.asarray(value, np.float64)

    def rows(self, name: str, width: int, default: Sequence[float] = ()) -> Floats:
        """(N, width) numbers, such as points."""
        numbers = self.numbers(name, default)
        if len(numbers) % width:
            raise self.error(
                f"{name} of {self.type} has {len(numbers)} numbers, but needs {width} for each "
                "value. Look for one that is missing."
            )
        return numbers.reshape(-1, width)

    def vector(self, name: str, *default: float) -> Floats:
        """One value of as many numbers as its default has."""
        rows = self.rows(name, len(default))
        return rows[0] if len(rows) else np.array(default, np.float64)

    def number(self, name: str, default: float) -> float:
        return float(self.vector(name, default)[0])

    def flag(self, name: str, default: bool) -> bool:
        return bool(self.number(name, default))

    def indices(self, name: str) -> Indices:
        return np.clip(self.numbers(name), -(2**32), 2**32).astype(np.int64)

    def angle(self, name: str) -> float:
        """In radians, whatever the file's unit."""
        return self.number(name, 0) * self.source.radians

    def rotations(self, name: str) -> Rotation:
        """The axis-and-angle values of a field: at least one, which is no turn by default."""
        rows = self.rows(name, 4)
        rows = rows if len(rows) else np.zeros((1, 4))
        lengths = np.linalg.norm(rows[:, :3], axis=1, keepdims=True)
        axes = rows[:, :3] / np.where(lengths > 0, lengths, 1)
        return Rotation.from_rotvec(axes * rows[:, 3:] * self.source.radians)

    def matrix(self) -> Floats:
        """The 4 x 4 matrix of a Transform, or of a node with its fields, such as a joint."""
        linear = np.diag(self.vector("scale", 1, 1, 1))
        if "scaleOrientation" in self.fields:
            axes = self.rotations("scaleOrientation").as_matrix()[0]
            linear = axes @ linear @ axes.T
        if "rotation" in self.fields:
            linear = self.rotations("rotation").as_matrix()[0] @ linear
        centre, matrix = self.vector("center", 0, 0, 0), np.eye(4)
        matrix[:3, :3] = linear
        matrix[:3, 3] = self.vector("translation", 0, 0, 0) + centre - linear @ centre
        return matrix


class Route(NamedTuple):
    """A ROUTE. Its fields are named without `set_` and `_changed`: "fraction", "value"."""

    source: Node
    output: str
    target: Node
    input: str


def event_field(name: str) -> str:
    return name.removeprefix("set_").removesuffix("_changed")


def descendants(roots: Iterable[Node]) -> Iterator[Node]:
    """The roots and every node below them, once each, in the file's order."""
    seen: set[Node] = set()
    waiting = list(roots)[::-1]
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            yield node
            waiting += reversed(node.nodes())


def unescaped(text: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", text)


def parse_numbers(text: str) -> Floats:
    """Numbers between white space or commas. Raises ValueError with the word that is none."""
    words = text.replace(",", " ").split()
    try:
        numbers = np.array(words, np.float64)
    except ValueError:
        numbers = np.array([_number(word) for word in words])
    if len(wild := np.flatnonzero(~(np.abs(numbers) < _LARGEST))):
        raise ValueError(f'"{words[wild[0]][:40]}" is not a usable number')
    return numbers


def _number(word: str) -> float:
    word = word.lower()
    try:
        return _TRUTH[word] if word in _TRUTH else float(int(word, 16) if "0x" in word else word)
    except (ValueError, OverflowError):
        raise ValueError(f'"{word[:40]}" is not a number') from None
