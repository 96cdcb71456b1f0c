"""Closed ground as a search meets it.

A closure seldom follows the borders of ENVs: a sidewalk is closed along its street, but open at the
corner that it shares with the next. So each walk across a cell is tested against a zone.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.routing.cells import MAX_TRIANGLES, corridor_in_cell
from townsfolk.city_db.routing.graph import Graph, Layout
from townsfolk.geometry.compiled import Flags, Floats, Indices, kernel, point_at
from townsfolk.geometry.funnel import lay_gates, pull_taut, put_gate
from townsfolk.geometry.surface import Spot
from townsfolk.geometry.triangles import just_inside


class Ends(NamedTuple):
    """One end of each of several walks."""

    triangles: Indices
    points: Floats

    def take(self, rows: Indices) -> "Ends":
        return Ends(self.triangles[rows], self.points[rows])


class Barrier:
    """The part of some ENVs that lies within a zone."""

    def __init__(self, graph: Graph, envs: Sequence[int], zone: BaseGeometry) -> None:
        self._graph = graph
        self.zone = zone
        self.triangles: Flags = np.isin(graph.surface.mesh.envs, envs)  # of those ENVs

    @cached_property
    def edges(self) -> Flags:
        """Whether it blocks each edge of the graph."""
        graph, ports = self._graph, Ends(self._graph.ports.triangles, self._graph.ports.points)
        rows = np.flatnonzero(self.triangles[ports.triangles][graph.tails])
        blocked = np.zeros(len(graph.tails), bool)
        blocked[rows] = self.blocks(ports.take(graph.tails[rows]), ports.take(graph.heads[rows]))
        return blocked

    def blocks(self, starts: Ends, ends: Ends) -> Flags:
        """Whether it is in the way of each of some walks that stay within one cell."""
        blocked = self.triangles[starts.triangles]
        rows = np.flatnonzero(blocked).astype(np.int32)
        if len(rows):
            points, owners = _taut_lines(self._graph.layout, *starts.take(rows), *ends.take(rows))
            blocked[rows] = shapely.intersects(
                self._prepared(), shapely.linestrings(points, indices=owners)
            )
        return blocked

    def holds(self, spot: Spot, within: float = 0.0) -> bool:
        """Whether a spot is on one of its ENVs, and in the zone or that many metres from it."""
        return bool(
            self.triangles[spot.triangle]
            and self.zone.distance(shapely.Point(spot.point)) <= within
        )

    def _prepared(self) -> BaseGeometry:
        """A copy, for GEOS does not let threads share a prepared shape."""
        zone: BaseGeometry = shapely.from_wkb(self.zone.wkb)
        shapely.prepare(zone)
        return zone


def compile_barriers(graph: Graph) -> None:
    """Have the kernel ready, so that the first closure is as quick as the rest."""
    ends = np.zeros(1, np.int32), graph.layout.corners[:1, :, :2].mean(axis=1)
    _taut_lines(graph.layout, *ends, *ends)


@kernel
def _taut_lines(
    layout: Layout, firsts: Indices, starts: Floats, lasts: Indices, ends: Floats
) -> tuple[Floats, Indices]:
    """The points of the shortest line for each walk, and the walk that each belongs to."""
    corridor, gates = np.empty(MAX_TRIANGLES, np.int32), np.empty((MAX_TRIANGLES + 1, 4))
    bend_gates, bends = np.empty(len(gates), np.int32), np.empty((len(gates), 2))
    points, owners = [], []
    for walk in range(len(firsts)):
        size = corridor_in_cell(layout.cells, firsts[walk], lasts[walk], corridor)
        lay_gates(layout.corners, layout.neighbours, corridor[:size], gates)
        start = just_inside(layout.corners, firsts[walk], point_at(starts, walk))
        end = just_inside(layout.corners, lasts[walk], point_at(ends, walk))
        put_gate(gates, 0, start, start)
        put_gate(gates, size, end, end)
        for bend in range(pull_taut(gates[: size + 1], bend_gates, bends)):
            points.append(point_at(bends, bend))
            owners.append(walk)
    return np.array(points), np.array(owners, np.int32)
