import gzip
from dataclasses import replace

import msgspec
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import LineString, Point, box

from support.towns import leaf, place, town
from townsfolk.city_db.building import build_city
from townsfolk.city_db.model import Feature
from townsfolk.city_db.view import town_view
from townsfolk.city_db.view.format import VERSION, TownView, pack_polygons
from townsfolk.scenes import DEMO_TOWN

SQUARE = leaf("square", box(0, 0, 10, 10))


def view_of(*envs, places=(), features=()):
    return read(town_view(replace(town(*envs, places=places), features=tuple(features))))


def read(data):
    return msgspec.msgpack.decode(gzip.decompress(data), type=TownView)


def rings_of(shapes):
    points = np.frombuffer(shapes.steps, "<i4").reshape(-1, 3).cumsum(axis=0) / 100
    return np.split(points, np.frombuffer(shapes.rings, "<i4").cumsum())[:-1]


def layer(layers, kind):
    return next(each for each in layers if each.kind == kind)


def points_of(layers, kind):
    return np.concatenate(rings_of(layer(layers, kind).shapes))


def building(shape, **properties):
    return replace(leaf("building", shape, walkable=False, id=shape.wkt), properties=properties)


def road(*points, level=0):
    properties = {"kind": "carriageway", "name": "Main Street"}
    return Feature(
        id="road", kind="way", level=level, shape=LineString(points), properties=properties
    )


def street(half_width=3.5, **crossing):
    """A road that runs north for 100 m, with a sidewalk on its east and a crossing halfway."""
    across = leaf("crossing", box(-half_width, 48, half_width, 52))
    return view_of(
        leaf("carriageway", box(-half_width, 0, half_width, 100) - across.shape, walkable=False),
        leaf("sidewalk", box(half_width, 0, half_width + 2, 100)),
        replace(across, properties={"z": 0.0, **crossing}),
        features=[road((0, 0), (0, 100))],
    )


@given(x=st.floats(-5e4, 5e4), y=st.floats(-5e4, 5e4), radius=st.floats(2, 500))
def test_polygons_are_packed_to_the_centimetre(x, y, radius):
    ring = Point(x, y).buffer(radius, quad_segs=3) - Point(x, y).buffer(radius / 2, quad_segs=2)
    outline, hole = (shapely.LinearRing(points) for points in rings_of(pack_polygons([ring])))
    assert outline.is_ccw
    assert not hole.is_ccw
    assert shapely.hausdorff_distance(shapely.Polygon(outline, [hole]), ring) < 0.008


def test_the_demo_town_has_all_its_parts_and_always_the_same_bytes():
    model = build_city(DEMO_TOWN)
    view = read(town_view(model))
    kinds = {each.kind for each in (*view.surfaces, *view.lines, *view.props)}
    assert kinds >= {"green", "water", "carriageway", "sidewalk", "crossing", "carriageway deck"}
    assert kinds >= {"kerb", "railing", "marking", "railway", "tree", "bench", "phone", "door"}
    assert {"Theatre", "Station", "High Street"} <= {label.text for label in view.labels}
    assert (view.version, view.credit) == (VERSION, model.credit)
    assert town_view(model) == town_view(model)


def test_a_town_with_nothing_but_a_square_has_a_view():
    view = view_of(SQUARE)
    assert [each.kind for each in view.surfaces] == ["square"]
    assert (view.lines, view.props, view.labels, view.buildings.heights) == ([], [], [], [])


def test_kerbs_line_the_road_but_leave_the_crossing_open():
    kerbs = shapely.MultiLineString(rings_of(layer(street().lines, "kerb").shapes))
    assert kerbs.equals(shapely.MultiLineString([[(3.5, 0), (3.5, 48)], [(3.5, 52), (3.5, 100)]]))


def test_only_a_marked_crossing_is_a_zebra_and_its_stripes_follow_the_road():
    assert layer(street(marked=True).surfaces, "crossing").headings == [90]
    assert "crossing" not in [each.kind for each in street(marked=False).surfaces]


def test_a_centre_line_needs_two_lanes_and_skips_the_crossing():
    dashes = points_of(street().lines, "marking")
    assert len(dashes) > 20
    assert (dashes[:, 0] == 0).all()
    assert (abs(dashes[:, 1] - 50) >= 2).all()
    assert "marking" not in [each.kind for each in street(half_width=2).lines]


def test_a_bridge_is_drawn_at_its_height_with_railings_on_the_outside():
    view = view_of(
        leaf("sidewalk", box(0, 3, 40, 5), level=1, z=4.5),
        leaf("carriageway", box(0, -3, 40, 3), level=1, walkable=False),
        features=[road((0, 0, 4.5), (40, 0, 4.5), level=1)],
    )
    for kind in ("sidewalk deck", "carriageway deck"):
        assert (points_of(view.surfaces, kind)[:, 2] == 4.5).all()
    railings = shapely.MultiLineString(rings_of(layer(view.lines, "railing").shapes))
    assert railings.covers(LineString([(0, 5), (40, 5)]))
    assert not railings.intersects(Point(20, 3))


def test_each_part_of_a_building_keeps_its_looks():
    parts = box(20, 0, 30, 10) | box(40, 0, 50, 10)
    drawn = view_of(
        SQUARE, building(parts, height=12.0, roof_shape="gabled", colour="red")
    ).buildings
    assert (drawn.heights, drawn.roofs) == ([12, 12], ["gabled", "gabled"])
    assert (drawn.wall_colours, drawn.roof_colours) == (["red", "red"], ["", ""])


def test_a_place_in_a_building_has_its_name_on_the_roof_and_a_door_in_the_wall():
    hall = building(box(10, 0, 30, 10), height=12.0)
    places = [place("Café", "cafe", (2, 2)), place("Odeon", "theatre", (9.5, 4), shape=hall.shape)]
    view = view_of(SQUARE, hall, places=places)
    assert [label.text for label in view.labels] == ["Odeon", "Café"]
    assert view.labels[0].at[2] > 12
    assert points_of(view.props, "door").tolist() == [[10, 4, 0]]
    assert abs(layer(view.props, "door").headings[0]) == 180


def test_a_wood_is_planted_clear_of_its_path():
    path, wood = leaf("path", box(0, 48, 100, 52)), box(0, 0, 100, 100)
    view = view_of(path, features=[Feature(id="wood", kind="wood", shape=wood)])
    trees = shapely.multipoints(points_of(view.props, "tree"))
    assert len(trees.geoms) > 50
    assert wood.covers(trees)
    assert trees.distance(path.shape) > 1


def test_a_stray_building_does_not_pull_the_camera_away():
    houses = [building(box(x, 20, x + 8, 28)) for x in (*range(0, 200, 10), 30_000)]
    focus = view_of(SQUARE, *houses).focus
    assert (focus.x, focus.radius) == pytest.approx((100, 100), abs=10)


def test_a_region_is_first_seen_at_its_largest_town_and_not_between_its_towns():
    starts = [*range(0, 100, 10), *range(5000, 5040, 10), *range(9000, 9080, 10)]
    focus = view_of(SQUARE, *(building(box(x, 20, x + 8, 28)) for x in starts)).focus
    assert (focus.x, focus.radius) == pytest.approx((50, 45), abs=10)
