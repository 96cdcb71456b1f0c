import json
import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import shapely

from support import needs
from support.stored import contents, small_city
from support.towns import ORIGIN
from townsfolk.city_db.model import Feature
from townsfolk.city_db.store import geopackage, load_city, save_city
from townsfolk.geometry.frames import Origin
from townsfolk.protocols.errors import TownsfolkError

NOBODY = 65534
VALIDATOR = ["/usr/bin/python3", "-m", "osgeo_utils.samples.validate_gpkg"]


def run(program, *arguments):
    done = subprocess.run([needs.program(program), *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


@pytest.fixture
def open_folder():
    """A folder that, unlike pytest's own, an ordinary user may enter."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


@contextmanager
def write_protected(folder):
    """Root may write anywhere, so root also becomes an ordinary user for the while."""
    for path in folder.glob("*.gpkg"):
        path.chmod(0o444)
    folder.chmod(0o555)
    is_root = os.geteuid() == 0
    if is_root:
        os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        if is_root:
            os.setresuid(0, 0, 0)
        folder.chmod(0o755)


@pytest.mark.parametrize("origin", [ORIGIN, None])
def test_gdal_finds_the_file_valid(file, origin):
    if subprocess.run([needs.program(VALIDATOR[0]), "-c", "import osgeo_utils"]).returncode:
        pytest.skip("needs Debian's python3-gdal")
    save_city(small_city(), file)
    save_city(small_city(origin=origin), file)
    assert run(*VALIDATOR, "--extra", "--warning-as-error", file) == ""
    layers = {line.split()[1] for line in run("ogrinfo", "-ro", "-q", file).splitlines()}
    assert layers == {"envs", "places", "entries", "entry_exit_points", "features", "city", "mesh"}


def test_gdal_puts_a_rebuilt_city_at_its_new_spot_on_earth(file):
    sydney = Origin(longitude=151.2093, latitude=-33.8688)
    save_city(small_city(), file)
    save_city(small_city(origin=sydney), file)
    output = run("ogr2ogr", "-f", "GeoJSON", "-t_srs", "EPSG:4326", "/vsistdout/", file, "features")
    tree = json.loads(output)["features"][1]["geometry"]["coordinates"]
    assert sydney.to_metres(tree[:2]) == pytest.approx([100, 200], abs=0.001)


def test_gdal_reads_empty_shapes(file):
    save_city(small_city(features=(Feature(id="1", kind="green", shape=shapely.Polygon()),)), file)
    assert "POLYGON EMPTY" in run("ogrinfo", "-ro", file, "features")


def test_a_file_that_gdal_has_edited_and_indexed_is_read_and_rebuilt(file, sql):
    original = file.with_name("original.gpkg")
    for path in (file, original):
        save_city(small_city(), path)
    run("ogrinfo", file, "-sql", "SELECT CreateSpatialIndex('features', 'shape')")
    run("ogr2ogr", "-append", "-unsetFid", "-where", "kind = 'way'", file, original, "features")
    way, _, copy = load_city(file).features
    assert copy == way
    save_city(small_city(), file)
    assert sql(file, "SELECT minx, maxy FROM rtree_features_shape") == [(0, 9), (100, 200)]


@pytest.mark.parametrize(
    "name", ["my town.gpkg", "a?mode=ro#b.gpkg", "%41 1%/Zürich 東京", ":memory:"]
)
def test_any_path_works(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        save_city(small_city(), name)
    assert contents(load_city(name)) == contents(small_city())
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / name]


def test_links_and_rights_are_kept(file):
    save_city(small_city(), file)
    file.chmod(0o640)
    link = file.with_name("link.gpkg")
    link.symlink_to(file)
    save_city(small_city(scene="New"), link)
    assert (load_city(file).scene, file.stat().st_mode & 0o777) == ("New", 0o640)


def test_a_missing_file_is_named_and_not_made(file):
    with pytest.raises(TownsfolkError, match=r"city\.gpkg does not exist"):
        load_city(file)
    assert not file.exists()


def test_a_file_of_another_kind_is_left_alone_but_an_empty_one_is_used(file):
    file.write_text("my thesis")
    for target in (file, file.parent):
        with pytest.raises(TownsfolkError, match="not a townsfolk city"):
            save_city(small_city(), target)
    with pytest.raises(TownsfolkError, match="a file, not a folder"):
        save_city(small_city(), file / "inside.gpkg")
    assert file.read_text() == "my thesis"
    file.write_text("")
    save_city(small_city(), file)
    assert contents(load_city(file)) == contents(small_city())


@pytest.mark.parametrize("size", [20, 5000, -4096])
def test_a_file_that_was_cut_short_is_called_damaged(file, size):
    save_city(small_city(), file)
    file.write_bytes(file.read_bytes()[:size])
    with pytest.raises(TownsfolkError, match="damaged"):
        load_city(file)


def test_a_protected_file_is_read_but_not_replaced(open_folder, release_second_revision):
    file = open_folder / "city.gpkg"
    save_city(small_city(), file)
    before = file.read_bytes()
    release_second_revision(within=open_folder)
    save_city(small_city(), open_folder / "current.gpkg")
    with write_protected(open_folder):
        assert load_city(open_folder / "current.gpkg").credit == "© Us"
        assert load_city(file).credit == "migrated"
        for target in (file, open_folder / "new.gpkg"):
            with pytest.raises(TownsfolkError, match=r"Cannot save .*permission is denied"):
                save_city(small_city(), target)
    assert file.read_bytes() == before


def test_an_earlier_backup_is_not_replaced(file, release_second_revision):
    save_city(small_city(), file)
    before = file.read_bytes()
    file.with_suffix(".gpkg.0001.bak").write_text("earlier")
    release_second_revision()
    save_city(small_city(scene="New"), file)
    assert {path.read_bytes() for path in file.parent.glob("*.bak")} == {b"earlier", before}


def test_a_full_disk_is_named(file, monkeypatch):
    settings = (*geopackage.DRAFT_SETTINGS, "max_page_count = 5")
    monkeypatch.setattr(geopackage, "DRAFT_SETTINGS", settings)
    with pytest.raises(TownsfolkError, match="the disk is full"):
        save_city(small_city(), file)
    assert list(file.parent.iterdir()) == []


def test_a_write_that_the_system_refuses_leaves_the_old_file(file):
    save_city(small_city(), file)
    before, larger = file.read_bytes(), small_city(credit="long" * 500_000)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))
    try:
        with pytest.raises(TownsfolkError, match="space"):
            save_city(larger, file)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (file.read_bytes(), list(file.parent.iterdir())) == (before, [file])


def test_a_process_that_dies_in_mid_save_leaves_the_old_file(file):
    save_city(small_city(), file)
    before = file.read_bytes()
    script = """
import os, sys
from townsfolk.city_db.store import blobs, load_city, save_city
blobs.to_blobs = lambda *_: os._exit(9)
save_city(load_city(sys.argv[1]), sys.argv[1])
"""
    assert subprocess.run([sys.executable, "-c", script, file]).returncode == 9
    assert file.read_bytes() == before


def test_a_file_that_a_gis_holds_open_is_not_swapped_under_it(file):
    save_city(small_city(), file)
    with closing(sqlite3.connect(file, isolation_level=None)) as gis:
        gis.execute("PRAGMA journal_mode = WAL")  # as QGIS does
        gis.execute("CREATE TABLE sketches (id INTEGER)")
        assert contents(load_city(file)) == contents(small_city())
        with pytest.raises(TownsfolkError, match="another program is using it"):
            save_city(small_city(scene="New"), file)
    save_city(small_city(scene="New"), file)
    assert load_city(file).scene == "New"
