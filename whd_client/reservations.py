"""The things that CITY keeps for a WHD's people while they use them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
from twisted.internet.defer import CancelledError, Deferred

from townsfolk.geometry.position import Position
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.serving import Job


class Thing(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    label: str
    holder: str
    actions: list[str]  # what it is for, the chief use first
    at: tuple[float, float, float]  # its middle
    heading: float  # of its front, in radians anticlockwise from east
    entry: Position  # from where it is used


class Reservations:
    """CITY lets a holder reserve a thing twice, so it is released only when no order needs it."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._uses: Counter[tuple[str, str, str]] = Counter()

    def reserve(self, job: Job, name: str, query: str, here: Position) -> Deferred[Thing]:
        """The nearest free thing that fits. If this is cancelled, nothing stays reserved."""
        wanted: Deferred[Thing] = Deferred(lambda _: None)

        async def ask() -> None:
            try:
                request = ("reserve_nearest", query, "for", name, "from", *here)
                thing = _thing(await self._connection.call(*request, within=job))
            except TownsfolkError as error:
                if not wanted.called:
                    wanted.errback(error)
                return
            self._uses[_key(thing)] += 1
            if wanted.called:
                self.release(thing)
            else:
                wanted.callback(thing)

        Deferred.fromCoroutine(ask())
        return wanted

    @contextmanager
    def kept(self, thing: Thing) -> Iterator[None]:
        """Hold on to a reserved thing, even if whoever reserved it releases it meanwhile."""
        self._uses[_key(thing)] += 1
        try:
            yield
        finally:
            self.release(thing)

    def release(self, thing: Thing) -> None:
        async def tell() -> None:
            with suppress(TownsfolkError, CancelledError):  # the thing or its CITY may be gone
                await self._connection.call(
                    "release_held", thing.id, "for", thing.holder, "in", thing.entry.scene
                )

        self._uses[key := _key(thing)] -= 1
        if not self._uses[key]:
            del self._uses[key]
            Deferred.fromCoroutine(tell())


def _key(thing: Thing) -> tuple[str, str, str]:
    return thing.entry.scene, thing.id, thing.holder


def _thing(values: list[Any]) -> Thing:
    try:
        return msgspec.convert(values[7] | {"entry": Position.of(*values[2:7])}, Thing)
    except (msgspec.ValidationError, LookupError, TypeError, ValueError) as error:
        raise TownsfolkError(f"CITY described what it reserved wrongly: {error}.") from None
