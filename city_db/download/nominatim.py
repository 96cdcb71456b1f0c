"""From the name of a town to the box to download."""

from pathlib import Path
from typing import NamedTuple

import httpx
import msgspec

from townsfolk.city_db.download.box import Box
from townsfolk.city_db.download.cache import cached
from townsfolk.city_db.download.service import Manners, Service, TryAgainError
from townsfolk.protocols.errors import TownsfolkError

NOMINATIM = Service(
    name="Nominatim",
    setting="TOWNSFOLK_NOMINATIM_URL",
    default_url="https://nominatim.openstreetmap.org/search",
    patience=30,
)
LARGEST, SMALLEST = 3.0, 0.8  # km across: the middle of a city, and the surroundings of an address


class Town(NamedTuple):
    name: str
    box: Box


class _Result(msgspec.Struct):
    display_name: str
    lon: float
    lat: float
    boundingbox: tuple[float, float, float, float]  # south, north, west, east


_RESULTS = msgspec.json.Decoder(list[_Result], strict=False)  # its numbers come as text


def find_town(name: str, manners: Manners) -> Town:
    query = " ".join(name.split())

    def download(path: Path) -> None:
        search = {"q": query, "format": "jsonv2", "limit": 3}
        path.write_bytes(NOMINATIM.ask(manners, "GET", _read, params=search))

    answer = cached(manners, query.casefold(), "search.json", download)
    if not (results := _RESULTS.decode(answer.read_bytes())):
        raise TownsfolkError(
            f'There is no file "{name}", and OpenStreetMap knows no such town. '
            'Check the spelling, or add the country: "Redon, France".'
        )
    best, *others = results
    south, north, west, east = best.boundingbox
    box = Box(west, south, east, north).clipped(Box.around(best.lon, best.lat, LARGEST))
    if min(box.size) < SMALLEST:
        box = Box.around(best.lon, best.lat, max(*box.size, SMALLEST))
    manners.tell(f'Took "{name}" to mean {best.display_name}, in --bbox {box}.')
    if others := [other for other in others if other.display_name != best.display_name]:
        manners.tell(f"It could also be: {'; '.join(other.display_name for other in others)}.")
    return Town(best.display_name.partition(",")[0], box)


def _read(response: httpx.Response) -> bytes:
    try:
        _RESULTS.decode(response.read())
    except msgspec.DecodeError:
        raise TryAgainError("its answer was no list of places") from None
    return response.content
