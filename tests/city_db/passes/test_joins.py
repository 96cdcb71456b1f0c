"""Places where the mesh could part what the map joins, and the check that tells when it does."""

from dataclasses import replace

import numpy as np
import shapely

from support.maps import Map, varied_town
from townsfolk.city_db.model import Env
from townsfolk.city_db.passes.audit import count_cuts, cut_off
from townsfolk.city_db.passes.draft import ON_FOOT, Draft, Seam
from townsfolk.city_db.passes.settle import networks_of, settle_entries
from townsfolk.city_db.passes.sketch import Sketch
from townsfolk.city_db.passes.triangulate import triangulate
from townsfolk.geometry.mesh import WALL


def test_a_sliver_along_a_seam_does_not_part_the_levels():
    left, right, dent = (0, 0), (2, 0), (1, -0.0078125)
    leaves = [
        (0, [left, (0, -5), (2, -5), right, dent]),
        (0, [left, dent, right]),
        (1, [left, right, (2, 3), (0, 3)]),
    ]
    draft = Draft(sketch=Sketch(source="", name=""))
    draft.seams = [Seam(shape=shapely.LineString([left, right]), behind=0, ahead=1, slope=0.1)]
    draft.envs = [
        Env(id=str(n), kind="path", level=level, shape=shapely.Polygon(ring), mobiles=ON_FOOT)
        for n, (level, ring) in enumerate(leaves)
    ]
    triangulate(draft)
    assert set(draft.mesh.levels) == {0, 1}
    assert set(networks_of(draft.mesh)) == {0}


def test_a_few_metres_of_another_level_stay_on_the_ground(tmp_path):
    town = Map()
    town.way((-40, 0), (0, 0), highway="footway")
    town.way((0, 0), (1, 0), (1.6, 0.4), highway="footway", layer=-1)
    town.way((1, 0), (1, -1), highway="footway", layer=-1)
    town.way((1, -1), (1, -40), highway="footway")
    town.way((1.6, 0.4), (40, 0), highway="footway")
    town = town.build(tmp_path)
    assert set(town.model.mesh.levels) == {0}
    assert town.route((-39, 0), (1, -39)).length < 80
    assert not town.model.report.unreachable


def test_a_short_tunnel_under_a_way_stays_below_it(tmp_path):
    town = Map()
    town.way((-30, 0), (-5, 0), highway="footway")
    town.way((-5, 0), (5, 0), highway="footway", tunnel="yes")
    town.way((5, 0), (30, 0), highway="footway")
    town.way((0, -30), (0, 30), highway="footway")
    assert town.build(tmp_path).leaf(0, 0, -1).kind == "path"


def test_the_report_counts_and_names_the_ways_that_are_cut_off(tmp_path):
    draft = varied_town().draft(tmp_path, settle_entries)
    assert not cut_off(draft)
    mesh = draft.mesh
    at_tunnel = (mesh.levels[mesh.neighbours] < 0) != (mesh.levels[:, None] < 0)
    draft.mesh = replace(mesh, neighbours=np.where(at_tunnel, WALL, mesh.neighbours))
    count_cuts(draft)
    assert draft.unreachable["stretches cut off from their ways"] == 4
    assert draft.sketch.notes[-1].endswith("w11, w12, w13.")
