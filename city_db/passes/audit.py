"""Checks the finished mesh against the promise that mapped ways stay joined.

Invariant: the report counts each stretch of a walkable way that the mesh does not join to the
ways that the map joins it to.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable

import numpy as np
import shapely
from networkx.utils import UnionFind
from shapely import STRtree

from townsfolk.city_db.passes.draft import LEAST_WIDTH, Draft
from townsfolk.city_db.passes.network import half_widths
from townsfolk.city_db.passes.settle import networks_of
from townsfolk.city_db.passes.shapes import array_of
from townsfolk.city_db.passes.sketch import Line
from townsfolk.city_db.passes.threads import in_parallel

_NAMED = 5  # ways in the note
_STUB = 30.0  # m; ways that are shorter together and lead nowhere may be closed as an island
_SLIP_ROAD = 60.0  # m that a lane may run within a motorway before it ends on its centre line


def count_cuts(draft: Draft) -> None:
    """Count the stretches that are cut off, and name the first of them."""
    if not (cut := cut_off(draft)):
        return
    draft.unreachable["stretches cut off from their ways"] += len(cut)
    sources = list(dict.fromkeys(line.source for line in cut))
    names = ", ".join(sources[:_NAMED]) + (" and others" if sources[_NAMED:] else "")
    draft.sketch.notes.append(f"The map joins these to other ways, but the mesh does not: {names}.")


def cut_off(draft: Draft) -> list[Line]:
    """The lines with an end that misses the network of the mesh that most of their kin are on."""
    lines = [line for line in draft.sketch.lines if line.profile.is_walkable]
    kin: UnionFind[Hashable] = UnionFind()
    for line in lines:
        kin.union(_end(line, 0), _end(line, -1))
    lines = [line for line in lines if line.profile.kind != "square"]  # a rim may be built over
    if not lines:
        return []
    starts, ends = _networks_at_ends(draft, lines)
    votes: dict[Hashable, Counter[int]] = defaultdict(Counter)
    lengths: dict[Hashable, float] = defaultdict(float)
    groups = [kin[_end(line, 0)] for line in lines]
    for group, line, start, end in zip(groups, lines, starts, ends, strict=True):
        votes[group].update(sorted(start) + sorted(end))
        lengths[group] += line.shape.length
    main = {key: max(counts, key=counts.__getitem__, default=-1) for key, counts in votes.items()}
    return [
        line
        for group, line, start, end in zip(groups, lines, starts, ends, strict=True)
        if lengths[group] > _STUB and main[group] not in start & end
    ]


def _end(line: Line, end: int) -> Hashable:
    """The two parts of a line that was cut at a seam have no node in common, but a point."""
    return line.shape.coords[end] if line.nodes[end] is None else line.nodes[end]


def _networks_at_ends(draft: Draft, lines: list[Line]) -> list[list[set[int]]]:
    """The networks beside the start of each line, and those beside its end."""
    mesh = draft.mesh
    assert mesh is not None
    numbers, triangles = np.unique(mesh.envs, return_index=True)
    networks, levels = networks_of(mesh)[triangles], mesh.levels[triangles]  # leaves are connected
    leaves = array_of(draft.envs[number].shape for number in numbers.tolist())
    shapes = array_of(line.shape for line in lines)
    line_levels = np.array([line.level for line in lines])
    at_nodes = {node: max(_reach(arm.line) for arm in arms) for node, arms in draft.arms().items()}
    tree = STRtree(leaves)

    def beside(end: int) -> list[set[int]]:
        reaches = [_reach(x) if (node := x.nodes[end]) is None else at_nodes[node] for x in lines]
        rows, leaf = tree.query(shapely.get_point(shapes, end), "dwithin", reaches)
        pairs = np.column_stack([rows, networks[leaf]])[levels[leaf] == line_levels[rows]]
        found: list[set[int]] = [set() for _ in lines]
        for row, network in pairs.tolist():
            found[row].add(network)
        return found

    return in_parallel(beside, (0, -1))


def _reach(line: Line) -> float:
    """From a node on a road, the sidewalks lie beyond the lanes, and at a junction farther."""
    if not line.profile.is_traffic:
        return LEAST_WIDTH / 2
    return 2 * max(half_widths(line)) if line.profile.is_walkable else _SLIP_ROAD
