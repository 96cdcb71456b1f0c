"""Gives each place its entries, and lays a path to each door that stands back from the surfaces.

Invariant: an entry lies on a surface that can be reached, within REACH of its place.
"""

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from shapely import LineString, Point, STRtree
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import Entry, Env, Place
from townsfolk.city_db.passes.draft import ON_FOOT, UNMARKED, Draft, Rank
from townsfolk.city_db.passes.shapes import (
    Vector,
    array_of,
    grown,
    points_at,
)
from townsfolk.city_db.passes.sketch import Door
from townsfolk.city_db.passes.standing import Surfaces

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


Spot = tuple[float, float]


class _Approach(NamedTuple):
    door: Spot
    foot: Spot  # the nearest spot of a surface
    gap: float  # m between the two
    level: int
    inferred: bool


def connect_doors(draft: Draft) -> None:
    """Find the entries of every place."""
    connector = _Connector(draft)
    places = draft.sketch.places
    sites = connector.sites(places)
    spots = _spots(places, sites)
    if ground := connector.choices[0].get(0):
        doors = [shapely.get_coordinates(door.point) for door in draft.sketch.doors]
        ground.foresee(spots + doors, REACH)
    places[:] = [
        replace(place, entries=connector.entries(place, site, around))
        for place, site, around in zip(places, sites, spots, strict=True)
    ]


class _Connector:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        areas: Counter[int] = Counter()
        for patch in draft.patches:
            areas[patch.network] += round(patch.shape.area)
        large = [p for p in draft.patches if areas[p.network] >= LEAST_NETWORK * areas[0]]
        self.choices = [
            {
                level: Surfaces([patch for patch in patches if patch.level == level])
                for level in sorted({patch.level for patch in patches})
            }
            for patches in ([p for p in large if not p.network], [p for p in large if p.network])
        ]
        self.buildings = array_of(
            area.shape for area in draft.sketch.areas if area.kind == "building" and not area.level
        )
        self.doors = STRtree([door.point for door in draft.sketch.doors])
        self.solids = draft.coats_of(Rank.SOLID, Rank.OBSTACLE)
        self.traffic = draft.coats_of(Rank.TRAFFIC)
        self.seams = STRtree([seam.shape for seam in draft.seams])
        self.laid: set[Spot] = set()
        self.entrances: dict[int, list[Door]] = {}  # by site; a building may hold many places

    def entries(self, place: Place, site: BaseGeometry, spots: Vector) -> tuple[Entry, ...]:
        for surfaces in self.choices:
            chosen = self._at_entrances(place, site, surfaces) or self._inferred(
                place, site, spots, surfaces
            )
            if chosen:
                return tuple(self._entry(place, n, approach) for n, approach in enumerate(chosen))
        return ()

    def sites(self, places: list[Place]) -> list[BaseGeometry]:
        """Each place, or the building that holds it."""
        sites = [place.shape for place in places]
        middles = shapely.point_on_surface(array_of(sites))
        holder, held = STRtree(middles).query(self.buildings, "intersects")
        for building, number in zip(self.buildings[holder], held.tolist(), strict=True):
            if "street" not in places[number].kinds and building.area > sites[number].area:
                sites[number] = building
        return sites

    def _at_entrances(
        self, place: Place, site: BaseGeometry, surfaces: dict[int, Surfaces]
    ) -> list[_Approach]:
        if not site.area:
            return []
        if id(site) not in self.entrances:
            numbers = sorted(self.doors.query(site.boundary, "dwithin", 0.3))
            self.entrances[id(site)] = [self.draft.sketch.doors[number] for number in numbers]
        doors = self.entrances[id(site)]
        found = [
            approach
            for door in doors
            if door.point.distance(place.shape) <= DOOR_TO_TENANT
            for approach in _approaches(
                shapely.get_coordinates(door.point), surfaces, door.level, inferred=False
            )
            if approach.level in (0, door.level) and self._is_open(approach)
        ]
        return sorted(found, key=lambda a: Point(a.door).distance(place.shape) + a.gap)[
            :MOST_ENTRIES
        ]

    def _inferred(
        self, place: Place, site: BaseGeometry, spots: Vector, surfaces: dict[int, Surfaces]
    ) -> list[_Approach]:
        ranked = _ranked(place, spots, surfaces)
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
            if all(math.dist(other.door, a.door) > spacing for a in chosen) and self._is_open(
                other
            ):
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
        x, y = approach.foot
        stands_back = approach.gap > DOORSTEP and "street" not in place.kinds
        if stands_back and not self.traffic.near(Point(approach.door), 0):
            x, y = _before_the_door(approach)
            self._lay(f"{place.id.partition('/')[2]}-door{count}", approach)
        return Entry(level=approach.level, x=x, y=y, z=0.0, inferred=approach.inferred)

    def _lay(self, identity: str, approach: _Approach) -> None:
        if approach.door in self.laid:
            return
        self.laid.add(approach.door)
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


def _before_the_door(approach: _Approach) -> Spot:
    (x, y), (foot_x, foot_y) = approach.door, approach.foot
    share = STAND_OFF / approach.gap
    return x + (foot_x - x) * share, y + (foot_y - y) * share


def _path_line(approach: _Approach) -> LineString:
    return LineString(np.array([approach.foot, _before_the_door(approach)]))


def _spots(places: list[Place], sites: list[BaseGeometry]) -> list[Vector]:
    """Where the door of each place could be."""
    outlines = {key: _outline(site) for key, site in {id(site): site for site in sites}.items()}
    spots = []
    for place, site in zip(places, sites, strict=True):
        outline, around = outlines[id(site)]
        firsts = []
        if "square" in place.kinds:
            firsts = [shapely.point_on_surface(site)]
        elif site is not place.shape:
            facing = shapely.get_point(shapely.shortest_line(outline, place.shape), 0)
            firsts = [facing, shapely.point_on_surface(place.shape)]
        spots.append(np.vstack([shapely.get_coordinates(firsts), around]) if firsts else around)
    return spots


def _outline(site: BaseGeometry) -> tuple[BaseGeometry, Vector]:
    """The outline of an area, or a line or point itself, and spots all along it."""
    if not (length := site.length):
        return site, shapely.get_coordinates(site)
    outline, most = (site.boundary, 100) if site.area else (site, 24)
    count = int(min(max(length / 4, 8), most))
    spots = outline.interpolate((np.arange(count) + 0.5) / count, normalized=True)
    return outline, shapely.get_coordinates(spots)


def _approaches(
    spots: Vector, surfaces: dict[int, Surfaces], level: int, *, inferred: bool
) -> list[_Approach]:
    """The ways to the spots from a level and the ground or, if those are not near, from any."""
    found: list[_Approach] = []
    least = math.inf
    for other in sorted(surfaces, key=lambda other: other not in (0, level)):
        reach = min(REACH, math.inf if other in (0, level) else least - OTHER_LEVEL_COST)
        if reach > 0:
            feet, gaps = surfaces[other].nearest(spots, reach)
            least = min(least, gaps.min(initial=math.inf))
            rows = zip(spots.tolist(), feet.tolist(), gaps.tolist(), strict=True)
            found += [
                _Approach(tuple(door), tuple(foot), gap, other, inferred)
                for door, foot, gap in rows
                if gap <= reach
            ]
    return found


def _walk(place: Place, approach: _Approach) -> float:
    return approach.gap + OTHER_LEVEL_COST * (approach.level != place.level)


def _ranked(place: Place, spots: Vector, surfaces: dict[int, Surfaces]) -> list[_Approach]:
    """The best first: near to a surface above all, and then near to the place in its building."""
    approaches = _approaches(spots, surfaces, place.level, inferred=True)
    if len(approaches) < 2:
        return approaches
    doors = np.array([approach.door for approach in approaches])
    indoors = shapely.distance(points_at(doors), place.shape)
    costs = np.minimum(indoors, REACH) / 4 + [_walk(place, approach) for approach in approaches]
    return [approaches[number] for number in np.argsort(costs, kind="stable")]
