"""The seam between a transport and the broker or client at one of its ends."""

from collections.abc import Callable
from typing import Protocol


class Link(Protocol):
    """What a transport offers: whole messages, in order."""

    def send(self, payload: bytes, *, binary: bool) -> None: ...

    def close(self) -> None: ...


class Peer(Protocol):
    """What a transport tells of its traffic."""

    def received(self, payload: bytes, *, binary: bool) -> None: ...

    def closed(self) -> None: ...


Accept = Callable[[Link], Peer]
