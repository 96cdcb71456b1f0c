"""Opens the ground between the buildings that have no streets."""

from collections.abc import Sequence

import numpy as np
import shapely
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import Env
from townsfolk.city_db.passes.draft import ON_FOOT
from townsfolk.city_db.passes.shapes import Shapes, Vector, grown

TILE = 40.0  # m; one ENV for all the ground would be slow to triangulate and to route over
SURROUND = 10.0  # m round each building that are open at least
LONGEST_LINK = 2000.0  # m of open land that are crossed to the next group of buildings


def open_ground(shapes: Shapes, ways: Shapes) -> list[Env]:
    """Walkable tiles under and round the shapes, and from each group to the next and to a way."""
    tiles = _tiles_on([grown(shape.convex_hull, SURROUND) for shape in shapes])
    tiles |= _tiles_on(_links(tiles, ways))
    return [
        Env(
            id=f"ground/open{column},{row}",
            kind="ground",
            shape=_box(column, row),
            mobiles=ON_FOOT,
            inferred=frozenset({"existence"}),
        )
        for column, row in sorted(tiles)
    ]


def _box(column: int, row: int) -> BaseGeometry:
    return shapely.box(column * TILE, row * TILE, (column + 1) * TILE, (row + 1) * TILE)


def _tiles_on(shapes: Sequence[BaseGeometry]) -> set[tuple[int, int]]:
    tiles: set[tuple[int, int]] = set()
    for shape in shapes:
        west, south, east, north = (int(side // TILE) for side in shape.bounds)
        around = {(x, y) for x in range(west, east + 1) for y in range(south, north + 1)}
        tiles |= {tile for tile in around - tiles if shape.intersects(_box(*tile))}
    return tiles


def _links(tiles: set[tuple[int, int]], ways: Shapes) -> list[BaseGeometry]:
    """Strips along the shortest tree that joins the groups of tiles, and to the nearest ways."""
    groups = shapely.get_parts(shapely.union_all([_box(*tile) for tile in sorted(tiles)]))
    centres: Vector = shapely.get_coordinates(shapely.point_on_surface(groups))
    pairs = np.transpose(minimum_spanning_tree(squareform(pdist(centres))).nonzero())
    lines = [shapely.shortest_line(groups[one], groups[other]) for one, other in pairs]
    if len(ways):
        lines += shapely.shortest_line(groups, ways[shapely.STRtree(ways).nearest(groups)]).tolist()
    return [grown(line, SURROUND) for line in lines if line.length < LONGEST_LINK]
