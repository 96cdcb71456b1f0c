"""A broker on a real port of this machine, and clients that dial it."""

from twisted.internet import reactor
from twisted.internet.defer import maybeDeferred
from twisted.internet.task import deferLater

from townsfolk.protocols.websocket import dial
from townsfolk.server.broker import Broker
from townsfolk.server.web import site


class Network:
    def __init__(self):
        self._lines = {}
        self._port = None

    def listen(self, access=None, *, port=0, page=None):
        self.broker = Broker(reactor, access)
        self._port = reactor.listenTCP(
            port, site(reactor, self.broker, page), interface="127.0.0.1"
        )
        self.port = self._port.getHost().port
        self.url = f"http://127.0.0.1:{self.port}"

    async def stop_listening(self):
        self.broker.close()
        await maybeDeferred(self._port.stopListening)

    def dial(self, connection):
        self._lines[connection] = dial(reactor, self.url, connection)

    async def join(self, connection):
        self.dial(connection)
        await connection.ready().addTimeout(30, reactor)
        return connection

    async def hang_up(self, connection):
        await self._lines.pop(connection).stopService()

    async def close(self):
        for connection in list(self._lines):
            await self.hang_up(connection)
        await self.stop_listening()


async def until(condition):
    for _ in range(3000):
        if condition():
            return
        await deferLater(reactor, 0.01)
    raise AssertionError("it never happened")
