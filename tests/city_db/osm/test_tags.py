from collections import Counter

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from townsfolk.city_db.osm.places import place_of
from townsfolk.city_db.osm.values import parse_level, parse_measure
from townsfolk.city_db.osm.ways import level_of, profile_of


def tags(text):
    return dict(pair.split("=") for pair in text.split())


@pytest.mark.parametrize(
    ("text", "metres"),
    [
        ("12.13 m", 12.13),
        ("30'", 9.144),
        ("6'6\"", 1.9812),
        ("10 ft", 3.048),
        ("3,5", 3.5),
        (">2", 2),
        ("2-3", 2),
        ("4;5", 4),
        ("80cm", 0.8),
        ("narrow", None),
        ("-3", None),
        ("3 cubits", None),
    ],
)
def test_measures_are_read_as_meant(text, metres):
    assert parse_measure(text) == pytest.approx(metres)


@given(st.text("0123456789.,;-'\" m>e²"))
def test_any_text_is_a_measure_or_none_and_a_level_in_range(text):
    assert (parse_measure(text) or 0) >= 0
    assert -20 <= parse_level(text) <= 200


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("bridge=yes", 1),
        ("bridge=viaduct layer=2", 2),
        ("tunnel=yes", -1),
        ("tunnel=building_passage layer=-1", 0),
        ("level=0;1", 1),
        ("level=-2--1", -2),
        ("level=1-2", 2),
        ("layer=high", 0),
    ],
)
def test_levels(text, level):
    assert level_of(tags(text)) == level


@pytest.mark.parametrize(
    ("text", "mobiles", "sides"),
    [
        ("highway=footway access=yes", "pedestrian", 0),
        ("highway=footway access=private foot=yes", "pedestrian", 0),
        ("highway=path access=private", "", 0),
        ("highway=service", "bicycle bus car pedestrian", 0),
        ("highway=residential sidewalk=no", "bicycle bus car pedestrian", 0),
        ("highway=residential motor_vehicle=no bus=yes", "bicycle bus", 2),
        ("highway=primary foot=no", "bicycle bus car", 0),
        ("highway=motorway sidewalk=right", "bus car", 1),
        ("highway=primary tunnel=yes", "bicycle bus car", 0),
        ("highway=trunk motorroad=yes", "bus car", 0),
        ("highway=motorway_link", "bus car", 0),
    ],
)
def test_who_may_use_a_way(text, mobiles, sides):
    profile = profile_of(tags(text), Counter())
    assert sorted(profile.mobiles) == mobiles.split()
    assert bool(profile.left) + bool(profile.right) == sides


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("amenity=telephone", "phone"),
        ("amenity=post_office", "post office"),
        ("highway=bus_stop", "bus stop"),
        ("railway=station", "station"),
        ("shop=supermarket", "supermarket"),
        ("amenity=place_of_worship religion=muslim", "mosque"),
        ("leisure=swimming_pool", None),
        ("highway=street_lamp name=Lumi", None),
    ],
)
def test_kinds_of_place_are_plain_words(text, kind):
    place = place_of("n1", tags(text), shapely.Point(0, 0))
    assert (place and place.kinds[0]) == kind


def test_a_place_keeps_its_other_names_and_useful_tags():
    text = "shop=books name=Kirja name:en=Book alt_name=A;B name:etymology=X contact:website=w"
    place = place_of("n1", tags(f"{text} addr:street=Elm addr:housenumber=3"), shapely.Point(0, 0))
    assert (place.name, place.other_names) == ("Kirja", ("A", "B", "Book"))
    assert place.properties == {"website": "w", "address": "Elm 3"}
