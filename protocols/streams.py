"""The topics that townsfolk's own clients publish, and what an entry of each holds."""

from typing import Final

import numpy as np
from msgspec import Struct

SCENES: Final = "scenes"  # scene name -> Scene
PEOPLE: Final = "people"  # person's name -> Person
MOTION: Final = "motion"  # WHD's name -> Motion
ROUTES: Final = "routes"  # walker's name -> Way

# One person in `Motion.rows`: 32 bytes, little-endian.
MOTION_ROW: Final = np.dtype(
    [
        ("id", "<u4"),
        ("level", "<i4"),
        ("x", "<f4"),
        ("y", "<f4"),
        ("z", "<f4"),
        ("heading", "<f4"),  # radians anticlockwise from east
        ("speed", "<f4"),  # m/s
        ("phase", "<f4"),  # of the gait cycle, 0 to 1
    ]
)


class Scene(Struct, frozen=True, kw_only=True):
    origin: tuple[float, float] | None  # longitude and latitude of x = 0, y = 0
    centre: tuple[float, float, float]  # where to look first
    credit: str
    revision: int  # its assets change when this does


class Person(Struct, frozen=True, kw_only=True):
    whd: str  # the entry of `motion` that holds this person
    id: int  # and the row in it
    scene: str
    body: str
    doing: str  # in words


class Motion(Struct, frozen=True, kw_only=True):
    """Everybody in one WHD. It is sent again after each step in which somebody moved."""

    time: float
    rows: bytes


class Way(Struct, frozen=True, kw_only=True):
    """A path to walk."""

    scene: str
    points: list[tuple[float, float, float]]
    levels: list[int]  # of the stretch that starts at each point
    goal: str = ""  # in words
