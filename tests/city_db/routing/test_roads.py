from itertools import pairwise

import networkx as nx
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from support.cities import real_city
from townsfolk.city_db.routing.profiles import Criteria
from townsfolk.city_db.routing.roads import Terminus


@settings(max_examples=24)
@given(st.sampled_from(["bicycle", "car", "bus"]), st.randoms(use_true_random=False))
def test_a_drive_is_whole_lawful_and_as_short_as_networkx_finds(mobile, random):
    city, graph, points = real_city(), nx.MultiDiGraph(), {}
    for way in city.ways.all:
        if mobile in way.mobiles:
            arcs = [way.nodes] * (way.oneway >= 0) + [way.nodes[::-1]] * (way.oneway <= 0)
            graph.add_edges_from(arcs, weight=way.line.length)
            if way.level == 0:
                points |= {way.nodes[end]: way.line.coords[end][:2] for end in (0, -1)}
    nodes = random.sample(
        sorted(max(nx.strongly_connected_components(graph), key=len) & {*points}), 2
    )
    ends = [Terminus(shapely.MultiPoint([points[node]]), 0) for node in nodes]
    legs = city.roads.route(*ends, Criteria(mobile=mobile, goal="shortest"), ())
    best = nx.shortest_path_length(graph, *nodes, weight="weight")
    assert sum(leg.length for leg in legs) == pytest.approx(best, abs=0.1)
    assert all(mobile in leg.way.mobiles for leg in legs)
    assert all(leg.way.oneway * (leg.end - leg.start) >= 0 for leg in legs)
    for before, after in pairwise(legs):
        assert before.line.coords[-1][:2] == pytest.approx(after.line.coords[0][:2], abs=0.02)
