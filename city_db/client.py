"""CITY as a client of the broker: the services of `city.protocol`."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any

from townsfolk.city_db.city import City, Match
from townsfolk.city_db.view import town_view
from townsfolk.geometry.position import Position
from townsfolk.protocols import streams
from townsfolk.protocols.assets import Asset, Chunk
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.messages import Key, Welcome
from townsfolk.protocols.serving import Handler, Worker

KIND = "DATABASE"


def warm_up(city: City) -> None:
    """Have the kernels compiled before joining, for that can take longer than a reply may."""
    centre = city.centre()
    city.route(centre, centre)
    city.address(centre)
    for place in [place for place in city.model.places if place.entries and place.kinds][:3]:
        with suppress(TownsfolkError):
            city.route(centre, city.find(place.kinds[0]).position)


class CityClient:
    def __init__(self, city: City, worker: Worker) -> None:
        self._city = city
        self._asset = cache(self._make_asset)
        services: dict[str, Callable[..., Any]] = {
            "where_coord": self._where_coord,
            "where_place": self._where_place,
            "where_centre": city.centre,
            "where_am_i": self._where_am_i,
            "compute path for": self._compute_path,
            "asset town": self._chunk,
        }
        self.connection = Connection(
            kind=KIND,
            protocol=files(__package__).joinpath("city.protocol").read_text("utf-8"),
            handlers={name: _through(worker, service) for name, service in services.items()},
            claims=[Key("scene", city.model.scene)],
        )
        self._scene = self._describe()
        self.connection.listen(Welcome, self._announce)

    def _announce(self, _: Welcome) -> None:
        if self.connection.owns(Key("scene", self._city.model.scene)):
            self.connection.publish(streams.SCENES, {self._city.model.scene: self._scene})

    def _describe(self) -> streams.Scene:
        model, centre = self._city.model, self._city.centre()
        return streams.Scene(
            origin=(model.origin.longitude, model.origin.latitude) if model.origin else None,
            centre=(centre.x, centre.y, centre.z),
            credit=model.credit,
            revision=model.mesh.revision,
        )

    def _where_coord(self, area: Any, *origin: Any) -> list[Any]:
        return _located(self._city.find(str(area), Position.of(*origin)))

    def _where_place(self, area: Any) -> list[Any]:
        return _located(self._city.find(str(area)))

    def _where_am_i(self, *values: Any) -> tuple[str, dict[str, Any]]:
        position = Position.of(*values)
        chain = self._city.where_am_i(position)
        facts = position._asdict()
        facts["envs"] = [{"id": env.id, "kind": env.kind, "name": env.name} for env in chain]
        if origin := self._city.model.origin:
            facts["lon"], facts["lat"] = origin.to_lon_lat((position.x, position.y)).tolist()
        return self._city.address(position), facts

    def _compute_path(self, _walker: Any, *ends: Any) -> list[streams.Way]:
        start, end = Position.of(*ends[:5]), Position.of(*ends[5:])
        route = self._city.route(start, end)
        points, levels = route.points.tolist(), route.levels.tolist()
        return [streams.Way(scene=start.scene, points=points, levels=levels)]

    def _chunk(self, _scene: str, part: Any, offset: float) -> Chunk:
        return self._asset(str(part)).chunk(offset)

    def _make_asset(self, part: str) -> Asset:
        if part == "view":
            return Asset(town_view(self._city.model))
        if part == "mesh":
            return Asset(self._city.model.mesh.to_bytes())
        raise TownsfolkError(f'A town has no asset "{part}". It has "view" and "mesh".')


def _through(worker: Worker, service: Callable[..., Any]) -> Handler:
    return lambda _job, *values: worker(service, *values)


def _located(match: Match) -> list[Any]:
    return [*match.position, match.label, match.note]
