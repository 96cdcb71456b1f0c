from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import LineString, Point, box

from support.meshes import littered_square, points_in, shortest_walks
from support.needs import shared
from support.towns import at, leaf, town
from townsfolk.city_db.city import City
from townsfolk.city_db.routing.connectivity import connectivity_graph
from townsfolk.city_db.routing.profiles import Profile
from townsfolk.city_db.routing.router import Router
from townsfolk.city_db.routing.search import Terminals

SEEDS = st.integers(0, 999)


def patchwork(shape, kinds, seed):
    """A city whose ground is cut into ENVs of the given kinds."""
    sites = shapely.multipoints(np.random.default_rng(seed).uniform(0, 60, (12, 2)))
    cuts = shapely.voronoi_polygons(sites, extend_to=shape, only_edges=True)
    faces = shapely.polygonize(shapely.union(cuts, shape.boundary, grid_size=0.001).geoms).geoms
    faces = [face for face in faces if shape.contains(face.point_on_surface())]
    return City(town(*(leaf(kinds[n % len(kinds)], f, id=str(n)) for n, f in enumerate(faces))))


def router_for(city, **profile):
    return Router(city.router.graph, city.model.envs, Profile(**profile))


@settings(max_examples=10)
@given(SEEDS)
def test_the_search_agrees_with_networkx(seed):
    city = patchwork(
        littered_square(seed), ["sidewalk", "carriageway", "steps"] * 2 + ["path"], seed
    )
    router = router_for(city, costs={"carriageway": 3, "steps": 0.5, "path": np.inf})
    graph, rng = connectivity_graph(router), np.random.default_rng(seed)
    for _ in range(10):
        nodes = rng.choice(len(graph), 5, replace=False).astype(np.int32)
        extras = rng.integers(0, 9000, 5).astype(np.int32)
        for node, extra, end in zip(nodes.tolist(), extras.tolist(), "aabbb", strict=True):
            graph.add_edge(end, node, cost=extra)
        best = nx.single_source_dijkstra_path_length(graph, "a", weight="cost").get("b")
        graph.remove_nodes_from("ab")
        ends = Terminals(nodes[:2], extras[:2]), Terminals(nodes[2:], extras[2:])
        way = router.searcher.cheapest(*ends)
        assert (way and way.cost) == best


@settings(max_examples=16)
@given(SEEDS)
def test_routes_stay_on_the_mesh_whatever_the_costs(seed):
    shape = littered_square(seed)
    city, ground = patchwork(shape, ["path", "carriageway"], seed), shape.buffer(0.002)
    shapely.prepare(ground)
    points = [*points_in(shape, 6, seed), *shapely.get_coordinates(shape)[::17]]
    for a, b in combinations(points, 2):
        line = city.route(at(*a), at(*b)).points[:, :2]
        assert ground.covers(LineString(line))
        assert line[[0, -1]] == pytest.approx(np.array([a, b]), abs=0.002)


@settings(max_examples=12)
@given(SEEDS)
def test_routes_over_open_ground_of_many_envs_are_nearly_the_shortest(seed):
    shape = littered_square(seed)
    city, points = patchwork(shape, ["square"], seed), points_in(shape, 8, seed)
    router = router_for(city, clearance=0)
    best, spots = shortest_walks(shape, points), [city.surface.nearest(*p) for p in points]
    for a, b in combinations(range(len(points)), 2):
        excess = router.route(spots[a], spots[b]).length - best[a, b]
        assert -0.01 < excess < max(0.02 * best[a, b], 1.0)  # gates are sampled, not exact


def test_berlin_routes_are_within_two_percent_of_the_optimum():
    cell = 4.0  # m
    rows = shared("data/crowd/Berlin_0_256.map").read_text().splitlines()[4:]
    y, x = np.nonzero(np.array([list(row) for row in rows]) == ".")
    cells = shapely.box(x * cell, y * cell, (x + 1) * cell, (y + 1) * cell)
    free = shapely.coverage_union_all(cells).buffer(0).simplify(0)
    city, ground = City(town(leaf("square", free))), free.buffer(1e-6, join_style="mitre")
    shapely.prepare(ground)
    problems = np.loadtxt(
        shared("data/crowd/Berlin_0_256.map.scen"), skiprows=1, usecols=range(4, 9)
    )
    for number, problem in enumerate(problems[::5]):
        ends = (problem[:4].reshape(2, 2) + 0.5) * cell
        route = city.route(at(*ends[0]), at(*ends[1]))
        assert ground.covers(LineString(route.points))
        assert route.length <= 1.02 * cell * problem[4]
        if number in range(5, 60, 9):

            def within_reach(corners, ends=ends, route=route):
                return np.linalg.norm(corners[:, None] - ends, axis=2).sum(axis=1) <= route.length

            assert 0.999 < route.length / shortest_walks(free, ends, within_reach)[0, 1] < 1.02


@pytest.mark.parametrize(("width", "clearance"), [(5, 0.27), (1, 0.27), (0.4, 0.15)])
def test_a_corner_is_rounded_as_widely_as_there_is_room(width, clearance):
    shape = box(0, 0, 30, 30) - box(width, width, 30, 30)
    route = City(town(leaf("path", shape))).route(at(29, width / 2), at(width / 2, 29))
    assert clearance < LineString(route.points).distance(Point(width, width)) < 0.31
    assert shape.covers(LineString(route.points))


@pytest.fixture(scope="module")
def lane():
    return City(
        town(
            leaf("sidewalk", box(0, 0, 100, 2).segmentize(25), id="south"),
            leaf("carriageway", box(0, 2, 100, 8)),
            leaf("sidewalk", box(0, 8, 100, 10), id="north"),
        )
    )


def test_smoothing_takes_no_long_slant_over_a_carriageway(lane):
    line = LineString(lane.route(at(1, 1), at(99, 9)).points)
    assert line.intersection(box(0, 2.01, 100, 7.99)).length < 10  # Snell's law gives 9.4 m


def test_a_walker_on_a_carriageway_makes_for_the_sidewalk(lane):
    assert lane.route(at(1, 3), at(99, 3)).envs == ("carriageway", "south", "carriageway")


def test_a_kind_of_infinite_cost_is_never_entered(lane):
    router = router_for(lane, costs={"carriageway": np.inf})
    assert router.route(lane.surface.nearest(1, 1), lane.surface.nearest(1, 9)) is None


def test_a_route_has_true_heights_and_levels():
    city = City(
        town(
            leaf("path", box(0, 0, 10, 2)),
            leaf("steps", box(10, 0, 20, 2), level=1, z=lambda p: (p[:, 0] - 10) / 2),
            leaf("path", box(20, 0, 30, 2), id="deck", level=1, z=5),
        )
    )
    route = city.route(at(1, 1), at(29, 1, 1, 5))
    expected = [(1, 1, 0), (10, 1, 0), (20, 1, 5), (29, 1, 5)]
    assert route.points == pytest.approx(np.array(expected), abs=0.01)
    assert route.levels.tolist() == [0, 1, 1, 1]
    assert route.length == pytest.approx(18 + np.hypot(10, 5), abs=0.01)


def test_threads_share_a_city():
    shape = littered_square(2)
    city = City(town(leaf("square", shape)))
    pairs = list(combinations([at(*point) for point in points_in(shape, 20, 2)], 2))
    with ThreadPoolExecutor(4) as pool:
        lengths = list(pool.map(lambda pair: city.route(*pair).length, pairs))
    assert lengths == [city.route(*pair).length for pair in pairs]
