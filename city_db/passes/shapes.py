"""Plane geometry that the passes share."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Generic, Literal, Protocol, TypeVar

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import LineString, MultiPolygon, Polygon, STRtree
from shapely.geometry.base import BaseGeometry, BaseMultipartGeometry

Vector = NDArray[np.float64]
Numbers = NDArray[np.int64]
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


def edges_of(shapes: Shapes) -> tuple[Vector, Vector]:
    """The (N, 2) starts and ends of all edges of polygons and multipolygons."""
    rings = shapely.get_rings(shapely.get_parts(shapes))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    starts = np.flatnonzero(ring[:-1] == ring[1:])
    return points[starts], points[starts + 1]


def runs(starts: Numbers, stops: Numbers) -> tuple[Numbers, Numbers]:
    """All numbers of many ranges: for each, the row of its range and the number itself."""
    counts = stops - starts
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) + (stops - np.cumsum(counts))[rows]


def previous_in_run(keys: Numbers) -> Numbers:
    """The row before each, where every run of equal keys is closed into a ring."""
    previous = np.arange(len(keys)) - 1
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    previous[firsts] = np.append(firsts[1:], len(keys)) - 1
    return previous


def polygons(shape: BaseGeometry) -> list[Polygon]:
    """The polygons in any shape."""
    if isinstance(shape, Polygon):
        return [] if shape.is_empty else [shape]
    if not isinstance(shape, BaseMultipartGeometry):
        return []
    return [polygon for part in shapely.get_parts(shape) for polygon in polygons(part)]


def polygonal(shape: BaseGeometry) -> BaseGeometry:
    """A shape without its stray lines and points."""
    parts = polygons(shape)
    return parts[0] if len(parts) == 1 else MultiPolygon(parts)


def united(shapes: Sequence[BaseGeometry]) -> BaseGeometry:
    """The union of valid shapes, at no cost if there is only one."""
    return shapes[0] if len(shapes) == 1 else shapely.union_all(shapes)


def grown(
    shape: BaseGeometry, metres: float, cap: Literal["round", "flat"] = "round"
) -> BaseGeometry:
    """Everything within about `metres` of a shape."""
    return shapely.buffer(shape, metres, quad_segs=ARC_STEPS, cap_style=cap)


def cross(a: Vector, b: Vector) -> Vector:
    """The cross product of (..., 2) vectors: positive where `b` turns left from `a`."""
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def dot(a: Vector, b: Vector) -> Vector:
    """The dot product of (..., 2) vectors."""
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def frame_at(line: LineString, distance: float) -> tuple[Vector, Vector]:
    """The point at `distance` along a line, and the unit vector to the left of the line there."""
    points = shapely.get_coordinates(line).tolist()
    for start, end in pairwise(points):  # lines are short, and NumPy would take longer to start
        length = math.dist(start, end)
        distance -= length
        if distance <= 0 and length:
            break
    x, y = ((end[axis] - start[axis]) / max(length, 1e-9) for axis in (0, 1))
    return np.array([end[0] + x * distance, end[1] + y * distance]), np.array([-y, x])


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
        self._tree = STRtree(array_of(item.shape for item in self.items))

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
        return united([item.shape for item in self.near(shape, level, metres)])
