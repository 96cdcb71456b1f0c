"""WHD as a client of the broker: the services of `whd.protocol`, and its part in the clock."""

import math
import random
from importlib.resources import files
from typing import Any

import msgspec
from twisted.internet.defer import CancelledError, Deferred

from townsfolk.geometry.position import Position
from townsfolk.protocols import streams
from townsfolk.protocols.assets import Chunk
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.language.words import fold
from townsfolk.protocols.messages import Key, Lost, Tick, Welcome
from townsfolk.protocols.serving import InterruptionError, Job, Worker
from townsfolk.whd_client.broadcast import Broadcast
from townsfolk.whd_client.grounds import Grounds
from townsfolk.whd_client.joining import join
from townsfolk.whd_client.people import Character, People, length_of
from townsfolk.whd_client.wardrobe import Wardrobe

KIND = "WHD"
MAX_NAME = 100  # characters
FREE_SPEEDS = (1.24, 1.44)  # m/s, about Weidmann's mean of 1.34


class WhdClient:
    def __init__(self, worker: Worker, *, seed: int = 0) -> None:
        self._worker = worker
        self._seed = seed
        self._wardrobe = Wardrobe()
        self.people = People(self._wardrobe)
        self.connection = Connection(
            kind=KIND,
            protocol=files(__package__).joinpath("whd.protocol").read_text("utf-8"),
            handlers={
                "where_is": self._where_is,
                "apply": self._apply,
                "put": self._put,
                "park": self._park,
                "halt": self._halt,
                "take_out": self._take_out,
                "asset body": self._body_chunk,
            },
            on_tick=self._step,
        )
        self.connection.listen(Welcome, self._welcomed)
        self.connection.listen(Lost, self._lost)
        self._grounds = Grounds(self.connection, worker)
        self._broadcast = Broadcast(self.connection, self.people)
        self._time = 0.0
        self._walks: dict[Character, Deferred[None]] = {}
        self._last_run: dict[Character, int] = {}  # that sent or stopped each person
        self._parked: set[Character] = set()

    def _where_is(self, _: Job, name: str) -> list[Any]:
        person = self.people[name]
        return [*self.people.position(person), person.doing]

    async def _put(self, _: Job, name: Any, *position: Any) -> None:
        await self._add(str(name), Position.of(*position), parked=False)

    async def _park(self, _: Job, name: Any, *position: Any) -> None:
        await self._add(str(name), Position.of(*position), parked=True)

    async def _add(self, name: str, position: Position, *, parked: bool) -> None:
        if not name.strip() or len(name) > MAX_NAME:
            raise TownsfolkError(f"A person needs a name of 1 to {MAX_NAME} characters.")
        body = self._wardrobe.choose(name)
        await self._worker(self._wardrobe.skeleton, body)
        if name not in self.people:
            try:
                await self.connection.claim(Key("person", name))
            except CancelledError:
                self.connection.release(Key("person", name))  # the claim may have won
                raise
        if name in self.people:
            if parked or self.people[name] not in self._parked:
                raise TownsfolkError(
                    f"There is already a person called {self.people[name].name}. "
                    "Choose another name, or remove them first."
                )
            self._forget(self.people[name], "was placed elsewhere")
        speed = random.Random(f"{self._seed} {fold(name)}").uniform(*FREE_SPEEDS)
        person = self.people.add(name, position, body=body, free_speed=speed)
        if parked:
            self._parked.add(person)
        self._broadcast.changed(person, self._time)

    async def _apply(self, job: Job, way: Any, name: str, goal: Any) -> tuple[str, dict[str, Any]]:
        points = await self._way_from_here(name, _points_of(way))
        person, began, metres = self.people[name], self._time, length_of(points)
        self._take_turn(person, job)
        self._parked.discard(person)
        self._interrupt(person, InterruptionError("superseded", f"{name} was sent to {goal}."))
        self.people.walk(person, points, str(goal))
        self._broadcast.changed(person)
        job.start(limit=60 + 3 * self.people.seconds_to_go(person))
        self._walks[person] = Deferred(lambda _: self._stop(person, None))
        await self._walks[person]
        seconds = round(self._time - began, 3)
        text = f"{name} arrived at {goal}: {metres:,.0f} m in {_duration(seconds)}."
        return text, {"name": name, "place": goal, "metres": round(metres, 2), "seconds": seconds}

    async def _way_from_here(self, name: str, way: list[Position]) -> list[Position]:
        here = self.people.position(self.people[name])
        if way[0].scene != here.scene:
            raise TownsfolkError(f"{name} is in {here.scene}, but the way is in {way[0].scene}.")
        if math.dist(here[2:4], way[0][2:4]) < 1e-3:
            return way
        surface = await self._grounds.surface(here.scene)
        person = self.people[name]
        return join([self.people.position(person), *reversed(person.trail)], way, surface.in_sight)

    def _halt(self, job: Job, name: str) -> list[str]:
        person = self.people[name]
        text = f"{name} has stopped." if person.ahead else f"{name} is standing already."
        self._take_turn(person, job)
        self._stop(person, InterruptionError("cancelled", f"{name} was told to stop."))
        return [text]

    def _take_out(self, _: Job, name: str) -> None:
        self._forget(self.people[name], "was removed")
        self.connection.release(Key("person", name))

    def _body_chunk(self, _: Job, body: Any, offset: float) -> Deferred[Chunk]:
        return self._worker(lambda: self._wardrobe.asset(str(body)).chunk(offset))

    def _step(self, tick: Tick) -> None:
        self._time = tick.time
        if not self.people.anybody_walks:
            return
        arrived = self.people.step(tick.dt)
        self._broadcast.moved(self._time)
        for person in arrived:
            self._broadcast.changed(person)
            if walk := self._walks.pop(person, None):
                walk.callback(None)

    def _take_turn(self, person: Character, job: Job) -> None:
        """The order that was given last wins, even if an earlier one gets here after it."""
        if job.request.run < self._last_run.get(person, 0):
            raise InterruptionError("superseded", f"{person.name} was given a later order.")
        self._last_run[person] = job.request.run

    def _stop(self, person: Character, reason: InterruptionError | None) -> None:
        self.people.stop(person)
        self._broadcast.changed(person, self._time)
        self._interrupt(person, reason)

    def _interrupt(self, person: Character, reason: InterruptionError | None) -> None:
        if (walk := self._walks.pop(person, None)) and reason:
            walk.errback(reason)

    def _forget(self, person: Character, why: str) -> None:
        self._interrupt(person, InterruptionError("cancelled", f"{person.name} {why}."))
        self._last_run.pop(person, None)
        self._parked.discard(person)
        self.people.remove(person)
        self._broadcast.removed(person, self._time)

    def _welcomed(self, welcome: Welcome) -> None:
        self._time = welcome.time
        self._last_run.clear()  # a broker that has restarted numbers its runs anew
        self._broadcast.everything(self._time)

    def _lost(self, lost: Lost) -> None:
        if lost.key.name in self.people:
            self._forget(self.people[lost.key.name], f"now belongs to {lost.owner}")


def _points_of(value: Any) -> list[Position]:
    try:
        way = msgspec.convert(value, streams.Way)
        points = [Position(way.scene, n, *p) for n, p in zip(way.levels, way.points, strict=True)]
    except (msgspec.ValidationError, ValueError) as error:
        raise TownsfolkError(f"That is not a way: {error}.") from None
    if not points or not all(math.isfinite(sum(point)) for point in way.points):
        raise TownsfolkError("A way needs at least one point, and only finite numbers.")
    return points


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"
