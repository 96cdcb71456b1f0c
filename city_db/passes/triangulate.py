"""Cuts the leaves that are open to pedestrians into the triangles of the mesh.

Invariant: neighbours are mutual and share an edge, and levels meet only at seams.
"""

from collections import defaultdict

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree
from shapely import LineString, STRtree

from townsfolk.city_db.model import PEDESTRIAN
from townsfolk.city_db.passes.draft import Draft
from townsfolk.city_db.passes.shapes import (
    Numbers,
    Shapes,
    Vector,
    array_of,
    cross,
    dot,
    points_at,
    runs,
)
from townsfolk.city_db.passes.threads import for_each
from townsfolk.geometry.mesh import WALL, Mesh

RAMP_STEP = 4.0  # m between corners off the ground, where the height varies
ON_SEAM = 0.04  # m; rounding moves a corner less than this off its seam

Corner = tuple[float, float]


def triangulate(draft: Draft) -> None:
    """Make the mesh, still flat."""
    numbers = np.array([n for n, env in enumerate(draft.envs) if PEDESTRIAN in env.mobiles], int)
    levels = np.array([draft.envs[number].level for number in numbers], int)
    shapes = array_of(draft.envs[number].shape for number in numbers)
    shapes[levels != 0] = _with_steps(shapes[levels != 0])
    _share_seam_corners(draft, shapes, levels)

    parts = for_each(shapely.constrained_delaunay_triangles, shapes)
    leaf = np.repeat(np.arange(len(parts)), shapely.get_num_geometries(parts))
    corners = shapely.get_coordinates(parts).reshape(-1, 4, 2)[:, :3]
    kept = ~_slivers_on_seams(draft, corners, levels[leaf])
    corners, leaf = corners[kept], leaf[kept]
    clockwise = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) < 0
    corners[clockwise] = corners[clockwise, ::-1]
    keys = np.column_stack([np.repeat(levels[leaf], 3), corners.reshape(-1, 2)])
    vertices, triangles = _distinct_rows(keys)
    triangles = triangles.reshape(-1, 3)
    neighbours = _neighbours(triangles)
    _link_seams(draft, corners, levels[leaf], neighbours)
    draft.mesh = Mesh(
        vertices=np.column_stack([vertices[:, 1:], np.zeros(len(vertices))]),
        triangles=triangles.astype(np.int32),
        neighbours=neighbours.astype(np.int32),
        levels=levels[leaf].astype(np.int16),
        envs=numbers[leaf].astype(np.int32),
    )


def _slivers_on_seams(draft: Draft, corners: Vector, levels: Numbers) -> NDArray[np.bool_]:
    """Triangles that rounding has left flat along a seam. They would hide the edges to link."""
    sides = corners - np.roll(corners, 1, axis=1)
    longest = np.sqrt(dot(sides, sides).max(axis=1, initial=0))
    thin = np.flatnonzero(np.abs(cross(sides[:, 0], sides[:, 1])) < 2 * ON_SEAM * longest)
    seams = STRtree(array_of(seam.shape for seam in draft.seams))
    slivers = np.zeros(len(corners), bool)
    for row, number in seams.query(points_at(corners[thin, 0]), "dwithin", ON_SEAM).T.tolist():
        seam, triangle = draft.seams[number], thin[row]
        if levels[triangle] in (seam.behind, seam.ahead):
            slivers[triangle] |= _along(seam.shape, corners[triangle])[1].all()
    return slivers


def _distinct_rows(rows: Vector) -> tuple[Vector, Numbers]:
    """As `np.unique` along the first axis with its inverse, in a fraction of the time."""
    order = np.lexsort(rows.T[::-1])
    is_new = np.diff(rows[order], axis=0, prepend=np.nan).any(axis=1)
    numbers = np.empty(len(rows), np.int64)
    numbers[order] = np.cumsum(is_new) - 1
    return rows[order[is_new]], numbers


def _with_steps(shapes: Shapes) -> Shapes:
    """More corners on long edges: the very same ones, whichever way round an edge is met."""
    if not len(shapes):
        return shapes
    rings, shape = shapely.get_rings(shapes, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    edges = np.flatnonzero(ring[:-1] == ring[1:])
    counts = (np.hypot(*(points[edges + 1] - points[edges]).T) // RAMP_STEP).astype(np.int64) + 1
    row, step = runs(np.zeros_like(counts), counts)
    edge, count, step = edges[row], counts[row, None], step[:, None]
    # Corners lie on the grid, so only the division rounds.
    corners = (points[edge] * (count - step) + points[edge + 1] * step) / count
    stepped = shapely.linearrings(corners, indices=ring[edge])
    return np.asarray(shapely.polygons(stepped, indices=shape))


def _share_seam_corners(draft: Draft, shapes: Shapes, levels: Numbers) -> None:
    """Give the two levels at each seam the same corners along it."""
    tree = STRtree(shapes.copy())
    for seam in draft.seams:
        near = tree.query(seam.shape, "dwithin", ON_SEAM)
        near = near[np.isin(levels[near], (seam.behind, seam.ahead))]
        points = shapely.get_coordinates(shapes[near])
        points = _distinct_rows(points[_along(seam.shape, points)[1]])[0]
        for number in near:
            rings = [
                _through(ring, seam.shape, points) for ring in shapely.get_rings(shapes[number])
            ]
            if sum(map(len, rings)) == shapely.get_num_coordinates(shapes[number]):
                continue
            if (shape := shapely.Polygon(rings[0], rings[1:])).is_valid:
                shapes[number] = shape


def _along(seam: LineString, points: Vector) -> tuple[Vector, NDArray[np.bool_]]:
    """How far along a seam each point is, as a share of its length, and whether it is on it."""
    start, end = shapely.get_coordinates(seam)
    offsets, step = points - start, end - start
    shares = (offsets @ step / (step @ step)).clip(0, 1)
    return shares, np.hypot(*(offsets - shares[:, None] * step).T) <= ON_SEAM


def _through(ring: LineString, seam: LineString, points: Vector) -> Vector:
    """The corners of a ring, with `points` added to those of its edges that lie on the seam."""
    corners = shapely.get_coordinates(ring)
    own, on_seam = _along(seam, corners)
    stations = _along(seam, points)[0]
    for edge in np.flatnonzero(on_seam[:-1] & on_seam[1:])[::-1]:
        start, end = own[edge : edge + 2]
        between = np.flatnonzero((stations > min(start, end)) & (stations < max(start, end)))
        between = between[np.argsort(np.abs(stations[between] - start))]
        corners = np.insert(corners, edge + 1, points[between], axis=0)
    return corners


def _neighbours(triangles: Numbers) -> Numbers:
    starts, ends = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    size = triangles.max(initial=0) + 1
    keys, wanted = starts * size + ends, ends * size + starts
    order = np.argsort(keys)
    found = order[np.searchsorted(keys, wanted, sorter=order) % max(len(keys), 1)]
    mutual = (keys[found] == wanted) & (found[found] == np.arange(len(keys)))
    return np.where(mutual, found // 3, WALL).reshape(-1, 3)


def _link_seams(draft: Draft, corners: Vector, levels: Numbers, neighbours: Numbers) -> None:
    triangle, side = np.nonzero(neighbours == WALL)
    walls = np.stack([corners[triangle, side], corners[triangle, (side + 1) % 3]], axis=1)
    middles = walls.mean(axis=1)
    tree = KDTree(middles, balanced_tree=False)
    for seam in draft.seams:
        near = np.array(tree.query_ball_point(seam.shape.coords[0], seam.shape.length + 1), int)
        edges: dict[int, dict[tuple[Corner, Corner], int]] = defaultdict(dict)
        for wall in np.sort(near[_along(seam.shape, middles[near])[1]]):
            start, end = walls[wall].tolist()
            edges[levels[triangle[wall]]][tuple(start), tuple(end)] = wall
        for (start, end), wall in edges[seam.behind].items():
            if (other := edges[seam.ahead].get((end, start))) is None:
                continue
            here, there = (triangle[wall], side[wall]), (triangle[other], side[other])
            if neighbours[here] == neighbours[there] == WALL:
                neighbours[here], neighbours[there] = triangle[other], triangle[wall]
