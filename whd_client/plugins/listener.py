"""Receives a stream on a thread of its own, so that the simulation never waits for a sender.

Reading only when a pose is needed would not do: the socket would then fill up with old frames.
"""

import ipaddress
import logging
import selectors
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from townsfolk.protocols.errors import TownsfolkError

Transport = Literal["udp", "tcp"]

_log = logging.getLogger(__name__)
_PACKET = 65_536  # bytes
_LONGEST_LINE = 2**20  # bytes
_MOST_SENDERS = 8  # connected at once


class Listener:
    """Hands `receive` each datagram, or the whole lines that have come over a connection."""

    def __init__(
        self, host: str, port: int, transport: Transport, receive: Callable[[bytes], None]
    ) -> None:
        self._socket = _bound(host, port, transport)
        self.port: int = self._socket.getsockname()[1]
        self._receive = receive
        self._unfinished: dict[socket.socket, bytes] = {}  # each connection's last line
        self._bell, self._rope = socket.socketpair()  # closing one wakes who waits on the other
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._bell, selectors.EVENT_READ)
        self._watch(self._socket, self._accept if transport == "tcp" else self._datagram)
        self._thread = threading.Thread(target=self._run, name=f"listener {port}", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """The port is free when this returns."""
        self._rope.close()
        self._thread.join()

    def _watch(self, source: socket.socket, read: Callable[[socket.socket], None]) -> None:
        source.setblocking(False)
        self._selector.register(source, selectors.EVENT_READ, read)

    def _run(self) -> None:
        while True:
            ready = [key for key, _ in self._selector.select()]
            if any(key.fileobj is self._bell for key in ready):
                break
            for key in ready:
                try:
                    key.data(key.fileobj)
                except Exception:  # whatever one sender causes, the next packet must be read
                    _log.debug("a packet on port %d was dropped", self.port, exc_info=True)
        self._selector.close()
        for each in (self._socket, self._bell, *self._unfinished):
            each.close()

    def _datagram(self, source: socket.socket) -> None:
        self._receive(source.recv(_PACKET))

    def _accept(self, source: socket.socket) -> None:
        connection, _ = source.accept()
        if len(self._unfinished) == _MOST_SENDERS:
            self._drop(next(iter(self._unfinished)))  # the one that has been silent longest
        self._unfinished[connection] = b""
        self._watch(connection, self._lines)

    def _lines(self, connection: socket.socket) -> None:
        data = b""
        with suppress(ConnectionError, TimeoutError):
            data = connection.recv(_PACKET)
        lines, _, rest = (self._unfinished.pop(connection) + data).rpartition(b"\n")
        self._unfinished[connection] = rest
        if not data or len(rest) > _LONGEST_LINE:
            self._drop(connection)
        self._receive(lines)

    def _drop(self, connection: socket.socket) -> None:
        del self._unfinished[connection]
        self._selector.unregister(connection)
        connection.close()


def _bound(host: str, port: int, transport: Transport) -> socket.socket:
    try:  # a name would have to be looked up, which blocks
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise TownsfolkError(f"{host!r} is no IP address. Give one such as 127.0.0.1.") from None
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        if transport == "tcp":
            return socket.create_server((str(address), port), family=family)
        with socket.socket(family, socket.SOCK_DGRAM) as attempt:
            attempt.bind((str(address), port))
            return attempt.dup()
    except OSError as error:
        raise TownsfolkError(
            f"Port {port} of {host} cannot be listened on: {error.strerror}. Choose another."
        ) from error
