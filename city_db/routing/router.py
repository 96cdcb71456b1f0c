"""Routes for one profile."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from townsfolk.city_db.model import Env
from townsfolk.city_db.routing.graph import Graph, corridor_through, distances_in_cell, ways_out
from townsfolk.city_db.routing.profiles import Profile
from townsfolk.city_db.routing.search import UNREACHED, Searcher, Terminals, millimetres
from townsfolk.geometry.compiled import Floats, Indices
from townsfolk.geometry.smoothing import Ground, corner_margins, smooth
from townsfolk.geometry.straightening import straighten
from townsfolk.geometry.surface import Spot


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Route:
    """A whole way from a start to an end, as a line on the mesh."""

    points: Floats  # (N, 3), at least two
    levels: Indices  # (N,) of the stretch that starts at each point
    length: float  # m, slopes included
    envs: tuple[str, ...]  # ids of the leaf ENVs crossed, in order


class _Choice(NamedTuple):
    goal: int  # row among the goals
    legs: Indices  # (L, 2) the first and last triangle in each cell on the way


class Router:
    """Searches a graph with the costs of one profile. Threads may share one."""

    def __init__(self, graph: Graph, envs: Sequence[Env], profile: Profile) -> None:
        surface, mesh = graph.surface, graph.surface.mesh
        self.graph = graph
        self._envs = envs
        self._costs = costs = np.array([profile.cost(env) for env in envs], float)[mesh.envs]
        margins = corner_margins(mesh.triangles, surface.neighbours, costs, profile.clearance)
        self._ground = Ground(surface.corners, surface.neighbours, surface.levels, costs, margins)
        edge_costs = self._priced(graph.lengths, graph.ports.triangles[graph.tails])
        on_largest = surface.pieces[graph.node_triangles] == 0
        hub = int(on_largest.argmax()) if on_largest.any() else None
        self.searcher = Searcher(graph.starts, graph.ports.nodes[graph.heads], edge_costs, hub)

    def nearest(self, start: Spot, goals: Sequence[Spot]) -> int | None:
        """The row of the goal that is cheapest to walk to, or None if none can be reached."""
        choice = self._choose(start, goals)
        return choice.goal if choice else None

    def route(self, start: Spot, end: Spot) -> Route | None:
        """The cheapest route, or None if there is none."""
        choice = self._choose(start, [end])
        if choice is None:
            return None
        corridor = corridor_through(self.graph.layout.cells, choice.legs)
        corners, neighbours, _ = self.graph.layout
        corridor = straighten(corners, neighbours, self._costs, corridor, start.point, end.point)
        points, triangles = smooth(self._ground, corridor, start.point, end.point)
        crossed = self.graph.surface.mesh.envs[corridor].tolist()
        return Route(
            points=points,
            levels=self._ground.levels[triangles],
            length=float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum()),
            envs=tuple(self._envs[env].id for env, _ in groupby(crossed)),
        )

    def _priced(self, lengths: Floats, triangles: Indices) -> Indices:
        with np.errstate(invalid="ignore"):
            return millimetres(lengths * self._costs[triangles])

    def _terminals(self, triangles: Indices, points: Floats) -> tuple[Indices, Indices, Terminals]:
        """The ways out of the points' cells: whose each is, the triangle it ends in, and where."""
        layout, ports = self.graph.layout, self.graph.ports
        rows, reached, lengths = ways_out(layout, ports, triangles, points)
        costs = self._priced(lengths, triangles[rows])
        return rows, ports.triangles[reached], Terminals(ports.nodes[reached], costs)

    def _within_cell(
        self, start: Spot, triangles: Indices, points: Floats
    ) -> tuple[int, _Choice | None]:
        """The best goal that needs no gate, and its cost. A way by gates may still beat it."""
        layout = self.graph.layout
        rows = np.flatnonzero(layout.cells.roots[triangles] == layout.cells.roots[start.triangle])
        if len(rows) == 0 or np.isinf(self._costs[start.triangle]):
            return UNREACHED, None
        near = triangles[rows]
        lengths = distances_in_cell(layout, start.triangle, start.point, near, points[rows])
        best = int(lengths.argmin())
        legs = np.array([[start.triangle, near[best]]], np.int32)
        return int(self._priced(lengths, near)[best]), _Choice(int(rows[best]), legs)

    def _choose(self, start: Spot, goals: Sequence[Spot]) -> _Choice | None:
        triangles = np.array([spot.triangle for spot in (start, *goals)], np.int32)
        points = np.array([spot.point for spot in (start, *goals)])
        limit, direct = self._within_cell(start, triangles[1:], points[1:])
        _, exits, sources = self._terminals(triangles[:1], points[:1])
        owners, entries, targets = self._terminals(triangles[1:], points[1:])
        way = self.searcher.cheapest(sources, targets, limit)
        if way is None:
            return direct
        graph, goal = self.graph, int(owners[way.target])
        legs = np.empty((len(way.edges) + 2, 2), np.int32)
        legs[0] = start.triangle, exits[way.source]
        legs[1:-1, 0] = graph.ports.triangles[graph.tails[way.edges]]
        legs[1:-1, 1] = graph.ports.triangles[graph.heads[way.edges]]
        legs[-1] = entries[way.target], goals[goal].triangle
        return _Choice(goal, legs)
