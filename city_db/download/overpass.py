"""From a box to the map of it."""

import gzip
import re
from functools import partial
from pathlib import Path

import httpx

from townsfolk.city_db.download.box import Box
from townsfolk.city_db.download.cache import cached
from townsfolk.city_db.download.service import Manners, Service, TryAgainError
from townsfolk.protocols.errors import TownsfolkError

QUERY_SECONDS = 180  # Overpass's own default
OVERPASS = Service(
    name="Overpass",
    setting="TOWNSFOLK_OVERPASS_URL",
    default_url="https://overpass-api.de/api/interpreter",
    patience=QUERY_SECONDS + 30,  # it may first queue a query for 15 s
)
MAX_BYTES = 2**30  # what its operators ask of one user in a day
_TAIL = 4096  # bytes at the end that are enough to hold a remark
_REMARK = re.compile(rb"<remark>\s*(runtime error[^<]*?)\.?\s*</remark>")


def download_map(box: Box, name: str, manners: Manners) -> Path:
    """The cached OpenStreetMap file of a box. A scene built from it can be called by `name`."""
    where = f"({box.south:.5f},{box.west:.5f},{box.north:.5f},{box.east:.5f})"
    query = (
        f"[out:xml][timeout:{QUERY_SECONDS}];"
        f'(node{where};way{where};relation["type"="multipolygon"]{where};);(._;>;);out body qt;'
    )

    def download(path: Path) -> None:
        manners.tell("Downloading {:.1f} by {:.1f} km of map".format(*box.size))
        OVERPASS.ask(manners, "POST", partial(_save, path), data={"data": query})
        manners.tell("The map is © OpenStreetMap contributors, under the ODbL.")

    stem = re.sub(r"[^\w ',-]+", " ", name).strip()[:60] or "Town"
    return cached(manners, query, f"{stem}.osm.gz", download)


def _save(path: Path, response: httpx.Response) -> None:
    tail, size = b"", 0
    with gzip.open(path, "wb", compresslevel=3) as file:
        for chunk in response.iter_bytes():
            size += file.write(chunk)
            tail = (tail + chunk)[-_TAIL:]
            if size > MAX_BYTES:
                raise TownsfolkError("The map of that area is over 1 GiB. Choose a smaller one.")
    # A query that fails half-way still has the status 200, with the part that was found.
    if remark := _REMARK.search(tail):
        raise TryAgainError(f'it sent only a part, and said "{remark[1].decode(errors="replace")}"')
    if not tail.rstrip().endswith(b"</osm>"):
        raise TryAgainError("its answer was cut short")
