"""The overlay against GEOS, on shapes that touch, nest and run along each other."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from townsfolk.city_db.passes.noding import GRID, noded
from townsfolk.city_db.passes.overlay import NO_LABEL, Overlay
from townsfolk.city_db.passes.shapes import array_of, edges_of

# Whole metres make shapes touch exactly; the rest makes them miss by less than the grid.
metres = st.builds(float.__add__, st.integers(-6, 6).map(float), st.sampled_from([0, 0, 0.003]))
hulls = st.lists(st.tuples(metres, metres), min_size=3, max_size=5).map(
    lambda points: shapely.MultiPoint(points).convex_hull
)
piles = st.lists(hulls.filter(lambda hull: hull.area > 0.2), min_size=1, max_size=7).map(array_of)


@settings(max_examples=60)
@given(piles)
def test_noded_edges_meet_only_at_their_ends(shapes):
    points, edges = noded(*edges_of(shapes))
    assert not (points % GRID).any()
    assert shapely.multilinestrings(shapely.linestrings(points[edges])).is_simple


@settings(max_examples=60)
@given(piles)
def test_each_shape_keeps_what_those_above_it_leave(shapes):
    overlay = Overlay(shapes)
    covers = shapely.intersects(shapes[:, None], overlay.spots)
    regions, labels = overlay.regions(np.where(covers.any(axis=0), covers.argmax(axis=0), NO_LABEL))
    assert shapely.is_valid(regions).all()
    assert shapely.coverage_is_valid(regions)
    for number, shape in enumerate(shapes):
        expected = shape - shapely.union_all(shapes[:number])
        area = shapely.area(regions[labels == number]).sum()
        assert area == pytest.approx(expected.area, abs=GRID * shapely.length(shapes).sum())


def test_islands_in_holes_and_holes_that_touch_their_shell():
    touching = shapely.Polygon([(0, 5), (2, 4), (2, 6)])
    shapes = array_of([shapely.box(5, 5, 6, 6), shapely.box(4, 4, 8, 8), touching])
    overlay = Overlay(np.append(shapes, shapely.box(0, 0, 10, 10)))
    is_odd = shapely.intersects(shapes[:, None], overlay.spots).sum(axis=0) % 2
    regions, _ = overlay.regions(np.where(is_odd, NO_LABEL, 0))
    assert shapely.is_valid(regions).all()
    assert sorted((part.area, len(part.interiors)) for part in regions) == [(1, 0), (82, 2)]
