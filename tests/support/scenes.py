"""Small 3D scenes as text, and measures of what was read."""

from io import BytesIO

import numpy as np
import pytest
import shapely
from PIL import Image

from townsfolk.city_db.building import build_city
from townsfolk.city_db.city import City
from townsfolk.city_db.options import Options
from townsfolk.formats.scene import transformed
from townsfolk.formats.scene_reader import parse_scene
from townsfolk.scenes.theatre.joinery import Look, box, group

HEADER = "#VRML V2.0 utf8\n"
CUBE = "Shape { geometry Box { size 1 1 1 } }"


def vrml(text, files=None):
    return parse_scene((HEADER + text).encode(), "test.wrl", (files or {}).get)


def xml(text, head=""):
    return f"<X3D><head>{head}</head><Scene>{text}</Scene></X3D>".encode()


def image(kind="PNG", mode="RGB", colour="red"):
    file = BytesIO()
    Image.new(mode, (2, 2), colour).save(file, kind)
    return file.getvalue()


def shapes(scene):
    return [shape for placed in scene.walk() for shape in placed.path[-1].shapes]


def names(scene):
    return [placed.path[-1].name for placed in scene.walk() if placed.path[-1].name]


def corners(scene):
    """(T, 3, 3) in the scene's frame."""
    found = [
        transformed(shape.positions, matrix)[shape.triangles]
        for path, matrix in scene.walk()
        for shape in path[-1].shapes
    ]
    return np.concatenate([np.empty((0, 3, 3)), *found])


def bounds(scene):
    points = corners(scene).reshape(-1, 3)
    return [*points.min(axis=0).round(6), *points.max(axis=0).round(6)]


def facing(scene):
    """Each triangle's normal, as long as its area."""
    a, b, c = np.moveaxis(corners(scene), 1, 0)
    return np.cross(b - a, c - a) / 2


def volume(scene):
    """Positive if the triangles close a solid and face outwards."""
    return np.linalg.det(corners(scene) + np.array([3, 5, 7])).sum() / 6


def block(name, x, y, z):
    """A box between limits in the city's frame, as a node of that name."""
    shape = box(Look("cccccc"), x, y, z)
    return group(name, shape) if name else shape


def built(folder, *nodes, **options):
    """The city of some VRML nodes."""
    path = folder / "test.wrl"
    path.write_text(HEADER + "\n".join(nodes), "utf-8")
    return City(build_city(path, options=Options(**options)))


def walk(city, start, end):
    origin = city.find(start).position
    return city.route(origin, city.find(end, origin).position)


def check_tiling(model):
    """The leaves of a level do not overlap, cover the ground, and hold their triangles."""
    model.mesh.check()
    ids = [env.id for env in model.envs]
    assert len(set(ids)) == len(ids)
    assert all(env.parent in ids[:row] for row, env in enumerate(model.envs) if row)
    parents = {env.parent for env in model.envs}
    leaves = [env for env in model.envs if env.id not in parents]
    for level in {leaf.level for leaf in leaves}:
        outlines = [leaf.shape for leaf in leaves if leaf.level == level]
        assert shapely.is_valid(outlines).all()
        whole = shapely.union_all(outlines).area
        assert shapely.area(outlines).sum() == pytest.approx(whole, abs=1e-4)
        assert level != 0 or whole == pytest.approx(model.envs[0].shape.area, abs=1e-4)
    middles = model.mesh.vertices[model.mesh.triangles, :2].mean(axis=1)
    owners = [model.envs[row] for row in model.mesh.envs]
    assert shapely.dwithin([env.shape for env in owners], shapely.points(middles), 1e-3).all()
    assert [env.level for env in owners] == model.mesh.levels.tolist()
    assert not parents & {env.id for env in owners}
