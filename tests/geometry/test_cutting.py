from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import affinity, box

from support.meshes import littered_square
from townsfolk.geometry.cutting import MOST_GROWTH, Footprint, cut, mend
from townsfolk.geometry.mesh import WALL
from townsfolk.geometry.polygons import Patch, mesh_from_polygons
from townsfolk.geometry.surface import Surface


def slope(points):
    return points[:, 0] / 10


def ground(mesh):
    return shapely.union_all(shapely.polygons(mesh.vertices[mesh.triangles, :2]))


def wall_length(mesh):
    corners = mesh.vertices[mesh.triangles, :2]
    lengths = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
    return lengths[mesh.neighbours == WALL].sum()


def assert_sound(mesh):
    """Anticlockwise, without overlaps, and open wherever two triangles meet."""
    mesh.check()
    triangles = shapely.polygons(mesh.vertices[mesh.triangles, :2])
    assert shapely.is_ccw(shapely.get_exterior_ring(triangles)).all()
    whole = ground(mesh)
    assert shapely.area(triangles).sum() == pytest.approx(whole.area, abs=1e-6)
    assert wall_length(mesh) == pytest.approx(whole.length, abs=1e-6)


# Whole metres and right angles, so that footprints graze the mesh's own corners and edges.
numbers = st.integers(0, 60) | st.floats(0, 60)
sizes = st.integers(1, 12) | st.floats(0.1, 12)
footprints = st.builds(
    lambda x, y, width, depth, angle: affinity.rotate(box(x, y, x + width, y + depth), angle),
    *(numbers, numbers, sizes, sizes, st.sampled_from([0, 45]) | st.floats(0, 180)),
)


@settings(max_examples=30)
@given(st.integers(0, 5), st.lists(footprints, min_size=1, max_size=4), st.booleans())
def test_a_cut_takes_the_footprints_and_nothing_else(seed, shapes, one_by_one):
    whole, west = littered_square(seed), box(0, 0, 30, 60)
    mesh = old = mesh_from_polygons(
        [Patch(whole & west, env=1, z=slope), Patch(whole - west, env=2, z=slope)]
    )
    for batch in [[shape] for shape in shapes] if one_by_one else [shapes]:
        mesh = cut(mesh, [Footprint(shape) for shape in batch])
    assert_sound(mesh)
    taken = shapely.union_all(shapes)
    assert (ground(mesh) & taken).area < 1e-6
    assert (ground(old) - ground(mesh) - taken.buffer(2 * MOST_GROWTH)).area < 1e-6
    assert mesh.vertices[:, 2] == pytest.approx(slope(mesh.vertices), abs=0.002)
    middles = mesh.vertices[mesh.triangles].mean(axis=1)
    assert (mesh.envs == np.where(middles[:, 0] < 30, 1, 2)).all()
    assert Surface(mesh).pieces.max() + 1 == len(shapely.get_parts(ground(mesh)))


def test_a_wall_of_no_thickness_stays():
    mesh = mesh_from_polygons([Patch(box(0, 0, 5, 5), env=1), Patch(box(5, 0, 10, 5), env=2)])
    across = mesh.envs[mesh.neighbours] != mesh.envs[:, None]
    walled = replace(mesh, neighbours=np.where(across, WALL, mesh.neighbours).astype(np.int32))
    assert Surface(cut(walled, [Footprint(box(4, 2, 6, 3))])).pieces.max() == 1


def test_a_cut_goes_on_up_a_ramp_but_spares_the_bridge_above():
    ramp = Patch(box(10, 0, 20, 4), level=1, z=lambda points: (points[:, 0] - 10) / 2)
    bridge = Patch(box(7, -5, 9.5, 9), level=2, z=6.0)
    mesh = mesh_from_polygons([Patch(box(0, 0, 10, 4)), ramp, bridge])
    surface = Surface(cut(mesh, [Footprint(box(8, 1, 12, 2))]))
    areas = np.bincount(surface.levels, surface.areas)
    assert areas == pytest.approx([38, 38, 35], abs=0.02)
    assert surface.pieces.max() == 1


@given(st.floats(3, 17), st.floats(3, 17), st.floats(0, 180))
def test_a_hole_is_mended(x, y, angle):
    mesh = mesh_from_polygons([Patch(box(0, 0, 10, 20)), Patch(box(10, 0, 20, 20))])
    footprint = Footprint(affinity.rotate(box(x - 1, y - 0.3, x + 1, y + 0.3), angle))
    mended = mend(cut(mesh, [footprint]), footprint)
    assert_sound(mended)
    assert wall_length(mended) == pytest.approx(80)
