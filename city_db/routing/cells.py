"""Cells: parts of one ENV in which there is just one corridor between any two triangles.

Inside a cell the funnel gives exact distances, so a search has to choose only among the open edges
that are left between cells, the gates. Every entry/exit point is a gate; an ENV has more where it
is large or surrounds an obstacle. Edges are named by `3 * triangle + edge`.
"""

from typing import NamedTuple

import numpy as np

from townsfolk.geometry.compiled import Floats, Indices, kernel
from townsfolk.geometry.mesh import WALL
from townsfolk.geometry.surface import Surface

MAX_TRIANGLES = 96  # in a cell; more makes the graph smaller and slower to build
MAX_NODES = 16  # on the gates of a cell; the graph has an edge for each pair
NARROW = 2.5  # m; a gate up to this wide has one node, in its middle
NODE_SPACING = 5.0  # m along a wider gate
MAX_NODES_ON_GATE = 7


class Cells(NamedTuple):
    """Each cell is a tree of triangles."""

    roots: Indices  # (T,) the triangle that stands for the cell
    parents: Indices  # (T,) the next triangle towards the root
    depths: Indices  # (T,) steps to the root


class Gates(NamedTuple):
    edges: Indices  # (G,) as seen from one side
    beyond: Indices  # (G,) the triangle on the other side
    ends: Floats  # (G, 2, 2)
    node_counts: Indices  # (G,)


def split_into_cells(surface: Surface) -> tuple[Cells, Gates]:
    """Merge triangles across their longest edges first, which leaves the narrow ones as gates."""
    neighbours, envs = surface.neighbours, surface.mesh.envs
    triangles, sides = np.nonzero(neighbours > np.arange(len(neighbours))[:, None])
    beyond = neighbours[triangles, sides]
    ends = surface.corners[triangles[:, None], (sides[:, None] + [0, 1]) % 3, :2]
    widths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    counts = np.minimum(np.ceil(widths / NODE_SPACING) + 1, MAX_NODES_ON_GATE)
    counts = np.where(widths <= NARROW, 1, counts).astype(np.int32)
    order = np.argsort(-widths, kind="stable")
    order = order[envs[triangles[order]] == envs[beyond[order]]].astype(np.int32)
    merged = np.zeros(len(beyond), bool)
    merged[_merge(len(neighbours), triangles.astype(np.int32), beyond, counts, order)] = True

    inner = np.full(neighbours.shape, WALL, np.int32)
    inner[triangles[merged], sides[merged]] = beyond[merged]
    back = (neighbours[beyond[merged]] == triangles[merged, None]).argmax(axis=1)
    inner[beyond[merged], back] = triangles[merged]
    edges = (3 * triangles + sides).astype(np.int32)
    gates = Gates(edges[~merged], beyond[~merged], ends[~merged], counts[~merged])
    return Cells(*_grow_trees(inner)), gates


@kernel
def _leader(leaders: Indices, triangle: int) -> int:
    while leaders[triangle] != triangle:
        leaders[triangle] = leaders[leaders[triangle]]
        triangle = leaders[triangle]
    return triangle


@kernel
def _merge(count: int, ones: Indices, others: Indices, nodes: Indices, order: Indices) -> Indices:
    """Join cells across the edges in `order` while they stay small trees. Return those edges."""
    leaders, sizes, loads = np.arange(count, dtype=np.int32), np.ones(count), np.zeros(count)
    for edge in range(len(ones)):
        loads[ones[edge]] += nodes[edge]
        loads[others[edge]] += nodes[edge]
    merged, total = np.empty(count, np.int32), 0
    for _ in range(3):  # a cell that has swallowed its dead ends has room again
        for edge in order:
            a, b = _leader(leaders, ones[edge]), _leader(leaders, others[edge])
            load = loads[a] + loads[b] - 2 * nodes[edge]
            too_many = load > max(MAX_NODES, loads[a], loads[b])
            if a == b or too_many or sizes[a] + sizes[b] > MAX_TRIANGLES:
                continue
            leaders[b], loads[a], sizes[a] = a, load, sizes[a] + sizes[b]
            merged[total] = edge
            total += 1
    return merged[:total]


@kernel
def _grow_trees(inner: Indices) -> tuple[Indices, Indices, Indices]:
    roots, parents = np.full(len(inner), -1, np.int32), np.empty(len(inner), np.int32)
    depths, stack = np.empty(len(inner), np.int32), np.empty(MAX_TRIANGLES, np.int32)
    for root in range(len(inner)):
        if roots[root] >= 0:
            continue
        roots[root], parents[root], depths[root] = root, root, 0
        stack[0], waiting = root, 1
        while waiting:
            waiting -= 1
            triangle = stack[waiting]
            for child in inner[triangle]:
                if child != WALL and roots[child] < 0:
                    roots[child], parents[child] = root, triangle
                    depths[child] = depths[triangle] + 1
                    stack[waiting] = child
                    waiting += 1
    return roots, parents, depths


@kernel
def corridor_in_cell(cells: Cells, first: int, last: int, corridor: Indices) -> int:
    """Write the triangles from `first` to `last`, which share a cell, and return their number."""
    _, parents, depths = cells
    a, b = first, last
    while a != b:
        if depths[a] > depths[b]:
            a = parents[a]
        else:
            b = parents[b]
    up, down = depths[first] - depths[a], depths[last] - depths[a]
    for step in range(up + 1):
        corridor[step], first = first, parents[first]
    for step in range(down):
        corridor[up + down - step], last = last, parents[last]
    return int(up + down + 1)
