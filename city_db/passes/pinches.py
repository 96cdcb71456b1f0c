"""Fills cracks, closes what is too narrow to walk, and finds what is joined to what.

Invariant: after the partition, no way through is narrower than PINCH_WIDTH.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
import shapely
from shapely import STRtree
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.passes.clip import nowhere_to_walk
from townsfolk.city_db.passes.draft import PINCH_WIDTH, Draft, Patch, Rank
from townsfolk.city_db.passes.partition import survey
from townsfolk.city_db.passes.shapes import (
    Index,
    Shapes,
    Vector,
    cross,
    grown,
    points_at,
    polygonal,
    polygons,
    segments,
)

CRACK_WIDTH = 0.6  # m; bare ground narrower than this beside a walkable surface is paved
LEAST_ISLAND = 12.0  # m² in which to stand; a smaller surface that leads nowhere is closed
PLUG = 0.1  # m, half the thickness of what closes a pinch

_RADIUS = PINCH_WIDTH / 2
_TILE_CORNERS = 8000
_OVERLAP = 3.0  # m by which tiles look beyond their cells
_SLACK = 0.04  # m; more than rounding moves an edge


def close_pinches(draft: Draft) -> None:
    """Pave cracks; close necks, slivers and small islands; and note the patches that remain."""
    tiles, patches = [], []
    for level, (walkable, bare) in survey(draft).items():
        additions = [*_fill_cracks(draft, bare), *_thresholds(draft, level, walkable)]
        for cell, part in _tiles(walkable | shapely.union_all(additions), draft.extent.envelope):
            surface = part.simplify(_SLACK / 4, preserve_topology=False)
            draft.closed[level] += [plug for plug in _plugs(surface) if plug.intersects(cell)]
            roomy = polygons(grown(surface, -_RADIUS) & cell)
            patches += [Patch(level=level, shape=shape, network=0) for shape in roomy]
            tiles.append((level, cell, surface))
    draft.patches = _in_networks(draft, patches)
    if not draft.patches:
        raise nowhere_to_walk(draft.sketch)
    index = Index(draft.patches)
    for level, cell, surface in tiles:
        kept = index.union_near(cell, level, _OVERLAP) & _with_overlap(cell)
        wide = kept.buffer(_RADIUS + _SLACK, join_style="mitre", mitre_limit=1.6)
        narrow = polygons((surface - wide) & cell)
        draft.closed[level] += [_padded(part) for part in narrow if part.area > 0.01]


def _tiles(shape: BaseGeometry, cell: BaseGeometry) -> Iterator[tuple[BaseGeometry, BaseGeometry]]:
    """Cells, and the shape in and around each. Buffering a whole town takes quadratic time."""
    west, south, east, north = cell.bounds
    if shape.is_empty:
        return
    if shapely.get_num_coordinates(shape) < _TILE_CORNERS or cell.length < 100 * _OVERLAP:
        yield cell, shape
        return
    x, y = (west + east) / 2, (south + north) / 2
    for bounds in product((west, east), (south, north)):
        quarter = shapely.LineString([bounds, (x, y)]).envelope
        yield from _tiles(polygonal(shape & _with_overlap(quarter)), quarter)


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
    for crack in thin:
        if not grown(crack, -CRACK_WIDTH / 2).is_empty or len(
            closed.query(crack, "dwithin", _SLACK)
        ):
            continue
        claim = _padded(crack)
        if beside := hosts.near(claim, 0):
            host = max(beside, key=lambda coat: (coat.shape & claim).area)
            draft.paint(Rank.INFILL, host.env, claim)
            filled.append(claim - others.union_near(claim, 0))
    return filled


def _thresholds(draft: Draft, level: int, walkable: BaseGeometry) -> list[BaseGeometry]:
    """A seam is no wall, so here the surface is taken to go on a little beyond it."""
    seams = [seam.shape for seam in draft.seams if level in (seam.behind, seam.ahead)]
    bands = shapely.union_all([grown(seam, 3 * _SLACK, "flat") for seam in seams])
    ends = grown(walkable & bands, _SLACK) if seams else bands
    return [grown(seam & ends, _RADIUS + _SLACK, "flat") for seam in seams]


def _plugs(surface: BaseGeometry) -> list[BaseGeometry]:
    """Bars across the gaps between a jutting corner and the wall opposite."""
    rings = shapely.get_rings(shapely.orient_polygons(polygons(surface)))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    starts = np.flatnonzero(ring[:-1] == ring[1:])
    corner, ahead, ring = points[starts], points[starts + 1] - points[starts], ring[starts]
    previous = np.arange(len(starts)) - 1
    firsts = np.flatnonzero(np.diff(ring, prepend=-1))
    previous[firsts] = np.append(firsts[1:], len(starts)) - 1
    behind = ahead[previous]
    jutting = np.flatnonzero(cross(behind, ahead) < 0)

    walls = STRtree(segments(corner, corner + ahead))
    found, wall = walls.query(points_at(corner[jutting]), "dwithin", PINCH_WIDTH - _SLACK)
    at = jutting[found]
    share = np.clip(_dot(corner[at] - corner[wall], ahead[wall]) / _dot(ahead, ahead)[wall], 0, 1)
    gap = corner[wall] + ahead[wall] * share[:, None] - corner[at]
    facing = (_dot(gap, behind[at]) >= 0) & (_dot(gap, ahead[at]) <= 0)
    facing &= (cross(gap, ahead[wall]) > 0) & (wall != at) & (wall != previous[at])
    bars = segments(corner[at], corner[at] + gap)[facing]
    return list(shapely.buffer(bars, PLUG, cap_style="square"))


def _dot(a: Vector, b: Vector) -> Vector:
    return np.asarray((a * b).sum(axis=1))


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
