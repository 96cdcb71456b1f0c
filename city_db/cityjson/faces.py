"""The faces of a city object's geometry, and what they look like from above."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.passes.shapes import Vector, array_of, polygonal, polygons

_DEPTHS = {  # of the lists round each face
    "MultiSurface": 1,
    "CompositeSurface": 1,
    "Solid": 2,
    "MultiSolid": 3,
    "CompositeSolid": 3,
}
_UPRIGHT = 1e-3  # of its outline's length squared; a face with less area from above is a wall
_STRAIGHT = 1e-5  # of an outline's length; corners that stand out less are dropped


class Face(NamedTuple):
    """A flat polygon in space."""

    rings: list[Vector]  # (N, 3) each, the outer one first
    semantics: dict[str, Any]  # `type` and attributes; empty if the file gives none


def best_geometry(geometries: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The one with faces and the highest level of detail, short of an interior's."""

    def merit(geometry: dict[str, Any]) -> tuple[bool, float]:
        detail = float(geometry.get("lod", 0))
        return geometry["type"] in _DEPTHS, detail if detail < 4 else 0.5

    return max(geometries, key=merit, default={"type": ""})


def faces_of(geometry: dict[str, Any], vertices: Vector) -> list[Face]:
    """The faces of a surface or a solid. Other geometries have none."""
    if geometry["type"] not in _DEPTHS:
        return []
    semantics = geometry.get("semantics") or {}
    surfaces = semantics.get("surfaces") or []
    nested = _flattened(geometry["boundaries"], semantics.get("values"), _DEPTHS[geometry["type"]])
    return [
        Face(
            [vertices[ring] for ring in rings if len(ring) > 2],
            {} if value is None else surfaces[value],
        )
        for rings, value in nested
        if rings and len(rings[0]) > 2
    ]


def _flattened(boundaries: list[Any], values: Any, depth: int) -> Iterator[tuple[Any, Any]]:
    """Each face with its value. A null stands for all the values within it."""
    for number, item in enumerate(boundaries):
        value = values[number] if values and number < len(values) else None
        if depth == 1:
            yield item, value
        else:
            yield from _flattened(item, value, depth - 1)


def from_above(faces: Sequence[Face]) -> BaseGeometry:
    """The land that the faces cover."""
    flat = array_of(
        shapely.Polygon(outer[:, :2], [hole[:, :2] for hole in holes])
        for outer, *holes in (face.rings for face in faces)
        if len({(x, y) for x, y, _ in outer.tolist()}) > 2  # most walls are lines from above
    )
    mended = shapely.make_valid(flat[shapely.area(flat) > 0], method="structure")
    whole = polygons(shapely.union_all(mended))
    largest = max((part.area for part in whole), default=0.0)
    solid = [p for p in whole if p.area == largest or p.area > _UPRIGHT * p.length**2]
    shape = polygonal(shapely.MultiPolygon(solid))
    return shape.simplify(_STRAIGHT * shape.length)


def heights_of(faces: Sequence[Face]) -> Vector:
    """The z of every corner."""
    return np.concatenate([face.rings[0][:, 2] for face in faces])
