"""One small map for each kind of trouble that real maps give."""

import pytest
import shapely

from support.maps import Map
from townsfolk.protocols.errors import TownsfolkError

STREET = ["ground", "sidewalk", "carriageway", "sidewalk", "ground"]


def with_street(**tags):
    town = Map()
    town.way((0, 0), (50, 0), (100, 0), **{"highway": "residential", **tags})
    return town


def assert_apart(town, start, end):
    with pytest.raises(TownsfolkError, match="No walkable way joins"):
        town.route(start, end)


def test_a_way_with_missing_nodes_falls_into_two_pieces(tmp_path):
    town = Map()
    town.way((0, 0), (40, 0), (50, 90), (60, 0), (100, 0), highway="footway")
    town.missing.add((50, 90))
    town = town.build(tmp_path)
    assert town.section((20, 0), (80, 0)) == ["path", "ground", "path"]
    assert town.model.report.skipped["parts of ways outside the map"] == 1


def test_broken_multipolygons_are_repaired_or_skipped_and_counted(tmp_path):
    town = with_street()
    town.multipolygon([town.way((0, 10), (20, 10), (20, 30)), 998], building="yes")
    town.multipolygon([town.box(30, 10, 50, 30)], [999], building="yes")
    town.way((60, 10), (80, 30), (80, 10), (60, 30), (60, 10), building="yes")
    halves = town.way((0, 40), (20, 40), (20, 60)), town.way((0, 40), (0, 60), (20, 60))
    town.multipolygon(halves, [town.box(5, 45, 15, 55)], building="yes")
    town = town.build(tmp_path)
    assert [town.leaf(x, 20).kind for x in (15, 40, 62, 78)] == ["ground"] + ["building"] * 3
    assert town.section((1, 50), (19, 50)) == ["building", "ground", "building"]
    assert town.model.report.skipped["areas with a part missing"] == 1
    assert town.model.report.inferred["repaired areas"] == 2


def test_strays_move_neither_the_origin_nor_the_extent(tmp_path):
    town = with_street()
    for x in range(0, 100, 20):
        town.box(x, 10, x + 10, 20, building="yes")
    town.node((90_000, 40_000), amenity="cafe", name="Far")
    town.node((-3_000_000, 0), amenity="cafe", name="Farther")
    town.way((50_000, 0), (50_020, 0), highway="footway")
    town = town.build(tmp_path)
    city = town.model.envs[0]
    assert abs(town.shift).max() < 100
    assert city.shape.area < 300**2
    assert city.shape.contains(shapely.box(*city.properties["focus"]))
    assert town.model.report.skipped["objects far from the town"] == 2


def test_odd_values_are_read_or_replaced_with_a_note(tmp_path):
    town = with_street(width="3,5")
    values = [{"height": "12.13 m"}, {"height": "30'"}, {"building__levels": ">2"}, {"height": "x"}]
    for number, tags in enumerate(values):
        town.box(number * 20, 10, number * 20 + 10, 20, building="yes", **tags)
    town = town.build(tmp_path)
    buildings = [town.leaf(x, 15) for x in (5, 25, 45, 65)]
    assert [building.properties["height"] for building in buildings] == [12.13, 9.14, 6, 9]
    assert [bool(building.inferred) for building in buildings] == [False, False, True, True]
    assert [town.leaf(25, y).kind for y in (1.7, 1.8)] == ["carriageway", "sidewalk"]
    assert "height=x" in town.model.report.notes[0]


@pytest.mark.parametrize(
    ("tags", "own_ways", "section"),
    [
        ({"sidewalk": "both"}, [], STREET),
        ({}, [], STREET),
        ({"sidewalk__left": "yes"}, [], ["ground", "carriageway", "sidewalk", "ground"]),
        ({"sidewalk": "right"}, [], ["ground", "sidewalk", "carriageway", "ground"]),
        ({"sidewalk": "no"}, [], ["ground", "carriageway", "ground"]),
        ({"sidewalk": "separate"}, [-5, 8], STREET),
        ({"sidewalk": "both"}, [-8, 8], STREET),
        ({}, [3, -9], STREET),
    ],
)
def test_one_sidewalk_on_each_side_that_has_one(tmp_path, tags, own_ways, section):
    town = with_street(**tags)
    for y in own_ways:
        town.way((0, y), (100, y), highway="footway", footway="sidewalk")
    assert town.build(tmp_path).section((25, -15), (25, 15)) == section


def test_a_path_that_ends_on_the_centre_line_joins_both_sidewalks(tmp_path):
    town = with_street(highway="primary")
    town.way((50, 0), (50, 40), highway="footway")
    town = town.build(tmp_path)
    assert town.kinds(town.route((50, 30), (10, 4.7))) == {"path", "sidewalk"}
    assert town.route((50, 30), (50, -4.7)).length < 36


def test_with_no_crossings_mapped_roads_are_crossed_at_junctions(tmp_path):
    town = with_street(highway="primary")
    town.way((50, -50), (50, 0), (50, 50), highway="primary")
    town = town.build(tmp_path)
    route = town.route((35, 4.7), (35, -4.7))
    assert town.kinds(route) == {"sidewalk", "crossing"}
    assert 40 < town.line(route).intersection(shapely.LineString([(0, 0), (99, 0)])).x < 50
    assert all("existence" in env.inferred for env in town.leaves if env.kind == "crossing")
    assert town.model.report.inferred["crossings"] == 4


def test_a_mapped_crossing_stands_in_for_the_inferred_one(tmp_path):
    town = Map()
    town.way((0, 0), (40, 0), (50, 0), (100, 0), highway="primary")
    town.way((50, 0), (50, 50), highway="primary")
    town.node((40, 0), highway="crossing", crossing="traffic_signals")
    town = town.build(tmp_path)
    assert town.section((30, 0), (50, 0)) == ["carriageway", "crossing", "carriageway"]
    assert town.leaf(40, 0).properties == {"marked": True, "signals": True}


def test_a_sidewalk_that_changes_sides_is_joined_by_a_crossing(tmp_path):
    town = Map()
    town.way((0, 0), (50, 0), highway="primary", sidewalk="left")
    town.way((50, 0), (100, 0), highway="primary", sidewalk="right")
    assert town.build(tmp_path).route((10, 4.7), (90, -4.7)).length < 95


def test_a_guessed_road_gives_way_to_houses_and_footways(tmp_path):
    town = with_street(highway="primary", lanes=4)
    town.box(20, 2.5, 40, 20, building="yes")
    town.way((60, -4), (95, -4), highway="footway")
    town = town.build(tmp_path)
    assert town.route((5, 7), (55, 7)).length < 58
    assert town.route((61, -4), (94, -4)).length == pytest.approx(33, abs=0.1)


def test_a_square_is_crossed_directly_and_round_its_fountain(tmp_path):
    town = Map()
    town.box(0, 0, 60, 60, highway="pedestrian", area="yes")
    town.box(27, 27, 33, 33, amenity="fountain")
    town = town.build(tmp_path)
    line = town.line(town.route((2, 2), (58, 58)))
    assert line.length < 81
    assert not line.intersects(shapely.box(27, 27, 33, 33))


@pytest.mark.parametrize(("tags", "level"), [({"bridge": "yes"}, 1), ({"tunnel": "yes"}, -1)])
def test_a_bridge_or_tunnel_joins_the_ground_at_its_ends_only(tmp_path, tags, level):
    town = with_street()
    town.way((100, 0), (100, 60), (30, 60), (30, 40), highway="footway")
    town.way((30, 40), (30, -40), highway="footway", **tags)
    town.way((30, -40), (30, -60), highway="footway")
    town.node((30, 1), amenity="bench", name="Lookout", layer=level)
    town = town.build(tmp_path)
    route = town.route((30, 3.7), (30, -55))
    assert route.length > 290
    assert set(route.levels) == {0, level}
    target = town.city.find("Lookout").position
    assert (target.level, target.z) == (level, pytest.approx(4.5 * level))


def test_a_bridge_with_its_sidewalks_mapped_beside_it_can_be_walked(tmp_path):
    town = Map()
    for y, shift, tags in ((0, 0, {"highway": "primary"}), (4.5, 1.4, {"highway": "footway"})):
        town.way((0, y), (40 + shift, y), **tags)
        town.way((40 + shift, y), (60 - shift, y), bridge="yes", **tags)
        town.way((60 - shift, y), (100, y), **tags)
    town.box(44, -30, 56, 30, natural="water")
    town = town.build(tmp_path)
    for y in (4.5, -4.7):
        assert town.route((5, y), (95, y)).length < 92


def test_a_passage_leads_through_a_building_which_goes_on_above_it(tmp_path):
    town = Map()
    town.way((0, 0), (40, 0), highway="footway", tunnel="building_passage")
    town.box(10, -10, 30, 10, building="yes", height=12)
    town = town.build(tmp_path)
    assert town.route((1, 0), (39, 0)).length == pytest.approx(38, abs=0.1)
    assert town.leaf(20, 0, level=1).properties["min_height"] == 3.5


@pytest.mark.parametrize(
    "tags",
    [
        {"barrier": "fence"},
        {"barrier": "wall"},
        {"barrier": "hedge"},
        {"railway": "rail"},
        {"highway": "motorway"},
    ],
)
def test_a_barrier_parts_two_squares_unless_a_path_crosses_it(tmp_path, tags):
    town = Map()
    town.box(0, 0, 30, 30, highway="pedestrian", area="yes")
    town.box(30, 0, 60, 30, highway="pedestrian", area="yes")
    town.way((30, -10), (30, 0), (30, 30), (30, 40), **tags)
    assert_apart(town.build(tmp_path), (10, 15), (50, 15))
    town.way((10, 25), (50, 25), highway="footway")
    town = town.build(tmp_path)
    assert town.line(town.route((10, 15), (50, 15))).intersects(shapely.box(29, 23, 31, 27))


@pytest.mark.parametrize(
    ("gate", "is_open"),
    [
        ({}, True),
        ({"access": "private", "foot": "yes"}, True),
        ({"locked": "yes"}, False),
        ({"access": "private"}, False),
        ({"barrier": "fence"}, False),
    ],
)
def test_only_an_open_gate_lets_people_pass(tmp_path, gate, is_open):
    town = Map()
    town.way((0, 0), (30, 0), (60, 0), highway="service")
    town.node((30, 0), **{"barrier": "gate", **gate})
    town = town.build(tmp_path)
    if is_open:
        assert town.route((5, 0), (55, 0)).length < 51
    else:
        assert_apart(town, (5, 0), (55, 0))


@pytest.mark.parametrize(
    "tags",
    [{"highway": "motorway"}, {"highway": "service", "access": "private"}, {"railway": "rail"}],
)
def test_nobody_walks_along_what_is_closed_to_them(tmp_path, tags):
    town = Map()
    town.way((0, 0), (30, 0), highway="footway")
    town.way((30, 0), (60, 0), **tags)
    town.way((60, 0), (90, 0), highway="footway")
    assert_apart(town.build(tmp_path), (5, 0), (85, 0))


def test_a_place_by_a_closed_courtyard_is_entered_from_the_street(tmp_path):
    town = with_street()
    town.way((100, 0), (400, 0), highway="residential")
    town.multipolygon([town.box(20, 10, 70, 60)], [town.box(35, 25, 55, 45)], building="yes")
    town.box(36, 26, 54, 44, highway="pedestrian", area="yes")
    town.node((45, 24), amenity="cafe", name="Yard Café")
    town = town.build(tmp_path)
    ((x, y),) = town.entries("Yard Café")
    assert (x, y) == pytest.approx((45, 9.4), abs=1.5)
    assert town.route((5, 3.7), (x, y)).length < 50


def test_a_place_far_from_any_way_cannot_be_reached_and_says_so(tmp_path):
    town = with_street()
    town.way((40, 90), (50, 90), highway="footway")
    town.node((45, 91), amenity="cafe", name="Island Café")
    town = town.build(tmp_path)
    assert town.model.report.unreachable["places"] == 1
    with pytest.raises(TownsfolkError, match=r"Island Café.*50 m"):
        town.city.find("Island Café")


def test_a_fenced_place_is_approached_but_not_broken_into(tmp_path):
    town = with_street()
    town.box(20, 8, 70, 60, barrier="fence")
    town.box(40, 20, 50, 30, building="yes", name="Villa")
    assert all(y < 8 for _, y in town.build(tmp_path).entries("Villa"))


def test_mapped_entrances_are_used_and_a_big_place_gets_several(tmp_path):
    town = Map()
    town.way((0, 0), (300, 0), highway="residential")
    town.way(
        (20, 15), (30, 15), (40, 15), (40, 30), (20, 30), (20, 15), building="yes", name="Hall"
    )
    town.node((30, 15), entrance="main")
    town.box(100, 5, 290, 60, leisure="park", name="Long Park")
    town = town.build(tmp_path)
    assert town.entries("Hall") == [pytest.approx((30, 14.4), abs=0.1)]
    assert not town.place("Hall").entries[0].inferred
    assert town.leaf(30, 10).inferred == {"width", "existence"}
    assert len(town.entries("Long Park")) >= 2


def test_a_lift_drawn_as_a_way_of_no_length_joins_its_levels(tmp_path):
    town = Map()
    town.way((0, 0), (30, 0), highway="footway")
    town.way((30, 0), (30.0001, 0), highway="elevator")
    town.way((30.0001, 0), (70, 0), highway="footway", level=-1)
    assert town.build(tmp_path).route((1, 0), (69, 0, -1)).length < 70


def test_a_road_mapped_as_an_area_can_be_walked_on(tmp_path):
    town = Map()
    town.box(0, 0, 30, 30, highway="residential", area="yes")
    assert town.build(tmp_path).route((1, 1), (29, 29)).length < 40
