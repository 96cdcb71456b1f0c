"""Gives each place its entries, and lays a path to each door that stands back from the surfaces.

Invariant: an entry lies on a surface that can be reached, within REACH of its place.
"""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from shapely import LineString, Point, STRtree
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import Entry, Env, Place
from townsfolk.city_db.passes.draft import ON_FOOT, UNMARKED, Draft, Patch, Rank
from townsfolk.city_db.passes.shapes import Index, Shapes, array_of, grown
from townsfolk.city_db.passes.sketch import Door

REACH = 50.0  # m from a place to the nearest surface, at most
DOORSTEP = 1.5  # m; a door this near a surface needs no path
STAND_OFF = 0.6  # m between an entry and its door
PATH_WIDTH = 1.6  # m
DOOR_TO_TENANT = 15.0  # m from a shop within which an entrance of its building is the shop's
ENTRY_SPACING = 60.0  # m between the inferred entries of a big place
MOST_ENTRIES = 8
OTHER_LEVEL_COST = 8.0  # m added to the distance of a surface on another level than the place
LEAST_NETWORK = 0.1  # of the largest network's area; smaller networks count as cut off
DETOUR = 12.0  # m that a clear path may be longer than the shortest, which is blocked
TRIES = 24  # spots of a place from which a clear path is sought


class _Approach(NamedTuple):
    door: Point
    foot: Point  # the nearest spot of a surface
    gap: float  # m between the two
    level: int
    inferred: bool


class _Surfaces:
    """The spots where one can stand, on one level."""

    def __init__(self, patches: list[Patch]) -> None:
        self.whole = shapely.multipolygons([patch.shape for patch in patches])
        shapely.prepare(self.whole)
        points, ring = shapely.get_coordinates(
            shapely.get_rings(shapely.get_parts(self.whole)), return_index=True
        )
        edges = np.stack([points[:-1], points[1:]], axis=1)[ring[:-1] == ring[1:]]
        self.edges = STRtree(shapely.linestrings(edges))

    def nearest(self, spots: Shapes, reach: float) -> tuple[Shapes, Shapes]:
        """Those of the spots that are within `reach` metres, and the nearest point to each."""
        inside = shapely.intersects(self.whole, spots)
        spot, edge = self.edges.query_nearest(spots[~inside], reach, all_matches=False)
        outside = spots[~inside][spot]
        feet = shapely.get_point(shapely.shortest_line(self.edges.geometries[edge], outside), 0)
        return np.append(spots[inside], outside), np.append(spots[inside], feet)


def connect_doors(draft: Draft) -> None:
    """Find the entries of every place."""
    connector = _Connector(draft)
    places = draft.sketch.places
    places[:] = [replace(place, entries=connector.entries(place)) for place in places]


class _Connector:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        areas: Counter[int] = Counter()
        for patch in draft.patches:
            areas[patch.network] += round(patch.shape.area)
        large = [p for p in draft.patches if areas[p.network] >= LEAST_NETWORK * areas[0]]
        self.choices = [
            {
                level: _Surfaces([patch for patch in patches if patch.level == level])
                for level in sorted({patch.level for patch in patches})
            }
            for patches in ([p for p in large if not p.network], [p for p in large if p.network])
        ]
        areas_ = draft.sketch.areas
        self.buildings = Index(
            area for area in areas_ if area.kind == "building" and not area.level
        )
        self.doors = STRtree([door.point for door in draft.sketch.doors])
        self.solids = draft.coats_of(Rank.SOLID, Rank.OBSTACLE)
        self.traffic = draft.coats_of(Rank.TRAFFIC)
        self.seams = STRtree([seam.shape for seam in draft.seams])
        self.laid: set[tuple[float, ...]] = set()

    def entries(self, place: Place) -> tuple[Entry, ...]:
        site = self._site(place)
        for surfaces in self.choices:
            chosen = self._at_entrances(place, site, surfaces) or self._inferred(
                place, site, surfaces
            )
            if chosen:
                return tuple(self._entry(place, n, approach) for n, approach in enumerate(chosen))
        return ()

    def _site(self, place: Place) -> BaseGeometry:
        """The place, or the building that holds it."""
        if "street" in place.kinds:
            return place.shape
        holders = self.buildings.near(shapely.point_on_surface(place.shape), 0)
        holder = max((building.shape for building in holders), key=shapely.area, default=None)
        return holder if holder is not None and holder.area > place.shape.area else place.shape

    def _at_entrances(
        self, place: Place, site: BaseGeometry, surfaces: dict[int, _Surfaces]
    ) -> list[_Approach]:
        if not site.area:
            return []
        doors: list[Door] = [
            self.draft.sketch.doors[number]
            for number in sorted(self.doors.query(site.boundary, "dwithin", 0.3))
        ]
        found = [
            approach
            for door in doors
            if door.point.distance(place.shape) <= DOOR_TO_TENANT
            for approach in _approaches(
                array_of([door.point]), surfaces, door.level, inferred=False
            )
            if approach.level in (0, door.level) and self._is_open(approach)
        ]
        return sorted(found, key=lambda a: a.door.distance(place.shape) + a.gap)[:MOST_ENTRIES]

    def _inferred(
        self, place: Place, site: BaseGeometry, surfaces: dict[int, _Surfaces]
    ) -> list[_Approach]:
        spots = _spots(place, site)
        ranked = _ranked(place, _approaches(spots, surfaces, place.level, inferred=True))
        if not ranked:
            return []
        if (best := next(filter(self._is_open, ranked[:TRIES]), None)) is None:
            best = ranked[0]
        # Nobody takes the long way round to a back door when a fence is all that stands between.
        if best.gap > ranked[0].gap + DETOUR or not self._is_open(best):
            nearest = min(ranked, key=lambda approach: _walk(place, approach))
            return [nearest._replace(door=nearest.foot, gap=0.0)]
        chosen = [best]
        spacing = max(ENTRY_SPACING, place.shape.length / (2 * MOST_ENTRIES))
        for other in ranked if site is place.shape and site.length > ENTRY_SPACING else ():
            if len(chosen) == MOST_ENTRIES or other.gap > 4 or other.level != best.level:
                continue
            if all(other.door.distance(a.door) > spacing for a in chosen) and self._is_open(other):
                chosen.append(other)
        return chosen

    def _is_open(self, approach: _Approach) -> bool:
        """Whether one can go straight from the surface to the door."""
        if approach.gap <= STAND_OFF + 0.1:
            return True
        if approach.gap <= DOORSTEP:
            return not self.solids.near(_path_line(approach), approach.level)
        if approach.level:
            return False
        room = grown(_path_line(approach), 0.4)
        if self.solids.near(room, 0) or len(self.seams.query(room, "dwithin", 1.0)):
            return False
        crossed = self.traffic.near(room, 0)
        return not any(coat.env.properties.get("crossable") is False for coat in crossed)

    def _entry(self, place: Place, count: int, approach: _Approach) -> Entry:
        x, y = approach.foot.x, approach.foot.y
        in_the_road = "street" in place.kinds or self.traffic.near(approach.door, 0)
        if approach.gap > DOORSTEP and not in_the_road:
            x, y = _path_line(approach).coords[-1]
            self._lay(f"{place.id.partition('/')[2]}-door{count}", approach)
        return Entry(level=approach.level, x=x, y=y, z=0.0, inferred=approach.inferred)

    def _lay(self, identity: str, approach: _Approach) -> None:
        if approach.door.coords[0] in self.laid:
            return
        self.laid.add(approach.door.coords[0])
        self.draft.sketch.inferred["paths to doors"] += 1
        surface = _path_line(approach).buffer(PATH_WIDTH / 2, cap_style="square")
        path = Env(
            id=f"path/{identity}",
            kind="path",
            shape=surface,
            mobiles=ON_FOOT,
            inferred=frozenset({"width", "existence"}),
        )
        self.draft.paint(Rank.DOOR_PATH, path)
        if self.traffic.near(_path_line(approach), 0):
            crossing = replace(path, id=f"crossing/{identity}", kind="crossing")
            self.draft.paint(Rank.DOOR_CROSSING, replace(crossing, properties=UNMARKED))


def _path_line(approach: _Approach) -> LineString:
    line = LineString([approach.foot, approach.door])
    return LineString([approach.foot, line.interpolate(line.length - STAND_OFF)])


def _spots(place: Place, site: BaseGeometry) -> Shapes:
    """Where a door could be: along the outline of an area, or anywhere on a line or point."""
    outline = site.boundary if site.area else site
    if not outline.length:
        return array_of([site])
    count = int(np.clip(outline.length / 4, 8, 100 if site.area else 24))
    spots = outline.interpolate((np.arange(count) + 0.5) / count, normalized=True)
    if "square" in place.kinds:
        return np.append(array_of([shapely.point_on_surface(site)]), spots)
    if site is not place.shape:
        facing = shapely.get_point(shapely.shortest_line(outline, place.shape), 0)
        return np.append(array_of([facing, shapely.point_on_surface(place.shape)]), spots)
    return np.asarray(spots)


def _approaches(
    spots: Shapes, surfaces: dict[int, _Surfaces], level: int, *, inferred: bool
) -> list[_Approach]:
    """The ways to the spots from a level and the ground or, if those are not near, from any."""
    found: list[_Approach] = []
    for other in sorted(surfaces, key=lambda other: other not in (0, level)):
        reach = REACH
        if other not in (0, level):
            reach = min((approach.gap for approach in found), default=np.inf) - OTHER_LEVEL_COST
        if reach > 0:
            doors, feet = surfaces[other].nearest(spots, min(reach, REACH))
            rows = zip(doors, feet, shapely.distance(doors, feet).tolist(), strict=True)
            found += [_Approach(door, foot, gap, other, inferred) for door, foot, gap in rows]
    return found


def _walk(place: Place, approach: _Approach) -> float:
    return approach.gap + OTHER_LEVEL_COST * (approach.level != place.level)


def _ranked(place: Place, approaches: list[_Approach]) -> list[_Approach]:
    """The best first: near to a surface above all, and then near to the place in its building."""
    indoors = shapely.distance(array_of(approach.door for approach in approaches), place.shape)
    costs = np.minimum(indoors, REACH) / 4 + [_walk(place, approach) for approach in approaches]
    return [approaches[number] for number in np.argsort(costs, kind="stable")]
