"""The page's geometry and motion, run in the browser and judged here."""

import gzip
import math
import subprocess

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from support.needs import ROOT, program
from support.towns import leaf, town
from townsfolk.city_db.view import town_view
from townsfolk.protocols.streams import MOTION_ROW

VIEWER = ROOT / "whd_client" / "viewer"
EXPORTS = """
export { Vector3 } from "three";
export { Poses } from "./src/people/poses";
export { Tracks } from "./src/people/tracks";
export { hips } from "./src/town/skeleton";
export { Skyline } from "./src/town/skyline";
export { readView, unpack } from "./src/town/view";
"""


@pytest.fixture(scope="module")
def run(browser):
    """Calls a JavaScript function that sees the exports above as `viewer`."""
    esbuild = program(*map(str, VIEWER.glob("node_modules/@esbuild/*/bin/esbuild")), "esbuild")
    command = [esbuild, "--bundle", "--global-name=viewer", "--loader:.glsl=text"]
    script = subprocess.check_output(command, input=EXPORTS, cwd=VIEWER, text=True)
    page = browser.new_page()
    page.add_script_tag(content=script)
    return page.evaluate


def hips(run, footprint, deepest):
    rings = [ring.coords[:-1] for ring in shapely.get_rings(shapely.orient_polygons(footprint))]
    return run(
        """([rings, deepest]) => {
            const points = rings.map(ring => ring.map(([x, y]) => new viewer.Vector3(x, y, 0)));
            const { slopes, top, depth } = viewer.hips(points, deepest);
            const plain = ring => ring.map(point => point.toArray());
            return [slopes.map(slope => plain(slope.outline)), top.map(plain), depth];
        }""",
        [rings, deepest],
    )


def test_a_rectangle_gets_a_ridge(run):
    slopes, top, depth = hips(run, shapely.box(0, 0, 10, 6), 5)
    assert (top, depth) == ([], pytest.approx(3))
    assert sorted(shapely.Polygon(slope).area for slope in slopes) == pytest.approx([9, 9, 21, 21])


corners = st.integers(0, 30)
sides = st.integers(2, 20)
wings = st.builds(
    lambda x, y, w, h: shapely.box(x, y, x + w, y + h), corners, corners, sides, sides
)


@given(wings=st.lists(wings, min_size=1, max_size=6), skew=st.floats(0, 0.5))
def test_a_hipped_roof_covers_its_footprint_once(run, wings, skew):
    joined = max(shapely.get_parts(shapely.union_all(wings)), key=shapely.area).simplify(0)
    footprint = shapely.transform(joined, lambda points: points @ [[1, 0.1], [skew, 1]])
    slopes, top, _ = hips(run, footprint, 5)
    faces = [shapely.Polygon(slope) for slope in slopes if len(slope) > 2]
    faces += [shapely.Polygon(top[0], top[1:])] if top else []
    assert sum(face.area for face in faces) == pytest.approx(footprint.area, rel=0.01)
    covered = shapely.union_all(shapely.make_valid(faces), grid_size=0.001)
    assert (covered ^ footprint).area < 0.01 * footprint.area


COURTYARD = shapely.box(10, -10, 30, 10) - shapely.box(15, -5, 25, 5)


def with_view(run, script, *arguments):
    house = leaf("building", COURTYARD, walkable=False)
    view = town_view(town(leaf("square", shapely.box(0, 0, 5, 5)), house))
    return run(
        f"""async ([bytes, ...rest]) => {{
            const view = await viewer.readView(new Uint8Array(bytes).buffer);
            return ({script})(view, ...rest);
        }}""",
        [list(view), *arguments],
    )


def test_the_page_unpacks_what_the_city_packed(run):
    [[outline, hole]] = with_view(
        run,
        """view => Array.from(viewer.unpack(view.buildings.shapes),
            ([rings]) => rings.map(ring => ring.map(({ x, y }) => [x, y])))""",
    )
    assert shapely.Polygon(outline, [hole]).equals(COURTYARD)


def test_a_view_of_another_version_is_refused(run):
    view = gzip.compress(b"\x81\xa7version\x63")
    script = "bytes => viewer.readView(new Uint8Array(bytes).buffer).catch(e => e.message)"
    assert "version 99" in run(script, list(view))


@pytest.mark.parametrize(
    ("end", "clearance", "hidden"),
    [
        pytest.param((40, 0, 2), 0.25, True, id="behind"),
        pytest.param((40, 0, 60), 1, False, id="over the roof"),
        pytest.param((0, 40, 2), 1, False, id="beside"),
        pytest.param((12.5, 0, 9), 0.8, False, id="a name on the roof"),
    ],
)
def test_the_skyline_knows_what_is_in_the_way(run, end, clearance, hidden):
    script = """(view, end) => {
        const [from, to] = [[0, 0, 2], end].map(point => new viewer.Vector3(...point));
        const skyline = new viewer.Skyline(view.buildings);
        return [skyline.clearance(from, to), skyline.hides(from, to)];
    }"""
    assert with_view(run, script, end) == [pytest.approx(clearance), hidden]


def halfway(run, before, after):
    """How someone is shown in the middle of the glide between two reports."""
    rows = np.zeros(2, MOTION_ROW)
    for column in before:
        rows[column] = before[column], after[column]
    return run(
        """rows => {
            const tracks = new viewer.Tracks();
            rows.forEach((row, step) => tracks.hear({ rows: new Uint8Array(row) }, 100 * step));
            tracks.advance(175);
            return tracks.of(0);
        }""",
        [list(row.tobytes()) for row in rows],
    )


def test_people_glide_turn_the_short_way_and_step_forwards(run):
    shown = halfway(
        run, {"x": 1, "heading": 3.0, "phase": 0.9}, {"x": 2, "heading": -3.0, "phase": 0.1}
    )
    assert [shown["x"], shown["heading"], shown["phase"]] == pytest.approx([1.5, math.pi, 1.0])


def test_someone_put_far_away_does_not_fly_there(run):
    assert halfway(run, {"x": 0}, {"x": 900})["x"] == 900


def test_a_streamed_pose_comes_changes_and_goes_without_a_jump(run):
    # The second quaternion has the other sign, and is only a little further round.
    turns = [[0, 0, math.sin(angle), math.cos(angle)] for angle in (0.2, math.pi + 0.4)]
    first, second = (list(np.rint(np.multiply(q, 32767)).astype("<i2").tobytes()) for q in turns)
    shown = run(
        """([first, second]) => {
            const poses = new viewer.Poses();
            const entry = bytes => ["Ann", { rotations: new Uint8Array(bytes), shift: [0, 0, 0] }];
            const news = { 0: [entry(first)], 400: [entry(second)], 800: [] };
            return Array.from({ length: 60 }, (_, frame) => {
                if (news[20 * frame]) poses.hear(new Map(news[20 * frame]), 20 * frame);
                const isChanging = poses.advance(20 * frame);
                const ann = poses.of("Ann");
                const angle = ann ? Math.atan2(ann.pose[5], ann.pose[6]) : 0.4;
                return [ann?.share ?? 0, angle, +isChanging];
            });
        }""",
        [first, second],
    )
    shares, angles, changing = np.transpose(shown)
    assert (shares[0], shares.max(), shares[-1], changing[-1]) == (0, 1, 0, 0)
    assert angles[[0, 39]] == pytest.approx([0.2, 0.4], abs=1e-3)
    assert max(np.abs(np.diff(shares)).max(), np.abs(np.diff(angles)).max()) < 0.07
