import pytest

from support.scenes import check_tiling, walk
from support.switchboard import Switchboard
from townsfolk.city_db.building import build_city
from townsfolk.city_db.city import City
from townsfolk.city_db.client import CityClient
from townsfolk.city_db.routing.profiles import Profile
from townsfolk.city_db.routing.router import Router
from townsfolk.city_db.services.atlas import Scene
from townsfolk.protocols.serving import at_once
from townsfolk.scenes import THEATRE_INTERIOR
from townsfolk.scenes.theatre.interior import draw


@pytest.fixture(scope="module")
def theatre():
    return City(build_city(THEATRE_INTERIOR))


def test_the_file_is_what_its_generator_draws():
    is_current = THEATRE_INTERIOR.read_text(encoding="utf-8") == draw()
    assert is_current, "run: python -m townsfolk.scenes.theatre"


def test_it_builds_without_a_note_and_every_place_is_reached(theatre):
    model = theatre.model
    assert (model.scene, model.report.notes, model.report.unreachable) == (
        "Theatre interior",
        (),
        {},
    )
    assert theatre.find("Entrance").place.kinds == ("door",)
    check_tiling(model)


def test_its_seats_are_objects_that_can_be_reserved_but_not_moved(theatre):
    board = Switchboard()
    board.join(CityClient([Scene(city=theatre)], at_once).connection)
    assert "Seat A3" in [each["name"] for each in board.order("list objects").data["objects"]]
    assert board.order("reserve Seat A3").status == "done"
    for order in ("move object Seat A3 to Foyer", "remove object Seat A3"):
        assert "fixed part of the scene" in board.order(order).text


def test_the_way_to_the_stage_leads_down_the_aisle(theatre):
    names = {env.id: env.name for env in theatre.model.envs}
    crossed = dict.fromkeys(names[env] for env in walk(theatre, "Entrance", "Stage").envs)
    assert ", ".join(crossed) == (
        "Entrance, Foyer, Stalls door, Auditorium, Centre aisle, Stage steps, Stage"
    )


@pytest.mark.parametrize("goal", ["Stage", "Seat A3", "Box office"])
def test_there_is_a_way_without_steps(theatre, goal):
    level = Profile(costs={"steps": float("inf")})
    router = Router(theatre.router.graph, theatre.model.envs, level)
    ends = (theatre.surface.under(theatre.find(name).position) for name in ("Entrance", goal))
    assert router.route(*ends) is not None
