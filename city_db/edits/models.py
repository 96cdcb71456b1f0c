"""The 3D models of objects: a few that are built in, and those of users' files."""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely

from townsfolk.city_db.model import Place
from townsfolk.formats.body import Material
from townsfolk.formats.files import Fetch
from townsfolk.formats.scene import Scene, SceneNode, Shape, transformed
from townsfolk.formats.scene_reader import parse_scene
from townsfolk.formats.scene_writer import write_scene
from townsfolk.formats.values import FormatError, Vector
from townsfolk.protocols.errors import TownsfolkError

HEADROOM = 2.0  # m; people walk under whatever is higher
THINNEST = 0.1  # m; a flat thing, such as a poster, takes this much ground
SIZES = 0.05, 60.0  # m along the longest side; beyond them a file is not in metres


class Model(NamedTuple):
    """It stands on y = 0 with the middle of its footprint at the origin, and faces +z."""

    glb: bytes
    outline: tuple[tuple[float, float], ...]  # m ahead and to the left
    notes: tuple[str, ...] = ()


def read_model(data: bytes, name: str, fetch: Fetch | None = None) -> Model:
    """The model of a VRML, X3D or glTF file."""
    try:
        return _model(parse_scene(data, name, fetch), name)
    except FormatError as error:
        raise TownsfolkError(str(error)) from None


def _model(scene: Scene, name: str) -> Model:
    parts = [
        transformed(shape.positions, matrix)[shape.triangles]
        for path, matrix in scene.walk()
        for shape in path[-1].shapes
    ]
    corners = np.concatenate([np.empty((0, 3, 3)), *parts])
    if not len(corners):
        raise FormatError(f"{name} has no surfaces to show. Export it with its meshes.")
    size = float(np.ptp(corners.reshape(-1, 3), axis=0).max())
    if not SIZES[0] <= size <= SIZES[1]:
        raise FormatError(
            f"{name} is {size:.3g} m across, and an object may be {SIZES[0]:g} to {SIZES[1]:g} m. "
            "Export it in metres."
        )
    floor = corners[..., 1].min()
    low = corners[corners[..., 1].min(axis=1) < floor + HEADROOM].reshape(-1, 3)
    hull = shapely.convex_hull(shapely.linestrings(low[:, [2, 0]]))
    if shapely.minimum_width(hull).length < THINNEST:
        hull = hull.buffer(THINNEST / 2, cap_style="square", join_style="mitre")
    hull = hull.simplify(0.02)
    ahead, left = hull.centroid.x, hull.centroid.y
    matrix = np.eye(4)
    matrix[:3, 3] = -left, -floor, -ahead
    outline = (shapely.get_coordinates(hull)[:-1] - (ahead, left)).round(3).tolist()
    glb = write_scene(Scene(root=SceneNode(matrix=matrix, children=(scene.root,))))
    return Model(glb, tuple((x, y) for x, y in outline), scene.notes)


_WOOD, _IRON, _GLASS = (0.62, 0.42, 0.25), (0.22, 0.24, 0.27), (0.66, 0.8, 0.86)
_RED, _WHITE, _GREEN = (0.78, 0.16, 0.14), (0.95, 0.94, 0.9), (0.4, 0.62, 0.25)

# Boxes: the colour, the size, and the middle.
_BUILT_IN: dict[str, list[tuple[Vector, Vector, Vector]]] = {
    "bench": [
        (_WOOD, (1.7, 0.06, 0.5), (0, 0.44, 0)),
        (_WOOD, (1.7, 0.32, 0.05), (0, 0.72, -0.225)),
        *((_IRON, (0.06, 0.41, 0.44), (x, 0.205, 0)) for x in (-0.72, 0.72)),
        *((_IRON, (0.06, 0.2, 0.04), (x, 0.5, -0.22)) for x in (-0.72, 0.72)),
    ],
    "phone": [
        (_RED, (0.9, 2.2, 0.9), (0, 1.1, 0)),
        (_RED, (1.0, 0.14, 1.0), (0, 2.27, 0)),
        (_GLASS, (0.66, 1.3, 0.92), (0, 1.3, 0)),
        (_GLASS, (0.92, 1.3, 0.66), (0, 1.3, 0)),
    ],
    "stall": [
        (_WOOD, (2.4, 0.85, 1.2), (0, 0.425, 0)),
        *((c, (0.6, 0.14, 0.7), (x, 0.92, 0.1)) for c, x in ((_GREEN, -0.7), (_RED, 0.1))),
        *((_IRON, (0.05, 1.4, 0.05), (x, 1.55, z)) for x, z in product((-1.15, 1.15), (-0.5, 0.5))),
        *(((_RED, _WHITE)[n % 2], (0.4, 0.12, 1.9), (0.4 * n, 2.3, 0.15)) for n in range(-3, 4)),
    ],
    "barrier": [
        *(((_RED, _WHITE)[n % 2], (0.4, 0.25, 0.04), (0.4 * n, 0.9, 0)) for n in range(-2, 3)),
        *((_IRON, (0.05, 0.78, 0.05), (x, 0.39, 0)) for x in (-0.9, 0.9)),
        *((_IRON, (0.2, 0.08, 0.4), (x, 0.04, 0)) for x in (-0.9, 0.9)),
    ],
}
BUILT_IN = tuple(_BUILT_IN)
_FACES = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)


@cache
def built_in(kind: str) -> Model:
    corners = np.array(list(product((-0.5, 0.5), repeat=3)))
    triangles = np.array(_FACES)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    shapes = tuple(
        Shape(positions=corners * size + middle, triangles=triangles, material=Material(colour=rgb))
        for rgb, size, middle in _BUILT_IN[kind]
    )
    return _model(Scene(root=SceneNode(shapes=shapes)), kind)


def is_furniture(place: Place) -> bool:
    """Whether it is one of the map's own benches or phones, which a build has made an object."""
    return bool(place.properties.get("furniture")) and "model" not in place.properties


def model_of(place: Place) -> str:
    """The name of the model that shows an object. What has none cannot be moved."""
    if name := place.properties.get("model") or place.properties.get("furniture"):
        return str(name)
    raise TownsfolkError(
        f"{place.name or place.id} is a fixed part of the scene, and cannot be moved, turned or "
        "removed. Change it in the scene's file, and build again."
    )
