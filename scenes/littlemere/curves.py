"""The lines of a town plan, in metres: bends, ovals, and plots along a street."""

import math
from collections.abc import Iterator
from itertools import pairwise

from shapely import LineString, Point

XY = tuple[float, float]

LEFT, RIGHT = 1, -1


class Curve:
    """A line from the first point to the last that rounds the corners between them."""

    def __init__(self, *corners: XY) -> None:
        self.points = _cut_corners(_cut_corners(list(corners)))
        self.line = LineString(self.points)

    def at(self, along: float, left: float = 0.0) -> XY:
        """The point `along` metres from the start and `left` metres to the side."""
        here, behind, ahead = (
            self.line.interpolate(max(along + step, 0.0)) for step in (0.0, -2.0, 2.0)
        )
        scale = left / behind.distance(ahead)
        return here.x - (ahead.y - behind.y) * scale, here.y + (ahead.x - behind.x) * scale

    def along(self, spot: XY) -> float:
        """How many metres from its start the line comes nearest to a spot."""
        return float(self.line.project(Point(spot)))

    def nearest(self, x: float, y: float) -> XY:
        """The point of the line that is nearest to a spot."""
        return self.at(self.along((x, y)))

    def beside(self, spot: XY, distance: float) -> XY:
        """The point `distance` metres from the line, towards `spot`."""
        along, side = self._locate(spot)
        return self.at(along, side * distance)

    def every(self, spacing: float, left: float) -> Iterator[XY]:
        """Points `spacing` metres apart, `left` metres to the side."""
        for step in range(int(self.line.length / spacing)):
            yield self.at((step + 0.5) * spacing, left)

    def plot(self, along: float, side: int, size: XY, setback: float) -> list[XY]:
        """A plot of (frontage, depth) that starts at `along`. Its first edge faces the line."""
        end, front, back = along + size[0], side * setback, side * (setback + size[1])
        return [
            self.at(along, front),
            self.at(end, front),
            self.at(end, back),
            self.at(along, back),
        ]

    def plot_at(self, spot: XY, size: XY, setback: float) -> list[XY]:
        """A rectangular plot that faces the stretch of the line next to `spot`, on that side."""
        along, side = self._locate(spot)
        start, end, *_ = self.plot(along - size[0] / 2, side, size, setback)
        return rectangle(start, end, side * size[1])

    def _locate(self, spot: XY) -> tuple[float, int]:
        along = self.along(spot)
        return along, min(LEFT, RIGHT, key=lambda side: math.dist(spot, self.at(along, side)))


def between(start: XY, end: XY, share: float = 0.5) -> XY:
    """The point that lies a `share` of the way from `start` to `end`."""
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def oval(centre: XY, radii: XY, corners: int = 16) -> list[XY]:
    """Points round an ellipse, anticlockwise from the east."""
    angles = (math.tau * corner / corners for corner in range(corners))
    return [
        (centre[0] + radii[0] * math.cos(a), centre[1] + radii[1] * math.sin(a)) for a in angles
    ]


def rectangle(start: XY, end: XY, depth: float) -> list[XY]:
    """The rectangle that lies to the left of its first edge, from `start` to `end`."""
    scale = depth / math.dist(start, end)
    east, north = (start[1] - end[1]) * scale, (end[0] - start[0]) * scale
    return [start, end, (end[0] + east, end[1] + north), (start[0] + east, start[1] + north)]


def _cut_corners(points: list[XY]) -> list[XY]:
    """One round of Chaikin's smoothing, which keeps both ends."""
    cuts = [between(a, b, share) for a, b in pairwise(points) for share in (0.25, 0.75)]
    return [points[0], *cuts[1:-1], points[-1]]
