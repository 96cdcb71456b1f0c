"""An area between two meridians and two parallels."""

import math
from typing import NamedTuple, Self

from townsfolk.protocols.errors import TownsfolkError

MAX_AREA = 150.0  # km²; Overpass is for small extracts
_KM_PER_DEGREE = 111.2


class Box(NamedTuple):
    west: float
    south: float
    east: float
    north: float

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            box = cls(*map(float, text.replace(",", " ").split()))
        except (TypeError, ValueError):
            box = cls(0, 0, 0, 0)
        if not (-180 <= box.west < box.east <= 180 and -90 <= box.south < box.north <= 90):
            raise TownsfolkError(
                f'"{text}" is no box. Give WEST,SOUTH,EAST,NORTH in degrees, '
                "such as 8.69,49.40,8.72,49.42."
            )
        if math.prod(box.size) > MAX_AREA:
            raise TownsfolkError(
                f"The box {box} covers {math.prod(box.size):,.0f} km², and at most {MAX_AREA:g} "
                "are downloaded. For more, build from an extract in .osm.pbf."
            )
        return box

    @classmethod
    def around(cls, longitude: float, latitude: float, kilometres: float) -> Self:
        """A square with sides of this length."""
        up = kilometres / 2 / _KM_PER_DEGREE
        across = up / math.cos(math.radians(latitude))
        west, east = max(longitude - across, -180), min(longitude + across, 180)
        return cls(west, max(latitude - up, -90), east, min(latitude + up, 90))

    @property
    def size(self) -> tuple[float, float]:
        """Kilometres from west to east, and from south to north."""
        shrink = math.cos(math.radians((self.south + self.north) / 2))
        width, height = (self.east - self.west) * shrink, self.north - self.south
        return width * _KM_PER_DEGREE, height * _KM_PER_DEGREE

    def clipped(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def __str__(self) -> str:
        return ",".join(f"{degrees:.5f}" for degrees in self)
