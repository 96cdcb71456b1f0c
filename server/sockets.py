"""The broker's end of a WebSocket."""

from typing import Any

from autobahn.twisted.resource import WebSocketResource
from autobahn.twisted.websocket import WebSocketServerFactory, WebSocketServerProtocol
from twisted.internet.interfaces import IPushProducer
from twisted.web.resource import IResource
from zope.interface import implementer

from townsfolk.protocols.link import Accept
from townsfolk.protocols.messages import MAX_MESSAGE_BYTES
from townsfolk.protocols.websocket import PING_INTERVAL, WebSocketLink

MAX_UNREAD_BYTES = 64 * 2**20
# Long, because a browser tab that is paused should find its connection still there.
_PING_TIMEOUT = 600.0  # s


@implementer(IPushProducer)
class _Backlog:
    """Counts what is written while the transport's buffer is full."""

    def __init__(self) -> None:
        self.bytes: int | None = None

    def pauseProducing(self) -> None:
        self.bytes = self.bytes or 0

    def resumeProducing(self) -> None:
        self.bytes = None

    def stopProducing(self) -> None:
        self.bytes = None


class _Accepted(WebSocketLink, WebSocketServerProtocol):  # type: ignore[misc]
    def onOpen(self) -> None:
        self._backlog = _Backlog()
        self.transport.unregisterProducer()  # the HTTP channel that this connection began as
        self.transport.registerProducer(self._backlog, True)
        super().onOpen()

    def send(self, payload: bytes, *, binary: bool) -> None:
        if self._backlog.bytes is not None:
            self._backlog.bytes += len(payload)
            if self._backlog.bytes > MAX_UNREAD_BYTES:
                self.transport.abortConnection()
                return
        super().send(payload, binary=binary)


def socket_resource(reactor: Any, accept: Accept) -> IResource:
    factory: Any = WebSocketServerFactory(reactor=reactor, server=None)
    factory.protocol, factory.accept = _Accepted, accept
    factory.setProtocolOptions(
        maxMessagePayloadSize=MAX_MESSAGE_BYTES,
        maxFramePayloadSize=MAX_MESSAGE_BYTES,
        failByDrop=False,
        autoPingInterval=PING_INTERVAL,
        autoPingTimeout=_PING_TIMEOUT,
        webStatus=False,
    )
    resource: IResource = WebSocketResource(factory)
    return resource
