"""Small 3D scenes as text, and measures of what was read."""

from io import BytesIO

import numpy as np
from PIL import Image

from townsfolk.formats.scene import transformed
from townsfolk.formats.scene_reader import parse_scene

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
