"""WHD as a client of the broker: the services of `whd.protocol`, and its part in the clock."""

import random
from importlib.resources import files
from typing import Any

from twisted.internet.defer import CancelledError, Deferred

from townsfolk.geometry.position import Position
from townsfolk.protocols.assets import Chunk
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.language.words import fold
from townsfolk.protocols.messages import Key, Lost, Tick, Welcome
from townsfolk.protocols.serving import InterruptionError, Job, Worker
from townsfolk.protocols.units import duration
from townsfolk.whd_client.broadcast import Broadcast
from townsfolk.whd_client.grounds import Grounds
from townsfolk.whd_client.people import Character, People
from townsfolk.whd_client.walks import Walks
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
        self._broadcast = Broadcast(self.connection, self.people)
        grounds = Grounds(self.connection, worker)
        self._walks = Walks(self.connection, self.people, grounds, self._broadcast)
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
        self._broadcast.moved()
        self._broadcast.changed(person)

    async def _apply(self, job: Job, way: Any, name: str, goal: Any) -> tuple[str, dict[str, Any]]:
        self._parked.discard(self.people[name])
        began = self._broadcast.time
        metres = await self._walks.walk(job, name, way, str(goal))
        seconds = round(self._broadcast.time - began, 3)
        text = f"{name} arrived at {goal}: {metres:,.0f} m in {duration(seconds)}."
        return text, {"name": name, "place": goal, "metres": round(metres, 2), "seconds": seconds}

    def _halt(self, job: Job, name: str) -> list[str]:
        person = self.people[name]
        text = f"{name} has stopped." if person.ahead else f"{name} is standing already."
        self._walks.take_turn(person, job)
        self._walks.stop(person, InterruptionError("cancelled", f"{name} was told to stop."))
        return [text]

    def _take_out(self, _: Job, name: str) -> None:
        self._forget(self.people[name], "was removed")
        self.connection.release(Key("person", name))

    def _body_chunk(self, _: Job, body: Any, offset: float) -> Deferred[Chunk]:
        return self._worker(lambda: self._wardrobe.asset(str(body)).chunk(offset))

    def _step(self, tick: Tick) -> None:
        self._broadcast.time = tick.time
        self._walks.step(tick.dt)

    def _forget(self, person: Character, why: str) -> None:
        self._walks.interrupt(person, InterruptionError("cancelled", f"{person.name} {why}."))
        self._walks.forget(person)
        self._parked.discard(person)
        self.people.remove(person)
        self._broadcast.removed(person)

    def _welcomed(self, welcome: Welcome) -> None:
        self._walks.forget_turns()
        self._broadcast.everything(welcome)

    def _lost(self, lost: Lost) -> None:
        if lost.key.name in self.people:
            self._forget(self.people[lost.key.name], f"now belongs to {lost.owner}")
