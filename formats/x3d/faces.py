"""Turns a geometry node into triangles, by way of the IndexedFaceSet that it amounts to."""

import numpy as np

from townsfolk.formats import limits
from townsfolk.formats.scene import Shape, unit
from townsfolk.formats.values import Floats, FormatError, Indices
from townsfolk.formats.x3d.nodes import Node
from townsfolk.formats.x3d.polygons import smooth_normals, triangulate
from townsfolk.formats.x3d.solids import FACE_SETS


def read_geometry(node: Node, *, textured: bool) -> Shape | None:
    """A node's triangles, without a material. None for lines, points, text or no faces."""
    if node.type not in FACE_SETS:
        return None
    node = FACE_SETS[node.type](node)
    coordinate = node.node("coord")
    if coordinate is None or not len(points := coordinate.rows("point", 3)):
        return None
    faces = _Faces(node, points)
    if not len(faces.corners):
        return None
    normals = faces.attribute("normal", "vector", 3)
    if normals is None and (crease := node.angle("creaseAngle")) > 0:
        normals = smooth_normals(points, faces.sources.reshape(-1, 3), crease)
    rgba = (colour := node.node("color")) is not None and colour.type == "ColorRGBA"
    colours = faces.attribute("color", "color", 4 if rgba else 3)
    mapping = faces.attribute("texCoord", "point", 2) if textured else None
    if mapping is None and textured:
        mapping = _default_mapping(points)[faces.sources]
    columns = [part for part in (normals, colours, mapping) if part is not None]
    keys = np.column_stack([faces.sources, *columns]).round(6) + 0.0
    rows = np.ascontiguousarray(keys).view(f"V{keys.itemsize * keys.shape[1]}").ravel()
    _, kept, vertices = np.unique(rows, return_index=True, return_inverse=True)
    return Shape(
        positions=points[faces.sources[kept]],
        triangles=vertices.reshape(-1, 3).astype(np.int64),
        normals=None if normals is None else unit(normals[kept]),
        colours=None if colours is None else colours[kept, :3].clip(0, 1),
        texture_coordinates=None if mapping is None else mapping[kept],
        sources=faces.sources[kept],
    )


class _Faces:
    """The corners of a face set's triangles, three in a row for each."""

    def __init__(self, node: Node, points: Floats) -> None:
        self._node = node
        index = node.indices("coordIndex")
        if len(index) > 4 * limits.MAX_TRIANGLES:
            raise node.error(f"there are more than {limits.MAX_TRIANGLES:,} triangles.")
        if len(index) and index.max() >= len(points):
            raise node.error(
                f"{node.type} uses point {index.max()}, but has only {len(points)} points, "
                "counted from 0. Correct its indices."
            )
        ends = np.append(np.flatnonzero(index < 0), len(index))
        starts = np.append(0, ends[:-1] + 1)
        used = ends > starts
        try:
            triangles, faces = triangulate(
                points[index.clip(0)], starts[used], (ends - starts)[used]
            )
        except FormatError as error:
            raise node.error(str(error)) from error
        self.corners = (triangles if node.flag("ccw", True) else triangles[:, ::-1]).ravel()
        self.sources: Indices = index[self.corners]
        self._faces = np.repeat(faces, 3)

    def attribute(self, field: str, values_field: str, width: int) -> Floats | None:
        """A value for each corner. Like browsers, this ignores a list that is too short."""
        holder = self._node.node(field)
        if holder is not None and holder.type == "MultiTextureCoordinate":
            holder = holder.node("texCoord")
        if holder is None:
            return None
        values, index = holder.rows(values_field, width), self._node.indices(f"{field}Index")
        by_corner = self._node.flag(f"{field}PerVertex", True)
        if not len(index):
            chosen = self.sources if by_corner else self._faces
        elif (slots := self.corners if by_corner else self._faces).max() < len(index):
            chosen = index[slots]
        else:
            return None
        return values[chosen] if chosen.min() >= 0 and chosen.max() < len(values) else None


def _default_mapping(points: Floats) -> Floats:
    """The standard lays the image along the two longest sides of the bounding box."""
    sides = np.ptp(points, axis=0)
    axes = np.argsort(-sides, kind="stable")[:2]
    return np.asarray((points - points.min(axis=0))[:, axes] / (sides.max() or 1))
