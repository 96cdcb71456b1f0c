"""Chooses where an object stands and which way it faces, and tells what it cuts off."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Point
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.city import City
from townsfolk.city_db.edits.draft import Draft
from townsfolk.city_db.edits.footprints import Outline, footprint, is_object, standing_points
from townsfolk.city_db.model import Place
from townsfolk.city_db.names import kind_of
from townsfolk.geometry.position import Position
from townsfolk.geometry.surface import NOWHERE
from townsfolk.protocols.errors import TownsfolkError

ELBOW_ROOM = 0.8  # m from a new object to anybody, who may be walking towards it
DOORWAY = 0.8  # m that an object by a place leaves round each entry, and to other objects
SEARCH = 12.0  # m from a place, at most, to an object that is put by it
_STEP = 0.5  # m between the spots that are tried


class Pose(NamedTuple):
    point: Point
    heading: float


class Lot:
    """The surroundings of a point, as they matter to an object that is to stand there."""

    def __init__(
        self,
        draft: Draft,
        people: Mapping[str, Position],
        outline: Outline,
        point: Point,
        level: int,
        moved: Place | None = None,
    ) -> None:
        self._outline, self._point = outline, point
        radius = SEARCH + max(math.hypot(*corner) for corner in outline) + 1
        others = [place for place in draft.places.values() if place is not moved]
        self._objects = [
            place
            for place in others
            if is_object(place) and place.level == level and place.shape.dwithin(point, radius)
        ]
        self._people = {n: Point(at.x, at.y) for n, at in people.items() if at.level == level}
        self._free = draft.ground.free(point, level, radius, self._objects)
        x, y = point.x, point.y
        doors = [(e.x, e.y) for place in others for e in place.entries if e.level == level]
        self._doors = shapely.MultiPoint(
            [door for door in doors if math.dist(door, (x, y)) < radius]
        )

    def exactly(self, heading: float | None, *, across: bool = False) -> Pose:
        """At the point itself. Unless told, it has its back to the nearest wall, or its side."""
        if heading is None:
            heading = self._off_the_wall(self._point) + across * math.pi / 2
        shape = footprint(self._outline, self._point, heading)
        for name, at in self._people.items():
            if shape.dwithin(at, ELBOW_ROOM):
                raise TownsfolkError(f"{name} is in the way. Wait, or choose another spot.")
        for other in self._objects:
            if shape.intersection(other.shape).area > 0.01:
                label = other.name or f"A {kind_of(other)}"
                raise TownsfolkError(f"{label} is in the way. Move it, or choose another spot.")
        return Pose(self._point, heading)

    def nearby(self, heading: float | None, *, across: bool = False) -> Pose:
        """As near to the point as it fits, clear of doors, people and other objects."""
        taken = [self._doors, *self._people.values(), *(each.shape for each in self._objects)]
        avoided = shapely.geometrycollections(taken)
        shapely.prepare([self._free, avoided])
        fitting = []
        for point in self._spiral():
            facing = (
                self._off_the_wall(point) + across * math.pi / 2 if heading is None else heading
            )
            shape = footprint(self._outline, point, facing)
            if shapely.dwithin(avoided, shape, max(DOORWAY, ELBOW_ROOM)):
                continue
            front = next(standing_points(self._outline, point, facing))
            if self._free.contains(shape) and self._free.contains(front.buffer(0.3)):
                return Pose(point, facing)
            fitting.append((round(shape.difference(self._free).area, 1), Pose(point, facing)))
        if not fitting:
            raise TownsfolkError(
                f"There is no room for it within {SEARCH:.0f} m. Choose another place, or LAT,LON."
            )
        return min(fitting, key=lambda each: each[0])[1]

    def _spiral(self) -> Iterator[Point]:
        """The free points of a grid, the nearest first."""
        steps = np.arange(-SEARCH, SEARCH + _STEP, _STEP)
        offsets = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        distances = np.linalg.norm(offsets, axis=1)
        points = offsets[np.argsort(distances, kind="stable")][: (distances <= SEARCH).sum()]
        points += self._point.coords[0]
        return map(Point, points[shapely.contains_xy(self._free, points)].tolist())

    def _off_the_wall(self, point: Point) -> float:
        walls: BaseGeometry = self._free.boundary
        if not walls:
            return 0.0
        wall = shapely.shortest_line(walls, point).coords[0]
        away = math.atan2(point.y - wall[1], point.x - wall[0])
        return away if self._free.contains(point) else away + math.pi


def cut_off(before: City, after: City) -> list[Place]:
    """The places whose entries could be reached from the streets, and now cannot."""
    if before.model.mesh is after.model.mesh:
        return []
    lost = _reached(before) - _reached(after)
    return [place for place in after.model.places if place.id in lost]


def _reached(city: City) -> set[str]:
    entries = [(place.id, entry) for place in city.model.places for entry in place.entries]
    points, levels = [(e.x, e.y) for _, e in entries], [e.level for _, e in entries]
    triangles = city.surface.locate(points, levels)
    is_reached = (triangles != NOWHERE) & (city.surface.pieces[triangles] == 0)
    return {id_ for (id_, _), reached in zip(entries, is_reached, strict=True) if reached}
