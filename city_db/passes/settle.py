"""Checks the entries against the finished mesh.

Invariant: each entry lies inside a triangle of its level, at that triangle's height.
"""

from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from shapely import STRtree

from townsfolk.city_db.passes.doors import LEAST_NETWORK, REACH
from townsfolk.city_db.passes.draft import Draft
from townsfolk.city_db.passes.shapes import Numbers, Vector, cross, points_at
from townsfolk.geometry.mesh import WALL, Mesh


def settle_entries(draft: Draft) -> None:
    """Move each entry onto the nearest triangle that can be reached, and count what cannot be."""
    mesh = draft.mesh
    assert mesh is not None
    corners = mesh.vertices[mesh.triangles]
    networks = networks_of(mesh)
    areas = np.bincount(
        networks, cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    )
    main = networks == areas.argmax()
    usable = np.flatnonzero(areas[networks] >= LEAST_NETWORK * areas.max())
    places = draft.sketch.places
    entries = [entry for place in places for entry in place.entries]
    spots = np.array([(entry.x, entry.y) for entry in entries]).reshape(-1, 2)
    levels = np.array([entry.level for entry in entries], np.int64)
    found = _nearest(corners[usable], mesh.levels[usable], spots, levels)
    triangles = np.where(found < 0, -1, usable[found])
    rows = zip(triangles.tolist(), _onto(corners[triangles], spots).tolist(), strict=True)
    for number, place in enumerate(places):
        settled = {
            replace(entry, level=int(mesh.levels[triangle]), x=x, y=y, z=z): main[triangle]
            for entry, (triangle, (x, y, z)) in zip(place.entries, rows, strict=False)
            if triangle >= 0
        }
        places[number] = replace(place, entries=tuple(settled))
        draft.unreachable["places"] += not any(settled.values())
    draft.unreachable["walking surfaces"] += len(areas) - 1


def networks_of(mesh: Mesh) -> NDArray[np.int32]:
    """For each triangle, a number that it shares with all that can be reached from it."""
    triangle, side = np.nonzero(mesh.neighbours != WALL)
    links = (np.ones(len(triangle)), (triangle, mesh.neighbours[triangle, side]))
    graph = coo_array(links, shape=(len(mesh.triangles),) * 2)
    return connected_components(graph, directed=False)[1]


def _nearest(corners: Vector, floors: NDArray[np.int16], spots: Vector, levels: Numbers) -> Numbers:
    """For each spot a triangle: close by on its level, or else on any. -1 if none is in reach."""
    tree, points = STRtree(np.asarray(shapely.polygons(corners[..., :2]))), points_at(spots)
    found = np.full(len(spots), -1)
    for radius in (0.0, 2.0, REACH):
        left = np.flatnonzero(found < 0)
        row, triangle = tree.query(points[left], "dwithin", radius)
        fits = (floors[triangle] == levels[left[row]]) | (radius == REACH)
        spot, triangle = left[row[fits]], triangle[fits]
        distances = shapely.distance(points[spot], tree.geometries[triangle])
        order = np.lexsort((triangle, distances))
        spot, nearest = np.unique(spot[order], return_index=True)
        found[spot] = triangle[order[nearest]]
    return found


def _onto(corners: Vector, spots: Vector) -> Vector:
    """The x, y and z of the point inside each triangle that is nearest to its spot."""
    offsets = corners[..., :2] - spots[:, None]
    weights = cross(np.roll(offsets, -1, axis=1), np.roll(offsets, -2, axis=1))
    weights = np.maximum(weights / weights.sum(axis=1, keepdims=True), 1e-3)[..., None]
    return np.asarray((weights * corners).sum(axis=1) / weights.sum(axis=1))
