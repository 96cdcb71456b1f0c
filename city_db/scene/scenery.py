"""A scene's own looks, as a GLB with one mesh for each material, so that it is quick to draw."""

import zlib
from collections import defaultdict
from dataclasses import replace

import numpy as np

from townsfolk.city_db.scene.labels import Role
from townsfolk.city_db.scene.parts import Piece
from townsfolk.city_db.scene.site import Site
from townsfolk.formats.body import Material
from townsfolk.formats.scene import Scene, SceneNode, Shape, transformed, unit
from townsfolk.formats.scene_writer import write_scene
from townsfolk.geometry.compiled import Floats
from townsfolk.geometry.frames import to_y_up

DOOR_OPACITY = 0.45  # doors do not swing, so they are drawn as something to walk through
# Muted colours for lost textures, so that such a scene is not all white.
STAND_INS = (
    (0.80, 0.75, 0.64),
    (0.66, 0.62, 0.56),
    (0.72, 0.58, 0.47),
    (0.62, 0.68, 0.58),
    (0.60, 0.65, 0.70),
    (0.76, 0.68, 0.60),
    (0.55, 0.52, 0.49),
)
_OPTIONAL = ("normals", "colours", "texture_coordinates")


def make_scenery(site: Site) -> bytes:
    """In metres and y up, round the city's origin."""
    middle = site.layout.corners.mean(axis=(0, 1)).round()  # 32 bits are too few for far corners
    alike = defaultdict(list)
    for piece in site.layout.pieces:
        if not piece.part.inside(Role.HIDDEN):
            shape = _placed(piece, middle)
            shape = replace(shape, material=_look(shape.material, is_door=site.in_door(piece.part)))
            alike[shape.material, *(getattr(shape, n) is None for n in _OPTIONAL)].append(shape)
    matrix = np.eye(4)
    matrix[:3, 3] = to_y_up(middle)
    root = SceneNode(matrix=matrix, shapes=tuple(map(_joined, alike.values())))
    return write_scene(Scene(root=root, title=site.name))


def _look(material: Material, *, is_door: bool) -> Material:
    if material.lost_texture and np.ptp(material.colour) < 0.1:  # the texture was all its colour
        tone = STAND_INS[zlib.crc32(material.lost_texture.encode()) % len(STAND_INS)]
        red, green, blue = np.multiply(tone, max(*material.colour, 0.8)).tolist()
        material = replace(material, colour=(red, green, blue))
    return replace(material, opacity=min(material.opacity, DOOR_OPACITY)) if is_door else material


def _placed(piece: Piece, middle: Floats) -> Shape:
    shape, linear = piece.shape, piece.matrix[:3, :3]
    normals = shape.normals
    return replace(
        shape,
        positions=to_y_up(transformed(shape.positions, piece.matrix) - middle),
        triangles=shape.triangles[:, ::-1] if np.linalg.det(linear) < 0 else shape.triangles,
        normals=None if normals is None else to_y_up(unit(normals @ np.linalg.pinv(linear))),
    )


def _joined(shapes: list[Shape]) -> Shape:
    starts = np.cumsum([0, *(len(shape.positions) for shape in shapes)])
    present = [name for name in ("positions", *_OPTIONAL) if getattr(shapes[0], name) is not None]
    return Shape(
        triangles=np.vstack([s.triangles + n for s, n in zip(shapes, starts, strict=False)]),
        material=shapes[0].material,
        **{name: np.vstack([getattr(shape, name) for shape in shapes]) for name in present},
    )
