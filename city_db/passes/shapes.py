"""Plane geometry that the passes share."""

from collections.abc import Iterable, Sequence
from typing import Generic, Literal, Protocol, TypeVar

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import LineString, MultiPolygon, Polygon, STRtree
from shapely.geometry.base import BaseGeometry

Vector = NDArray[np.float64]
Shapes = NDArray[np.object_]

ARC_STEPS = 2  # segments in a quarter circle; more would only add triangles


def array_of(shapes: Iterable[BaseGeometry]) -> Shapes:
    """An array of shapes that is one of objects even when it is empty."""
    return np.fromiter(shapes, object)


def points_at(coordinates: Vector) -> Shapes:
    """Points from (N, 2) coordinates."""
    return np.asarray(shapely.points(coordinates))


def segments(starts: Vector, ends: Vector) -> Shapes:
    """Straight lines from (N, 2) starts to (N, 2) ends."""
    return np.asarray(shapely.linestrings(np.stack([starts, ends], axis=1)))


def polygons(shape: BaseGeometry) -> list[Polygon]:
    """The polygons in any shape."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return [part for part in parts if isinstance(part, Polygon) and not part.is_empty]


def polygonal(shape: BaseGeometry) -> BaseGeometry:
    """A shape without its stray lines and points."""
    parts = polygons(shape)
    return parts[0] if len(parts) == 1 else MultiPolygon(parts)


def grown(
    shape: BaseGeometry, metres: float, cap: Literal["round", "flat"] = "round"
) -> BaseGeometry:
    """Everything within about `metres` of a shape."""
    return shapely.buffer(shape, metres, quad_segs=ARC_STEPS, cap_style=cap)


def cross(a: Vector, b: Vector) -> Vector:
    """The cross product of (..., 2) vectors: positive where `b` turns left from `a`."""
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def frame_at(line: LineString, distance: float) -> tuple[Vector, Vector]:
    """The point at `distance` along a line, and the unit vector to the left of the line there."""
    points = shapely.get_coordinates(line)
    steps = np.diff(points, axis=0)
    lengths = np.hypot(*steps.T)
    ends = np.cumsum(lengths)
    index = min(int(np.searchsorted(ends, max(distance, 1e-9))), len(steps) - 1)
    ahead = steps[index] / max(lengths[index], 1e-9)
    return points[index + 1] - ahead * (ends[index] - distance), np.array([-ahead[1], ahead[0]])


def across(line: LineString, distance: float, left: float, right: float) -> LineString:
    """The segment square to a line at `distance` along it, from its left to its right."""
    point, normal = frame_at(line, distance)
    return LineString([point + normal * left, point - normal * right])


class _Located(Protocol):
    @property
    def shape(self) -> BaseGeometry: ...

    @property
    def level(self) -> int: ...


Item = TypeVar("Item", bound=_Located)


class Index(Generic[Item]):
    """Finds things by where they are."""

    def __init__(self, items: Iterable[Item]) -> None:
        self.items: Sequence[Item] = list(items)
        self._tree = STRtree([item.shape for item in self.items])

    def near(self, shape: BaseGeometry, level: int | None, metres: float = 0.0) -> list[Item]:
        """The things within `metres` of a shape, on one level or (None) on any, in given order."""
        if metres:
            found = self._tree.query(shape, "dwithin", metres)
        else:
            found = self._tree.query(shape, "intersects")
        items = (self.items[number] for number in sorted(found.tolist()))
        return [item for item in items if level is None or item.level == level]

    def union_near(
        self, shape: BaseGeometry, level: int | None, metres: float = 0.0
    ) -> BaseGeometry:
        """The union of the shapes of `near`."""
        return shapely.union_all([item.shape for item in self.near(shape, level, metres)])
