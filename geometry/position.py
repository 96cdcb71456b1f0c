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

    @classmethod
    def of(cls, scene: object, level: float, x: float, y: float, z: float) -> "Position":
        """The position of five values from a message, where 1 and 1.0 are the same number."""
        return cls(str(scene), int(level), float(x), float(y), float(z))
