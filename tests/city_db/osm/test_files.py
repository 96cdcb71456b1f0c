import bz2
import gzip

import numpy as np
import osmium
import pytest

from support.maps import Map, document
from townsfolk.city_db.building import build_city
from townsfolk.protocols.errors import TownsfolkError


def street():
    town = Map()
    town.way((0, 0), (50, 0), (100, 0), highway="residential", name="Rue de l'Été")
    town.way((50, 0), (50, 40), highway="footway")
    outer, inner = town.box(10, 10, 40, 40), town.box(20, 20, 30, 30)
    town.multipolygon([outer], [inner], building="yes", name="Court")
    return town


def content(model):
    return [(e.id, e.name, e.shape.wkb) for e in model.envs], model.places, model.report


def as_pbf(text, folder):
    (folder / "in.osm").write_text(text, "utf-8")
    with osmium.SimpleWriter(folder / "out.pbf") as writer:
        for item in osmium.FileProcessor(folder / "in.osm"):
            writer.add(item)
    return (folder / "out.pbf").read_bytes()


CLEAN = document(street().elements())
DELETED = [
    '<way id="9" action="delete"><nd ref="1"/><nd ref="4"/><tag k="highway" v="path"/></way>',
    '<node id="99" visible="false"/>',
]


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("town.osm", lambda _: CLEAN.encode()),
        ("town.osm", lambda _: CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("town.osm", lambda _: CLEAN.replace("UTF-8", "UTF-16").encode("utf-16")),
        ("town.osm", lambda _: CLEAN.replace("UTF-8", "windows-1252").encode("cp1252")),
        ("town.osm", lambda _: b"\n " + CLEAN.encode()),
        ("town.osm", lambda _: document([*street().elements()][::-1]).encode()),
        ("town.osm", lambda _: document([*street().elements(), *DELETED]).encode()),
        ("town.osm", lambda _: gzip.compress(CLEAN.encode())),
        ("town.osm.gz", lambda _: gzip.compress(CLEAN.encode())),
        ("town.OSM.BZ2", lambda _: bz2.compress(CLEAN.encode())),
        ("town.osm.pbf", lambda folder: as_pbf(CLEAN, folder)),
    ],
)
def test_however_it_was_saved_a_map_gives_the_same_city(tmp_path, name, save):
    expected = build_city(street().write(tmp_path))
    (tmp_path / name).write_bytes(save(tmp_path))
    built = build_city(tmp_path / name)
    assert built.scene == "Town"
    assert content(built) == content(expected)
    assert np.array_equal(built.mesh.vertices, expected.mesh.vertices)


def test_negative_ids_give_the_same_surfaces(tmp_path):
    expected = build_city(street().write(tmp_path))
    (tmp_path / "town.osm").write_text(document(street().elements(sign=-1)), "utf-8")
    built = build_city(tmp_path / "town.osm")
    assert "building/r-1" in {env.id for env in built.envs}
    areas = [sorted(env.shape.area for env in model.envs) for model in (built, expected)]
    assert areas[0] == pytest.approx(areas[1], abs=0.5)


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (lambda _: b"", "is empty"),
        (lambda _: b"name,lat\nx,1\n", "not an OpenStreetMap file"),
        (lambda _: b"\x89PNG\r\n\x1a\n\x00", "not an OpenStreetMap file"),
        (lambda _: b"<html><body>Too many requests</body></html>", "starts with <html>"),
        (lambda _: CLEAN.encode()[:-200], "cut short"),
        (lambda _: gzip.compress(CLEAN.encode())[:-40], "cut short"),
        (lambda _: bz2.compress(CLEAN.encode())[:-40], "cut short"),
        (lambda folder: as_pbf(CLEAN, folder)[:-40], "cut short"),
        (lambda _: document([]).encode(), "no map data"),
        (lambda _: document(['<node id="1" lat="1" lon="1"/>']).encode(), "no street or path"),
        (lambda _: document(['<node id="7" lat="91" lon="1"/>']).encode(), "node 7"),
        (lambda _: document(["<remark>runtime error: timed out</remark>"]).encode(), "timed out"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, save, cause):
    (tmp_path / "bad.osm").write_bytes(save(tmp_path))
    with pytest.raises(TownsfolkError, match=rf"bad\.osm.*{cause}"):
        build_city(tmp_path / "bad.osm")


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    for path in (tmp_path / "nowhere.osm", tmp_path):
        with pytest.raises(TownsfolkError, match=r"Cannot read|holds no .geojson"):
            build_city(path)
