"""Checks the entries against the finished mesh.

Invariant: each entry lies inside a triangle of its level, at that triangle's height.
"""

from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from shapely import Point, STRtree

from townsfolk.city_db.model import Entry
from townsfolk.city_db.passes.doors import LEAST_NETWORK, REACH
from townsfolk.city_db.passes.draft import Draft
from townsfolk.city_db.passes.shapes import Vector, cross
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
    usable = corners[(keep := areas[networks] >= LEAST_NETWORK * areas.max())]
    tree, levels = STRtree(shapely.polygons(usable[..., :2])), mesh.levels[keep]

    def settled(entry: Entry) -> tuple[Entry, bool] | None:
        spot = Point(entry.x, entry.y)
        for radius in (0.0, 2.0, REACH):
            near = np.sort(tree.query(spot, "dwithin", radius))
            near = near[levels[near] == entry.level] if radius < REACH else near
            if len(near):
                best = near[shapely.distance(spot, tree.geometries[near]).argmin()]
                x, y, z = _onto(usable[best], spot).tolist()
                return replace(entry, level=int(levels[best]), x=x, y=y, z=z), bool(in_main[best])
        return None

    in_main, places = main[keep], draft.sketch.places
    for number, place in enumerate(places):
        found = [result for result in map(settled, place.entries) if result]
        places[number] = replace(place, entries=tuple(dict.fromkeys(entry for entry, _ in found)))
        draft.unreachable["places"] += not any(reached for _, reached in found)
    draft.unreachable["walking surfaces"] += len(areas) - 1


def networks_of(mesh: Mesh) -> NDArray[np.int32]:
    """For each triangle, a number that it shares with all that can be reached from it."""
    triangle, side = np.nonzero(mesh.neighbours != WALL)
    links = (np.ones(len(triangle)), (triangle, mesh.neighbours[triangle, side]))
    graph = coo_array(links, shape=(len(mesh.triangles),) * 2)
    return connected_components(graph, directed=False)[1]


def _onto(corners: Vector, spot: Point) -> Vector:
    """The x, y and z of the point inside a triangle that is nearest to a spot."""
    offsets = corners[:, :2] - shapely.get_coordinates(spot)
    weights = cross(np.roll(offsets, -1, axis=0), np.roll(offsets, -2, axis=0))
    weights = np.maximum(weights / weights.sum(), 1e-3)
    return np.asarray(weights @ corners / weights.sum())
