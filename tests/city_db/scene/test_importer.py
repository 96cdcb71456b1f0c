import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from support.needs import shared
from support.scenes import block, bounds, built, check_tiling, walk
from townsfolk.city_db.building import build_city
from townsfolk.city_db.city import City
from townsfolk.city_db.entry_exit import entry_exit_points
from townsfolk.city_db.store import load_city, save_city
from townsfolk.formats.scene_reader import parse_scene
from townsfolk.geometry.position import Position
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.scenes.theatre.joinery import Look, flooring, group

SLAB, HIGH = (-0.2, 0), (0, 2.6)
WALLS = shapely.box(3.9, 0, 4.1, 1) | shapely.box(3.9, 2, 4.1, 3)
PARTITION = block("", (3.9, 4.1), (0, 1), HIGH), block("", (3.9, 4.1), (2, 3), HIGH)


def flat(door="Door_Hatch"):
    """Two rooms whose floors stop at the wall between them."""
    return group(
        "Building_Inn",
        group(
            "Floor_Ground_floor",
            block("Room_Snug", (0, 3.9), (0, 3), SLAB),
            group(
                "Kitchen",
                block("", (4.1, 8), (0, 3), SLAB),
                block("Table", (5, 6), (0.8, 2.2), (0.7, 0.75)),
                block("Decor_Steam", (6.5, 7), (0, 3), HIGH),
            ),
            block(door, (3.98, 4.02), (1, 2), (0, 2.05)),
            *PARTITION,
            group("Place_Sink", at=(7.5, 1.5, 1)),
            block("Clutter", (0, 0.5), (0, 0.5), (0, 1)),
        ),
    )


def moved(fields, *nodes):
    return f"Transform {{ {fields} children [ {' '.join(nodes)} ] }}"


@pytest.fixture(scope="module")
def inn(tmp_path_factory):
    return built(tmp_path_factory.mktemp("inn"), flat())


def chain(city, x, y):
    return [(env.kind, env.name) for env in city.where_am_i(Position("test", 0, x, y, 0))]


def test_envs_come_from_names_and_hierarchy(inn):
    above = [("floor", "Ground floor"), ("building", "Inn"), ("city", "test")]
    assert chain(inn, 2, 2) == [("room", "Snug"), *above]
    assert "Clutter" not in {place.name for place in inn.model.places}
    assert inn.model.report.notes == ()
    check_tiling(inn.model)


def test_walls_lie_outside_rooms_and_objects_inside(inn):
    rooms = shapely.union_all([env.shape for env in inn.model.envs if env.kind == "room"])
    assert not rooms.intersects(WALLS)
    assert (chain(inn, 4, 0.5)[0][0], chain(inn, 5.5, 1.5)[0]) == ("wall", ("room", "Kitchen"))


def test_a_door_is_the_entry_exit_point_of_two_rooms(inn):
    kinds = {env.id: env.name for env in inn.model.envs}
    pairs = {frozenset(map(kinds.get, point.envs)) for point in entry_exit_points(inn.model)}
    assert pairs == {frozenset({"Hatch", "Snug"}), frozenset({"Hatch", "Kitchen"})}


def test_people_walk_round_objects_and_through_decor(inn):
    table = inn.find("the nearest table").place
    line = shapely.LineString(walk(inn, "Snug", "Sink").points)
    assert table.shape.bounds == pytest.approx((5, 0.8, 6, 2.2), abs=0.02)
    assert line.distance(table.shape) > 0.1
    assert line.coords[-1][:2] == pytest.approx((7.5, 1.5), abs=0.01)


def test_the_scenery_is_kept_in_the_store(inn, tmp_path):
    save_city(inn.model, tmp_path / "inn.gpkg")
    scenery = parse_scene(load_city(tmp_path / "inn.gpkg").scenery, "scenery.glb")
    assert bounds(scenery) == pytest.approx([0, -0.2, -3, 8, 2.6, 0], abs=1e-5)


def test_a_node_that_swings_like_a_door_is_one(tmp_path):
    leaf = "DEF tür " + moved("", block("", (3.98, 4.02), (1, 2), (0, 2)))
    swing = "DEF I OrientationInterpolator {} ROUTE I.value_changed TO tür.set_rotation"
    floor = block("", (0, 8), (0, 3), SLAB)
    assert built(tmp_path, floor, *PARTITION, leaf, swing).surface.pieces.max() == 0
    assert built(tmp_path, floor, *PARTITION, leaf).surface.pieces.max() == 1


def test_storeys_are_found_and_joined_by_their_stairs(tmp_path):
    nodes = []
    for storey, z in enumerate((-3, 0, 3)):
        nodes.append(block(f"deck{storey}", (0, 7), (1, 4), (z - 0.2, z)))
        for tread in range(15) if z < 3 else ():
            x, top = 1 + 0.25 * tread, z + 0.2 * (tread + 1)
            nodes.append(block("", (x, x + 0.25 + 0.8 * (tread == 14)), (0, 1), (top - 0.05, top)))
    city = built(tmp_path, *nodes, block("roof", (0, 7), (0, 4), (5.6, 5.8)))
    route = walk(city, "deck0", "deck2")
    assert sorted(city.surface.all_levels) == [-1, 0, 1]
    assert route.points[[0, -1], 2].tolist() == pytest.approx([-3, 3])
    assert (
        np.abs(city.surface.heights(route.points, route.levels) - route.points[:, 2]).max() < 0.01
    )
    assert any(env.startswith("steps/") for env in route.envs)
    assert city.find("upstairs").position.z == pytest.approx(3)
    assert city.model.mesh.vertices[:, 2].max() < 3.01  # nobody is on the roof
    assert "Room_NAME" in city.model.report.notes[-1]
    check_tiling(city.model)


@pytest.mark.parametrize(
    ("rise", "middle", "joined"),
    [
        (1, flooring(Look("ffffff"), (0, 2), (2, 4), (0, 1)), True),
        (2, flooring(Look("ffffff"), (0, 2), (2, 4), (0, 2)), False),
        (0.25, block("", (0, 2), (2, 4), SLAB), True),
        (0.45, block("", (0, 2), (2, 4), SLAB), False),
        (0, block("", (0, 2), (2, 4), SLAB) + block("", (0, 2), (2.9, 3), (1.5, 2)), False),
        (0, block("", (0, 2), (2, 4), SLAB) + block("", (0, 2), (2.9, 3), (1.9, 2)), True),
        (0, block("", (0, 0.25), (2, 4), SLAB), False),
        (0, block("Water", (0, 2), (2, 4), SLAB), False),
    ],
    ids=["ramp", "steep", "step", "seat", "low beam", "high beam", "plank", "water"],
)
def test_slope_step_height_head_room_and_width(tmp_path, rise, middle, joined):
    ends = block("Room_A", (0, 2), (0, 2), SLAB), block("Room_B", (0, 2), (4, 6), (-0.2, rise))
    city = built(tmp_path, *ends, middle)
    assert (city.surface.pieces.max() == 0) == joined
    check_tiling(city.model)


def test_the_roof_of_a_labelled_room_is_not_its_floor(tmp_path):
    slabs = block("", (0, 4), (0, 4), SLAB), block("", (-1, 5), (-1, 5), (2.6, 2.8))
    city = built(tmp_path, group("Room_Hut", *slabs, group("Bench", at=(1, 1, 0))))
    assert city.model.mesh.vertices[:, 2].max() == 0
    assert city.find("the nearest bench").position[2:] == pytest.approx((1, 1, 0))


def test_a_ledge_between_two_large_floors_gets_inferred_steps(tmp_path):
    city = built(
        tmp_path, block("yard", (0, 6), (0, 6), SLAB), block("quay", (6, 12), (0, 6), (0, 0.7))
    )
    assert walk(city, "yard", "quay").points[-1, 2] == pytest.approx(0.7)
    assert "Steps were inferred" in city.model.report.notes[0]


SECOND_DOOR = block("Door_Back", (1, 2), (2.96, 3), (0, 2.05))


@pytest.mark.parametrize(
    ("node", "options", "note"),
    [
        (moved("scale 100 100 100", flat()), {}, "taken as 0.01 m"),
        (moved("scale 1000 1000 1000", flat()), {}, "taken as 0.001 m"),
        (moved("scale 39.37 39.37 39.37", flat(), SECOND_DOOR), {}, "taken as 0.0254 m"),
        (moved("scale 0.5 0.5 0.5", flat()), {"scale": 2}, ""),
        (moved(f"rotation 1 0 0 {math.pi / 2}", flat()), {}, "z was taken as up"),
        (moved(f"rotation 1 0 0 {math.pi / 2}", flat()), {"up": "z"}, ""),
    ],
    ids=["cm", "mm", "inches", "--scale", "z up", "--up"],
)
def test_other_units_and_axes(tmp_path, inn, node, options, note):
    city = built(tmp_path, node, **options)
    assert city.find("Sink").position == pytest.approx(inn.find("Sink").position, abs=0.01)
    assert [note in text for text in city.model.report.notes] == [True] * bool(note)


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ("Group {}", "has no surfaces"),
        ("Shape { geometry Cone { height 9 bottom FALSE } }", "has no floor .* --scale"),
        (block("", (0, 1e6), (0, 1e6), SLAB), "km across"),
        ("Group {", "line 2"),
    ],
    ids=["empty", "no floor", "vast", "faulty"],
)
def test_what_makes_no_city_is_refused(tmp_path, node, message):
    with pytest.raises(TownsfolkError, match=f"test.wrl.* {message}"):
        built(tmp_path, node)


CLUTTER = st.tuples(
    st.sampled_from(["Table", "Door", "Room_X", "thing", "Building", "Water"]),
    *(st.floats(low, high) for low, high in ((0, 4), (0, 4), (0, 2.5), (0, 3), (0.02, 1.5))),
)


@settings(max_examples=10)
@given(st.lists(CLUTTER, max_size=6))
def test_any_clutter_gives_a_sound_city(tmp_path_factory, things):
    nodes = [
        group(name, block("", (-1, 1), (0, depth), (0, 0.2)), at=(x, y, z), turn=turn)
        for name, x, y, z, turn, depth in things
    ]
    floor = block("", (-3, 5), (0, 5), SLAB)
    check_tiling(built(tmp_path_factory.mktemp("clutter"), floor, *nodes, up="y").model)


@pytest.mark.parametrize(
    ("name", "start", "end", "climb"),
    [
        ("house.wrl", "Keuken", "zolder", 5.4),
        ("castle.wrl", "Ground", "GroundInside", 0),
        ("virtual_city.glb", "build01-", "tower01", 0),
    ],
)
def test_real_scenes_can_be_walked(name, start, end, climb):
    city = City(build_city(shared(f"data/scenes/{name}")))
    route = walk(city, start, end)
    assert route.points[-1, 2] - route.points[0, 2] == pytest.approx(climb, abs=0.1)
    assert route.length > 5
    check_tiling(city.model)
