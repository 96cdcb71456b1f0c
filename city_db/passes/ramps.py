"""Joins the levels where the map joins them.

Where lines of several levels share a node, one level is the host. The first metres of each other
line (its foot) move to that level, so the junction itself is flat, and a seam across the line
leads from the foot to the rest.

Invariant: all lines at one node are on one level.
"""

from dataclasses import replace

import numpy as np
import shapely
from shapely import LineString

from townsfolk.city_db.passes.draft import Arm, Draft, Seam
from townsfolk.city_db.passes.network import half_widths, part_of
from townsfolk.city_db.passes.shapes import Index, across
from townsfolk.city_db.passes.sketch import Line

SHORTEST_SPAN = 4.0  # m; a shorter line between two ends on one level simply stays on that level
FOOT_LENGTHS = (1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.5, 8.0, 10.0, 13.0)  # m, tried in turn
RAMP_SLOPE, STEPS_SLOPE = 0.15, 0.6
SEAM_DEPTH = 0.3  # m of each level that are closed beyond a seam, which makes it an edge
BEND_CLEARANCE = 0.3  # m between a seam and a bend of its line


def join_levels(draft: Draft) -> None:
    """Give feet and seams to the lines that leave their level."""
    hosts: dict[int | None, int] = {node: _host(arms) for node, arms in draft.arms().items()}
    others = Index(line for line in draft.sketch.lines if line.profile.is_walkable)
    lines = []
    for line in draft.sketch.lines:
        first, last = (hosts.get(line.nodes[end], line.level) for end in (0, -1))
        length = line.shape.length
        if first == last and (first == line.level or length < SHORTEST_SPAN):
            lines.append(replace(line, level=first))
            continue
        if line.level not in (first, last) and length < SHORTEST_SPAN:
            line = replace(line, level=first)
        room = length * (0.8 if line.level in (first, last) else 0.4)
        start, end = 0.0, length
        if first != line.level:
            start = _seam_position(Arm(line, True), first, room, others)
            lines.append(replace(part_of(line, 0, start), id=f"{line.id}a", level=first))
            draft.seams.append(_seam(line, start, first, line.level))
        if last != line.level:
            end = _seam_position(Arm(line, False), last, room, others)
            lines.append(replace(part_of(line, end, length), id=f"{line.id}b", level=last))
            draft.seams.append(_seam(line, end, line.level, last))
        lines.append(part_of(line, start, end))
    draft.sketch.lines = lines
    for seam in draft.seams:
        for level, sign in ((seam.behind, 1), (seam.ahead, -1)):
            draft.closed[level].append(seam.shape.buffer(sign * SEAM_DEPTH, single_sided=True))


def _host(arms: list[Arm]) -> int:
    """The level of a square, which cannot bend, or else the one nearest to the ground."""
    lines = (arm.line for arm in arms)
    return min(lines, key=lambda x: (x.profile.kind != "square", abs(x.level), -x.level)).level


def _seam(line: Line, distance: float, behind: int, ahead: int) -> Seam:
    slope = STEPS_SLOPE if line.profile.kind == "steps" else RAMP_SLOPE
    return Seam(shape=_cut(line, distance), behind=behind, ahead=ahead, slope=slope)


def _cut(line: Line, distance: float) -> LineString:
    left, right = half_widths(line)
    return across(line.shape, distance, left + 0.05, right + 0.05)


def _seam_position(arm: Arm, host: int, room: float, others: Index[Line]) -> float:
    """A seam is a wall to the other ways of both levels, so it goes where it is clear of them."""
    line = arm.line
    bends = shapely.line_locate_point(line.shape, shapely.points(line.shape.coords[1:]))
    best, least = 0.0, np.inf
    for length in [*(length for length in FOOT_LENGTHS if length < room), min(room, 16.0)]:
        distance = arm.along(length)
        cut = _cut(line, distance)
        harm = 0.2 * float(np.abs(bends - distance).min() < BEND_CLEARANCE)
        for other in others.near(cut, None, 12.0):
            if other.id != line.id and other.level in (host, line.level):
                gap, reach = cut.distance(other.shape), max(half_widths(other))
                harm += max(0.0, 1 - gap / reach)
        if harm < least - 0.05:
            best, least = distance, harm
        if not harm:
            break
    return best
