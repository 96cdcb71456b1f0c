"""Routes on foot under criteria and closures, and the reason when there is none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from townsfolk.city_db.closures import Closure, through
from townsfolk.city_db.model import Env
from townsfolk.city_db.routing.graph import Graph
from townsfolk.city_db.routing.noise import noise_on_mesh
from townsfolk.city_db.routing.profiles import Criteria, profile_for
from townsfolk.city_db.routing.router import NOWHERE, Route, Router
from townsfolk.city_db.routing.search import UNREACHED
from townsfolk.city_db.routing.ways import Ways
from townsfolk.geometry.surface import Spot

DOORSTEP = 15.0  # m; whoever is shut in this near to a closed street may use it to leave
EXITS_TRIED = 400  # the nearest nodes outside a closure
ROUTERS_KEPT = 12  # with closures; each takes some MB in a large town


class Footways:
    """The routers of one mesh, each made when it is first needed. Threads may share them."""

    def __init__(self, graph: Graph, envs: Sequence[Env], ways: Ways) -> None:
        self.graph = graph

        @lru_cache
        def plain(criteria: Criteria) -> Router:
            weights = noise_on_mesh(graph, ways) if criteria.goal == "quiet" else None
            return Router(graph, envs, profile_for(criteria), weights)

        @lru_cache(ROUTERS_KEPT)
        def barred(criteria: Criteria, closures: tuple[Closure, ...]) -> Router:
            return plain(criteria).behind([closure.barrier for closure in closures])

        self._plain, self._barred = plain, barred

    def router(self, criteria: Criteria, closures: tuple[Closure, ...] = ()) -> Router:
        return self._barred(criteria, closures) if closures else self._plain(criteria)


@dataclass(frozen=True, slots=True)
class Walker:
    """Someone who keeps to some criteria and out of some closures."""

    footways: Footways
    criteria: Criteria
    closures: tuple[Closure, ...]

    @property
    def router(self) -> Router:
        return self.footways.router(self.criteria, self.closures)

    def nearest(self, start: Spot, goals: Sequence[Spot]) -> int | None:
        """The row of the goal that is cheapest to walk to, or None if none can be reached."""
        row = self.router.nearest(start, goals)
        if row is None and (out := self.way_out(start, goals)):
            return self.router.nearest(out[1], goals)
        return row

    def route(self, start: Spot, end: Spot) -> Route | None:
        route = self.router.route(start, end)
        if route is None and (out := self.way_out(start, [end])):
            rest = self.router.route(out[1], end)
            return rest and out[0].then(rest)
        return route

    def way_out(self, start: Spot, goals: Sequence[Spot] = ()) -> tuple[Route, Spot] | None:
        """For someone on closed ground, the shortest way off it, and its end.

        It leads to the bulk of the town or to the part that holds a goal, not into a dead end.
        """
        router = self.router
        around = [c for c in self.closures if c.barrier.holds(start, DOORSTEP)]
        if not around:
            return None
        criteria = Criteria(goal="shortest", step_free=self.criteria.step_free)
        others = tuple(closure for closure in self.closures if closure not in around)
        exits = self._exits(start, {router.region(goal) for goal in goals})
        for closures in dict.fromkeys([others, ()]):  # one closure may lie behind another
            free = self.footways.router(criteria, closures)
            row = free.nearest(start, exits)
            if row is not None and (route := free.route(start, exits[row])):
                return route, exits[row]
        return None

    def hindrance(self, start: Spot, goals: Sequence[Spot]) -> str | None:
        """Which restriction keeps this walker from all goals, or None if no walker gets there."""

        def gets_there(walker: Walker) -> bool:
            return walker.nearest(start, goals) is not None

        way = "step-free way" if self.criteria.step_free else "way"
        if self.closures and gets_there(replace(self, closures=())):
            keys = [c for c in self.closures if gets_there(self._opening([c]))]
            if keys:
                return f"the only {way} is {through(keys, 'or')}"
            return f"the {way} leads {through(self._culprits(start, goals))}"
        climber = replace(self, criteria=replace(self.criteria, step_free=False))
        if self.criteria.step_free and gets_there(climber):
            return f"the only way {self._end_with_steps(start, goals)} has steps"
        if self.criteria.step_free and (cause := climber.hindrance(start, goals)):
            return f"{cause}, and it has steps"
        return None

    def _opening(self, opened: Sequence[Closure]) -> "Walker":
        return replace(self, closures=tuple(c for c in self.closures if c not in opened))

    def _culprits(self, start: Spot, goals: Sequence[Spot]) -> list[Closure]:
        """Closures that must all be opened to give a way, with none to spare."""
        needed = list(self.closures)
        for closure in self.closures:
            fewer = [other for other in needed if other is not closure]
            if self._opening(fewer).nearest(start, goals) is not None:
                needed = fewer
        return needed

    def _end_with_steps(self, start: Spot, goals: Sequence[Spot]) -> str:
        """The steps belong to the end that lies in the smaller part of the town."""
        here, there = self.router.region(start), {self.router.region(goal) for goal in goals}
        there.discard(NOWHERE)
        is_shut_in = there and not 0 <= here < min(there)
        return "out" if is_shut_in else "in"

    def _exits(self, start: Spot, wanted: set[int]) -> list[Spot]:
        router, graph = self.router, self.footways.graph
        ports, surface = graph.ports, graph.surface
        usable = np.unique(graph.tails[router.searcher.network.costs < UNREACHED])
        usable = usable[surface.pieces[ports.triangles[usable]] == surface.pieces[start.triangle]]
        parts = router.regions[ports.nodes[usable]]
        usable = usable[np.isin(parts, [*wanted, parts.min(initial=len(ports.nodes))])]
        gaps = np.linalg.norm(ports.points[usable] - start.point, axis=1)
        gaps += DOORSTEP * (surface.levels[ports.triangles[usable]] != start.level)
        usable = usable[np.argsort(gaps, kind="stable")[:EXITS_TRIED]]
        triangles, points = ports.triangles[usable], ports.points[usable]
        heights = np.nan_to_num(surface.heights(points, surface.levels[triangles]), nan=start.z)
        columns = (triangles, surface.levels[triangles], *points.T, heights)
        return [Spot(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]
