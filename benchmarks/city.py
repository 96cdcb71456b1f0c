"""CITY's speed beside that of common libraries, on the same data in the same run.

    python benchmarks/city.py [--json] [MAP ...]

Each ratio is the lowest over the maps. Times are CPU time of this process.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import networkx as nx
import numpy as np
import shapely

from townsfolk.city_db.building import build_city
from townsfolk.city_db.city import City
from townsfolk.city_db.routing.connectivity import connectivity_graph
from townsfolk.city_db.routing.search import Terminals
from townsfolk.geometry.compiled import Floats, Indices

OSM = Path(__file__).resolve().parents[2] / "shared" / "data" / "osm"
MAPS = [OSM / "helsinki.osm.pbf", OSM / "monaco_region.osm.pbf"]
SEARCHES = 40
POINTS = 200_000

Figures = dict[str, float]
Result = TypeVar("Result")


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The mean seconds that `work` takes, and its result."""
    began = time.process_time()
    for _ in range(repeats):
        result = work()
    return (time.process_time() - began) / repeats, result


def points_on_mesh(city: City, count: int) -> tuple[Indices, Floats]:
    """Triangles and points spread evenly over the ground level of the largest piece."""
    rng, surface = np.random.default_rng(1), city.surface
    areas = surface.areas * (surface.pieces == 0) * (surface.levels == 0)
    triangles = rng.choice(len(areas), count, p=areas / areas.sum()).astype(np.int32)
    weights = rng.dirichlet(np.ones(3), count)
    return triangles, np.einsum("nc,ncx->nx", weights, surface.corners[triangles, :, :2])


def route_vs_networkx(city: City) -> Figures:
    """Searches between random nodes of one graph, which must all end with the same cost."""
    graph, searcher = connectivity_graph(city.router), city.router.searcher
    nodes = np.flatnonzero(city.surface.pieces[city.router.graph.node_triangles] == 0)
    pairs = np.random.default_rng(1).choice(nodes, (SEARCHES, 2)).astype(np.int32)
    free = np.zeros(1, np.int32)
    ends = [(Terminals(pair[:1], free), Terminals(pair[1:], free)) for pair in pairs]
    ours, ways = timed(lambda: [searcher.cheapest(*pair) for pair in ends], repeats=10)
    theirs, costs = timed(
        lambda: [nx.bidirectional_dijkstra(graph, a, b, "cost")[0] for a, b in pairs.tolist()]
    )
    if [way and way.cost for way in ways] != costs:
        raise SystemExit("The router and networkx disagree.")

    points = points_on_mesh(city, 2 * SEARCHES)[1]
    stops = [city.centre()._replace(level=0, x=x, y=y) for x, y in points.tolist()]
    city.route(stops[0], stops[1])
    whole, _ = timed(lambda: list(map(city.route, stops[::2], stops[1::2])))
    return {
        "route_vs_networkx": theirs / ours,
        "search_ms": 1000 * ours / SEARCHES,
        "networkx_ms": 1000 * theirs / SEARCHES,
        "whole_route_ms": 1000 * whole / SEARCHES,
        "nodes": graph.number_of_nodes(),
        "edges": graph.number_of_edges(),
    }


def locate_vs_strtree(city: City) -> Figures:
    """The walkable ENV under each of many points where people may be."""
    mesh, points = city.model.mesh, points_on_mesh(city, POINTS)[1]
    walkable = np.unique(mesh.envs[mesh.levels == 0])
    tree = shapely.STRtree([city.model.envs[env].shape for env in walkable])
    shapely.prepare(tree.geometries)
    geometries = np.asarray(shapely.points(points))

    def with_prepared_polygons() -> Indices:
        """Quicker than the tree's own predicate, which prepares the points instead."""
        rows, shapes = tree.query(geometries)
        inside = shapely.intersects_xy(tree.geometries[shapes], points[rows])
        envs = np.full(len(points), -1, np.int32)
        envs[rows[inside]] = walkable[shapes[inside]]
        return envs

    city.surface.locate(points[:1])
    ours, found = timed(lambda: mesh.envs[city.surface.locate(points)], repeats=5)
    theirs, _ = timed(lambda: tree.query(geometries, predicate="intersects"))
    prepared, expected = timed(with_prepared_polygons, repeats=2)
    return {
        "locate_vs_strtree": theirs / ours,
        "locate_vs_prepared": prepared / ours,
        "locate_per_s": POINTS / ours,
        "strtree_per_s": POINTS / theirs,
        "locate_agreement": float((found == expected).mean()),
    }


def measure(source: Path) -> Figures:
    model = build_city(source)
    City(model)  # compiles the kernels, or loads them
    opening, city = timed(lambda: City(model))
    figures = {"triangles": len(model.mesh.triangles), "open_s": opening}
    return figures | locate_vs_strtree(city) | route_vs_networkx(city)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("maps", nargs="*", type=Path, default=MAPS)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    if missing := [str(path) for path in options.maps if not path.is_file()]:
        parser.error(f"no such map: {', '.join(missing)}; name the OpenStreetMap files to use")

    maps = {path.name: measure(path) for path in options.maps}
    names = [name for name in next(iter(maps.values())) if "_vs_" in name]
    ratios = {name: min(figures[name] for figures in maps.values()) for name in names}
    if options.json:
        print(json.dumps(ratios | {"maps": maps}))
        return
    for title, figures in (maps | {"lowest": ratios}).items():
        print(title, *(f"  {name:20}{value:14,.3f}" for name, value in figures.items()), sep="\n")


if __name__ == "__main__":
    main()
