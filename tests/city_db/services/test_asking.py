"""Questions about places, asked as a user asks them."""

from datetime import datetime

import pytest
from shapely import box

from support.cities import Served, real_city
from support.switchboard import demo_city
from support.towns import leaf, place, town
from townsfolk.city_db.city import City

HALL = {
    "description": "Built <b>1702</b>",
    "website": "https://example.org/hall",
    "links": ["https://example.org/a,b", "https://example.org/hall"],
    "wikipedia": "en:Town hall",
    "sound": "bells.ogg",
    "image": "hall.jpg",
    "address": "Main Street 5",
    "opening_hours": "Mo-Fr 09:00-17:00",
    "capacity": "2",
    "actions": "marry; vote",
}


def hours(name, text, x):
    return place(name, "shop", (x, 9), properties={"opening_hours": text})


@pytest.fixture(scope="module")
def city():
    places = [
        place("Hall", "town hall", (10, 9), shape=box(5, 9, 15, 20), properties=HALL),
        place("", "bench", (30, 5), id="near bench"),
        place("", "bench", (90, 5), id="far bench"),
        place("", "bench", (10, 31), id="island bench"),
        place("Hermitage", "hut", (250, 250)),
        place("Racks", "bicycle parking", (80, 2), properties={"capacity": "0"}),
        hours("Listed", "Tu, Fr 11:00-18:00", 50),
        hours("Garbled", "when the cat is in", 55),
        hours("Shy", 'unknown "ring first"', 60),
        hours("Late", "22:00-02:00", 65),
        hours("Holidays", "10:00-12:00; PH off", 70),
    ]
    grounds = leaf("square", box(0, 0, 100, 10)), leaf("path", box(0, 30, 20, 32))
    return City(town(*grounds, leaf("path", box(245, 245, 255, 255), id="far"), places=places))


@pytest.fixture
def board(city):
    return Served(city)


def test_a_description_has_all_that_is_known(board):
    told = board.done("describe hall")
    assert told.text.startswith(
        "Hall is a town hall at Main Street 5, Testville. Built <b>1702</b>. "
        "It is open until 17:00. It holds 2 people."
    )
    assert told.data["links"] == [
        "https://example.org/hall",
        "https://example.org/a,b",
        "https://en.wikipedia.org/wiki/Town_hall",
    ]
    for key in ("sound", "image", "opening_hours"):
        assert told.data[key] == HALL[key]
        assert HALL[key] in told.text


def test_a_place_that_nobody_can_reach_is_still_described(board):
    assert board.done("describe Hermitage").text.startswith("Hermitage is a hut")
    assert 'Did you mean "Hall"' in board.failure("describe Hal")
    assert "is no place" in board.failure("describe 46.00005,7.0003")


def test_actions_are_a_places_own_or_those_of_its_kind(board):
    assert board.done("what can I do at Hall?").text == "At Hall you can marry or vote."
    assert board.done("what can I do at a bench").data["actions"] == ["sit"]
    assert board.done("what can I do at Hermitage").text == "Hermitage offers no action."


def test_what_is_near_a_place_or_a_person(board):
    near = board.done("what is near Hall").data["near"]
    assert (near[0]["id"], near[0]["metres"], near[0]["direction"]) == ("island bench", 11, "north")
    assert [it["name"] for it in near[1:3]] == ["Listed", "Garbled"]
    board.done("add Late at Racks")  # a person's name wins over a place's
    assert board.done("what is near late?").text.startswith("Near Late:\n- Racks")


def test_the_nearest_of_a_kind_can_be_reached_and_is_not_the_place_itself(board):
    found = board.done("nearest bench to Hall").data
    assert (found["id"], round(found["metres"])) == ("near bench", 20)
    assert board.done('nearest seat to "near bench"').data["id"] == "far bench"
    assert 'no place called "zebra"' in board.failure("nearest zebra to Hall")
    board.done("add Ann at Racks")
    assert board.done("nearest bench to Ann").data["id"] == "far bench"


@pytest.mark.parametrize(
    ("start", "name", "answer"),
    [
        (None, "Hall", "Yes, Hall is open until 17:00."),
        ("2026-06-09 17:00", "Hall", "No, Hall is closed until 09:00 tomorrow."),
        ("2026-06-13 12:00", "Hall", "No, Hall is closed until 09:00 on Monday."),
        ("2026-06-10 01:00", "Late", "Yes, Late is open until 02:00."),
        ("2026-12-25 11:00", "Holidays", "No, Holidays is closed until"),
        (None, "Listed", "No, Listed is closed until 11:00."),
        (None, "Garbled", 'Garbled is open "when the cat is in", which cannot be read'),
        (None, "Shy", "Shy is perhaps open (ring first)."),
        (None, "Racks", "Yes, Racks is open. It has no opening hours on record."),
    ],
)
def test_opening_hours_are_read_at_the_towns_time(city, start, name, answer):
    board = Served(city, start=start and datetime.fromisoformat(start))
    assert board.done(f"is {name} open?").text.startswith(answer)


def test_the_time_of_day_follows_the_clock(city):
    board = Served(city, start=datetime(2026, 6, 1, 16, 59, 50))
    assert board.done("what time is it?").text == "It is 16:59 on Monday, 1 June 2026."
    assert board.done("is Hall available").data["available"]
    assert not board.done("at 15s: is Hall available").data["available"]


def test_a_place_that_is_full_reserved_or_closed_is_not_available(board):
    board.done("add Ann at Hall")
    assert board.done("is Hall available").data["available"]
    board.done("add Bob at Hall")
    told = board.done("is Hall available")
    assert told.text.startswith("No, Hall is open until 17:00, but full. 2 people are there")
    assert board.done("is Hall open").text.startswith("Yes, Hall is open until 17:00, but full.")
    board.scene.holders["far bench"] = "Ann"
    assert "No, the bench is reserved by Ann." in board.done('is "far bench" available').text
    assert board.done("is Racks available").data["available"]  # its capacity counts bicycles
    board.done("close Racks")
    assert board.done("is Racks open").text == "No, Racks is closed by order."


def test_the_demo_town_tells_its_addresses():
    assert "is a theatre on " in Served(demo_city()).done("describe Theatre").text


def test_a_real_town_answers_about_each_kind_of_place():
    board = Served(real_city())
    for each in {it.kinds[0]: it for it in board.scene.city.model.places}.values():
        assert board.done(f"describe {each.id}").data["id"] == each.id
        assert board.done(f"is {each.id} available").data["id"] == each.id
        near = board.done(f"what is near {each.id}").data["near"]
        assert [it["metres"] for it in near] == sorted(it["metres"] for it in near)
    assert board.done("what can I do at CIC").data["actions"] == ["withdraw money"]
    assert board.done("is CIC open").text == "Yes, CIC is open until 12:30."
    found = board.done("nearest bank to CIC").data
    assert (found["kind"], found["name"] != "CIC") == ("bank", True)
