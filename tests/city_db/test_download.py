"""Against a stand-in for Nominatim and Overpass on this machine."""

import dataclasses
import gzip
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from support.programs import do, townsfolk
from townsfolk.city_db.download import overpass
from townsfolk.city_db.download.box import Box
from townsfolk.city_db.download.nominatim import find_town
from townsfolk.city_db.download.overpass import download_map
from townsfolk.city_db.download.service import Manners
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.scenes import DEMO_TOWN
from townsfolk.sources import local_source

MAP = DEMO_TOWN.read_bytes()
BOX = Box(8.69, 49.40, 8.72, 49.42)
REMARK = b'<osm><remark> runtime error: Query timed out in "query" at line 1. </remark>\n</osm>\n'


def result(name, south, north, west, east):
    box = [str(degrees) for degrees in (south, north, west, east)]
    return {"display_name": name, "lat": "49.41", "lon": "8.7", "boundingbox": box}


def reply(body=b"", status=200, **headers):
    def send(handler):
        handler.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            handler.send_header(name.replace("_", "-"), str(value))
        handler.end_headers()
        handler.wfile.write(body)

    return send


def places(*results):
    return reply(json.dumps(results).encode())


def silence(handler):
    handler.rfile.read(1)  # until the client hangs up


class StandIn(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = parse_qs(body or urlsplit(self.path).query)
        self.server.requests.append({"agent": self.headers["User-Agent"]} | fields)
        self.server.script.pop(0)(self)

    do_GET = do_POST = answer  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests, server.script, server.slept, server.told = [], [], [], []
        server.manners = Manners(
            folder=tmp_path / "maps", tell=server.told.append, sleep=server.slept.append
        )
        for name in ("NOMINATIM", "OVERPASS"):
            monkeypatch.setenv(f"TOWNSFOLK_{name}_URL", f"http://127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_town_is_downloaded_by_name_once_and_walked(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TOWNSFOLK_CACHE", str(tmp_path))
    server.script += [places(result("Littlemere, Shire", 49.40, 49.42, 8.69, 8.71)), reply(MAP)]
    assert do("--city", "Little  Mere", "send James to Theatre")[0]["ok"]
    assert gzip.decompress(Path(local_source("little mere", None)).read_bytes()) == MAP
    search, query = server.requests
    assert search["q"] == ["Little Mere"]
    assert "way(49.40000,8.69000,49.42000,8.71000)" in query["data"][0]
    assert all(request["agent"].startswith("townsfolk/") for request in server.requests)


def test_a_box_needs_no_search(server, tmp_path):
    server.script.append(reply(gzip.compress(MAP), Content_Encoding="gzip"))
    built = townsfolk("build", "--bbox", "-0.10,51.51,-0.08,51.52", "-o", tmp_path / "city.gpkg")
    assert (built.returncode, "OpenStreetMap contributors" in built.stderr) == (0, True)
    assert "node(51.51000,-0.10000,51.52000,-0.08000)" in server.requests[0]["data"][0]


def test_a_city_is_cut_to_its_middle_an_address_is_widened_and_searches_are_spaced(server):
    rival = result("Big, Texas", 30, 31, -99, -98)
    server.script += [
        places(result("Big, Germany", 49, 50, 8, 9), rival),
        places(result("1, Lane", 49.41, 49.4101, 8.7, 8.7001)),
        places(),
    ]
    assert find_town("Big", server.manners).box.size == pytest.approx((3, 3))
    assert "Big, Texas" in server.told[-1]
    assert find_town("1 Lane", server.manners).box.size == pytest.approx((0.8, 0.8))
    assert all(0 < pause <= 1 for pause in server.slept)
    with pytest.raises(TownsfolkError, match="knows no such town"):
        find_town("Atlantis", server.manners)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (reply(status=429), "asked too often"),
        (reply(status=504), "too busy"),
        (silence, "silent for"),
        (reply(REMARK), "Query timed out"),
        (reply(MAP[:9000]), "cut short"),
        (reply(MAP[:9000], Content_Length=len(MAP)), "cut short"),
    ],
)
def test_a_passing_fault_is_waited_out_and_a_lasting_one_is_told(server, monkeypatch, fault, cause):
    if fault is silence:
        hasty = dataclasses.replace(overpass.OVERPASS, patience=0.5)
        monkeypatch.setattr(overpass, "OVERPASS", hasty)
    server.script += [fault] * 4 + [reply(MAP)]
    with pytest.raises(TownsfolkError, match=cause):
        download_map(BOX, "Town", server.manners)
    assert not list(server.manners.folder.rglob("*.gz"))
    assert gzip.decompress(download_map(BOX, "Town", server.manners).read_bytes()) == MAP
    assert [pause for pause in server.slept if pause > 1] == [15, 45, 15]


def test_retry_after_is_obeyed_and_a_ban_is_not_argued_with(server):
    server.script += [reply(status=429, Retry_After=70), reply(status=403)]
    with pytest.raises(TownsfolkError, match="403 Forbidden"):
        find_town("Town", server.manners)
    assert (server.slept[0], len(server.requests)) == (70, 2)


def test_an_old_copy_serves_when_it_cannot_be_renewed(server):
    server.script += [reply(MAP), reply(status=429, Retry_After=3600)]
    path = download_map(BOX, "../St. Ives", server.manners)
    assert path.parent.parent == server.manners.folder
    os.utime(path, (1e9, 1e9))
    assert download_map(BOX, "../St. Ives", server.manners) == path
    assert "Using the copy of 2001" in server.told[-1]


@pytest.mark.parametrize("text", ["1,2,3", "8.7,49.4,8.6,49.5", "nan,0,1,1", "0,0,1,1"])
def test_a_wrong_or_huge_box_is_refused(text):
    with pytest.raises(TownsfolkError, match="box"):
        Box.parse(text)


@pytest.mark.parametrize("path", ["helsinki.osm.pbf", "tests/helsinki", "/maps/town"])
def test_a_missing_file_is_not_taken_for_a_town(server, path):
    assert (local_source(path, None), server.requests) == (path, [])
