"""Where something is."""

from typing import NamedTuple


class Position(NamedTuple):
    """A point of a scene, in metres east (x), north (y) and up (z) of the scene's origin.

    The level tells apart surfaces that lie over each other: 0 is the ground, a bridge or an upper
    floor is above 0, and a tunnel is below.
    """

    scene: str
    level: int
    x: float
    y: float
    z: float
