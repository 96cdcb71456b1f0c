"""Links over WebSocket, and dialling a broker again and again until it answers."""

from typing import Any
from urllib.parse import urlsplit

from autobahn.twisted.websocket import WebSocketClientFactory, WebSocketClientProtocol
from autobahn.websocket.protocol import WebSocketProtocol
from twisted.application.internet import ClientService, backoffPolicy
from twisted.internet.endpoints import HostnameEndpoint

from townsfolk.protocols.connection import Connection
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.link import Peer
from townsfolk.protocols.messages import Error

PING_INTERVAL = 10.0  # s; with PING_TIMEOUT, it finds a peer whose machine is gone
PING_TIMEOUT = 30.0  # s


class WebSocketLink:
    """Mixed into autobahn's protocol for either end. Its factory has an `accept`."""

    factory: Any
    transport: Any
    state: Any
    sendMessage: Any
    sendClose: Any
    _other_end: Peer | None = None

    def send(self, payload: bytes, *, binary: bool) -> None:
        if self.state == WebSocketProtocol.STATE_OPEN:
            self.sendMessage(payload, binary)

    def close(self) -> None:
        if self.state == WebSocketProtocol.STATE_OPEN:
            self.sendClose(WebSocketProtocol.CLOSE_STATUS_CODE_NORMAL)

    def onOpen(self) -> None:
        self.transport.setTcpNoDelay(True)
        self._other_end = self.factory.accept(self)

    def onMessage(self, payload: bytes, binary: bool) -> None:
        if self._other_end:
            self._other_end.received(payload, binary=binary)

    def onClose(self, *_: object) -> None:
        peer, self._other_end = self._other_end, None
        if peer:
            peer.closed()


class _Dialled(WebSocketLink, WebSocketClientProtocol):  # type: ignore[misc]
    pass


def dial(reactor: Any, url: str, connection: Connection) -> ClientService:
    """Keep a connection joined to the broker at `http://HOST:PORT` until the service is stopped."""
    host, port = host_and_port(url)
    address = f"[{host}]" if ":" in host else host
    factory: Any = WebSocketClientFactory(f"ws://{address}:{port}/ws", reactor=reactor)
    factory.protocol, factory.accept, factory.noisy = _Dialled, connection.opened, False
    factory.setProtocolOptions(autoPingInterval=PING_INTERVAL, autoPingTimeout=PING_TIMEOUT)
    service = ClientService(
        HostnameEndpoint(reactor, host, port, timeout=10),
        factory,
        retryPolicy=backoffPolicy(initialDelay=0.1, maxDelay=2.0, jitter=lambda: 0.0),
        clock=reactor,
    )
    connection.listen(Error, lambda error: error.fatal and service.stopService())
    service.startService()
    return service


def host_and_port(url: str) -> tuple[str, int]:
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        if parts.scheme in ("http", "ws") and parts.hostname:
            return parts.hostname, parts.port or 80
    except ValueError:
        pass
    raise TownsfolkError(f"{url} is not the address of a broker. Write it as http://HOST:PORT.")
