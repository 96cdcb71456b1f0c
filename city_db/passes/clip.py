"""Finds the town in the sketch and drops what lies far from it.

Invariant: everything that is kept lies within the extent.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import Env, Feature, Place
from townsfolk.city_db.passes.draft import Draft
from townsfolk.city_db.passes.shapes import array_of, polygonal
from townsfolk.city_db.passes.sketch import Obstacle, Sketch
from townsfolk.protocols.errors import TownsfolkError

CELL = 500.0  # m; the grid on which clusters are found
GAP = 4  # cells of nothing that part two clusters
LEAST_SHARE = 0.2  # of the largest cluster's points; a smaller cluster is a stray
MARGIN = 60.0  # m of ground around the outermost street or building

_Item = TypeVar("_Item", Env, Place, Feature, Obstacle)


def clip(draft: Draft) -> None:
    """Set the extent, and cut the sketch down to it."""
    sketch = draft.sketch
    ways = [line.shape for line in sketch.lines if line.profile.is_walkable]
    ways = [way for way in ways if way.length]
    if not ways and not any(area.mobiles for area in sketch.areas):
        raise nowhere_to_walk(sketch)
    built: list[BaseGeometry] = [line.shape for line in sketch.lines if line.shape.length]
    built += [area.shape for area in sketch.areas if area.kind != "water"]
    points = shapely.get_coordinates(shapely.segmentize(built, CELL))
    hull = shapely.LineString(points[_in_town(points)]).convex_hull
    extent = draft.extent = hull.buffer(MARGIN, quad_segs=2)
    shapely.prepare(extent)

    before = len(sketch.lines) + len(sketch.areas) + len(sketch.places)
    sketch.lines = [line for line in sketch.lines if extent.contains(line.shape)]
    sketch.labels = [label for label in sketch.labels if extent.contains(label.point)]
    sketch.areas, sketch.places = _cut(sketch.areas, extent), _cut(sketch.places, extent)
    sketch.features = _cut(sketch.features, extent)
    sketch.obstacles = _cut(sketch.obstacles, extent)
    after = len(sketch.lines) + len(sketch.areas) + len(sketch.places)
    sketch.skipped["objects far from the town"] += before - after


def nowhere_to_walk(sketch: Sketch) -> TownsfolkError:
    """The error for a map of which no city can be made."""
    return TownsfolkError(
        f"{sketch.source} has no street or path that people may walk on. "
        "Export a larger area, with its ways and their nodes."
    )


def _cut(items: list[_Item], extent: BaseGeometry) -> list[_Item]:
    whole = shapely.contains(extent, array_of(item.shape for item in items))
    cut = (
        item if inside else replace(item, shape=_within(item.shape, extent))
        for item, inside in zip(items, whole, strict=True)
    )
    return [item for item in cut if not item.shape.is_empty]


def _within(shape: BaseGeometry, extent: BaseGeometry) -> BaseGeometry:
    part = shapely.intersection(shape, extent)
    return polygonal(part) if shape.area else part


def _in_town(points: NDArray[np.float64]) -> NDArray[np.bool_]:
    cells, cell_of = np.unique(np.floor(points / CELL), axis=0, return_inverse=True)
    pairs = KDTree(cells).query_pairs(GAP, output_type="ndarray")
    links = coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(len(cells),) * 2)
    cluster_of = connected_components(links, directed=False)[1][cell_of]
    sizes = np.bincount(cluster_of)
    return np.asarray(sizes[cluster_of] >= LEAST_SHARE * sizes.max())
