"""Freeing a corridor from vertices that stand in open ground.

The funnel keeps to its corridor, so it bends at any vertex that the corridor passes on the wrong
side. Where no wall or change of cost meets that vertex, the other side is shorter and is taken.
"""

import numpy as np

from townsfolk.geometry.compiled import Floats, Indices, Point, kernel, point_at, step, turn
from townsfolk.geometry.funnel import lay_gates, left_end, pull_taut, put_gate, right_end
from townsfolk.geometry.mesh import WALL
from townsfolk.geometry.triangles import TOUCH, corner, just_inside

ROUNDS = 24  # at most; each frees one vertex at every bend
MAX_FAN = 64  # triangles round one vertex


@step
def extend(corridor: Indices, count: int, triangles: Indices) -> int:
    """Append to a corridor of `count` triangles, dropping any step taken back. Return its count."""
    for triangle in triangles:
        if count > 1 and corridor[count - 2] == triangle:
            count -= 1
        elif count == 0 or corridor[count - 1] != triangle:
            corridor[count] = triangle
            count += 1
    return count


@step
def _shared_by(gates: Floats, gate: int, last: int, vertex: Point) -> tuple[int, int]:
    """The first and the last triangle of the corridor's run round a vertex of `gate`."""
    low = high = gate
    while low > 1 and vertex in (left_end(gates, low - 1), right_end(gates, low - 1)):
        low -= 1
    while high < last and vertex in (left_end(gates, high + 1), right_end(gates, high + 1)):
        high += 1
    return low - 1, high


@step
def _go_round(
    corners: Floats,
    neighbours: Indices,
    costs: Floats,
    ends: tuple[int, int],
    vertex: Point,
    clockwise: bool,
    fan: Indices,
) -> int:
    """Write the triangles round a vertex from one end to the other. Return 0 if that is barred."""
    triangle, last = ends
    for count in range(MAX_FAN):
        hub = 0
        while hub < 2 and corner(corners, triangle, hub) != vertex:
            hub += 1
        triangle = fan[count] = neighbours[triangle, hub if clockwise else (hub + 2) % 3]
        if triangle == WALL or costs[triangle] != costs[last]:
            break
        if triangle == last:
            return count + 1
    return 0


@kernel
def straighten(
    corners: Floats, neighbours: Indices, costs: Floats, corridor: Indices, start: Point, end: Point
) -> Indices:
    """A corridor between the same triangles that is as short as such changes of side make it."""
    start, end = just_inside(corners, corridor[0], start), just_inside(corners, corridor[-1], end)
    fan = np.empty(MAX_FAN, np.int32)
    for _ in range(ROUNDS):
        size = len(corridor)
        gates, bends = np.empty((size + 1, 4)), np.empty((size + 1, 2))
        bend_gates = np.empty(size + 1, np.int32)
        lay_gates(corners, neighbours, corridor, gates)
        put_gate(gates, 0, start, start)
        put_gate(gates, size, end, end)
        total = pull_taut(gates, bend_gates, bends)
        result = np.empty(size + MAX_FAN * total, np.int32)
        count = done = 0
        for bend in range(1, total - 1):
            vertex = point_at(bends, bend)
            first, last = _shared_by(gates, bend_gates[bend], size - 1, vertex)
            angle = turn(point_at(bends, bend - 1), vertex, point_at(bends, bend + 1))
            ends = corridor[first], corridor[last]
            if first < done or abs(angle) < TOUCH or costs[ends[0]] != costs[ends[1]]:
                continue
            length = _go_round(corners, neighbours, costs, ends, vertex, angle > 0, fan)
            if length > 0:
                count = extend(result, count, corridor[done : first + 1])
                count = extend(result, count, fan[:length])
                done = last
        if count == 0:
            break
        count = extend(result, count, corridor[done:])
        corridor = result[:count]
    return corridor
