"""Everything that can be asked of one city. No input or output happens here."""

from collections.abc import Sequence
from functools import cached_property

from townsfolk.city_db.centre import find_centre
from townsfolk.city_db.model import CityModel, Env
from townsfolk.city_db.places import Finder, Match
from townsfolk.city_db.routing.graph import Graph
from townsfolk.city_db.routing.profiles import CRITERIA, WALKING
from townsfolk.city_db.routing.router import Route, Router
from townsfolk.city_db.whereabouts import Whereabouts
from townsfolk.geometry.position import Position
from townsfolk.geometry.surface import Spot, Surface
from townsfolk.geometry.triangles import TOUCH
from townsfolk.protocols.errors import TownsfolkError

__all__ = ["City", "Match", "Route"]


class City:
    """A city model with its indexes, which take up to a few seconds to make.

    Threads may share one. A question with no answer raises TownsfolkError.
    """

    def __init__(self, model: CityModel, *, graph: Graph | None = None) -> None:
        self.model = model
        graph = graph or Graph(Surface(model.mesh))
        self.surface = graph.surface
        self.router = Router(graph, model.envs, WALKING)
        self._finder = Finder(model, self.router)
        self._whereabouts = Whereabouts(model, self.surface)

    def with_model(self, model: CityModel) -> "City":
        """The city after an edit. It keeps its closures, and its graph if the mesh is the same."""
        return City(model, graph=self.router.graph if model.mesh is self.model.mesh else None)

    def centre(self) -> Position:
        """A good spot to stand in the middle of the town, on the largest piece of the mesh."""
        return self._centre.position(self.model.scene)

    def fit(self, query: str) -> int:
        """How well the places fit a text: 3 by name or id, 2 by kind, 1 by a typo, or else 0."""
        return self._finder.fit(query)

    def find(self, query: str, origin: Position | None = None, *, how: Sequence[str] = ()) -> Match:
        """Where to walk for a name, a kind of place or "LAT,LON", from `origin` or the centre."""
        start = self._spot(origin, "start") if origin else self._centre
        finder = Finder(self.model, self._router(how)) if how else self._finder
        return finder.find(query, start)

    def route(self, start: Position, end: Position, *, how: Sequence[str] = ()) -> Route:
        """The best way on foot. It is whole, or there is an error."""
        first, last = self._spot(start, "start"), self._spot(end, "end")
        if self.surface.pieces[first.triangle] != self.surface.pieces[last.triangle]:
            first = self._across_border(first, last)
            last = self._across_border(last, first)
        route = self._router(how).route(first, last)
        if route is None:
            raise TownsfolkError(
                f"No walkable way joins the start, {self.address(start)}, to the end, "
                f"{self.address(end)}. The map may lack a path or a gate; try a place nearby."
            )
        return route

    def where_am_i(self, position: Position) -> tuple[Env, ...]:
        """The ENVs that hold any point, walkable or not, from the leaf up to the city."""
        return self._whereabouts.chain(self._here(position))

    def address(self, position: Position) -> str:
        """The same in words: "on a sidewalk of Main Street, Old Town, Demo"."""
        return self._whereabouts.address(self._here(position))

    @cached_property
    def _centre(self) -> Spot:
        if len(self.model.mesh.triangles) == 0:
            raise TownsfolkError(
                f"{self.model.scene} has nowhere to walk. Build it from a map that has streets."
            )
        return find_centre(self.model, self.surface)

    def _router(self, how: Sequence[str]) -> Router:
        if not how:
            return self.router
        if len(how) > 1 or how[0] not in CRITERIA:
            raise TownsfolkError(f"A way can be {' or '.join(CRITERIA)}.")
        return Router(self.router.graph, self.model.envs, CRITERIA[how[0]])

    def _here(self, position: Position) -> Position:
        if position.scene != self.model.scene:
            raise TownsfolkError(
                f'The position is in the scene "{position.scene}", not in "{self.model.scene}". '
                "Ask the CITY of that scene."
            )
        return position

    def _spot(self, position: Position, role: str) -> Spot:
        spot = self.surface.under(self._here(position))
        if spot is None:
            raise TownsfolkError(
                f"The {role} is {self.address(position)}, where nobody can walk on level "
                f"{position.level}. Choose a place or a point on a walkable way."
            )
        return spot

    def _across_border(self, spot: Spot, other: Spot) -> Spot:
        """A point on a wall of no thickness belongs to both sides: take that of `other`."""
        piece = int(self.surface.pieces[other.triangle])
        return (
            self.surface.nearest(*spot.point, level=spot.level, piece=piece, within=TOUCH) or spot
        )
