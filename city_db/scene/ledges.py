"""Infers steps where only a ledge parts two large floors.

Such scenes were made for VRML browsers, whose visitor climbs 0.75 m. Allowing that everywhere
would have people walk over tables.
"""

import math

import numpy as np
from scipy.spatial import KDTree

from townsfolk.city_db.scene.columns import NONE
from townsfolk.city_db.scene.floors import STEP_HEIGHT, Floors
from townsfolk.city_db.scene.relief import TREAD
from townsfolk.geometry.compiled import Floats, Indices

HIGHEST_LEDGE = 0.75  # m
SMALLEST_FLOOR = 25.0  # m²; a bed or a table is smaller
WIDEST_FACE = 0.3  # m that a ledge may lean
_TREADS = math.ceil(HIGHEST_LEDGE / STEP_HEIGHT) - 1
_SQUARE = np.array([[(-1, -1), (1, -1), (1, 1)], [(-1, -1), (1, 1), (-1, 1)]])


def steps_at_ledges(floors: Floors) -> tuple[Floats, Indices]:
    """The triangles of treads to add, and for each the floor triangle that it leads up to."""
    pieces, cell = floors.patches(), floors.grid.cell
    is_large = np.bincount(pieces) * cell**2 >= SMALLEST_FLOOR
    rim = np.flatnonzero((floors.links == NONE).any(axis=0) & is_large[pieces])
    points, gap = floors.middles(rim), WIDEST_FACE + 3 * cell
    pairs = rim[KDTree(points).query_pairs(gap, output_type="ndarray")]
    pairs = np.take_along_axis(pairs, floors.heights[pairs].argsort(axis=1), axis=1)
    rises = np.diff(floors.heights[pairs], axis=1)[:, 0]
    is_ledge = (np.diff(pieces[pairs], axis=1)[:, 0] != 0) & (rises > STEP_HEIGHT)
    is_ledge &= rises <= HIGHEST_LEDGE
    tops, first = np.unique(pairs[is_ledge, 1], return_index=True)
    treads = []
    for number in range(1, _TREADS + 1):
        plan = floors.middles(tops)[:, None, None] + _SQUARE * (2 * cell + number * TREAD)
        heights = floors.heights[tops] - rises[is_ledge][first] * number / (_TREADS + 1)
        treads.append(np.insert(plan, 2, heights[:, None, None], axis=3))
    return np.stack(treads, axis=1).reshape(-1, 3, 3), np.repeat(
        floors.triangles[tops], 2 * _TREADS
    )
