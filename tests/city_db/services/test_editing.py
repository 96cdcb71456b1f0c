from dataclasses import replace

import pytest

from support.editing import KIOSK, WAV, EditedTown, lat_lon, square_town
from townsfolk.cities import open_scenes
from townsfolk.city_db.city import City
from townsfolk.city_db.client import CityClient
from townsfolk.city_db.services.atlas import Scene
from townsfolk.city_db.store import save_city
from townsfolk.protocols.assets import fetch
from townsfolk.protocols.serving import at_once


@pytest.fixture
def town():
    return EditedTown()


def test_a_new_place_can_be_walked_to(town):
    added = town.do(f"add place Blue Door at {lat_lon(20, 23)} as Cafe")
    assert "for the run only" in added.text
    assert "townsfolk build" in added.text
    assert added.data["kept"] is False
    place = town.place("Blue Door")
    assert (place.shape.x, place.shape.y) == pytest.approx((20, 23), abs=0.01)
    town.do("add Ann at West Gate", "send Ann to the nearest coffee shop")
    assert town.position("Ann")[2:4] == pytest.approx((20, 20), abs=0.5)


def test_properties_are_set_and_cleared(town):
    town.do(
        'set description of Hall to "Next to <b>nothing</b>"',
        "set opening hours of Hall to Mo-Fr 09:00-17:00",
        "set capacity of hall to 1,200",
        "set actions of Hall to sing, dance",
        "set website of Hall to https://example.org",
        "add link https://example.org/a to Hall",
        "add link https://example.org/b to Hall",
        "clear website of Hall",
    )
    assert town.place("Hall").properties == {
        "description": "Next to <b>nothing</b>",
        "opening_hours": "Mo-Fr 09:00-17:00",
        "capacity": 1200,
        "actions": ["sing", "dance"],
        "links": ["https://example.org/a", "https://example.org/b"],
    }
    assert town.do("add link https://example.org/a to Hall").data["edits"] == 0


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ("add link javascript:alert(1) to Hall", "must begin with http"),
        ("set sound of Hall to ftp://example.org/a.mp3", "must begin with http"),
        ("set sound of Hall to missing.wav", "no file missing.wav"),
        ("set capacity of Hall to 2.5", "whole number"),
        ("set opening hours of Hall to now and then", "Mo-Fr"),
        ("set colour of Hall to red", "It has description"),
        ("remove place Haall", 'Did you mean "Hall"'),
        ("remove place gate", "Give the id of one: west"),
        ("add place Hall at Hall as theatre", "already Hall"),
        ("add place Far at 10,10", "outside"),
        (f"add door to Hall at {lat_lon(20, 50)}", "within 10 m"),
        ("link Hall to Stage in Testville", "no place called"),
        ("undo", "no edit to undo"),
    ],
)
def test_a_bad_edit_changes_nothing(town, order, cause):
    assert cause in town.refusal(order)


def test_a_door_is_used_and_undo_goes_back_step_by_step(town):
    built = town.scene.city.model.places
    town.do("add Ann at West Gate", f"add door to Hall at {lat_lon(10, 10)}")
    assert town.do("send Ann to Hall").data["metres"] == pytest.approx(9, abs=0.1)
    town.do("remove place Hall")
    assert town.order("where is Hall").status == "failed"
    assert [edit["text"] for edit in town.do("list edits").data["edits"]] == [
        "add door to Hall",
        "remove Hall",
    ]
    assert town.do("undo").text == 'Undid "remove Hall".'
    assert len(town.place("Hall").entries) == 2
    town.do("undo")
    assert town.scene.city.model.places == built


def test_a_linked_scene_is_walked_into(town):
    hall = square_town()
    stage = replace(hall.places[1], name="Stage"), replace(hall.places[0], name="Entrance")
    inside = City(replace(hall, scene="Hall interior", origin=None, places=stage))
    town.join(CityClient([Scene(city=inside)], at_once).connection)
    assert "no place called" in town.refusal('link Hall to Cellar in "Hall interior"')
    town.do('link Hall to Entrance in "hall interior"', "add Ann at East Gate", "send Ann to Stage")
    assert town.whd.people["Ann"].scene == "Hall interior"
    town.do("add object stall at Entrance")
    assert town.do("undo").data["scene"] == "Hall interior"
    town.do("unlink Hall")
    assert town.topic("scenes")["Testville"]["doors"] == []


def test_sounds_and_models_are_stored_and_served_again(tmp_path):
    save_city(square_town(), store := tmp_path / "city.gpkg")
    (sound := tmp_path / "bell.wav").write_bytes(WAV)
    (model := tmp_path / "kiosk.wrl").write_text(KIOSK)
    town = EditedTown(store=store)
    assert "no sound" in town.refusal(f"set sound of Hall to {model}")
    said = town.do(f"add object Kiosk at West Gate as {model}", f"set sound of Hall to {sound}")
    assert "run only" not in said.text
    sound.unlink()
    model.unlink()

    again = EditedTown(store=store)

    def get(url):
        return again.wait(fetch(again.console, *url.split("/")[2:]))

    assert get(again.place("Hall").properties["sound"]) == WAV
    [kiosk] = again.topic("objects").values()
    assert get(kiosk["model"]).startswith(b"glTF")


def test_an_edit_that_cannot_be_stored_is_not_made(tmp_path):
    save_city(square_town(), store := tmp_path / "city.gpkg")
    town = EditedTown(store=store)
    store.unlink()
    assert "it is gone" in town.refusal("add object stall at West Gate")
    assert town.topic("objects") == {}


@pytest.mark.parametrize(
    ("order", "topics"),
    [
        ("set description of Hall to Old", {"news"}),
        ("reserve bench", {"news", "holders"}),
        ("add place Well at Hall", {"news", "scenes"}),
        ("add object stall at West Gate", {"news", "scenes", "objects"}),
    ],
)
def test_every_client_hears_of_a_change_and_walkers_only_if_they_must(town, order, topics):
    listeners = [town.raw(), town.raw()]
    for listener in listeners:
        for topic in ("news", "scenes", "objects", "holders"):
            listener.send("subscribe", topic=topic)
        listener.take("frame")
    town.do(order)
    for listener in listeners:
        frames = {frame["topic"]: frame["put"] for frame in listener.take("frame")}
        assert frames.keys() == topics
        assert frames["news"]["Testville"]["text"]
        assert frames["news"]["Testville"]["drawn"] == ("add place" in order)


def test_the_demo_town_comes_with_edits_that_are_not_the_user_s():
    scene = open_scenes(None)[0]
    tower = scene.city.find("Bell Tower").place.properties
    assert tower["links"][0].startswith("https://")
    assert scene.journal.files[tower["sound"].rpartition("/")[2]].startswith(b"RIFF")
    assert scene.journal.lines == []
