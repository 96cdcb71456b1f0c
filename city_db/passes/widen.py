"""Widens centre lines into carriageways, sidewalks, paths and steps, and lays the squares.

Invariant: a mapped path lies on its own surface, and a sidewalk is never cut by a building,
because the carriageway gives way instead.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely import LineString
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import PEDESTRIAN, Env
from townsfolk.city_db.passes.draft import LEAST_WIDTH, ON_FOOT, Arm, Coat, Draft, Rank
from townsfolk.city_db.passes.network import half_widths
from townsfolk.city_db.passes.shapes import (
    ARC_STEPS,
    Index,
    Numbers,
    Shapes,
    array_of,
    grown,
    polygonal,
    united,
)
from townsfolk.city_db.passes.sketch import Line
from townsfolk.city_db.passes.threads import for_each, unions

OVERSHOOT = 0.25  # m that a surface runs past a cut end, so that no crack opens at a seam

_AREA_RANKS = {  # of the surfaces that a map gives as areas
    "steps": Rank.STEPS,
    "crossing": Rank.PATH,
    "path": Rank.PATH,
    "square": Rank.SQUARE,
    "sidewalk": Rank.SIDEWALK,
    "carriageway": Rank.SHARED,
    "ground": Rank.INFILL,
}


def widen_lines(draft: Draft) -> None:
    """Lay the surfaces of every line and square."""
    solids = draft.coats_of(Rank.SOLID)
    shared = Index(x for x in draft.sketch.lines if _has_right_of_way(x))
    squares = {area.id: area for area in draft.sketch.areas if area.kind in _AREA_RANKS}
    for area in squares.values():
        draft.paint(_AREA_RANKS[area.kind] if PEDESTRIAN in area.mobiles else Rank.PRIVATE, area)
    lines = draft.sketch.lines
    middles = strips(lines, (max(line.profile.width, LEAST_WIDTH) / 2 for line in lines))
    arms = draft.arms()
    for line, surface in zip(lines, middles, strict=True):
        profile = line.profile
        if profile.kind == "square":
            if profile.is_walkable and (owner := squares.get(f"square/{line.source}")):
                _paint_rim(draft, line, owner)
            continue
        if profile.is_road or profile.name:
            street = Env(id=street_of(line), kind="street", name=profile.name, shape=line.shape)
            draft.groups.setdefault(street.id, replace(street, level=line.level))
        if profile.is_traffic:
            surface = _giving_way(line, surface, solids, shared)
            _paint_sides(draft, line, solids)
        elif line.level:
            surface = _between_buildings(line, surface, solids)
        if profile.kind == "steps":
            surface = _off_the_landings(line, surface, arms)
        draft.paint(_rank(line), leaf_of(line), surface)
    draft.coats = _merge_stretches(draft.coats)


def _off_the_landings(
    line: Line, surface: BaseGeometry, arms: dict[int, list[Arm]]
) -> BaseGeometry:
    """Steps begin at the edge of a path that passes their end, which so stays step-free."""
    for node in (line.nodes[0], line.nodes[-1]):
        others = [arm.line for arm in arms[node]] if node is not None else []
        paths = [
            other
            for other in others
            if other.level == line.level and other.profile.kind != "steps"
            if other.profile.is_walkable and not other.profile.is_traffic
        ]
        for path in paths if len(paths) > 1 else ():
            half = min(max(path.profile.width, LEAST_WIDTH) / 2, line.shape.length / 3)
            surface = polygonal(surface - strip(path, half))
    return surface


def _merge_stretches(coats: list[Coat]) -> list[Coat]:
    """One coat for all stretches of a way: their hidden ends would slow the partition down."""
    alike = defaultdict(list)
    for coat in coats:
        alike[coat.rank, coat.env.id].append(coat)
    shapes = unions([[coat.shape for coat in same] for same in alike.values()])
    return [
        Coat(first.rank, replace(first.env, shape=shape))
        for (first, *_), shape in zip(alike.values(), shapes, strict=True)
    ]


def _leaf_id(kind: str, line: Line) -> str:
    return f"{kind}/{line.source}" + (f"@{line.level}" if line.level else "")


def street_of(line: Line) -> str:
    """The id of the street that a line is part of."""
    return f"street/{line.source}"


def leaf_of(line: Line) -> Env:
    """The leaf along the middle of a line, still without its surface."""
    profile = line.profile
    # A mapped crossing runs from the middle of one sidewalk to the middle of the other.
    kind = "sidewalk" if profile.kind == "crossing" else profile.kind
    return Env(
        id=_leaf_id(kind, line),
        kind=kind,
        name=profile.name,
        parent=street_of(line) if profile.is_road or profile.name else None,
        level=line.level,
        shape=line.shape,
        mobiles=profile.mobiles,
        inferred=frozenset({"width"} if profile.width_inferred else ()),
        properties={**profile.properties, **({} if profile.crossable else {"crossable": False})},
    )


def strip(line: Line, half: float) -> BaseGeometry:
    """The surface within `half` metres of a line: round at its nodes, square where it was cut."""
    if line.nodes[0] is not None and line.nodes[-1] is not None:
        return grown(line.shape, half)
    ends = [shapely.get_point(line.shape, end) for end in (0, -1) if line.nodes[end] is not None]
    body = grown(_overshooting(line), half, "flat")
    # A cap that is wider than the line is long would reach past the cut.
    return united([body, *(grown(end, min(half, _cap_limit(line))) for end in ends)])


def strips(lines: Sequence[Line], halves: Iterable[float]) -> Shapes:
    """The `strip` of each of many lines."""
    shapes, widths = array_of(line.shape for line in lines), np.fromiter(halves, float)
    is_cut = np.array([None in (line.nodes[0], line.nodes[-1]) for line in lines], bool)

    def whole(rows: Numbers) -> Shapes:
        return shapely.buffer(shapes[rows], widths[rows], quad_segs=ARC_STEPS)

    shapes[~is_cut] = for_each(whole, np.flatnonzero(~is_cut))
    shapes[is_cut] = array_of(
        strip(lines[row], widths[row]) for row in np.flatnonzero(is_cut).tolist()
    )
    return shapes


def _cap_limit(line: Line) -> float:
    return np.inf if line.profile.is_road else max(line.shape.length + OVERSHOOT, LEAST_WIDTH / 2)


def _overshooting(line: Line) -> LineString:
    points = shapely.get_coordinates(line.shape)
    for end, inner in ((0, 1), (-1, -2)):
        if line.nodes[end] is None:
            step = points[end] - points[inner]
            points[end] += step * OVERSHOOT / max(float(np.hypot(*step)), 1e-9)
    return LineString(points)


def _rank(line: Line) -> Rank:
    profile = line.profile
    if profile.is_traffic and (profile.is_walkable or profile.mobiles):
        return Rank.TRAFFIC
    if not profile.is_walkable:
        return Rank.PRIVATE
    return {"carriageway": Rank.SHARED, "steps": Rank.STEPS}.get(profile.kind, Rank.PATH)


def _paint_rim(draft: Draft, line: Line, square: Env) -> None:
    """Squares that touch in one point, or on two levels, are joined by their rims."""
    rim = replace(square, level=line.level)
    if line.level != square.level:
        rim = replace(rim, id=_leaf_id("square", line) + "-rim")
    draft.paint(Rank.SQUARE, rim, strip(line, LEAST_WIDTH / 2))


def _paint_sides(draft: Draft, line: Line, solids: Index[Coat]) -> None:
    """A side is laid from the centre line outwards; the carriageway covers what is not its own."""
    sides = line.profile.left, line.profile.right
    if not (side := sides[0] or sides[1]):
        return
    reaches = half_widths(line)
    common = min(reaches) if all(sides) else LEAST_WIDTH / 2
    parts = [strip(line, common)]
    for present, reach, sign in zip(sides, reaches, (1, -1), strict=True):
        if present and reach > common:
            half = _overshooting(line).buffer(sign * reach, quad_segs=ARC_STEPS, single_sided=True)
            parts.append(polygonal(shapely.make_valid(half)))
    surface = united(parts)
    if line.level:
        surface = _between_buildings(line, surface, solids)
    env = replace(
        leaf_of(line),
        id=_leaf_id(side.kind, line),
        kind=side.kind,
        mobiles=ON_FOOT,
        inferred=frozenset({"width", "existence"} if side.inferred else {"width"}),
        properties={},
    )
    draft.paint(Rank.SIDEWALK, env, surface)


def _has_right_of_way(line: Line) -> bool:
    """Lanes that people walk on, and the feet of tunnels that dive under a motorway."""
    profile = line.profile
    return (
        profile.is_road and profile.is_walkable and (not profile.is_traffic or None in line.nodes)
    )


def _giving_way(
    line: Line, surface: BaseGeometry, solids: Index[Coat], shared: Index[Line]
) -> BaseGeometry:
    """A carriageway leaves room along walls and banks, and for the lanes that run beside it."""
    room = []
    if line.profile.is_walkable:
        around = grown(surface, 2 * LEAST_WIDTH)
        room += [
            grown(shapely.clip_by_rect(solid.shape, *around.bounds), LEAST_WIDTH + 0.1)
            for solid in solids.near(surface, 0, LEAST_WIDTH)
            if not line.level or not solid.shape.intersects(line.shape)
        ]
    room += [
        strip(lane, max(half_widths(lane)) if lane.profile.is_traffic else LEAST_WIDTH / 2)
        for lane in shared.near(surface, line.level)
        if not line.profile.is_walkable and not {*lane.nodes} & {*line.nodes} - {None}
    ]
    return polygonal(surface - united(room)) if room else surface


def _between_buildings(line: Line, surface: BaseGeometry, solids: Index[Coat]) -> BaseGeometry:
    """Off the ground, a guessed width still ends at a building that the line stays out of."""
    beside = [c.shape for c in solids.near(surface, 0) if not c.shape.intersects(line.shape)]
    if not beside:
        return surface
    return polygonal(surface - (united(beside) - strip(line, LEAST_WIDTH / 2)))
