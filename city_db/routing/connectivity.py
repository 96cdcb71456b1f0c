"""The connectivity graph in networkx, for one-off questions and as the router's reference."""

import networkx as nx
import numpy as np

from townsfolk.city_db.routing.router import Router
from townsfolk.city_db.routing.search import UNREACHED


def connectivity_graph(router: Router) -> "nx.Graph[int]":
    """The router's graph with the router's costs. It is slow to build, so keep it.

    A node has `x`, `y` and `level`. An edge has `cost` in millimetres, `length` in metres and
    `env`, the index of the ENV that it crosses. Of two edges between the same nodes the cheaper
    is kept, and closed edges are left out.
    """
    graph, (starts, heads, costs, _) = router.graph, router.searcher.network
    tails = np.repeat(np.arange(len(graph.points)), np.diff(starts))
    envs = graph.surface.mesh.envs[graph.ports.triangles[graph.tails]]
    edges = np.flatnonzero((tails < heads) & (costs < UNREACHED))
    edges = edges[np.argsort(-costs[edges], kind="stable")]
    levels = graph.surface.levels[graph.node_triangles].tolist()

    result: nx.Graph[int] = nx.Graph()
    for node, (x, y) in enumerate(graph.points.tolist()):
        result.add_node(node, x=x, y=y, level=levels[node])
    columns = (column[edges].tolist() for column in (tails, heads, costs, graph.lengths, envs))
    for tail, head, cost, length, env in zip(*columns, strict=True):
        result.add_edge(tail, head, cost=cost, length=length, env=env)
    return result
