"""Finds the junctions, and joins the sidewalks around them.

Invariant: beside a junction, each of its roads has somewhere to stand on both sides.
"""

from dataclasses import replace

import shapely

from townsfolk.city_db.model import Env
from townsfolk.city_db.passes.draft import ON_FOOT, Arm, Draft, Rank
from townsfolk.city_db.passes.network import part_of
from townsfolk.city_db.passes.shapes import grown
from townsfolk.city_db.passes.widen import street_of, strip

CORNER_WIDTH = 1.8  # m
CORNER_LENGTH = 6.0  # m along each road, beyond the widest carriageway of the junction


def find_junctions(draft: Draft) -> None:
    """Make a junction where three roads meet, and corners wherever a sidewalk would break off."""
    for node, arms in draft.arms().items():
        roads = [arm for arm in arms if arm.line.profile.is_traffic]
        if not roads:
            continue
        if is_junction(arms):
            _add_junction(draft, node, roads)
        if needs_corners(arms):
            _add_corners(draft, node, roads)


def is_junction(arms: list[Arm]) -> bool:
    """Whether three or more roads with traffic meet."""
    roads = (arm.line.profile for arm in arms if arm.line.profile.is_traffic)
    return sum(bool(road.mobiles or road.is_walkable) for road in roads) > 2


def needs_corners(arms: list[Arm]) -> bool:
    """Whether walkable ways meet at a node where the sidewalks alone would not join them."""
    roads = [arm for arm in arms if arm.line.profile.is_traffic]
    walkable = [arm for arm in arms if arm.line.profile.is_walkable]
    open_roads = [arm for arm in roads if arm.line.profile.mobiles or arm.line.profile.is_walkable]
    if len(walkable) < 2 or all(a.line.profile.left and a.line.profile.right for a in open_roads):
        return False
    if not any(arm.line.profile.is_road for arm in walkable):
        return False  # paths bring their own surface
    if len(walkable) == len(roads) == 2:
        return _sides(roads[0]) != _sides(roads[1])[::-1]
    return True


def _sides(arm: Arm) -> tuple[bool, bool]:
    sides = bool(arm.line.profile.left), bool(arm.line.profile.right)
    return sides if arm.outward else (sides[1], sides[0])


def _add_junction(draft: Draft, node: int, roads: list[Arm]) -> None:
    profiles = [arm.line.profile for arm in roads]
    name = " / ".join(sorted({profile.name for profile in profiles if profile.name}))
    shape = grown(roads[0].position, max(profile.width for profile in profiles) * 0.7)
    level = roads[0].line.level
    junction = Env(id=f"junction/n{node}", kind="junction", name=name, level=level, shape=shape)
    draft.groups[junction.id] = junction
    mobiles = frozenset[str]().union(*(profile.mobiles for profile in profiles))
    leaf = replace(junction, id=f"carriageway/n{node}", kind="carriageway", parent=junction.id)
    draft.paint(Rank.JUNCTION, replace(leaf, mobiles=mobiles, inferred=frozenset({"width"})))


def _add_corners(draft: Draft, node: int, roads: list[Arm]) -> None:
    reach = max(arm.line.profile.width for arm in roads) / 2 + CORNER_LENGTH
    parts = []
    for arm in roads:
        ends = sorted((arm.along(0), arm.along(min(reach, arm.line.shape.length))))
        parts.append(strip(part_of(arm.line, *ends), arm.line.profile.width / 2 + CORNER_WIDTH))
    junction, line = f"junction/n{node}", roads[0].line
    corners = Env(
        id=f"path/n{node}",
        kind="path",
        parent=junction if junction in draft.groups else street_of(line),
        level=line.level,
        shape=shapely.union_all(parts),
        mobiles=ON_FOOT,
        inferred=frozenset({"width", "existence"}),
    )
    draft.paint(Rank.CORNER, corners)
