"""Cuts the leaves that are open to pedestrians into the triangles of the mesh.

Invariant: neighbours are mutual and share an edge, and levels meet only at seams.
"""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import LineString, STRtree
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import PEDESTRIAN
from townsfolk.city_db.passes.draft import Draft
from townsfolk.city_db.passes.shapes import Shapes, Vector, array_of, cross, points_at, polygons
from townsfolk.geometry.mesh import WALL, Mesh

RAMP_STEP = 4.0  # m between corners off the ground, where the height varies
ON_SEAM = 0.04  # m; rounding moves a corner less than this off its seam

Numbers = NDArray[np.int64]
Corner = tuple[float, float]


def triangulate(draft: Draft) -> None:
    """Make the mesh, still flat."""
    numbers = np.array([n for n, env in enumerate(draft.envs) if PEDESTRIAN in env.mobiles], int)
    levels = np.array([draft.envs[number].level for number in numbers], int)
    shapes = array_of(draft.envs[number].shape for number in numbers)
    shapes[levels != 0] = [_with_steps(shape) for shape in shapes[levels != 0]]
    _share_seam_corners(draft, shapes, levels)

    parts, leaf = shapely.get_parts(
        shapely.constrained_delaunay_triangles(shapes), return_index=True
    )
    corners = shapely.get_coordinates(parts).reshape(-1, 4, 2)[:, :3]
    clockwise = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) < 0
    corners[clockwise] = corners[clockwise, ::-1]
    keys = np.column_stack([np.repeat(levels[leaf], 3), corners.reshape(-1, 2)])
    vertices, triangles = np.unique(keys, axis=0, return_inverse=True)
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


def _with_steps(shape: BaseGeometry) -> BaseGeometry:
    """More corners on long edges: the very same ones, whichever way round an edge is met."""

    def stepped(ring: LineString) -> Vector:
        rows = []
        for start, end in pairwise(ring.coords):
            count = int(np.hypot(end[0] - start[0], end[1] - start[1]) // RAMP_STEP) + 1
            points = np.linspace(min(start, end), max(start, end), count + 1)
            rows.append((points if start < end else points[::-1])[:-1])
        return np.concatenate(rows)

    (polygon,) = polygons(shape)
    return shapely.Polygon(stepped(polygon.exterior), [stepped(hole) for hole in polygon.interiors])


def _share_seam_corners(draft: Draft, shapes: Shapes, levels: Numbers) -> None:
    """Give the two levels at each seam the same corners along it."""
    tree = STRtree(shapes.copy())
    for seam in draft.seams:
        near = tree.query(seam.shape, "dwithin", ON_SEAM)
        near = near[np.isin(levels[near], (seam.behind, seam.ahead))]
        points = np.unique(shapely.get_coordinates(shapes[near]), axis=0)
        points = points[shapely.dwithin(seam.shape, points_at(points), ON_SEAM)]
        for number in near:
            rings = [
                _through(ring, seam.shape, points) for ring in shapely.get_rings(shapes[number])
            ]
            if (shape := shapely.Polygon(rings[0], rings[1:])).is_valid:
                shapes[number] = shape


def _through(ring: LineString, seam: LineString, points: Vector) -> Vector:
    """The corners of a ring, with `points` added to those of its edges that lie on the seam."""
    corners = shapely.get_coordinates(ring)
    on_seam = shapely.dwithin(seam, points_at(corners), ON_SEAM)
    stations = shapely.line_locate_point(seam, points_at(points))
    for edge in np.flatnonzero(on_seam[:-1] & on_seam[1:])[::-1]:
        start, end = shapely.line_locate_point(seam, points_at(corners[edge : edge + 2]))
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
    middles = STRtree(points_at(walls.mean(axis=1)))
    for seam in draft.seams:
        edges: dict[int, dict[tuple[Corner, Corner], int]] = defaultdict(dict)
        for wall in middles.query(seam.shape, "dwithin", ON_SEAM):
            start, end = walls[wall].tolist()
            edges[levels[triangle[wall]]][tuple(start), tuple(end)] = wall
        for (start, end), wall in edges[seam.behind].items():
            if (other := edges[seam.ahead].get((end, start))) is None:
                continue
            here, there = (triangle[wall], side[wall]), (triangle[other], side[other])
            if neighbours[here] == neighbours[there] == WALL:
                neighbours[here], neighbours[there] = triangle[other], triangle[wall]
