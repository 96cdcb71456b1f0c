"""Each kind of geometry node as the IndexedFaceSet that it amounts to."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from townsfolk.formats import limits
from townsfolk.formats.scene import unit
from townsfolk.formats.values import Floats, Indices
from townsfolk.formats.x3d.nodes import Node, Value

SIDES = 24  # of a round shape
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float64)
# Across and up on each side of a Box, as its image is seen from outside.
_BOX_SIDES = (
    ((1, 0, 0), (0, 1, 0)),
    ((-1, 0, 0), (0, 1, 0)),
    ((0, 0, -1), (0, 1, 0)),
    ((0, 0, 1), (0, 1, 0)),
    ((1, 0, 0), (0, 0, -1)),
    ((1, 0, 0), (0, 0, 1)),
)


def _face_set(
    node: Node,
    faces: list[Indices],
    points: ArrayLike | None = None,
    mapping: ArrayLike | None = None,
    **fields: Value,
) -> Node:
    """`node` with these faces, given as tables of equally long rows. Its own mapping wins."""

    def holder(values: ArrayLike) -> Value:
        return (replace(node, fields={"point": np.asarray(values, np.float64).ravel()}),)

    if points is not None:
        fields["coord"] = holder(points)
    if mapping is not None and not node.node("texCoord"):
        fields["texCoord"] = holder(mapping)
    ended = [np.pad(table, ((0, 0), (0, 1)), constant_values=-1).ravel() for table in faces]
    fields["coordIndex"] = np.concatenate([np.empty(0), *ended])
    return replace(node, fields=node.fields | fields)


def _quads(node: Node, rows: int, columns: int) -> Indices:
    """The cells of a grid of points that is stored row by row."""
    if 2 * rows * columns > limits.MAX_TRIANGLES:
        raise node.error(f"this {node.type} has more than {limits.MAX_TRIANGLES:,} triangles.")
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return np.asarray(first + np.array([0, 1, columns + 1, columns]))


def _grid(across: Floats, along: Floats) -> Floats:
    return np.stack(np.meshgrid(across, along), axis=-1).reshape(-1, 2)


def _box(node: Node) -> Node:
    sides = np.array(_BOX_SIDES, np.float64)
    points = (2 * _SQUARE - 1) @ sides + np.cross(sides[:, 0], sides[:, 1])[:, None]
    size = node.vector("size", 2, 2, 2)
    return _face_set(node, [np.arange(24).reshape(6, 4)], points * size / 2, [_SQUARE] * 6)


def _rectangle(node: Node) -> Node:
    points = np.pad((_SQUARE - 0.5) * node.vector("size", 2, 2), ((0, 0), (0, 1)))
    return _face_set(node, [np.arange(4)[None]], points, _SQUARE)


def _turned(node: Node, radii: Floats, heights: Floats, *, bottom: bool, top: bool) -> Node:
    """A shape turned about y. Its image starts at the back and runs anticlockwise from above."""
    share = np.linspace(0, 1, SIDES + 1)
    circle = -np.stack([np.sin(2 * np.pi * share), 0 * share, np.cos(2 * np.pi * share)], axis=1)
    rings = radii[:, None, None] * circle + heights[:, None, None] * (0, 1, 0)
    points, mapping = [*rings], [_grid(share, np.linspace(0, 1, len(radii)))]
    faces = [_quads(node, len(radii), SIDES + 1)] if node.flag("side", True) else []
    for wanted, ring, way in ((bottom, rings[0], -1), (top, rings[-1], 1)):
        if wanted:
            faces.append((sum(map(len, points)) + np.arange(SIDES)[::way])[None])
            points.append(ring)
            mapping.append(0.5 + circle[:, ::2] * (0.5, -0.5 * way))
    crease = np.array([1 / node.source.radians])
    return _face_set(node, faces, np.vstack(points), np.vstack(mapping), creaseAngle=crease)


def _sphere(node: Node) -> Node:
    angles, radius = np.linspace(0, np.pi, SIDES // 2 + 1), node.number("radius", 1)
    return _turned(node, radius * np.sin(angles), -radius * np.cos(angles), bottom=False, top=False)


def _cylinder(node: Node) -> Node:
    radii, heights = np.full(2, node.number("radius", 1)), _ends(node)
    return _turned(
        node, radii, heights, bottom=node.flag("bottom", True), top=node.flag("top", True)
    )


def _cone(node: Node) -> Node:
    radii = np.array([node.number("bottomRadius", 1), 0])
    return _turned(node, radii, _ends(node), bottom=node.flag("bottom", True), top=False)


def _ends(node: Node) -> Floats:
    return np.array([-0.5, 0.5]) * node.number("height", 2)


def _elevation_grid(node: Node) -> Node:
    columns, rows = (int(node.number(name, 0)) for name in ("xDimension", "zDimension"))
    heights = node.numbers("height")
    if min(columns, rows) < 2:
        return _face_set(node, [])
    if len(heights) < rows * columns:
        raise node.error(f"a grid of {columns} by {rows} has only {len(heights)} heights.")
    cells = _grid(np.arange(columns, dtype=float), np.arange(rows, dtype=float))
    x, z = (cells * (node.number("xSpacing", 1), node.number("zSpacing", 1))).T
    points = np.stack([x, heights[: rows * columns], z], axis=1)
    faces = _quads(node, rows, columns)[:, ::-1]
    return _face_set(node, [faces], points, cells / (columns - 1, rows - 1))


def _extrusion(node: Node) -> Node:
    section = node.rows("crossSection", 2, (1, 1, 1, -1, -1, -1, -1, 1, 1, 1))
    spine = node.rows("spine", 3, (0, 0, 0, 0, 1, 0))
    if min(len(section), len(spine)) < 2:
        return _face_set(node, [])
    faces = [_quads(node, len(spine), len(section))]
    scales = node.rows("scale", 2) if len(node.numbers("scale")) else np.ones((1, 2))
    turns = node.rotations("orientation").as_matrix()
    steps = np.arange(len(spine))
    flat = np.insert(section * scales[steps.clip(max=len(scales) - 1), None], 1, 0, axis=2)
    frames = _spine_frames(spine) @ turns[steps.clip(max=len(turns) - 1)]
    rings = flat @ frames.transpose(0, 2, 1) + spine[:, None]
    points, mapping = [*rings], [_grid(_shares(section), _shares(spine))]
    outline = np.arange(len(section) - int((section[0] == section[-1]).all()))
    for cap, ring, way in (("beginCap", rings[0], -1), ("endCap", rings[-1], 1)):
        if node.flag(cap, True):
            faces.append((sum(map(len, points)) + outline[::way])[None])
            points.append(ring)
            mapping.append((section - section.min(axis=0)) / (np.ptp(section, axis=0).max() or 1))
    return _face_set(node, faces, np.vstack(points), np.vstack(mapping))


def _shares(line: Floats) -> Floats:
    lengths = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
    return np.asarray(lengths / (lengths[-1] or 1))


def _spine_frames(spine: Floats) -> Floats:
    """(N, 3, 3) whose columns are the axes of the standard's spine-aligned cross-section planes."""
    moved = np.append(True, np.diff(spine, axis=0).any(axis=1))
    line = spine[moved]  # points that coincide share a plane
    if len(line) < 2:
        return np.tile(np.eye(3), (len(spine), 1, 1))
    closed = (line[0] == line[-1]).all()
    before = np.vstack([line[-2 if closed else 0], line[:-1]])
    after = np.vstack([line[1:], line[1 if closed else -1]])
    y, z = unit(after - before), np.cross(unit(after - line), unit(before - line))
    bent = np.linalg.norm(z, axis=1) > 1e-9
    if not bent.any():
        turn = Rotation.align_vectors(line[1] - line[0], (0, 1, 0))[0]
        return np.tile(turn.as_matrix(), (len(spine), 1, 1))
    last = z[bent.argmax()]
    for index in range(len(line)):
        last = z[index] = (z[index] * (-1 if z[index] @ last < 0 else 1)) if bent[index] else last
    z = unit(z)
    return np.asarray(np.stack([unit(np.cross(y, z)), y, z], axis=2)[moved.cumsum() - 1])


def _index(node: Node) -> Indices:
    """The points of a triangle or quad set in order, with -1 after each strip or fan."""
    if node.type.startswith("Indexed"):
        return node.indices("index")
    coordinate = node.node("coord")
    index = np.arange(len(coordinate.rows("point", 3)) if coordinate else 0)
    ends = np.append(node.indices("stripCount"), node.indices("fanCount")).clip(0).cumsum()
    return np.insert(index[: ends[-1]], ends[ends < len(index)], -1) if len(ends) else index


def _smoothed(node: Node, faces: Indices) -> Node:
    crease = np.array([node.flag("normalPerVertex", True) * 4 / node.source.radians])
    return _face_set(node, [faces], creaseAngle=crease, colorPerVertex=np.ones(1))


def _separate(node: Node, corners: int) -> Node:
    index = _index(node)
    index = index[index >= 0]
    return _smoothed(node, index[: len(index) // corners * corners].reshape(-1, corners))


def _joined(node: Node, *, fan: bool) -> Node:
    index = _index(node)
    at = np.arange(len(index))
    start = np.maximum.accumulate(np.where(index < 0, at + 1, 0))
    last = at[at - start >= 2]
    odd = 0 if fan else (last - start[last]) % 2
    first = start[last] if fan else last - 2 + odd
    return _smoothed(node, index[np.stack([first, last - 1 - odd, last], axis=1)])


FACE_SETS: dict[str, Callable[[Node], Node]] = {
    "IndexedFaceSet": lambda node: node,
    "Box": _box,
    "Rectangle2D": _rectangle,
    "Sphere": _sphere,
    "Cylinder": _cylinder,
    "Cone": _cone,
    "ElevationGrid": _elevation_grid,
    "Extrusion": _extrusion,
    **dict.fromkeys(("TriangleSet", "IndexedTriangleSet"), partial(_separate, corners=3)),
    **dict.fromkeys(("QuadSet", "IndexedQuadSet"), partial(_separate, corners=4)),
    **dict.fromkeys(("TriangleFanSet", "IndexedTriangleFanSet"), partial(_joined, fan=True)),
    **dict.fromkeys(("TriangleStripSet", "IndexedTriangleStripSet"), partial(_joined, fan=False)),
}
