"""What the heights of the floors say: where the roofs, the levels and the steps are."""

import math

import numpy as np

from townsfolk.city_db.scene.columns import NONE
from townsfolk.city_db.scene.floors import HEAD_ROOM, MAX_SLOPE, Floors
from townsfolk.geometry.compiled import Flags, Indices

SMALLEST_ISLAND = 2.0  # m²
ISLAND_SHARE = 0.05  # of the largest piece; less is the inside of a wall or the top of a cupboard
LOWEST_STEP = 0.06  # m; a lower one is a threshold
TREAD = 0.35  # m before a rise, over which the mesh climbs to it


def worth_keeping(floors: Floors, labelled: Indices) -> Flags:
    """Leave out roofs and small islands, but keep one floor for each number in `labelled` but 0."""
    pieces = floors.patches()
    cells = np.bincount(pieces)
    areas = cells * floors.grid.cell**2
    feet = np.full(len(cells), np.inf)
    np.minimum.at(feet, pieces, floors.heights.astype(np.float64))
    ground = feet[areas >= ISLAND_SHARE * areas.max()].min()
    is_roof = (np.bincount(pieces, floors.roofed) < cells / 2) & (feet > ground + HEAD_ROOM)
    # Open ground that lies above a cellar or a river bed is no roof: it is far larger than they.
    is_roof &= areas < 4 * areas[~is_roof].sum()
    least = max(SMALLEST_ISLAND, ISLAND_SHARE * areas[~is_roof].max())
    kept = ~is_roof & (areas >= least)
    pairs, counts = np.unique(labelled.astype(np.int64) * len(cells) + pieces, return_counts=True)
    labels, homes = np.divmod(pairs[counts * floors.grid.cell**2 >= SMALLEST_ISLAND], len(cells))
    for label in np.setdiff1d(labels, [0, *labels[kept[homes]]]):
        own = homes[labels == label]
        kept[own[feet[own].argmin()]] = True  # the others are its furniture and its roof
    return np.asarray(kept[pieces])


def find_levels(floors: Floors, stepped: Flags) -> Indices:
    """The level of each cell: above that of all below it, and no lower than the way up to it.

    Floors are cut into slabs thinner than the head room, so that none lies over itself. Stairs are
    cut into their treads, or one flight over another would count as a storey of its own.
    """
    heights = floors.heights
    slabs = floors.patches(np.floor(heights / (0.99 * HEAD_ROOM) + 0.5))
    is_flight = np.bincount(slabs, stepped) > np.bincount(slabs) / 2
    slabs = floors.patches(slabs, np.floor(heights / LOWEST_STEP) * is_flight[slabs])
    stacked = np.flatnonzero(np.diff(floors.columns) == 0)
    ties = [np.column_stack([slabs[stacked], slabs[stacked + 1], np.ones_like(stacked)])]
    for links in floors.links:
        cells = np.flatnonzero(
            (links != NONE) & (slabs[links] != slabs) & (heights[links] > heights)
        )
        ties.append(np.column_stack([slabs[cells], slabs[links[cells]], np.zeros_like(cells)]))
    middles = np.bincount(slabs, heights) / np.bincount(slabs)
    levels = np.zeros(len(middles), np.int32)
    pairs = np.concatenate(ties)
    pairs = np.unique(pairs[np.diff(pairs, axis=0, prepend=NONE).any(axis=1)], axis=0)
    for lower, upper, rise in pairs[np.argsort(middles[pairs[:, 1]], kind="stable")]:
        levels[upper] = max(levels[upper], levels[lower] + rise)
    counts = np.bincount(levels[slabs])
    large = np.flatnonzero(counts >= counts.max() / 4)
    ground = large[np.abs(np.bincount(levels[slabs], heights)[large] / counts[large]).argmin()]
    return np.asarray(levels[slabs] - ground, np.int32)


def find_rises(floors: Floors) -> tuple[Flags, Flags]:
    """The cells on a slope or just before any rise, and those just before a step."""
    cell = floors.grid.cell
    rises = [floors.beyond(floors.heights, way, np.nan) - floors.heights for way in range(4)]
    is_level = [np.abs(rise) <= cell / 200 for rise in rises]
    highest = np.fmax.reduce(rises)
    step = max(LOWEST_STEP, 1.01 * cell * math.tan(MAX_SLOPE))
    marks = np.select([highest > step, highest > cell / 200], [2, 1]).astype(np.int8)
    for way in [way for way in range(4) for _ in range(round(TREAD / cell))]:
        marks = np.maximum(marks, floors.beyond(marks, way, 0) * is_level[way])
    return marks > 0, marks > 1
