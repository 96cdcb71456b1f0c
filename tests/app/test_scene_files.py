import json

from support.programs import townsfolk
from support.scenes import HEADER, block, image
from townsfolk.cities import open_city
from townsfolk.city_db.store import load_city


def test_build_takes_a_scale_and_a_model(tmp_path):
    (tmp_path / "a.WRL").write_text(HEADER + block("Saal_Blau", (0, 2), (0, 2), (-1, 0)))
    (tmp_path / "m.toml").write_text('version = 1\nextends = "urban"\nkinds.room.labels = ["Saal"]')
    options = "--scale", 3, "--up", "y", "--model", "m.toml", "--json"
    result = townsfolk("build", "a.WRL", "-o", "a.gpkg", *options, cwd=tmp_path)
    assert json.loads(result.stdout)["envs"]["room"] == 1
    (room,) = load_city(tmp_path / "a.gpkg").places
    assert (room.name, round(room.shape.area)) == ("Blau", 36)


def test_the_cache_notices_a_texture_that_comes_or_changes(tmp_path):
    look = 'appearance Appearance { texture ImageTexture { url "a.png" } }'
    (tmp_path / "a.wrl").write_text(f"{HEADER}Shape {{ {look} geometry Box {{ size 3 0.1 3 }} }}")
    assert "is missing" in open_city(str(tmp_path / "a.wrl")).report.notes[0]
    for colour in ("red", "blue"):
        (tmp_path / "a.png").write_bytes(picture := image(colour=colour))
        assert picture in open_city(str(tmp_path / "a.wrl")).scenery
