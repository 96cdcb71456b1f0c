import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import box

from support.meshes import littered_square
from support.towns import at
from townsfolk.geometry.polygons import Patch, mesh_from_polygons
from townsfolk.geometry.surface import NOWHERE, Surface


@pytest.fixture(scope="module")
def flyover():
    """A street, a ramp from it to a deck above it, and an island 80 km away."""
    patches = [
        Patch(box(0, 0, 10, 10)),
        Patch(box(10, 0, 20, 2), level=1, z=lambda points: (points[:, 0] - 10) / 2),
        Patch(box(20, 0, 22, 10), level=1, z=5),
        Patch(box(10, 4, 30, 6)),
        Patch(box(20_000, 80_000, 20_002, 80_002)),
    ]
    return Surface(mesh_from_polygons(patches))


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_queries_agree_with_shapely(seed):
    shape, rng = littered_square(seed), np.random.default_rng(seed)
    surface = Surface(mesh_from_polygons([Patch(shape)]))
    points = np.concatenate([rng.uniform(-20, 80, (150, 2)), shapely.get_coordinates(shape)])
    gaps = shapely.distance(shape, shapely.points(points))
    assert ((surface.locate(points) != NOWHERE) == (gaps < 1e-6)).all()
    spots = np.array([surface.nearest(x, y).point for x, y in points])
    assert np.linalg.norm(spots - points, axis=1) == pytest.approx(gaps, abs=1e-6)
    inside = points[:150][gaps[:150] == 0]
    for a, b in zip(inside, np.roll(inside, 1, axis=0), strict=True):
        assert surface.in_sight(at(*a), at(*b)) == shape.covers(shapely.LineString([a, b]))


def test_sight_grazes_corners_and_runs_along_walls():
    shape = box(0, 0, 9, 9) - box(2, 4, 3, 6) - box(6, 2, 7, 4)
    surface = Surface(mesh_from_polygons([Patch(shape)]))
    assert surface.in_sight(at(0, 4), at(9, 4))
    assert surface.in_sight(at(0, 0), at(9, 0))
    assert not surface.in_sight(at(0, 4.01), at(9, 4.01))


def test_sight_follows_a_ramp_but_not_through_a_deck(flyover):
    assert flyover.in_sight(at(1, 1), at(21, 1, 1, 5))
    assert flyover.in_sight(at(1, 5), at(21, 5))
    assert not flyover.in_sight(at(1, 5), at(21, 5, 1, 5))


def test_heights_are_those_of_the_level(flyover):
    heights = flyover.heights([(21, 5), (21, 5), (14, 1), (14, 1)], [0, 1, 1, 0])
    assert heights == pytest.approx([0, 5, 2, np.nan], nan_ok=True)


def test_a_stale_level_at_the_foot_of_a_ramp_is_mended(flyover):
    assert flyover.under(at(10.2, 1, 0, 0.1))[1:] == pytest.approx((1, 10.2, 1, 0.1))


def test_the_nearest_point_can_be_limited(flyover):
    assert flyover.nearest(20_001, 80_001, piece=0).point == (22, 10)
    assert flyover.nearest(20_001, 80_001, piece=1).point == (20_001, 80_001)
    assert flyover.nearest(-5, 5, within=4) is None


def test_points_that_are_no_numbers_are_nowhere(flyover):
    assert flyover.locate([(np.nan, 1), (np.inf, 1e300)]).tolist() == [NOWHERE, NOWHERE]
    assert flyover.nearest(1e300, 0, within=1) is None
