"""A walking mesh from polygons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely import Geometry, Polygon, STRtree

from townsfolk.geometry.mesh import WALL, Mesh, MeshError

DECIMALS = 3  # vertices are rounded to the millimetre
ON_EDGE = 0.0015  # m; rounding can move a vertex this far from the edge that it lay on

Heights = Callable[[NDArray[np.float64]], NDArray[np.float64]]


@dataclass(frozen=True, slots=True)
class Patch:
    """A walkable polygon or multipolygon. Patches of one level must not overlap."""

    shape: Geometry
    env: int = 0
    level: int = 0
    z: float | Heights = 0.0  # m, or a function from (N, 2) points to their (N,) heights


def mesh_from_polygons(patches: Sequence[Patch]) -> Mesh:
    """Triangulate patches, and join them wherever they share a stretch of edge at one height.

    The patches need not have the same vertices along that stretch, nor be on the same level.
    """
    parts = [(patch, polygon) for patch in patches for polygon in _polygons(patch)]
    vertices = np.unique(shapely.get_coordinates([polygon for _, polygon in parts]), axis=0)
    tree = STRtree(np.asarray(shapely.points(vertices)))
    corners = [_triangles(_with_vertices(polygon, tree), patch.z) for patch, polygon in parts]
    counts = [len(triangles) for triangles in corners]
    points = np.concatenate([np.empty((0, 3, 3)), *corners]).reshape(-1, 3)
    levels = np.repeat([patch.level for patch, _ in parts], counts)
    return welded(points, levels=levels, envs=np.repeat([patch.env for patch, _ in parts], counts))


def welded(corners: NDArray[np.float64], *, levels: ArrayLike, envs: ArrayLike) -> Mesh:
    """The mesh of (3 T, 3) corners, three for each triangle. Equal corners become one vertex."""
    vertices, numbers = np.unique(corners, axis=0, return_inverse=True)
    triangles = numbers.reshape(-1, 3).astype(np.int32)
    return Mesh(
        vertices=vertices,
        triangles=triangles,
        neighbours=find_neighbours(triangles),
        levels=np.asarray(levels, np.int16),
        envs=np.asarray(envs, np.int32),
    )


def find_neighbours(triangles: NDArray[np.int32]) -> NDArray[np.int32]:
    """Pair the edges that join the same two vertices in opposite directions."""
    tails = triangles.ravel().astype(np.int64)
    heads = np.roll(triangles, -1, axis=1).ravel().astype(np.int64)
    forwards, backwards = tails << 32 | heads, heads << 32 | tails
    _, edges, twins = np.intersect1d(forwards, backwards, return_indices=True)
    neighbours = np.full(len(tails), WALL, np.int32)
    neighbours[edges] = twins // 3
    return neighbours.reshape(-1, 3)


def _polygons(patch: Patch) -> list[Polygon]:
    if not shapely.is_valid(patch.shape):
        reason = shapely.is_valid_reason(patch.shape)
        raise MeshError(f"the shape of ENV {patch.env} is no valid polygon: {reason}")
    parts = shapely.get_parts(shapely.set_precision(patch.shape, 10.0**-DECIMALS))
    return [part for part in parts if isinstance(part, Polygon) and not part.is_empty]


def _with_vertices(polygon: Polygon, vertices: STRtree) -> Polygon:
    """Add to the outline each of `vertices` that lies on it, so that shared edges match."""
    rings = [_ring_with(shapely.get_coordinates(r), vertices) for r in shapely.get_rings(polygon)]
    noded = Polygon(rings[0], rings[1:])
    return noded if noded.is_valid else polygon


def _ring_with(ring: NDArray[np.float64], vertices: STRtree) -> NDArray[np.float64]:
    segments = np.stack([ring[:-1], ring[1:]], axis=1)
    edges, found = vertices.query(shapely.linestrings(segments), "dwithin", ON_EDGE)
    points = shapely.get_coordinates(vertices.geometries[found])
    tails, spans = ring[edges], ring[edges + 1] - ring[edges]
    shares = ((points - tails) * spans).sum(axis=1) / (spans * spans).sum(axis=1)
    inner = (shares > 0) & (shares < 1)
    order = np.argsort(np.concatenate([np.arange(len(ring)), (edges + shares)[inner]]))
    return np.concatenate([ring, points[inner]])[order]


def _triangles(polygon: Polygon, z: float | Heights) -> NDArray[np.float64]:
    """The (T, 3, 3) corners of a polygon's triangles, anticlockwise."""
    triangles = shapely.orient_polygons(shapely.constrained_delaunay_triangles(polygon))
    points = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    heights = z(points) if callable(z) else np.full(len(points), z)
    return np.column_stack([points, heights]).round(DECIMALS).reshape(-1, 3, 3) + 0.0  # no -0.0
