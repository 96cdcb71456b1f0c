"""Fills cracks, closes what is too narrow to walk, and finds what is joined to what.

Invariant: after the partition, no way through is narrower than PINCH_WIDTH.
"""

from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import networkx as nx
import numpy as np
import shapely
from shapely import Polygon, STRtree
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.passes.clip import nowhere_to_walk
from townsfolk.city_db.passes.draft import PINCH_WIDTH, Draft, Patch, Rank
from townsfolk.city_db.passes.partition import survey
from townsfolk.city_db.passes.shapes import (
    ARC_STEPS,
    Index,
    Shapes,
    array_of,
    cross,
    dot,
    grown,
    points_at,
    polygonal,
    polygons,
    previous_in_run,
    segments,
)
from townsfolk.city_db.passes.threads import in_parallel

CRACK_WIDTH = 0.6  # m; bare ground narrower than this beside a walkable surface is paved
LEAST_ISLAND = 12.0  # m² in which to stand; a smaller surface that leads nowhere is closed
PLUG = 0.1  # m, half the thickness of what closes a pinch

_RADIUS = PINCH_WIDTH / 2
_TILE_CORNERS = 8000
_OVERLAP = 3.0  # m by which tiles look beyond their cells
_SLACK = 0.04  # m; more than rounding moves an edge


class _Tile(NamedTuple):
    level: int
    cell: BaseGeometry
    surface: BaseGeometry  # what is walkable in the cell and around it
    additions: Shapes  # what is to count as walkable too


def close_pinches(draft: Draft) -> None:
    """Pave cracks; close necks, slivers and small islands; and note the patches that remain."""
    tiles: list[_Tile] = []
    for level, (walkable, bare) in survey(draft).items():
        surface = shapely.MultiPolygon(list(walkable))
        additions = array_of([*_fill_cracks(draft, bare), *_thresholds(draft, level, surface)])
        tiles += _tiles(_Tile(level, draft.extent.envelope, surface, additions))
    tiles = in_parallel(_completed, tiles)
    patches = []
    for tile, (plugs, roomy) in zip(tiles, in_parallel(_inspected, tiles), strict=True):
        draft.closed[tile.level] += plugs
        patches += [Patch(level=tile.level, shape=shape, network=0) for shape in roomy]
    draft.patches = _in_networks(draft, patches)
    if not draft.patches:
        raise nowhere_to_walk(draft.sketch)
    shapely.destroy_prepared([patch.shape for patch in draft.patches])  # threads share them
    narrows = in_parallel(partial(_narrows, Index(draft.patches)), tiles)
    for tile, parts in zip(tiles, narrows, strict=True):
        draft.closed[tile.level] += parts


def _tiles(tile: _Tile) -> list[_Tile]:
    """Quarter a tile until the parts are small: buffering a whole town takes quadratic time."""
    level, cell, surface, additions = tile
    if surface.is_empty:
        return []
    if shapely.get_num_coordinates(surface) < _TILE_CORNERS or cell.length < 100 * _OVERLAP:
        return [tile]
    west, south, east, north = cell.bounds
    middle = (west + east) / 2, (south + north) / 2

    def quarter(corner: tuple[float, float]) -> _Tile:
        part = shapely.LineString([corner, middle]).envelope
        window = _with_overlap(part)
        near = additions[np.sort(STRtree(additions).query(window))]
        return _Tile(level, part, polygonal(surface & window), near)

    quarters = in_parallel(quarter, list(product((west, east), (south, north))))
    return [small for part in quarters for small in _tiles(part)]


def _completed(tile: _Tile) -> _Tile:
    surface = polygonal(tile.surface | shapely.union_all(tile.additions))
    return tile._replace(surface=surface.simplify(_SLACK / 4, preserve_topology=False))


def _inspected(tile: _Tile) -> tuple[list[BaseGeometry], list[Polygon]]:
    """The plugs for a tile's necks, and the parts of it where the centre of a walker can be."""
    plugs = _plugs(tile.surface)
    roomy = polygons(grown(tile.surface, -_RADIUS) & tile.cell)
    return list(plugs[shapely.intersects(plugs, tile.cell)]), roomy


def _narrows(patches: Index[Patch], tile: _Tile) -> list[BaseGeometry]:
    """The parts of a tile that no walker touches."""
    window = _with_overlap(tile.cell)
    near = array_of(patch.shape for patch in patches.near(window, tile.level))
    kept = shapely.GeometryCollection(list(shapely.intersection(near, window)))
    wide = kept.buffer(_RADIUS + _SLACK, join_style="mitre", mitre_limit=1.6)
    narrow = shapely.get_parts((tile.surface - wide) & tile.cell)
    return [_padded(part) for part in narrow[shapely.area(narrow) > 0.01]]


def _with_overlap(cell: BaseGeometry) -> BaseGeometry:
    return cell.buffer(_OVERLAP, join_style="mitre")


def _padded(shape: BaseGeometry) -> BaseGeometry:
    return shape.buffer(_SLACK, join_style="mitre", mitre_limit=2)


def _fill_cracks(draft: Draft, bare: Shapes) -> list[BaseGeometry]:
    """Give each sliver of bare ground to a walkable coat beside it, and return the slivers."""
    thin = bare[shapely.area(bare) < shapely.length(bare) * CRACK_WIDTH / 2]
    hosts = draft.coats_of(Rank.PATH, Rank.SQUARE, Rank.SIDEWALK, Rank.CORNER, Rank.SHARED)
    closed, others = (
        STRtree(draft.closed[0]),
        draft.coats_of(Rank.SOLID, Rank.OBSTACLE, Rank.TRAFFIC),
    )
    filled = []
    thin = np.delete(thin, closed.query(thin, "dwithin", _SLACK)[0])
    for crack in thin[
        shapely.is_empty(shapely.buffer(thin, -CRACK_WIDTH / 2, quad_segs=ARC_STEPS))
    ]:
        claim = _padded(crack)
        if beside := hosts.near(claim, 0):
            shares = shapely.intersection(array_of(coat.shape for coat in beside), claim)
            host = beside[shapely.area(shares).argmax()]
            draft.paint(Rank.INFILL, host.env, claim)
            filled.append(claim - others.union_near(claim, 0))
    return filled


def _thresholds(draft: Draft, level: int, walkable: BaseGeometry) -> list[BaseGeometry]:
    """A seam is no wall, so here the surface is taken to go on a little beyond it."""
    seams = [seam.shape for seam in draft.seams if level in (seam.behind, seam.ahead)]
    bands = shapely.union_all([grown(seam, 3 * _SLACK, "flat") for seam in seams])
    ends = grown(walkable & bands, _SLACK) if seams else bands
    return [grown(seam & ends, _RADIUS + _SLACK, "flat") for seam in seams]


def _plugs(surface: BaseGeometry) -> Shapes:
    """Bars across the gaps between a jutting corner and the wall opposite."""
    rings = shapely.get_rings(shapely.orient_polygons(polygons(surface)))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    starts = np.flatnonzero(ring[:-1] == ring[1:])
    corner, ahead, ring = points[starts], points[starts + 1] - points[starts], ring[starts]
    previous = previous_in_run(ring)
    behind = ahead[previous]
    jutting = np.flatnonzero(cross(behind, ahead) < 0)

    walls = STRtree(segments(corner, corner + ahead))
    found, wall = walls.query(points_at(corner[jutting]), "dwithin", PINCH_WIDTH - _SLACK)
    at = jutting[found]
    share = np.clip(dot(corner[at] - corner[wall], ahead[wall]) / dot(ahead, ahead)[wall], 0, 1)
    gap = corner[wall] + ahead[wall] * share[:, None] - corner[at]
    facing = (dot(gap, behind[at]) >= 0) & (dot(gap, ahead[at]) <= 0)
    facing &= (cross(gap, ahead[wall]) > 0) & (wall != at) & (wall != previous[at])
    at, gap = at[facing], gap[facing]
    return shapely.buffer(segments(corner[at], corner[at] + gap), PLUG, cap_style="square")


def _in_networks(draft: Draft, patches: list[Patch]) -> list[Patch]:
    """Number the groups of patches that are joined, the largest first, without the tiny ones."""
    graph: nx.Graph[int] = nx.empty_graph(len(patches))
    tree = STRtree([patch.shape for patch in patches])
    touching = tree.query(tree.geometries, "intersects").T.tolist()  # across the borders of tiles
    graph.add_edges_from((a, b) for a, b in touching if patches[a].level == patches[b].level)
    shapely.prepare(tree.geometries)
    for seam in draft.seams:
        spots = points_at(shapely.get_coordinates(shapely.segmentize(seam.shape, 0.1)))
        on = {
            number: shapely.intersects(patches[number].shape, spots)
            for number in tree.query(seam.shape).tolist()
            if patches[number].level in (seam.behind, seam.ahead)
        }
        graph.add_edges_from((a, b) for a in on for b in on if a < b and (on[a] & on[b]).any())
    groups = [sorted(group) for group in nx.connected_components(graph)]
    areas = [sum(patches[number].shape.area for number in group) for group in groups]
    return [
        replace(patches[number], network=network)
        for network, index in enumerate(np.argsort(areas, kind="stable")[::-1])
        if network == 0 or areas[index] >= LEAST_ISLAND
        for number in groups[index]
    ]
