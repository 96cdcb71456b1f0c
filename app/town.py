"""A whole town in one process: the same clients, joined to the broker by links in memory."""

from townsfolk.city_db.client import CityClient
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.server.broker import Broker
from townsfolk.whd_client.client import WhdClient

OPENING_ORDER = "add James anywhere"


async def attach(broker: Broker, connection: Connection) -> None:
    connection.token = broker.access.token
    broker.network.connect(broker.accept, connection.opened)
    await connection.ready()


async def open_town(broker: Broker, city: CityClient, whd: WhdClient) -> None:
    """Join a CITY and a WHD to a broker, and put James in the town."""
    await attach(broker, city.connection)
    await attach(broker, whd.connection)
    ended = await whd.connection.order(OPENING_ORDER)
    if ended.status != "done":
        raise TownsfolkError(ended.text)
