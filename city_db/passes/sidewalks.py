"""Fits the sides of each road to the sidewalks that are mapped as ways of their own.

The side is not dropped but moved onto the mapped way, so that the two make one surface. That
holds the street together even where the mapped sidewalks are not joined to anything.

Invariant: a road has one sidewalk on a side, never two.
"""

from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np
import shapely
from shapely import LineString, STRtree

from townsfolk.city_db.passes.draft import LEAST_WIDTH, Draft
from townsfolk.city_db.passes.shapes import Vector, cross, segments
from townsfolk.city_db.passes.sketch import Line, Side

REACH = {"sidewalk": 8.0, "path": 4.5}  # m from the kerb within which a way is the road's sidewalk
LEAST_SHARE = 0.5  # of the road's length that the way must follow
PARALLEL = 0.9  # cosine of the widest angle between the two
LEAST_ROAD_WIDTH = 5.2  # m; no road is narrowed to less
SAMPLES = 7


def fit_sidewalks(draft: Draft) -> None:
    """Narrow guessed carriageways and widen their sides to meet the mapped sidewalks."""
    lines = draft.sketch.lines
    for level in sorted({line.level for line in lines}):
        footways = _Footways([line for line in lines if line.level == level])
        for number, line in enumerate(lines):
            if line.level == level and (line.profile.left or line.profile.right):
                lines[number] = _fitted(line, *footways.beside(line))


class _Footways:
    def __init__(self, lines: list[Line]) -> None:
        rows = [
            (*start, *end, REACH[line.profile.kind])
            for line in lines
            if line.profile.kind in REACH and line.profile.is_walkable
            for start, end in pairwise(shapely.get_coordinates(line.shape).tolist())
        ]
        table = np.array(rows).reshape(-1, 5)
        self.starts, self.steps, self.reaches = (
            table[:, :2],
            table[:, 2:4] - table[:, :2],
            table[:, 4],
        )
        self.tree = STRtree(segments(table[:, :2], table[:, 2:4]))

    def beside(self, road: Line) -> tuple[Vector, Vector]:
        """The distances to the footway on the left, and on the right, at points along a road."""
        half = road.profile.width / 2
        near = self.tree.query(road.shape, "dwithin", half + max(REACH.values()))
        if not len(near):
            return np.empty(0), np.empty(0)
        stations = (np.arange(SAMPLES) + 0.5) / SAMPLES * road.shape.length
        points, normals = _frames(road.shape, stations)
        steps, offsets = self.steps[near][None], self.starts[near][None] - points[:, None]
        turn = cross(normals[:, None], steps)
        parallel = np.abs(turn) > PARALLEL * np.hypot(*self.steps[near].T)
        turn = np.where(parallel, turn, 1.0)
        distance, share = cross(offsets, steps) / turn, cross(offsets, normals[:, None]) / turn
        hit = parallel & (share >= 0) & (share <= 1) & (abs(distance) < half + self.reaches[near])
        left, right = (
            np.where(hit & (sign * distance > 1), sign * distance, np.inf).min(axis=1)
            for sign in (1, -1)
        )
        return left[np.isfinite(left)], right[np.isfinite(right)]


def _frames(line: LineString, distances: Vector) -> tuple[Vector, Vector]:
    """As `frame_at`, for many distances within a line."""
    points = shapely.get_coordinates(line)
    steps = points[1:] - points[:-1]
    lengths = np.hypot(steps[:, 0], steps[:, 1])
    ends = lengths.cumsum()
    rows = ends.searchsorted(distances)
    ahead = steps[rows] / lengths[rows, None]
    return points[rows + 1] - ahead * (ends[rows] - distances)[:, None], ahead[:, ::-1] * (-1, 1)


def _fitted(road: Line, left: Vector, right: Vector) -> Line:
    profile = road.profile
    found = [gaps if len(gaps) >= LEAST_SHARE * SAMPLES else None for gaps in (left, right)]
    width = profile.width
    for gaps in found:
        if gaps is not None and profile.width_inferred:
            width = min(width, max(2 * (median(gaps.tolist()) - 1), LEAST_ROAD_WIDTH))

    def fit(side: Side | None, gaps: Vector | None) -> Side | None:
        if side is None or gaps is None:
            return side
        return Side(width=max(float(gaps.max()) + 0.5 - width / 2, LEAST_WIDTH + 0.2))

    sides = fit(profile.left, found[0]), fit(profile.right, found[1])
    return replace(road, profile=replace(profile, width=width, left=sides[0], right=sides[1]))
