"""The cells of a grid on which people can stand, and between which they can step.

Invariant: links are mutual, and no cell touches a wall or hangs over an edge.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.scene.columns import NONE, Standing, find_standing
from townsfolk.geometry.compiled import Flags, Floats, Indices, kernel, step

MAX_SLOPE = math.radians(40)
STEP_HEIGHT = 0.3  # m; a seat is higher
HEAD_ROOM = 1.7  # m; low, because people duck on stairs
HIGHEST_CEILING = 25.0  # m; under anything higher, one is in the open
NARROWEST = 0.35  # m; a gap or ledge under this is not walked

FINEST, FINE = 0.025, 0.1  # m; the cell grows beyond FINE only to stay within MOST_CELLS
USUAL_CELLS, MOST_CELLS = 500_000, 3_000_000
MOST_TOUCHES = 40_000_000  # of a cell by a triangle; it bounds the time and the memory
EAST, NORTH, WEST, SOUTH = range(4)


@dataclass(frozen=True, slots=True)
class Grid:
    corner: tuple[float, float]  # m, the south-west one
    cell: float  # m
    width: int
    rows: int

    @classmethod
    def over(cls, low: Floats, high: Floats, corners: Floats) -> Self:
        """The finest grid between two points that is affordable for these triangles."""
        width, depth = np.maximum(high - low, 1.0).tolist()
        usual = min(max(math.sqrt(width * depth / USUAL_CELLS), FINEST), FINE)
        cell = max(usual, math.sqrt(width * depth / MOST_CELLS), 10 * (width + depth) / MOST_CELLS)
        plan = corners[..., :2].clip(low, high)
        (ux, uy), (vx, vy) = (plan[:, 1] - plan[:, 0]).T, (plan[:, 2] - plan[:, 0]).T
        area, length = np.abs(ux * vy - uy * vx).sum() / 2, np.ptp(plan, axis=1).sum()
        cell = max(cell, math.sqrt(area / MOST_TOUCHES), float(length) / MOST_TOUCHES)
        x, y = (low - 1.37 * cell).tolist()  # walls at round numbers should miss the grid's lines
        return cls((x, y), cell, int(width / cell) + 4, int(depth / cell) + 4)

    def metres(self, points: Floats) -> Floats:
        return points * self.cell + self.corner


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Floors:
    """One row for each cell. A column of the grid has as many cells as it has floors."""

    grid: Grid
    columns: Indices  # sorted
    heights: NDArray[np.float32]
    roofed: Flags
    triangles: Indices  # the one stood on
    links: Indices  # (4, N) the cell reached in each direction, or NONE

    def __len__(self) -> int:
        return len(self.columns)

    def beyond(self, values: np.ndarray, way: int, otherwise: object) -> np.ndarray:
        """The value of each cell's neighbour in one direction."""
        padded = np.append(values, np.array(otherwise, values.dtype))  # NONE is the last index
        return np.asarray(padded[self.links[way]])

    def only(self, kept: Flags) -> "Floors":
        numbers = np.where(kept, kept.cumsum(dtype=np.int32) - 1, np.int32(NONE))
        return replace(
            self,
            columns=self.columns[kept],
            heights=self.heights[kept],
            roofed=self.roofed[kept],
            triangles=self.triangles[kept],
            links=np.stack([self.beyond(numbers, way, NONE)[kept] for way in range(4)]),
        )

    def patches(self, *keys: np.ndarray) -> Indices:
        """A number from 0 for each connected stretch in which all keys are the same."""
        links = self.links[WEST:].copy()
        for key in keys:
            links[key[links] != key] = NONE
        return _components(links)

    def within(self, shape: BaseGeometry) -> NDArray[np.intp]:
        """The cells, at any height, whose middle lies in a shape."""
        grid = self.grid
        rows = (np.array(shape.bounds[1::2]) - grid.corner[1]) // grid.cell + (0, 1)
        ends = (rows.clip(0, grid.rows) * grid.width).astype(np.int32)
        cells = np.arange(*np.searchsorted(self.columns, ends))
        return cells[shapely.contains_xy(shape, self.middles(cells))]

    def middles(self, cells: NDArray[np.intp]) -> Floats:
        y, x = np.divmod(self.columns[cells], self.grid.width)
        return self.grid.metres(np.column_stack([x, y]) + 0.5)


def find_floors(corners: Floats, is_floor: Flags, is_closed: Flags, grid: Grid) -> Floors:
    """Where people fit among triangles. They keep off the floors that are marked as closed."""
    in_cells = (corners - (*grid.corner, 0)) / (grid.cell, grid.cell, 1)
    standing = find_standing(in_cells, is_floor, grid.width, grid.rows, STEP_HEIGHT, HEAD_ROOM)
    floors = Floors(
        grid=grid,
        columns=standing.columns,
        heights=standing.heights,
        roofed=standing.ceilings - standing.heights < HIGHEST_CEILING,
        triangles=standing.triangles,
        links=_links(standing, grid),
    )
    floors = floors.only(_roomy(floors, ~is_closed[floors.triangles]))
    return floors.only((floors.links != NONE).all(axis=0))  # a rim, for outlines to be straightened


def _links(standing: Standing, grid: Grid) -> Indices:
    columns, heights, ceilings, _ = standing
    links = np.full((4, len(columns)), NONE, np.int32)
    reach = min(max(STEP_HEIGHT, grid.cell * math.tan(MAX_SLOPE)), HEAD_ROOM / 2.1)
    starts = np.append(0, np.bincount(columns, minlength=grid.width * (grid.rows + 1)).cumsum())
    for way, back, offset in ((EAST, WEST, 1), (NORTH, SOUTH, grid.width)):
        cells = np.flatnonzero((columns % grid.width != grid.width - 1) | (way == NORTH))
        others = starts[columns[cells] + offset]
        while (more := others < starts[columns[cells] + offset + 1]).any():
            cells, others = cells[more], others[more]
            room = np.minimum(ceilings[cells], ceilings[others])
            room -= np.maximum(heights[cells], heights[others])
            fits = (np.abs(heights[cells] - heights[others]) <= reach) & (room >= HEAD_ROOM)
            links[way, cells[fits]], links[back, others[fits]] = others[fits], cells[fits]
            cells, others = cells[~fits], others[~fits] + 1
    return links


def _roomy(floors: Floors, kept: Flags) -> Flags:
    """The cells that a square of NARROWEST can cover."""
    ways = [way for way in range(4) for _ in range(int(NARROWEST / 2 / floors.grid.cell))]
    allowed = kept
    for way in ways:
        kept = kept & floors.beyond(kept, way, False)
    for way in reversed(ways):
        kept = kept | floors.beyond(kept, way, False)
    return kept & allowed


@step
def _leader(leaders: Indices, cell: int) -> int:
    while leaders[cell] != cell:
        leaders[cell] = leaders[leaders[cell]]
        cell = leaders[cell]
    return cell


@kernel
def _components(links: Indices) -> Indices:
    """Union-find, in which the first cell of each component leads it."""
    leaders = np.arange(links.shape[1], dtype=np.int32)
    for cell in range(len(leaders)):
        for way in range(len(links)):
            if links[way, cell] != NONE:
                a, b = _leader(leaders, cell), _leader(leaders, links[way, cell])
                leaders[max(a, b)] = min(a, b)
    count = 0
    for cell in range(len(leaders)):  # a leader comes before its cells, so it has its number by now
        is_leader = leaders[cell] == cell
        leaders[cell] = count if is_leader else leaders[leaders[cell]]
        count += is_leader
    return leaders
