"""Links inside one process. They carry the same bytes as a WebSocket, in one fixed order."""

from collections import deque
from collections.abc import Callable
from functools import partial

from twisted.internet.interfaces import IReactorTime

from townsfolk.protocols.link import Accept, Link, Peer


class MemoryNetwork:
    def __init__(self, wall: IReactorTime) -> None:
        self._wall = wall
        self._queue: deque[Callable[[], None]] = deque()
        self._scheduled = False

    def connect(self, broker: Accept, client: Accept) -> Link:
        """Join a client to a broker. Closing the link that is returned parts them."""
        near, far = _End(self), _End(self)
        near.other, far.other = far, near
        far.peer, near.peer = broker(far), client(near)
        return near

    def post(self, delivery: Callable[[], None]) -> None:
        self._queue.append(delivery)
        self._schedule()

    def _schedule(self) -> None:
        if self._queue and not self._scheduled:
            self._scheduled = True
            self._wall.callLater(0, self._deliver)

    def _deliver(self) -> None:
        # Only what is queued now, so that a busy exchange leaves the reactor time for its sockets.
        try:
            for _ in range(len(self._queue)):
                self._queue.popleft()()
        finally:
            self._scheduled = False
            self._schedule()


class _End:
    other: "_End"
    peer: Peer

    def __init__(self, network: MemoryNetwork) -> None:
        self._network = network
        self._open = True

    def send(self, payload: bytes, *, binary: bool) -> None:
        if self._open:
            self._network.post(partial(self.other._receive, payload, binary))

    def close(self) -> None:
        for end in (self, self.other):
            if end._open:
                end._open = False
                self._network.post(end.peer.closed)

    def _receive(self, payload: bytes, binary: bool) -> None:
        self.peer.received(payload, binary=binary)
