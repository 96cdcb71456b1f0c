import numpy as np
import pytest
import shapely

from support.layers import walk
from support.maps import Map
from support.needs import shared
from townsfolk.city_db.building import build_city
from townsfolk.city_db.city import City
from townsfolk.city_db.osm.reader import CREDIT, read_osm
from townsfolk.city_db.osm.values import parse_levels
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.scenes import DEMO_TOWN

STEP_FREE = {"how": ["step-free"]}


def school(lift=True, top=2):
    """Three floors behind a street: a corridor from the stairs in the west to a lift."""
    town = Map()
    town.way((-20, -10), (60, -10), highway="residential", name="School Lane")
    town.node((-15, -6), amenity="bench")
    town.box(0, 0, 40, 14, building="school", name="College", building__levels=3)
    town.box(4, 0, 37, 3, indoor="corridor", level="0", repeat_on="1;2")
    town.box(0, 0, 4, 3, indoor="room", stairs="yes", level=f"0-{top}")
    if lift:
        town.box(37, 0, 39, 2, indoor="room", highway="elevator", level="0;1;2")
    town.box(4, 3, 14, 14, indoor="room", name="Library", level=0)
    town.node((12, 3), door="hinged", level=0)
    town.box(4, 3, 14, 14, indoor="room", room="class", ref="201", level=2)
    town.box(14, 3, 24, 14, indoor="room", name="Store", access="private", level=2)
    town.node((20, 0), entrance="main")
    return town


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return school().build(tmp_path_factory.mktemp("school"))


@pytest.mark.parametrize(
    ("text", "levels"),
    [("0;1", (0, 1)), ("-3--1", (-3, -2, -1)), ("2;-1-0", (-1, 0, 2)), ("0;0.5", (0,)), ("G", ())],
)
def test_levels(text, levels):
    assert parse_levels(text) == levels


def test_rooms_lie_on_floors_of_their_building(town):
    chain = town.city.where_am_i(town.city.find("201").position)
    assert [env.kind for env in chain[:4]] == ["room", "floor", "building", "parcel"]
    assert (chain[1].level, chain[2].name, chain[2].properties["height"]) == (2, "College", 9)
    assert town.city.find("the nearest classroom").position.z == pytest.approx(9)


def test_walls_lie_outside_rooms_and_doors_lie_in_walls(town):
    assert town.section((6, 1), (6, 5)) == ["corridor", "wall", "room"]
    assert town.section((12, 1), (12, 5)) == ["corridor", "door", "room"]
    assert town.leaf(9, 9).shape.area == pytest.approx(9.8 * 10.8, abs=0.3)
    assert town.leaf(12, 3).inferred == set()
    assert (town.leaf(9, 3, 2).kind, town.leaf(9, 3, 2).inferred) == ("door", {"existence"})
    assert not town.leaf(19, 9, 2).mobiles
    assert town.leaf(19, 3, 2).kind == "wall"


@pytest.mark.parametrize("level", [0, 1, 2])
def test_every_point_of_a_floor_is_in_one_leaf(town, level):
    points = np.random.default_rng(1).uniform((0, 0), (40, 14), (2000, 2)) + town.shift
    leaves = shapely.STRtree([leaf.shape for leaf in town.leaves if leaf.level == level])
    assert sorted(leaves.query(shapely.points(points), "within")[0]) == list(range(2000))


def test_the_stairs_are_nearer_but_the_lift_is_step_free(town):
    usual = walk(town.city, "Library", "201")
    step_free = walk(town.city, "Library", "201", **STEP_FREE)
    assert town.kinds(usual) == {"room", "door", "corridor", "steps"}
    assert town.kinds(step_free) == {"room", "door", "corridor", "lift"}
    assert set(step_free.levels.tolist()) == {0, 1, 2}
    assert town.line(walk(town.city, "bench", "Library")).distance(shapely.Point(20, 0)) < 0.6


def test_with_no_lift_there_is_no_step_free_way(tmp_path):
    with pytest.raises(TownsfolkError, match="steps"):
        walk(school(lift=False).build(tmp_path).city, "Library", "201", **STEP_FREE)


def test_doors_that_open_on_nothing_tell_of_a_corridor(tmp_path):
    town = school(top=3)
    for west, name in ((4, "Attic"), (24, "Loft")):
        town.box(west, 3, west + 10, 14, indoor="room", name=name, level=3)
        town.node((west + 5, 3), door="yes", level=3)
    town = town.build(tmp_path)
    assert (town.leaf(20, 1, 3).kind, town.leaf(20, 1, 3).inferred) == ("corridor", {"existence"})
    assert walk(town.city, "Library", "Loft").levels[-1] == 3


def test_an_escalator_ends_on_floors_and_a_lift_may_be_a_node(tmp_path):
    town = Map()
    town.way((-20, -5), (60, -5), highway="footway")
    town.box(0, 0, 40, 20, indoor="area", name="Hall", level=0)
    town.box(20, 0, 40, 20, indoor="area", name="Gallery", level=1)
    town.way((20, 10), (10, 10), highway="steps", conveying="yes", level="0;1")
    town.node((38, 18), highway="elevator", level="0;1")
    town = town.build(tmp_path)
    assert "steps" in town.kinds(town.route((5, 10), (22, 10, 1)))
    assert "lift" in town.kinds(walk(town.city, "Hall", "Gallery", **STEP_FREE))


def test_a_walk_in_massy_station_crosses_levels_with_or_without_steps():
    city = City(build_city(shared("data/osm/massy_station.osm.pbf")))
    kind_of = {env.id: env.kind for env in city.model.envs}
    ends = "Ancienne Gare RER", "Cœur Massy"
    usual, step_free = walk(city, *ends), walk(city, *ends, **STEP_FREE)
    assert all(np.ptp(route.levels) > 0 for route in (usual, step_free))
    assert "steps" in {kind_of[env] for env in usual.envs}
    assert {"steps", "lift"} & {kind_of[env] for env in step_free.envs} == {"lift"}


def test_only_a_real_map_is_credited_and_named_after_its_file(tmp_path):
    real = read_osm(school().write(tmp_path).rename(tmp_path / "london_barbican.osm"))
    assert (real.name, real.credit) == ("London Barbican", CREDIT)
    assert read_osm(DEMO_TOWN).credit.startswith("A made-up town")
