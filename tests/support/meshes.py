"""Random walkable shapes, and references for what the kernels say of them."""

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra


def littered_square(seed):
    """The largest part of a 60 m square that obstacles leave.

    For odd seeds these sit on a grid, so that corners line up, touch and graze.
    """
    rng = np.random.default_rng(seed)
    if seed % 2:
        corners = rng.integers(0, 15, (25, 2)) * 4
        obstacles = shapely.box(*corners.T, *(corners + rng.integers(1, 3, (25, 2)) * 4).T)
    else:
        clouds = rng.uniform(0, 60, (20, 1, 2)) + rng.normal(0, 3, (20, 5, 2))
        obstacles = shapely.convex_hull(shapely.multipoints(clouds))
    free = shapely.difference(
        shapely.box(0, 0, 60, 60), shapely.union_all(obstacles), grid_size=0.001
    )
    return max(shapely.get_parts(free), key=shapely.area)


def points_in(shape, count, seed):
    points = np.random.default_rng(seed).uniform(shape.bounds[:2], shape.bounds[2:], (500, 2))
    return points[shapely.contains_xy(shape, points)][:count]


def shortest_walks(shape, points, among=None):
    """The true distances between `points` inside a polygon, from its visibility graph.

    Walls are a hair thick, which shuts corners that touch. `among` may rule out some corners.
    """
    walls = shape.buffer(-1e-5, join_style="mitre").boundary
    shapely.prepare(walls)
    inside = shapely.orient_polygons(shape.buffer(-1e-4, join_style="mitre"))
    nodes, wings = [points], [np.zeros((len(points), 2, 2))]
    for ring in shapely.get_rings(shapely.get_parts(inside)):
        here = shapely.get_coordinates(ring)[:-1]
        back, ahead = np.roll(here, 1, axis=0) - here, np.roll(here, -1, axis=0) - here
        juts = (_cross(back, ahead) > 0) & (among(here) if among else True)
        nodes.append(here[juts])
        wings.append(np.stack([back, ahead], axis=1)[juts])
    nodes, wings = np.concatenate(nodes), np.concatenate(wings)

    # A shortest walk only ever grazes a corner, which rules out most pairs cheaply.
    spans = nodes[None] - nodes[:, None]
    grazes = _cross(spans, wings[:, None, 0]) * _cross(spans, wings[:, None, 1]) >= -1e-9
    a, b = np.nonzero(np.triu(grazes & grazes.T, 1))
    seen = ~shapely.intersects(walls, shapely.linestrings(np.stack([nodes[a], nodes[b]], axis=1)))
    lengths = np.zeros(grazes.shape)
    lengths[a[seen], b[seen]] = np.linalg.norm(spans[a[seen], b[seen]], axis=1)
    return dijkstra(lengths, directed=False, indices=range(len(points)))[:, : len(points)]


def _cross(u, v):
    return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]
