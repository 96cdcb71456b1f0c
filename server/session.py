"""One link, from its first byte to its last. Whatever goes wrong here goes back to the sender."""

import logging
from collections.abc import Callable
from typing import Protocol

from twisted.internet.interfaces import IReactorTime

from townsfolk.protocols.encoding import (
    BadMessageError,
    Heading,
    decode_from_client,
    encode,
    heading_of,
)
from townsfolk.protocols.errors import TownsfolkError, log_breakdown
from townsfolk.protocols.link import Link
from townsfolk.protocols.messages import Error, FromClient, Hello
from townsfolk.server.client import Client

HELLO_TIMEOUT = 15.0  # s

_log = logging.getLogger(__name__)


class Host(Protocol):
    def handle(self, client: Client, message: FromClient) -> None: ...

    def garbled(self, client: Client, heading: Heading, cause: str) -> None: ...

    def part(self, client: Client) -> None: ...


class Session:
    def __init__(
        self,
        host: Host,
        wall: IReactorTime,
        admit: Callable[[Link, Hello, bool], Client],
        link: Link,
    ) -> None:
        self._host = host
        self._admit = admit
        self._link = link
        self._client: Client | None = None
        self._hello_due = wall.callLater(HELLO_TIMEOUT, link.close)

    def received(self, payload: bytes, *, binary: bool) -> None:
        if not (self._client.present if self._client else self._hello_due.active()):
            return
        try:
            self._handle(decode_from_client(payload, binary=binary), binary)
        except BadMessageError as error:
            self._rebuke(str(error), binary)
            if self._client:
                self._host.garbled(self._client, heading_of(payload, binary=binary), str(error))
        except TownsfolkError as error:
            self._rebuke(str(error), binary)
        except Exception as error:
            log_breakdown(_log, "The handling of a message", error)
            self._rebuke(f"The broker could not handle that message: {error!r}.", binary)

    def closed(self) -> None:
        self._stop_waiting()
        if self._client:
            self._host.part(self._client)

    def _handle(self, message: FromClient, binary: bool) -> None:
        if self._client:
            self._host.handle(self._client, message)
        elif isinstance(message, Hello):
            self._client = self._admit(self._link, message, binary)
            self._stop_waiting()
        else:
            raise TownsfolkError("The first message must be hello.")

    def _rebuke(self, cause: str, binary: bool) -> None:
        if self._client:
            self._client.send(Error(cause=cause))
        else:
            self._stop_waiting()
            self._link.send(encode(Error(cause=cause, fatal=True), binary=binary), binary=binary)
            self._link.close()

    def _stop_waiting(self) -> None:
        if self._hello_due.active():
            self._hello_due.cancel()
