"""A real town, built once, and a broker round any city."""

from functools import cache

from support.needs import shared
from support.switchboard import Switchboard
from townsfolk.city_db.building import build_city
from townsfolk.city_db.city import City
from townsfolk.city_db.client import CityClient
from townsfolk.city_db.services.atlas import Scene
from townsfolk.protocols.serving import at_once
from townsfolk.server.clock import LOCK_STEP
from townsfolk.town import open_town
from townsfolk.whd_client.client import WhdClient


@cache
def real_city():
    """A station and the streets round it, with steps, footbridges and one-way streets."""
    return City(build_city(shared("data/osm/massy_station.osm.pbf")))


class Served(Switchboard):
    """One city in lock-step, with James in it."""

    def __init__(self, city, *, store=None, start=None):
        super().__init__()
        self.scene = Scene(city=city, store=store)
        client = CityClient([self.scene], at_once, start)
        self.wait(open_town(self.broker, client, WhdClient(at_once)))
        self.broker.clock.run(LOCK_STEP)

    def done(self, order):
        ended = self.order(order)
        assert ended.status == "done", ended.text
        return ended

    def failure(self, order):
        ended = self.order(order)
        assert ended.status == "failed", ended.text
        return ended.text
