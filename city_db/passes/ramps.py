"""Joins the levels where the map joins them.

Where lines of several levels share a node, one level is the host. The first metres of each other
line (its foot) move to that level, so the junction itself is flat, and a seam across the line
leads from the foot to the rest.

Invariant: all lines at one node are on one level.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import shapely
from networkx.utils import UnionFind
from shapely import LineString, STRtree

from townsfolk.city_db.model import Env
from townsfolk.city_db.passes.draft import LEAST_WIDTH, ON_FOOT, UNMARKED, Arm, Draft, Rank, Seam
from townsfolk.city_db.passes.network import half_widths, part_of
from townsfolk.city_db.passes.shapes import Index, across, frame_at, grown
from townsfolk.city_db.passes.sketch import Line

SHORTEST_SPAN = 4.0  # m; a shorter line between two ends on one level simply stays on that level
SHORTEST_TUNNEL = 12.0  # m; less than this of a level below ground is none, unless it passes under
FOOT_LENGTHS = (1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.5, 8.0, 10.0, 13.0)  # m, tried in turn
LONGEST_FOOT = 16.0  # m
RAMP_SLOPE, STEPS_SLOPE = 0.15, 0.6
SEAM_DEPTH = 0.55  # m of each level that are closed beyond a seam, which makes it an edge
BEND_CLEARANCE = 0.3  # m between a seam and a bend of its line
SIDE_BY_SIDE = 0.9  # cosine of the widest angle between two ways that share a seam


def join_levels(draft: Draft) -> None:
    """Give feet and seams to the lines that leave their level."""
    _flatten_stubs(draft)
    hosts: dict[int | None, int] = {node: _host(arms) for node, arms in draft.arms().items()}
    hosts |= dict.fromkeys(_loose_ends(draft), 0)
    hosts |= draft.sketch.node_levels.items()
    seams = _Seams(draft)
    parts = {}
    # The widest first, so that a sidewalk on a bridge can share the seam of its road.
    for line in sorted(draft.sketch.lines, key=lambda line: -sum(half_widths(line))):
        first, last = (hosts.get(line.nodes[end], line.level) for end in (0, -1))
        parts[line.id] = _with_feet(line, first, last, seams)
    draft.sketch.lines = [part for line in draft.sketch.lines for part in parts[line.id]]
    for seam in draft.seams:
        for level, sign in ((seam.behind, 1), (seam.ahead, -1)):
            draft.closed[level].append(seam.shape.buffer(sign * SEAM_DEPTH, single_sided=True))


def _flatten_stubs(draft: Draft) -> None:
    """A few metres of a level have no room for seams, so they join the level that they lead to."""
    lines, arms = draft.sketch.lines, draft.arms()
    kin: UnionFind[tuple[int | None, int]] = UnionFind()
    for line in lines:
        if line.level and None not in line.nodes:
            kin.union((line.nodes[0], line.level), (line.nodes[-1], line.level))
    groups = defaultdict(list)
    for number, line in enumerate(lines):
        if line.level and None not in line.nodes:
            groups[kin[line.nodes[0], line.level]].append(number)
    others = STRtree([x.shape for x in lines] + [x.shape for x in draft.sketch.obstacles])
    for (_, level), numbers in groups.items():
        shapes = [lines[number].shape for number in numbers]
        length = sum(shape.length for shape in shapes)
        if length >= (SHORTEST_TUNNEL if level < 0 else SHORTEST_SPAN):
            continue
        nodes = [node for n in numbers for node in lines[n].nodes if node is not None]
        if any(node in draft.sketch.node_levels for node in nodes):
            continue  # the map itself gives this node its level
        host = _host([arm for node in nodes for arm in arms.get(node, ())])
        if length < SHORTEST_SPAN or not others.query(shapes, "crosses").size:
            for number in numbers:
                lines[number] = replace(lines[number], level=host)


def _host(arms: list[Arm]) -> int:
    """The level of a square, which cannot bend, or else the one nearest to the ground."""
    lines = (arm.line for arm in arms)
    return min(lines, key=lambda x: (x.profile.kind != "square", abs(x.level), -x.level)).level


def _loose_ends(draft: Draft) -> list[int]:
    """Where a footbridge ends on open land with no way mapped beyond, it comes down to the land."""
    ground = [line.shape for line in draft.sketch.lines if not line.level]
    taken = STRtree([*ground, *(area.shape for area in draft.sketch.areas)])
    return [
        node
        for node, (arm, *more) in draft.arms().items()
        if not more and arm.line.level == 1 and not arm.line.profile.is_road
        if not len(taken.query(arm.position, "dwithin", 2.0))
    ]


def _with_feet(line: Line, first: int, last: int, seams: "_Seams") -> list[Line]:
    """The parts of a line whose ends are on the levels `first` and `last`."""
    length = line.shape.length
    if length < SHORTEST_SPAN and (first == last or line.level not in (first, last)):
        line = replace(line, level=first)
    if first == last == line.level:
        return [line]
    room = min(length * (0.8 if line.level in (first, last) else 0.4), LONGEST_FOOT)
    start, end, feet = 0.0, length, []
    if first != line.level:
        start = seams.add(Arm(line, True), first, room)
        feet.append(replace(part_of(line, 0, start), id=f"{line.id}a", level=first))
    if last != line.level:
        end = seams.add(Arm(line, False), last, room)
        feet.append(replace(part_of(line, end, length), id=f"{line.id}b", level=last))
    return [part_of(line, start, end), *feet]


class _Seams:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.lines = Index(draft.sketch.lines)
        self.near_line: dict[str, list[int]] = {}  # the seams that reach to each line

    def add(self, arm: Arm, host: int, room: float) -> float:
        """Put a seam within `room` metres of an end, and return its distance along the line."""
        line = arm.line
        behind, ahead = (host, line.level) if arm.outward else (line.level, host)
        if not line.profile.is_walkable:
            distance, harm = arm.along(min(1.0, room)), 0.0
        elif (shared := self._share(arm, behind, ahead, room)) is not None:
            return shared
        else:
            distance, harm = self._position(arm, host, room)
        slope = STEPS_SLOPE if line.profile.kind == "steps" else RAMP_SLOPE
        seam = Seam(shape=_cut(line, distance), behind=behind, ahead=ahead, slope=slope)
        if not line.profile.is_walkable:
            self.draft.road_seams.append(seam)
            return distance
        for other in self.lines.near(seam.shape, line.level, 3.0):
            self.near_line.setdefault(other.id, []).append(len(self.draft.seams))
        self.draft.seams.append(seam)
        if harm > 0.4:
            self._add_bypass(line, seam)
        return distance

    def _share(self, arm: Arm, behind: int, ahead: int, room: float) -> float | None:
        """Lengthen the seam of a way alongside: two staggered seams would block each other."""
        line = arm.line
        for number in self.near_line.get(line.id, ()):
            seam = self.draft.seams[number]
            left, right = shapely.get_coordinates(seam.shape)
            way = (left - right) / seam.shape.length
            meeting = LineString([left + 3 * way, right - 3 * way]) & line.shape
            if not isinstance(meeting, shapely.Point):
                continue
            distance = line.shape.project(meeting)
            facing = float(frame_at(line.shape, distance)[1] @ way)
            levels = (behind, ahead) if facing > 0 else (ahead, behind)
            if abs(facing) < SIDE_BY_SIDE or levels != (seam.behind, seam.ahead):
                continue
            if 0.2 < arm.along(distance) < room * 1.1:
                stations = (shapely.get_coordinates(_cut(line, distance)) - right) @ way
                ends = max(*stations, seam.shape.length), min(*stations, 0.0)
                longer = LineString([right + end * way for end in ends])
                self.draft.seams[number] = replace(seam, shape=longer)
                return distance
        return None

    def _position(self, arm: Arm, host: int, room: float) -> tuple[float, float]:
        """A seam is a wall to other ways: where it is clearest of them, and how much in the way."""
        line = arm.line
        bends = shapely.line_locate_point(line.shape, shapely.points(line.shape.coords[1:]))
        best, least = 0.0, np.inf
        for length in [*(length for length in FOOT_LENGTHS if length < room), room]:
            distance = arm.along(length)
            cut = _cut(line, distance)
            harm = 0.2 * float(np.abs(bends - distance).min() < BEND_CLEARANCE)
            for other in self.lines.near(cut, None, 12.0):
                if other.id != line.id and other.level in (host, line.level):
                    harm += _overlap(cut, line, other) * (2 if other.level == host else 1)
            if harm < least - 0.05:
                best, least = distance, harm
            if not harm:
                break
        return best, least

    def _add_bypass(self, line: Line, seam: Seam) -> None:
        """Where a seam stands in another way, pave a way round it on both levels."""
        for level in (seam.behind, seam.ahead):
            name = f"{line.id}-seam{seam.behind}:{seam.ahead}@{level}"
            bypass = Env(
                id=f"path/{name}",
                kind="path",
                level=level,
                shape=grown(seam.shape, LEAST_WIDTH + SEAM_DEPTH),
                mobiles=ON_FOOT,
                inferred=frozenset({"width", "existence"}),
            )
            self.draft.paint(Rank.CORNER, bypass)
            # A short bridge may not even clear the guessed width of the road below it.
            if any(_runs_under(line, other) for other in self.lines.near(seam.shape, level, 4.0)):
                crossing = replace(bypass, id=f"crossing/{name}", kind="crossing")
                self.draft.paint(Rank.CROSSING, replace(crossing, properties=UNMARKED))


def _runs_under(line: Line, other: Line) -> bool:
    is_street = other.profile.is_traffic and other.profile.is_walkable
    return is_street and other.level != line.level and other.shape.crosses(line.shape)


def _overlap(cut: LineString, line: Line, other: Line) -> float:
    """How deep a seam reaches into another way: 0 not at all, 1 to its centre line."""
    reach = max(half_widths(other))
    depth = 1 - cut.distance(other.shape) / reach
    if depth > 0 and {*line.nodes} & {*other.nodes}:  # its round end is only the start of the foot
        return depth * cut.intersects(grown(other.shape, reach, "flat"))
    return max(depth, 0.0)


def _cut(line: Line, distance: float) -> LineString:
    left, right = half_widths(line)
    return across(line.shape, distance, left + 0.05, right + 0.05)
