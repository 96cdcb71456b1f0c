"""Finds the doors of one indoor level: those of the map, and as few more as join every room.

Invariant: an open space that borders on another, or on the ground floor on the outside, is joined.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import shapely
from networkx.utils import UnionFind
from shapely import LineString, Point
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.passes.shapes import frame_at, grown, polygonal
from townsfolk.city_db.passes.sketch import Space

WIDTH = 1.2  # m
DEPTH = 0.45  # m on each side of the outline; also the thickest wall between two neighbours
JAMB = 0.15  # m of wall beside a door
STEP_OUT = 0.9  # m before a door, where its path starts
TRIED_EVERY = 2.0  # m along an outline, for a door to the outside

_WAYS = -1  # stands for the streets and paths, as a space's number stands for it

WayOut = Callable[[Point], LineString | None]  # the clear line from a point to a street


class Doorway(NamedTuple):
    """An opening in a wall."""

    id: str
    shape: BaseGeometry
    space: Space  # one that it leads into
    inferred: bool
    path: LineString | None = None  # from a door to the outside on to the nearest street


class Storey:
    """The spaces of one level, and which of them are joined so far."""

    def __init__(self, spaces: Sequence[Space], ways: BaseGeometry, way_out: WayOut | None) -> None:
        self.spaces = [space for space in spaces if space.is_open]
        self.doorways: list[Doorway] = []
        self._way_out = way_out
        self._tree = shapely.STRtree([space.shape for space in self.spaces])
        self._joined: UnionFind[int] = UnionFind()
        self._joined.union(_WAYS, *self._tree.query(ways, "intersects").tolist())
        pairs = self._tree.query(self._tree.geometries, "dwithin", DEPTH).T.tolist()
        self._borders = {(a, b): self._border(a, b) for a, b in sorted(pairs) if a < b}
        for (a, b), border in self._borders.items():
            one, other = self.spaces[a], self.spaces[b]
            is_open = not (one.walled or other.walled) and one.shape.dwithin(other.shape, 0.01)
            if is_open and border.length > WIDTH:
                self._joined.union(a, b)

    def add_mapped(self, point: Point) -> None:
        """Open a door of the map, if it is on the outline of a space."""
        near = sorted(self._tree.query(point, "dwithin", DEPTH).tolist())
        on = [n for n in near if self.spaces[n].shape.boundary.dwithin(point, DEPTH)]
        if not on:
            return
        pairs = [p for p in combinations(near, 2) if p in self._borders and self._borders[p].length]
        if pair := min(pairs, key=lambda pair: self._misfit(pair, point), default=None):
            self._add_between(pair, _opening(self._borders[pair], point), inferred=False)
        else:
            number = min(on, key=lambda n: self.spaces[n].shape.boundary.distance(point))
            opening = _opening(self.spaces[number].shape.boundary, point)
            self._add(number, opening, inferred=False, path=self._path(number, opening))

    def _misfit(self, pair: tuple[int, int], point: Point) -> float:
        """A door near a corner is more likely to lead to the corridor than to the next room."""
        wall = _stretch(self._borders[pair], point)
        walls = sum(self.spaces[number].walled for number in pair)
        return float(wall.distance(point) + DEPTH * (wall.length < WIDTH) + JAMB * (walls != 1))

    def _add_between(self, pair: tuple[int, int], opening: LineString, *, inferred: bool) -> None:
        inner = min(pair, key=lambda n: (not self.spaces[n].walled, self.spaces[n].shape.area))
        self._add(inner, opening, inferred=inferred)
        self._joined.union(*pair)

    def join_the_rest(self) -> None:
        """Doors to corridors first, then to the street, and only then from room to room."""
        between_rooms = [p for p in self._borders if all(self.spaces[n].walled for n in p)]
        self._infer([pair for pair in self._borders if pair not in between_rooms])
        by_fitness = sorted(range(len(self.spaces)), key=lambda n: self.spaces[n].walled)
        for number in by_fitness if self._way_out else ():
            if self._joined[number] != self._joined[_WAYS]:
                self._infer_exit(number)
        self._infer(between_rooms)

    def _infer(self, pairs: list[tuple[int, int]]) -> None:
        walls = {
            pair: max(_straights(self._borders[pair]), key=shapely.length, default=LineString())
            for pair in pairs
        }
        for (a, b), wall in sorted(walls.items(), key=lambda item: -item[1].length):
            if wall.length >= WIDTH and self._joined[a] != self._joined[b]:
                self._add_between((a, b), _opening(wall, wall.centroid), inferred=True)

    def _infer_exit(self, number: int) -> None:
        exits = [
            (opening, path)
            for wall in _straights(self.spaces[number].shape.boundary)
            if wall.length >= WIDTH
            for spot in _spots_along(wall)
            if (path := self._path(number, opening := _opening(wall, spot)))
        ]
        if exits:
            opening, path = min(exits, key=lambda pair: pair[1].length)
            self._add(number, opening, inferred=True, path=path)

    def _path(self, number: int, opening: LineString) -> LineString | None:
        middle, normal = frame_at(opening, opening.length / 2)
        steps = (Point(middle + normal * side) for side in (STEP_OUT, -STEP_OUT))
        outside = max(steps, key=self.spaces[number].shape.distance)
        rest = self._way_out(outside) if self._way_out else None
        return LineString([middle, *rest.coords]) if rest else None

    def _add(
        self, number: int, opening: LineString, *, inferred: bool, path: LineString | None = None
    ) -> None:
        space = self.spaces[number]
        count = sum(doorway.space is space for doorway in self.doorways)
        shape = polygonal(grown(opening, DEPTH, "flat"))
        self.doorways.append(Doorway(f"{space.id}-{count}", shape, space, inferred, path))
        if path:
            self._joined.union(number, _WAYS)

    def _border(self, a: int, b: int) -> BaseGeometry:
        """The part of the smaller space's outline that the other one lies along or round."""
        small, large = sorted((self.spaces[a].shape, self.spaces[b].shape), key=shapely.area)
        shared = small.boundary & large.buffer(DEPTH, join_style="mitre")
        return shared if shared.length else large.boundary & small


def _straights(lines: BaseGeometry) -> Iterator[LineString]:
    parts = shapely.get_parts(lines)
    merged = shapely.line_merge(shapely.MultiLineString([p for p in parts if p.length]))
    for line in shapely.get_parts(merged.simplify(0.1)):
        yield from map(LineString, zip(line.coords, line.coords[1:], strict=False))


def _stretch(lines: BaseGeometry, point: Point) -> LineString:
    """The straight piece nearest to a point, and of those that a door fits if one is near."""
    return min(_straights(lines), key=lambda x: x.distance(point) + DEPTH * (x.length < WIDTH))


def _opening(lines: BaseGeometry, point: Point) -> LineString:
    """A door's width of a wall, moved clear of the corners."""
    wall = _stretch(lines, point)
    margin = min(WIDTH / 2 + JAMB + DEPTH, wall.length / 2)
    middle, (x, y) = frame_at(
        wall, float(np.clip(wall.project(point), margin, wall.length - margin))
    )
    along = np.array([y, -x]) * WIDTH / 2
    return LineString([middle - along, middle + along])


def _spots_along(wall: LineString) -> list[Point]:
    count = int(min(wall.length // TRIED_EVERY, 8)) + 1
    return [wall.interpolate((n + 0.5) / count, normalized=True) for n in range(count)]
