"""From a corridor of triangles to the line that a person would walk in it.

The line never leaves the corridor. It rounds corners at a distance, and where the cost of a metre
changes it bends as light does, so that it takes no short cut over dear ground.
"""

import math
from typing import NamedTuple

import numpy as np

from townsfolk.geometry.compiled import (
    Flags,
    Floats,
    Indices,
    Point,
    between,
    distance,
    kernel,
    point_at,
    put_point,
    step,
    turn,
)
from townsfolk.geometry.funnel import left_end, pull_taut, put_gate, right_end
from townsfolk.geometry.mesh import WALL
from townsfolk.geometry.triangles import TOUCH, corner, edge_towards, height_in, just_inside, slope

ARC_STEP = math.pi / 4  # rad between the gates that fan out from a corner
GATES_PER_TRIANGLE = 4  # at most: a triangle's angle is under four such steps
REFRACTION_ROUNDS = 8
HALVINGS = 14  # of a gate, in the search for the best point on it


class Ground(NamedTuple):
    """What smoothing needs to know of each triangle of a mesh."""

    corners: Floats
    neighbours: Indices
    levels: Indices
    costs: Floats  # (T,) of one metre
    margins: Floats  # (T, 3) m to keep from each corner


def corner_margins(triangles: Indices, neighbours: Indices, costs: Floats, margin: float) -> Floats:
    """`margin` at each corner that touches a wall or a change of cost, and 0 at the others."""
    borders = (neighbours == WALL) | (costs[neighbours] != costs[:, None])
    on_border = np.concatenate([triangles[borders], np.roll(triangles, -1, axis=1)[borders]])
    return np.where(np.isin(triangles, on_border), float(margin), 0.0)


@step
def _narrow(a: Point, margin_a: float, b: Point, margin_b: float) -> tuple[Point, Point]:
    """Pull in both ends of a gate. A tight one keeps a slit in the middle."""
    width = max(distance(a, b), TOUCH)
    scale = 1 / max(width, (margin_a + margin_b) / 0.9)
    return between(a, b, margin_a * scale), between(b, a, margin_b * scale)


@step
def _fan(ground: Ground, triangle: int, way_in: int, way_out: int, gates: Floats) -> int:
    """Write gates from the corner that the walker goes round, so that the line keeps to an arc."""
    on_left = way_out == (way_in + 2) % 3
    hub = way_in if on_left else way_out
    margin, centre = ground.margins[triangle, hub], corner(ground.corners, triangle, hub)
    if margin == 0:
        return 0
    first = corner(ground.corners, triangle, hub + (1 if on_left else 2))
    last = corner(ground.corners, triangle, hub + (2 if on_left else 1))
    far_margin = margin if ground.neighbours[triangle, (hub + 1) % 3] == WALL else 0.0
    dot = (first[0] - centre[0]) * (last[0] - centre[0])
    dot += (first[1] - centre[1]) * (last[1] - centre[1])
    angle = math.atan2(abs(turn(centre, first, last)), dot)
    steps = max(1, math.ceil(angle / ARC_STEP))
    for stage in range(1, steps):
        before = distance(centre, first) * math.sin(angle * stage / steps)
        after = distance(centre, last) * math.sin(angle * (steps - stage) / steps)
        rim = between(first, last, before / (before + after))
        near, far = _narrow(centre, margin, rim, far_margin)
        put_gate(gates, stage - 1, near if on_left else far, far if on_left else near)
    return steps - 1


@kernel
def _gates(ground: Ground, corridor: Indices, start: Point, end: Point) -> tuple[Floats, Indices]:
    """The gates of a corridor, and the triangle that follows each."""
    corners, neighbours, _, _, margins = ground
    gates = np.empty((GATES_PER_TRIANGLE * len(corridor) + 2, 4))
    beyond = np.empty(len(gates), np.int32)
    start, end = just_inside(corners, corridor[0], start), just_inside(corners, corridor[-1], end)
    put_gate(gates, 0, start, start)
    beyond[0], count = corridor[0], 1
    for number in range(len(corridor) - 1):
        triangle, following = corridor[number], corridor[number + 1]
        way_out = edge_towards(neighbours, triangle, following)
        if number > 0:
            way_in = edge_towards(neighbours, triangle, corridor[number - 1])
            for _ in range(_fan(ground, triangle, way_in, way_out, gates[count:])):
                beyond[count] = triangle
                count += 1
        left, right = _narrow(
            corner(corners, triangle, way_out + 1),
            margins[triangle, (way_out + 1) % 3],
            corner(corners, triangle, way_out),
            margins[triangle, way_out],
        )
        put_gate(gates, count, left, right)
        beyond[count] = following
        count += 1
    put_gate(gates, count, end, end)
    beyond[count] = corridor[-1]
    return gates[: count + 1], beyond[: count + 1]


@kernel
def _crossings(gates: Floats, points: Floats, is_bend: Flags) -> None:
    """Write where the shortest line passes each gate, and whether it bends there."""
    bend_gates, bends = np.empty(len(gates), np.int32), np.empty((len(gates), 2))
    for bend in range(pull_taut(gates, bend_gates, bends)):
        b = point_at(bends, bend)
        put_point(points, bend_gates[bend], b)
        is_bend[bend_gates[bend]] = True
        if bend == 0:
            continue
        a, share = point_at(bends, bend - 1), 0.0
        for gate in range(bend_gates[bend - 1] + 1, bend_gates[bend]):
            left, right = left_end(gates, gate), right_end(gates, gate)
            behind, ahead = turn(left, right, a), turn(left, right, b)
            if behind != ahead:
                share = min(1.0, max(share, behind / (behind - ahead)))
            put_point(points, gate, between(a, b, share))
            is_bend[gate] = False


@step
def _refracted(a: Point, cost_a: float, b: Point, cost_b: float, p: Point, q: Point) -> Point:
    """The point from `p` to `q` by which the way from `a` to `b` is cheapest."""
    low, high = 0.0, 1.0
    for _ in range(HALVINGS):
        middle = between(p, q, (low + high) / 2)
        rise = 0.0
        for end, cost in ((a, cost_a), (b, cost_b)):
            along = (middle[0] - end[0]) * (q[0] - p[0]) + (middle[1] - end[1]) * (q[1] - p[1])
            rise += cost * along / max(distance(middle, end), TOUCH)
        if rise > 0:
            high = (low + high) / 2
        else:
            low = (low + high) / 2
    return between(p, q, (low + high) / 2)


@step
def _pin(gates: Floats, costs: Floats, points: Floats, is_bend: Flags, pinned: Floats) -> bool:
    """Shrink each gate at which the cost changes to its best point. False if none moves."""
    moved, before = False, 0
    for gate in range(1, len(gates) - 1):
        if costs[gate - 1] != costs[gate]:
            after = gate + 1
            while not is_bend[after] and costs[after] == costs[gate]:
                after += 1
            a, b = point_at(points, before), point_at(points, after)
            left, right = left_end(gates, gate), right_end(gates, gate)
            best = _refracted(a, costs[gate - 1], b, costs[gate], left, right)
            moved |= distance(best, point_at(points, gate)) > 0.02
            put_point(points, gate, best)
            put_gate(pinned, gate, best, best)
            before = gate
        elif is_bend[gate]:
            before = gate
    return moved


@step
def _cost(points: Floats, costs: Floats) -> float:
    total = 0.0
    for gate in range(len(points) - 1):
        total += costs[gate] * distance(point_at(points, gate), point_at(points, gate + 1))
    return total


@kernel
def _cheapest_line(gates: Floats, costs: Floats) -> tuple[Floats, Flags]:
    points, is_bend = np.empty((len(gates), 2)), np.empty(len(gates), np.bool_)
    _crossings(gates, points, is_bend)
    best, best_bends, pinned = points.copy(), is_bend.copy(), gates.copy()
    for _ in range(REFRACTION_ROUNDS):
        if not _pin(gates, costs, points, is_bend, pinned):
            break
        _crossings(pinned, points, is_bend)
        if _cost(points, costs) < _cost(best, costs):
            best, best_bends = points.copy(), is_bend.copy()
    return best, best_bends


@step
def _alike(ground: Ground, one: int, other: int) -> bool:
    """Whether two triangles have the same level and slope."""
    tilt = distance(slope(ground.corners, one), slope(ground.corners, other))
    return bool(ground.levels[one] == ground.levels[other] and tilt < 1e-6)


@kernel
def smooth(ground: Ground, corridor: Indices, start: Point, end: Point) -> tuple[Floats, Indices]:
    """The (N, 3) points of the line, and the triangle in which each stretch sets out.

    There is a point at each bend and wherever the slope or the level changes.
    """
    gates, beyond = _gates(ground, corridor, start, end)
    costs = np.empty(len(gates))
    for gate in range(len(gates)):
        costs[gate] = ground.costs[beyond[gate]]
    points, is_bend = _cheapest_line(gates, costs)
    last = len(gates) - 1
    put_point(points, 0, start)
    put_point(points, last, end)
    line, triangles = np.empty((len(gates), 3)), np.empty(len(gates), np.int32)
    count = 0
    for gate in range(len(gates)):
        if not is_bend[gate] and _alike(ground, beyond[gate - 1], beyond[gate]):
            continue
        point = point_at(points, gate)
        repeats = count > 0 and distance(point, point_at(line, count - 1)) < 100 * TOUCH
        if repeats and (count > 1 or gate < last):
            count -= 1
            point = start if count == 0 else point
        put_point(line, count, point)
        line[count, 2] = height_in(ground.corners, beyond[gate], point)
        triangles[count] = beyond[gate]
        count += 1
    return line[:count], triangles[:count]
