"""The built city as the ground on which edits stand."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Point
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.edits.footprints import with_berth
from townsfolk.city_db.edits.records import Site
from townsfolk.city_db.model import CityModel, Entry, Place
from townsfolk.geometry.compiled import Floats
from townsfolk.geometry.cutting import boxes_of
from townsfolk.geometry.surface import Spot, Surface

_FAR = 1e8  # m; stands for a point that the scene's projection cannot hold


class Ground:
    """Its indexes are made when the first edit needs them."""

    def __init__(self, model: CityModel) -> None:
        self.model = model

    @cached_property
    def surface(self) -> Surface:
        return Surface(self.model.mesh)

    def site(self, point: Point, level: int) -> Site:
        if self.model.origin is None:
            return Site(point.x, point.y, level, metres=True)
        longitude, latitude = self.model.origin.to_lon_lat((point.x, point.y)).tolist()
        return Site(longitude, latitude, level)

    def point(self, site: Site) -> Point:
        if site.metres:
            return Point(site.x, site.y)
        if self.model.origin is None:
            return Point(_FAR, _FAR)
        metres = self.model.origin.to_metres((site.x, site.y))
        return Point(np.nan_to_num(metres, nan=_FAR, posinf=_FAR, neginf=_FAR))

    def spot(self, point: Point, level: int, within: float) -> Spot | None:
        """The nearest spot of a level, on the largest piece of the mesh if that is near enough."""
        for piece in (0, None):
            if spot := self.surface.nearest(
                point.x, point.y, level=level, piece=piece, within=within
            ):
                return spot
        return None

    def entry(self, point: Point, level: int, within: float) -> Entry | None:
        """An entry at a point, or a step inside the ground that is nearest to it."""
        if (spot := self.spot(point, level, within)) is None:
            return None
        if math.dist(spot.point, (point.x, point.y)) > 0.01:
            spot = self.surface.off_the_edge(spot)
        return Entry(level=spot.level, x=spot.x, y=spot.y, z=spot.z, inferred=False)

    def free(
        self, point: Point, level: int, radius: float, objects: Iterable[Place]
    ) -> BaseGeometry:
        """Where people can walk, as polygons. It is whole within `radius` metres of a point."""
        chosen = self.triangles_near(point, level, radius)
        corners = self.model.mesh.vertices[self.model.mesh.triangles[chosen], :2]
        shapes = np.array([each.shape for each in objects if each.level == level], object)
        taken = shapes[shapely.dwithin(shapes, point, radius)]
        walkable = shapely.union_all(shapely.polygons(corners))
        return shapely.difference(walkable, with_berth(shapely.union_all(taken)))

    def triangles_near(self, point: Point, level: int, radius: float) -> NDArray[np.intp]:
        west, south, east, north = self._boxes
        x, y = point.x, point.y
        near = np.flatnonzero((west < x + radius) & (east > x - radius))
        near = near[(south[near] < y + radius) & (north[near] > y - radius)]
        return np.compress(self.model.mesh.levels[near] == level, near)

    @cached_property
    def _boxes(self) -> Floats:
        return boxes_of(self.model.mesh)
