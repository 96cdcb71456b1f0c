"""The library of gestures: one TOML file of keys for each, which fits any body.

Sides are relative: "out" is towards the side of the hand that moves, so each plays on either hand.
"""

import tomllib
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import msgspec

from townsfolk.formats.values import Vector
from townsfolk.protocols.errors import TownsfolkError

VERSION = 1
_FOLDER = Path(__file__).parent
NAMES = tuple(sorted(path.stem.replace("_", " ") for path in _FOLDER.glob("*.toml")))

Landmark = Literal["eyes", "brow", "chin", "ear", "shoulder", "chest", "belly", "waist"]
Way = Literal["out", "in", "up", "down", "ahead", "back"]
Curls = tuple[float, float, float, float, float]

_WAYS: dict[Way, Vector] = {
    "out": (1, 0, 0),
    "in": (-1, 0, 0),
    "up": (0, 1, 0),
    "down": (0, -1, 0),
    "ahead": (0, 0, 1),
    "back": (0, 0, -1),
}


class Key(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Some channels at one time. Each channel runs smoothly through the keys that name it."""

    time: float  # s
    hips: float | None = None  # degrees forward
    chest: Vector | None = None  # degrees bent forward, turned out and leant out
    head: Vector | None = None  # likewise
    shoulders: float | None = None  # degrees raised
    hand: tuple[Landmark, float, float, float] | None = None  # arm lengths out, up and ahead
    palm: Way | Vector | None = None  # the way it faces: out, up and ahead
    fingers: Way | Vector | None = None  # the way they point
    curl: float | Curls | None = None  # -1 spread, 0 straight, 1 a fist; of all, or thumb first
    elbow: float | None = None  # degrees lifted outward

    @staticmethod
    def direction(way: Way | Vector) -> Vector:
        return _WAYS[way] if isinstance(way, str) else way

    @staticmethod
    def curls(curl: float | Curls) -> tuple[float, ...]:
        return curl if isinstance(curl, tuple) else (curl,) * 5


class Score(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A gesture as it is written. It sets out from the pose below, and ends there."""

    version: int
    about: str
    seconds: float
    keys: tuple[Key, ...]
    both_hands: bool = False  # the other hand mirrors the one that leads

    def __post_init__(self) -> None:
        times = [0, *(key.time for key in self.keys), self.seconds]
        if not all(earlier < later for earlier, later in pairwise(times)):
            raise ValueError("the times of its keys must rise, between 0 and its seconds")
        if len({bool(self.channel(name)[0]) for name in ("hand", "palm", "fingers")}) > 1:
            raise ValueError("a hand needs all of hand, palm and fingers")

    def channel(self, name: str) -> tuple[list[float], list[Any]]:
        """The times and the values of the keys that name it."""
        keys = [key for key in self.keys if getattr(key, name) is not None]
        return [key.time for key in keys], [getattr(key, name) for key in keys]


@cache
def load_gesture(name: str) -> Score:
    """One of NAMES."""
    if name not in NAMES:
        raise TownsfolkError(f"There is no gesture {name!r}. Try one of: {', '.join(NAMES)}.")
    path = _FOLDER / f"{name.replace(' ', '_')}.toml"
    return read_gesture(path.read_text("utf-8-sig"), path.name)


def read_gesture(text: str, source: str) -> Score:
    """The gesture that a TOML text describes. `source` names it in errors."""
    try:
        content = tomllib.loads(text)
        if content.get("version") != VERSION:
            raise ValueError(f"it needs the line version = {VERSION}")
        return msgspec.convert(content, Score)
    except (ValueError, msgspec.ValidationError) as error:
        raise TownsfolkError(f"{source} is not a sound gesture: {error}.") from error
