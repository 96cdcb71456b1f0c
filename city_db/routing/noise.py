"""How much a quiet route minds the traffic of a road."""

import numpy as np
import shapely

from townsfolk.city_db.routing.graph import Graph
from townsfolk.city_db.routing.ways import Way, Ways
from townsfolk.geometry.compiled import Floats

# By class of road, the metres of quiet way that are as good as one metre beside it.
NOISE = {
    "motorway": 4.0,
    "trunk": 4.0,
    "primary": 3.0,
    "secondary": 2.5,
    "tertiary": 2.0,
    "busway": 1.5,
    "unclassified": 1.3,
    "residential": 1.3,
}


def noise_of(way: Way) -> float:
    return NOISE.get(way.highway, 1.0)


def noise_on_mesh(graph: Graph, ways: Ways) -> Floats:
    """The noise at each triangle. It is the mean over its cell, since a cell has one cost."""
    surface, cells = graph.surface, graph.layout.cells.roots
    roads = [way for way in ways.all if noise_of(way) > 1]
    noise = np.ones(len(cells))
    if roads:
        middles = shapely.STRtree(shapely.points(surface.corners[:, :, :2].mean(axis=1)))
        reaches = [way.reach for way in roads]
        road, triangle = middles.query([way.line for way in roads], "dwithin", reaches)
        is_buried = np.array([way.level < 0 for way in roads])
        heard = is_buried[road] == (surface.levels[triangle] < 0)
        np.maximum.at(noise, triangle[heard], np.array(list(map(noise_of, roads)))[road[heard]])
    areas = surface.areas + 1e-9
    return np.asarray(np.bincount(cells, noise * areas)[cells] / np.bincount(cells, areas)[cells])
