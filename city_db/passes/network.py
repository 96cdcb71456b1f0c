"""Cuts the lines into stretches that run from junction to junction.

Invariant: lines share nodes only at their ends, and none touches a locked gate.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely
from networkx.utils import UnionFind
from shapely import LineString

from townsfolk.city_db.passes.draft import LEAST_WIDTH, Draft
from townsfolk.city_db.passes.shapes import array_of, frame_at
from townsfolk.city_db.passes.sketch import Line

GATE_GAP = 0.6  # m of a way that are left out on each side of a locked gate


def split_lines(draft: Draft) -> None:
    """Split lines where they meet, and take out the bit at each locked gate."""
    sketch = draft.sketch
    sketch.lines = _without_standstills(sketch.lines)
    uses = Counter(node for line in sketch.lines for node in line.nodes)
    cuts = {node for node, count in uses.items() if count > 1} | sketch.closed_nodes
    stretches = [stretch for line in sketch.lines for stretch in _split(line, cuts)]
    sketch.lines = []
    for line in stretches:
        start, end = (GATE_GAP * (line.nodes[i] in sketch.closed_nodes) for i in (0, -1))
        if not (start or end) or not line.profile.is_walkable:
            sketch.lines.append(line)
        elif start + end < line.shape.length:
            sketch.lines.append(part_of(line, start, line.shape.length - end))


def part_of(line: Line, start: float, end: float) -> Line:
    """The part of a line between two distances along it. A cut end has no node."""
    points = shapely.get_coordinates(line.shape)
    distances = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])
    inner = np.flatnonzero((distances > start + 1e-6) & (distances < end - 1e-6))
    whole_start, whole_end = start <= 0, end >= line.shape.length
    first = points[0] if whole_start else frame_at(line.shape, start)[0]
    last = points[-1] if whole_end else frame_at(line.shape, end)[0]
    nodes = (
        line.nodes[0] if whole_start else None,
        *(line.nodes[index] for index in inner),
        line.nodes[-1] if whole_end else None,
    )
    return replace(line, nodes=nodes, shape=LineString([first, *points[inner], last]))


def half_widths(line: Line) -> tuple[float, float]:
    """How far a line's surfaces reach to its left and to its right, in metres."""
    profile = line.profile
    half = max(profile.width, LEAST_WIDTH) / 2
    left, right = (half + (side.width if side else 0) for side in (profile.left, profile.right))
    return left, right


def _without_standstills(lines: list[Line]) -> list[Line]:
    """Successive nodes in one spot, as on a lift, become one node: every step has a direction."""
    shapes = array_of(line.shape for line in lines)
    points, owner = shapely.get_coordinates(shapes, return_index=True)
    if (np.diff(points, axis=0).any(axis=1) | (np.diff(owner) != 0)).all():
        return lines
    twins: UnionFind[int | None] = UnionFind()
    moves = []
    for line in lines:
        steps = np.diff(shapely.get_coordinates(line.shape), axis=0).any(axis=1)
        moves.append(np.flatnonzero(np.append(True, steps)))
        for index in np.flatnonzero(~steps):
            twins.union(line.nodes[index], line.nodes[index + 1])
    same = {node: min(filter(None, group)) for group in twins.to_sets() for node in group}
    return [
        replace(
            line,
            nodes=tuple(same.get(line.nodes[index], line.nodes[index]) for index in kept),
            shape=LineString(shapely.get_coordinates(line.shape)[kept]),
        )
        for line, kept in zip(lines, moves, strict=True)
        if len(kept) > 1
    ]


def _split(line: Line, cuts: set[int | None]) -> Iterator[Line]:
    points = shapely.get_coordinates(line.shape)
    last = len(points) - 1
    ends = [0, *(index for index in range(1, last) if line.nodes[index] in cuts), last]
    if len(ends) == 2:
        yield line
        return
    for count, (start, end) in enumerate(pairwise(ends)):
        yield replace(
            line,
            id=f"{line.id}-{count}" if count else line.id,
            nodes=line.nodes[start : end + 1],
            shape=LineString(points[start : end + 1]),
        )
