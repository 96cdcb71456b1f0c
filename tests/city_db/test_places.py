import pytest
from shapely import Point, box

from support.towns import ORIGIN, at, leaf, place, town
from townsfolk.city_db.city import City
from townsfolk.protocols.errors import TownsfolkError

HERE = at(1, 1)
ODD_NAMES = ["Back to Back", "L'Étoile", "<b>Bar</b> & Grill", "A to Z", "+++", "The Nearest Pub"]
PLACES = [
    place("Theatre", "bus stop", (2, 1)),
    place("Theatre Street", "street", (3, 1)),
    place("Savoy", "theatre", (100, 1)),
    place("Across the River", "theatre", (1, 21)),  # near as the crow flies, far on foot
    place("Walled In", "theatre", (5, 7)),
    place("Station", "pub", (150, 1)),
    place("Central", "station", (20, 1)),
    place("Central", "bus stop", (10, 1)),
    place("Mill Lane", "bus stop", (12, 1)),
    place("Café Größe", "cafe", (30, 1)),
    place("Søstrene", "shop", (31, 1)),
    place("Kansallismuseo", "museum", (40, 1), other_names=("National Museum",)),
    place("工程四館", "building", (50, 1)),
    place("Большой театр", "building", (60, 1)),
    place("The Red Lion", "pub", (61, 1)),
    place("Gate 12", "building", (62, 1)),
    place("Marta", "shop", (63, 1)),
    place("Marts", "shop", (64, 1)),
    place("Mall", "mall", (5, 21), (190, 1)),
    place("Lidl", "supermarket", (70, 1)),
    place("Lidl", "supermarket", (170, 1)),
    place("", "telephone", (80, 1)),
    place("", "telephone", (180, 1)),
    place("Lookout", "viewpoint", (120, 1), level=1, z=5.0),
    place("Far Island", "park", (105, 105)),
    place("Hut", "shelter", shape=Point(100, -200)),
    place("Upstairs", "shop", shape=Point(90, -10), level=2),
    *(place(name, "shop", (140, 1)) for name in ODD_NAMES),
]


@pytest.fixture(scope="module")
def city():
    return City(
        town(
            leaf("path", box(0, 0, 200, 22) - box(0, 2, 198, 20)),
            leaf("square", box(3, 5, 8, 9), id="yard"),
            leaf("square", box(100, 100, 110, 110), id="island"),
            leaf("path", box(119, -5, 121, 5), id="deck", level=1, z=5.0),
            places=PLACES,
        )
    )


def lat_lon(x, y):
    longitude, latitude = ORIGIN.to_lon_lat([x, y])
    return f"{latitude:.8f}, {longitude:.8f}"


@pytest.mark.parametrize("name", ["Savoy", "Station", "Mill Lane", "工程四館", *ODD_NAMES])
def test_an_exact_name_needs_no_remark(city, name):
    match = city.find(name, HERE)
    assert (match.label, match.note) == (name, "")


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("SAVOY", "Savoy"),
        ("the Savoy", "Savoy"),
        ("cafe grosse", "Café Größe"),
        ("sostrene", "Søstrene"),
        ("Kansalismuseo", "Kansallismuseo"),
        ("Svaoy", "Savoy"),
        ("national museum", "Kansallismuseo"),
        ("большой театр", "Большой театр"),
        ("Болшой театр", "Большой театр"),
        ("l’etoile", "L'Étoile"),
        ("Red Lion", "The Red Lion"),
        ("a café", "Café Größe"),
        ("coffee shop", "Café Größe"),
        ("the nearest station", "Central"),
        ("train station", "Central"),
    ],
)
def test_any_other_match_is_reported(city, query, name):
    match = city.find(query, HERE)
    assert (match.label, match.note) == (name, f'Took "{query}" to mean {name}.')


@pytest.mark.parametrize("query", ["Theatre", "theater", "the nearest theatre", "theatr"])
def test_a_kind_is_the_nearest_on_foot_and_beats_a_stop_of_that_name(city, query):
    match = city.find(query, HERE)
    assert match.position == at(100, 1)
    assert match.note.endswith("mean Savoy. The others are Across the River and Walled In.")


def test_a_stop_yields_to_the_place_that_it_is_named_after(city):
    assert city.find("Central", HERE).place.kinds == ("station",)


def test_of_equals_the_nearest_is_taken(city):
    phone = city.find("the nearest phone", at(199, 10))
    assert (phone.label, phone.position.x) == ("the telephone", 180)
    assert phone.note == "It is the nearest of 2."
    assert [city.find("Lidl", at(x, 1)).position.x for x in (1, 199)] == [70, 170]


def test_the_entry_nearest_on_foot_is_taken(city):
    assert city.find("Mall", HERE).position == at(190, 1)


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("Kansallis", 'Did you mean "Kansallismuseo"'),
        ("Gate 13", '"Gate 12"'),
        ("工程五館", '"工程四館"'),
        ("Martz", '"Marta".*"Marts"'),
        ("Xyzzy", "a kind such as"),
        ("  ", "No place was given"),
    ],
)
def test_a_doubtful_match_is_an_error_with_advice(city, query, advice):
    with pytest.raises(TownsfolkError, match=advice):
        city.find(query)


@pytest.mark.parametrize("query", ["Walled In", lat_lon(5, 7)])
def test_a_closed_yard_gives_way_to_the_nearest_spot_in_reach(city, query):
    match = city.find(query)
    assert match.position[2:4] == pytest.approx((5, 2), abs=0.31)
    assert match.note == "The nearest spot that can be reached is 5 m from it."
    assert city.find(query, at(4, 6)).position[2:4] == pytest.approx((5, 7), abs=0.01)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("Far Island", "Far Island: the ground there is cut off"),
        (lat_lon(105, 105), "cut off"),
        ("Lookout", "on its level"),
        ("Hut", "no walkable way within 50 m"),
        ("7.0,46.0", "outside Testville"),
        ("0,97", "outside Testville"),
        ("120,46", "latitude comes first"),
    ],
)
def test_what_is_out_of_reach_fails_with_the_cause(city, query, cause):
    with pytest.raises(TownsfolkError, match=cause):
        city.find(query, HERE)


def test_a_floor_that_is_not_mapped_is_reached_from_the_street(city):
    assert city.find("Upstairs").position[1:4] == pytest.approx((0, 90, 0), abs=0.31)


def test_coordinates_under_a_bridge_mean_the_ground(city):
    match = city.find(lat_lon(120, 1))
    assert match.position[1:] == pytest.approx((0, 120, 1, 0), abs=0.01)
    assert (match.place, match.label, match.note) == (None, lat_lon(120, 1), "")
