import numpy as np
import pytest
from shapely import box

from support.towns import at, leaf, town
from townsfolk.city_db.city import City
from townsfolk.city_db.entry_exit import entry_exit_points
from townsfolk.city_db.model import Env
from townsfolk.protocols.errors import TownsfolkError


@pytest.fixture(scope="module")
def city():
    street = box(0, 0, 100, 10)
    return City(
        town(
            Env(id="old", kind="quarter", name="Old Town", parent="city", shape=box(0, 0, 100, 40)),
            Env(id="main", kind="street", name="Main Street", parent="old", shape=street),
            leaf("sidewalk", box(0, 0, 100, 2), id="south", parent="main"),
            leaf("sidewalk", box(0, 8, 100, 10), id="north", parent="main"),
            leaf("crossing", box(60, 2, 64, 8), parent="main"),
            leaf("carriageway", box(0, 2, 60, 8), parent="main", walkable=False),
            leaf("building", box(0, 10, 20, 30), name="Town Hall", parent="old", walkable=False),
            leaf("ground", box(20, 10, 50, 30), parent="old", walkable=False),
            leaf("square", box(70, 20, 80, 30), parent="old"),
            leaf("path", box(30, -5, 32, 15), id="bridge", parent="old", level=1, z=5.0),
        )
    )


@pytest.mark.parametrize(
    ("position", "ids", "address"),
    [
        (at(5, 1), "south main old", "on a sidewalk of Main Street, Old Town, Testville"),
        (
            at(5, 2.2),
            "carriageway main old",
            "on the carriageway of Main Street, Old Town, Testville",
        ),
        (at(5, 20), "building old", "in Town Hall, Old Town, Testville"),
        (at(5, 20, level=3), "building old", "in Town Hall, Old Town, Testville"),
        (at(31, 12), "ground old", "on open ground in Old Town, Testville"),
        (at(31, 1, 1, 5), "bridge old", "on a path in Old Town, Testville (level 1)"),
        (at(90, 35), "old", "in Old Town, Testville"),
        (at(900, 35), "", "outside Testville"),
    ],
)
def test_any_point_has_a_chain_and_an_address(city, position, ids, address):
    assert [env.id for env in city.where_am_i(position)] == [*ids.split(), "city"]
    assert city.address(position) == address


def test_the_centre_is_on_a_sidewalk_of_the_largest_piece(city):
    assert city.where_am_i(city.centre())[0].kind == "sidewalk"


def test_a_route_crosses_at_the_crossing(city):
    route = city.route(at(5, 1), at(5, 9))
    assert route.envs == ("south", "crossing", "north")
    assert route.length == pytest.approx(117, abs=1)
    assert route.points[[0, -1]].tolist() == [[5, 1, 0], [5, 9, 0]]
    assert route.levels.tolist() == [0] * len(route.points)


@pytest.mark.parametrize("start", [at(0, 0), at(5, 2), at(60, 2), at(62, 2), at(5, 2.001)])
def test_a_route_may_start_on_an_edge_or_a_hair_outside(city, start):
    points = city.route(start, at(5, 9)).points
    assert np.allclose(points[0, :2], [start.x, start.y], atol=0.002)


def test_a_route_to_where_one_stands_has_no_length(city):
    route = city.route(at(5, 1), at(5, 1))
    assert (len(route.points), route.length) == (2, 0)


@pytest.mark.parametrize(
    ("end", "cause"),
    [
        (at(75, 25), "No walkable way joins"),
        (at(31, 1, 1, 5), "No walkable way joins"),
        (at(5, 20), "The end is in Town Hall"),
        (at(float("nan"), 1), "nobody can walk"),
        (at(5, 1)._replace(scene="Elsewhere"), 'in the scene "Elsewhere"'),
    ],
)
def test_there_is_no_partial_route(city, end, cause):
    with pytest.raises(TownsfolkError, match=cause):
        city.route(at(5, 1), end)


def test_a_city_with_nowhere_to_walk_says_so():
    city = City(town(leaf("building", box(0, 0, 9, 9), walkable=False)))
    assert city.address(at(1, 1)) == "in a building in Testville"
    with pytest.raises(TownsfolkError, match="nowhere to walk"):
        city.centre()


def test_entry_exit_points_are_the_shared_edges(city):
    points = sorted(entry_exit_points(city.model), key=lambda point: point.y)
    assert [(p.envs, p.level, p.x, p.y, p.width, p.mobiles) for p in points] == [
        (("crossing", "south"), 0, 62, 2, 4, {"pedestrian"}),
        (("crossing", "north"), 0, 62, 8, 4, {"pedestrian"}),
    ]
