"""A small town to edit: a square with a lane to a hall, and a broker round it."""

import shapely
from shapely import box

from support.switchboard import Switchboard, Town
from support.towns import ORIGIN, leaf, place, town
from townsfolk.city_db.city import City
from townsfolk.city_db.client import CityClient
from townsfolk.city_db.edits.journal import Journal
from townsfolk.city_db.services.atlas import Scene
from townsfolk.protocols.connection import Connection
from townsfolk.protocols.files import PROTOCOL, NamedFiles
from townsfolk.protocols.serving import at_once
from townsfolk.server.clock import LOCK_STEP
from townsfolk.whd_client.client import WhdClient

WAV = b"RIFF\x24\0\0\0WAVEfmt " + bytes(32)
KIOSK = """#VRML V2.0 utf8
Transform { translation 7 5 7 children Shape { geometry Box { size 3 2 2 } } }
"""


def lat_lon(x, y):
    longitude, latitude = ORIGIN.to_lon_lat((x, y))
    return f"{latitude:.8f},{longitude:.8f}"


def square_town():
    return town(
        leaf("square", box(0, 0, 40, 20), name="Plaza"),
        leaf("path", box(40, 9, 60, 11.4)),
        places=[
            place("West Gate", "gate", (1, 10), id="west"),
            place("East Gate", "gate", (39, 10), id="east"),
            place("Hall", "theatre", (59, 10), id="hall", shape=box(60, 5, 70, 15)),
            place("", "bench", (5, 18), id="bench 1", shape=shapely.Point(5, 19)),
            place("", "bench", (35, 18), id="bench 2", shape=shapely.Point(35, 19)),
        ],
    )


class EditedTown(Town):
    """A CITY and a WHD in lock-step. Its orders come from a client that hands out their files."""

    def __init__(self, model=None, store=None, worker=at_once):
        Switchboard.__init__(self)
        journal = Journal(model or square_town(), store and str(store))
        self.scene = Scene(city=City(journal.model), store=journal.store, journal=journal)
        self.city_client = CityClient([self.scene], worker)
        self.whd = WhdClient(at_once)
        self._files = NamedFiles()
        self.console = Connection(kind="CONSOLE", protocol=PROTOCOL, handlers=self._files.handlers)
        for connection in (self.city_client.connection, self.whd.connection, self.console):
            self.join(connection)
        self.broker.clock.run(LOCK_STEP)

    def order(self, body):
        with self._files.named_in([body]):
            return super().order(body)

    def do(self, *orders):
        """Give orders that must succeed, and return how the last one ended."""
        for order in orders:
            ended = self.order(order)
            assert ended.status == "done", f"{order}: {ended.text}"
        return ended

    def refusal(self, order):
        """The cause of an order that must fail and change nothing."""
        city, lines = self.scene.city, self.scene.journal.lines
        ended = self.order(order)
        assert ended.status == "failed", ended.text
        assert "broke down" not in ended.text
        assert (self.scene.city, self.scene.journal.lines) == (city, lines)
        return ended.text

    def place(self, name):
        [found] = [each for each in self.scene.city.model.places if name in (each.name, each.id)]
        return found

    def topic(self, name):
        return self.wait(self.console.snapshot(name))
