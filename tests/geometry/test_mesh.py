from dataclasses import fields, replace

import numpy as np
import pytest
from shapely import Polygon, box

from townsfolk.geometry.mesh import Mesh, MeshError
from townsfolk.geometry.polygons import Patch, mesh_from_polygons
from townsfolk.geometry.surface import Surface

MESH = mesh_from_polygons([Patch(box(0, 0, 4, 4), 3), Patch(box(4, 1, 8, 2), 5, level=-1)])
DATA = MESH.to_bytes()


@pytest.mark.parametrize("mesh", [replace(MESH, revision=7), mesh_from_polygons([])])
def test_bytes_give_the_mesh_back(mesh):
    copy = Mesh.from_bytes(mesh.to_bytes())
    for field in fields(Mesh):
        expected = getattr(mesh, field.name)
        np.testing.assert_array_equal(getattr(copy, field.name), expected, strict=True)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<html>", "not a walking mesh"),
        (DATA[:6] + b"\x09" + DATA[7:], "has format 9"),
        (DATA[:-3], "cut short"),
        (DATA[:-1] + bytes([DATA[-1] ^ 1]), "damaged"),
        (replace(MESH, triangles=MESH.triangles + 1).to_bytes(), "missing vertex"),
        (replace(MESH, neighbours=MESH.neighbours * 0).to_bytes(), "one side only"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_bytes_are_refused(data, cause):
    with pytest.raises(MeshError, match=cause):
        Mesh.from_bytes(data)


@pytest.mark.parametrize(("z", "pieces"), [(0, 1), (3, 2)])
def test_polygons_join_along_part_of_a_slanting_edge_at_one_height(z, pieces):
    below = Polygon([(0, 0), (9, 0), (9, 7)])
    above = Polygon([(2, 14 / 9), (5, 35 / 9), (1, 6)])
    surface = Surface(mesh_from_polygons([Patch(below), Patch(above, z=z)]))
    assert surface.pieces.max() + 1 == pieces
    assert surface.areas.sum() == pytest.approx(below.area + above.area, abs=0.01)


def test_a_polygon_that_crosses_itself_is_refused():
    with pytest.raises(MeshError, match="Self-intersection"):
        mesh_from_polygons([Patch(Polygon([(0, 0), (1, 1), (1, 0), (0, 1)]))])
