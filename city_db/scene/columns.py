"""Cuts a scene into upright columns on a grid, and finds in each where someone could stand.

A column holds spans: the stretches of height that triangles fill. Unlike work on the triangles
themselves, this does not mind gaps, overlaps or faces that point the wrong way.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from townsfolk.geometry.compiled import Flags, Floats, Indices, kernel, step

NONE = -1
SAME_HEIGHT = 0.002  # m; of two floors this close, the later one counts

_SPAN = np.dtype(
    [("low", "f4"), ("high", "f4"), ("floor", "f4"), ("triangle", "i4"), ("above", "i4")]
)
Spans = NDArray[np.void]


class Standing(NamedTuple):
    """The spots with a floor and head room, sorted by column and then by height."""

    columns: Indices  # row * width + column of the grid
    heights: NDArray[np.float32]
    ceilings: NDArray[np.float32]  # infinite under the open sky
    triangles: Indices  # of the floor


def find_standing(
    corners: Floats, is_floor: Flags, width: int, rows: int, step_height: float, head_room: float
) -> Standing:
    """`corners` has x and y in cells of the grid, and z in metres."""
    capacity = 2 * width * rows
    while True:
        lowest, spans = np.full(width * rows, NONE, np.int32), np.empty(capacity, _SPAN)
        if (count := _fill(corners, is_floor, width, lowest, spans)) != NONE:
            break
        capacity *= 2
    found = Standing(*(np.empty(count, dtype) for dtype in ("i4", "f4", "f4", "i4")))
    count = _collect(lowest, spans, step_height, head_room, found)
    return Standing._make(values[:count].copy() for values in found)


@step
def _clip(ring: Floats, count: int, axis: int, bound: float, side: float, kept: Floats) -> int:
    """Write the part of a convex polygon that lies on one side of a grid line."""
    total = 0
    for a in range(count):
        b = (a + 1) % count
        here, there = side * (ring[a, axis] - bound), side * (ring[b, axis] - bound)
        if here >= 0:
            for k in range(3):
                kept[total, k] = ring[a, k]
            total += 1
        if here * there < 0:
            for k in range(3):
                kept[total, k] = ring[a, k] + (ring[b, k] - ring[a, k]) * here / (here - there)
            total += 1
    return total


@step
def _range(ring: Floats, count: int, axis: int) -> tuple[float, float]:
    low = high = ring[0, axis]
    for corner in range(1, count):
        low, high = min(low, ring[corner, axis]), max(high, ring[corner, axis])
    return low, high


@step
def _insert(lowest: Indices, spans: Spans, column: int, number: int) -> bool:
    """Put a span into its column, merged with those it touches. False if it took another's slot."""
    new, below, at, slot = spans[number], NONE, lowest[column], number
    while at != NONE and spans[at]["low"] <= new["high"] + SAME_HEIGHT:
        old = spans[at]
        if old["high"] + SAME_HEIGHT < new["low"]:
            below = at
        else:
            new["low"], new["high"] = min(new["low"], old["low"]), max(new["high"], old["high"])
            if old["floor"] > new["floor"] + SAME_HEIGHT:
                new["floor"], new["triangle"] = old["floor"], old["triangle"]
            slot = at
        at = old["above"]
    new["above"] = at
    spans[slot] = new
    if below == NONE:
        lowest[column] = slot
    else:
        spans[below]["above"] = slot
    return slot == number


@kernel
def _fill(corners: Floats, is_floor: Flags, width: int, lowest: Indices, spans: Spans) -> int:
    """Enter every triangle in each column that it touches. NONE if the spans run out."""
    half, strip, cell = np.empty((16, 3)), np.empty((16, 3)), np.empty((16, 3))
    rows, used = len(lowest) // width, 0
    for triangle in range(len(corners)):
        south, north = _range(corners[triangle], 3, 1)
        for row in range(int(max(south, 0)), int(min(north + 1, rows))):
            count = _clip(half, _clip(corners[triangle], 3, 1, row, 1, half), 1, row + 1, -1, strip)
            west, east = _range(strip, count, 0)
            for x in range(int(max(west, 0)), int(min(east + 1, width)) if count else 0):
                left = _clip(half, _clip(strip, count, 0, x, 1, half), 0, x + 1, -1, cell)
                if left == 0:
                    continue
                if used == len(spans):
                    return NONE
                span = spans[used]
                span["low"], span["high"] = _range(cell, left, 2)
                span["floor"] = span["high"] if is_floor[triangle] else -np.inf
                span["triangle"] = triangle
                used += _insert(lowest, spans, row * width + x, used)
    return used


@kernel
def _collect(
    lowest: Indices, spans: Spans, step_height: float, head_room: float, found: Standing
) -> int:
    count = 0
    for column in range(len(lowest)):
        at = lowest[column]
        while at != NONE:
            span, at = spans[at], spans[at]["above"]
            ceiling = np.inf if at == NONE else spans[at]["low"]
            if span["high"] - span["floor"] <= step_height and ceiling - span["high"] >= head_room:
                found.columns[count], found.triangles[count] = column, span["triangle"]
                found.heights[count], found.ceilings[count] = span["floor"], ceiling
                count += 1
    return count
