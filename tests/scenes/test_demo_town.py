import pytest

from support.stored import contents
from townsfolk.city_db.building import build_city
from townsfolk.city_db.city import City
from townsfolk.city_db.store import load_city, save_city
from townsfolk.scenes import DEMO_TOWN
from townsfolk.scenes.littlemere.plan import draw_town


@pytest.fixture(scope="module")
def city():
    return City(build_city(DEMO_TOWN))


def test_the_map_is_what_its_generator_draws():
    is_current = DEMO_TOWN.read_text(encoding="utf-8") == draw_town().to_xml()
    assert is_current, "run: python -m townsfolk.scenes.littlemere"


def test_the_middle_of_the_town_is_the_market_square(city):
    assert city.address(city.centre()) == "on Market Square, Old Town, Littlemere"
    quarters = {env.name for env in city.model.envs if env.kind == "quarter"}
    assert quarters == {"Old Town", "Playhouse Quarter", "Riverside"}


def test_the_theatre_is_a_short_walk_away_over_mapped_crossings(city):
    route = city.route(city.centre(), city.find("Theatre").position)
    crossings = [env for env in city.model.envs if env.kind == "crossing" and env.id in route.envs]
    assert 110 < route.length < 150
    assert crossings
    assert not any("existence" in crossing.inferred for crossing in crossings)


@pytest.mark.parametrize("name", ["Theatre", "Station", "Supermarket", "Park"])
def test_the_main_places_are_described(city, name):
    place = city.find(name).place
    assert place.name == name
    assert {"description", "opening_hours"} <= place.properties.keys()


def test_every_place_can_be_walked_to(city):
    assert not city.model.report.skipped
    assert not city.model.report.unreachable
    assert all(place.entries for place in city.model.places)


def test_the_built_town_comes_back_from_the_store_exactly(city, tmp_path):
    save_city(city.model, tmp_path / "demo.gpkg")
    assert contents(load_city(tmp_path / "demo.gpkg")) == contents(city.model)
