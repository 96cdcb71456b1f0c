"""What each pass promises, checked on a town that has a little of everything."""

import itertools

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from support.maps import Map, varied_town
from townsfolk.city_db.building import build_city
from townsfolk.city_db.model import PEDESTRIAN
from townsfolk.city_db.passes.clip import clip
from townsfolk.city_db.passes.draft import LEAST_WIDTH, Rank
from townsfolk.city_db.passes.network import split_lines
from townsfolk.city_db.passes.ramps import join_levels
from townsfolk.city_db.passes.shapes import cross
from townsfolk.city_db.passes.solids import cut_obstacles
from townsfolk.geometry.mesh import WALL

PARENTS = {
    "quarter": {"city"},
    "block": {"quarter"},
    **{kind: {"block"} for kind in ("street", "junction", "parcel")},
}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return varied_town().build(tmp_path_factory.mktemp("town"))


def test_the_extent_holds_all_that_is_kept(tmp_path):
    town = varied_town()
    town.box(-5000, -400, 5000, -40, natural="wood")
    draft = town.draft(tmp_path, clip)
    kept = [*draft.sketch.lines, *draft.sketch.areas, *draft.sketch.features]
    assert all(draft.extent.buffer(1e-6).covers(item.shape) for item in kept)


def test_lines_share_nodes_only_at_their_ends(tmp_path):
    lines = varied_town().draft(tmp_path, split_lines).sketch.lines
    for one, other in itertools.permutations(lines, 2):
        assert not {*one.nodes[1:-1]} & {*other.nodes}


def test_all_lines_at_a_node_are_on_one_level(tmp_path):
    draft = varied_town().draft(tmp_path, join_levels)
    assert all(len({arm.line.level for arm in arms}) == 1 for arms in draft.arms().values())
    assert len(draft.seams) == 4


def test_nothing_solid_stands_in_a_mapped_way(tmp_path):
    town = varied_town()
    town.box(15, 35, 25, 50, building="yes")
    draft = town.draft(tmp_path, cut_obstacles)
    solids = draft.coats_of(Rank.SOLID, Rank.OBSTACLE)
    for line in draft.sketch.lines:
        if None not in line.nodes and line.profile.kind != "square":
            assert not solids.near(line.shape, line.level, LEAST_WIDTH / 2 - 0.06)


def check_partition(town):
    for level in {leaf.level for leaf in town.leaves}:
        shapes = [leaf.shape for leaf in town.leaves if leaf.level == level]
        assert shapely.is_valid(shapes).all()
        assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes).sum())
    ground = shapely.union_all([leaf.shape for leaf in town.leaves if leaf.level == 0])
    assert ground.covers(town.model.envs[0].shape.buffer(-0.05))


def check_mesh(town):
    mesh, envs = town.model.mesh, town.model.envs
    corners = mesh.vertices[mesh.triangles]
    areas = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
    assert (areas > 0).all()
    expected = [env.shape.area * (PEDESTRIAN in env.mobiles) for env in envs]
    assert np.bincount(mesh.envs, areas, len(envs)) == pytest.approx(expected, abs=0.1)
    for triangle, side in zip(*np.nonzero(mesh.neighbours != WALL), strict=True):
        other = mesh.neighbours[triangle, side]
        back = mesh.neighbours[other].tolist().index(triangle)
        here = corners[triangle, [side, (side + 1) % 3]]
        assert np.array_equal(here, corners[other, [(back + 1) % 3, back]])


def test_leaves_do_not_overlap_and_cover_the_ground(town):
    check_partition(town)


def test_the_mesh_is_the_walkable_leaves_and_neighbours_meet_at_one_height(town):
    check_mesh(town)
    assert town.model.mesh.vertices[:, 2].max() > 2
    assert town.model.mesh.vertices[:, 2].min() < -2


def test_the_tree_of_envs(town):
    seen = {}
    for env in town.model.envs:
        assert env.id not in seen
        if env.kind != "city":
            assert seen[env.parent].kind in PARENTS.get(env.kind, {"street", "junction", "parcel"})
        seen[env.id] = env
    chain = town.city.where_am_i(town.position(63.7, 20))
    assert [env.kind for env in chain] == ["sidewalk", "street", "block", "quarter", "city"]
    assert (chain[1].name, chain[4].name) == ("Middle Street", "Testwick")
    assert town.envs[town.leaf(60, 0).parent].kind == "junction"


def test_gaps_too_narrow_to_walk_are_closed(tmp_path):
    town = Map()
    town.box(0, 0, 40, 40, highway="pedestrian", area="yes")
    town.box(10, 10, 20, 30, building="yes")
    town.box(20.6, 10, 24, 18, building="yes")
    town.way((20.5, 25), (24, 22), (24, 28), (20.5, 25), building="yes")
    town.box(25.2, 10, 30, 30, building="yes")
    town = town.build(tmp_path)
    kinds = [town.leaf(*point).kind for point in ((20.3, 14), (20.25, 25), (24.6, 14))]
    assert kinds == ["ground", "ground", "square"]


def test_entries_lie_on_the_mesh_near_their_places(town):
    for place in town.model.places:
        assert place.entries
        for entry in place.entries:
            spot = town.city.surface.nearest(entry.x, entry.y, level=entry.level, within=1e-6)
            assert town.city.surface.pieces[spot.triangle] == 0
            assert place.shape.distance(shapely.Point(entry.x, entry.y)) < 8


def test_walkers_stay_in_envs_open_to_them_and_use_the_sidewalks(town):
    spots = [town.city.find(name).position for name in ("Playhouse", "cafe", "bench", "Back Lane")]
    for start, end in itertools.combinations(spots, 2):
        route = town.city.route(start, end)
        points = route.points[:, :2] - town.shift
        for here, there, level in zip(points, points[1:], route.levels, strict=False):
            for share in (0.2, 0.5, 0.8):
                leaf = town.leaf(*(here + (there - here) * share), level)
                assert PEDESTRIAN in leaf.mobiles
                assert leaf.kind != "carriageway" or leaf.properties["highway"] == "service"


def test_centre_lines_keep_what_vehicles_need(town):
    ways = {f.id: f for f in town.model.features if f.kind == "way"}
    foot, span = ways["way/w8a"], ways["way/w8"]
    assert foot.properties["nodes"][1] == span.properties["nodes"][0]
    assert span.shape.has_z
    assert span.properties["mobiles"] == ["bicycle", "bus", "car"]


def test_progress_rises_to_one(tmp_path):
    fractions = []
    build_city(varied_town().write(tmp_path), progress=lambda _, done: fractions.append(done))
    assert fractions == sorted(set(fractions))
    assert (fractions[0], fractions[-1]) == (0, 1)


KINDS = [
    {"highway": "footway"},
    {"highway": "steps", "layer": 1},
    {"highway": "footway", "tunnel": "yes"},
    {"highway": "service"},
    {"highway": "residential"},
    {"highway": "residential", "sidewalk": "left"},
    {"highway": "primary"},
    {"highway": "primary", "bridge": "yes"},
]
GRID = list(itertools.product(range(3), repeat=2))
EDGES = [(a, b) for a, b in itertools.combinations(GRID, 2) if np.hypot(*np.subtract(a, b)) == 1]
shifts = st.tuples(st.integers(-12, 12), st.integers(-12, 12))


@settings(max_examples=15)
@given(
    st.lists(shifts, min_size=len(GRID), max_size=len(GRID)),
    st.lists(st.sampled_from(KINDS), min_size=len(EDGES), max_size=len(EDGES)),
    st.lists(st.tuples(st.integers(0, 90), st.integers(0, 90)), max_size=4),
)
def test_points_joined_by_mapped_ways_are_joined_in_the_mesh(
    tmp_path_factory, moves, kinds, houses
):
    at = {g: (50 * g[0] + x, 50 * g[1] + y) for g, (x, y) in zip(GRID, moves, strict=True)}
    town = Map()
    for (start, end), tags in zip(EDGES, kinds, strict=True):
        town.way(at[start], at[end], **tags)
    for x, y in houses:
        town.box(x + 0.5, y + 0.5, x + 12.5, y + 9.5, building="yes")
    town = town.build(tmp_path_factory.mktemp("grid"))
    check_partition(town)
    check_mesh(town)
    surface = town.city.surface
    for way in (feature for feature in town.model.features if feature.kind == "way"):
        middle = way.shape.centroid
        assert surface.nearest(middle.x, middle.y, level=way.level, piece=0, within=9), way.id


def test_steps_that_end_on_a_path_leave_it_step_free(tmp_path):
    plan = Map()
    plan.way((0, 0), (20, 0), (40, 0), highway="footway")
    plan.way((20, 0), (20, 10), highway="steps")
    town = plan.build(tmp_path)
    route = town.city.route(town.position(1, 0), town.position(39, 0), how=["step-free"])
    assert route.length == pytest.approx(38, abs=0.5)
    assert "steps" in town.kinds(town.route((1, 0), (20, 9)))
