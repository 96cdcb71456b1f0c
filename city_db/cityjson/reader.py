"""Turns the objects of a CityJSON file (1.0 to 2.0) or of a CityJSONSeq into a layer."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.cityjson.faces import Face, best_geometry, faces_of, from_above, heights_of
from townsfolk.city_db.cityjson.meanings import description, meaning
from townsfolk.city_db.layers.layer import DAMAGE, Layer, Thing
from townsfolk.city_db.layers.reference import system_named
from townsfolk.city_db.osm.elements import Tags
from townsfolk.city_db.passes.shapes import Vector, array_of, polygonal
from townsfolk.protocols.errors import TownsfolkError

LEAST_RISE = 1.0  # m; a building that rises less is a footprint, and a roof is flat
HEADROOM = 2.5  # m under a part of a building, from which it is taken to be off the ground

_POINTS = ({"natural": "tree"}, {"amenity": "bench"}, {"highway": "street_lamp"})


def read_cityjson(path: Path, values: list[Any]) -> Layer:
    """Read a CityJSON object, and the CityJSONFeatures that may follow it."""
    head, layer = values[0], Layer(path=path)
    try:
        metadata = head.get("metadata") or {}
        layer.crs = str(metadata.get("referenceSystem") or "")
        layer.name = str(metadata.get("title") or metadata.get("datasetTitle") or "")
        transform = head.get("transform") or {"scale": 1, "translate": 0}
        unit = (1, 1, _height_unit(layer))
        for value in values:
            stored = np.array(value["vertices"], float).reshape(len(value["vertices"]), 3)
            vertices = (stored * transform["scale"] + transform["translate"]) * unit
            if not np.isfinite(vertices).all():
                raise ValueError("a vertex is no number")
            _Objects(value["CityObjects"], vertices, layer).read()
    except DAMAGE as error:
        raise TownsfolkError(
            f"{path} is not valid CityJSON: its CityObjects, vertices or transform are missing "
            f"or wrong ({error}). Check it with cjval."
        ) from error
    _span_water(layer)
    return layer


def _height_unit(layer: Layer) -> float:
    """Metres in a unit of z. A flat system in feet has its heights in feet too."""
    system = system_named(layer.crs, layer.path) if layer.crs else None
    if system is None or (system.is_geographic and len(system.axis_info) < 3):
        return 1.0
    return float(system.axis_info[-1].unit_conversion_factor)


class _Objects:
    def __init__(self, objects: dict[str, Any], vertices: Vector, layer: Layer) -> None:
        self.objects, self.vertices, self.layer = objects, vertices, layer

    def read(self) -> None:
        for identity, item in sorted(self.objects.items()):
            try:
                self.add(identity, item)
            except DAMAGE:
                self.layer.skipped["damaged objects"] += 1

    def add(self, identity: str, item: dict[str, Any]) -> None:
        kind = item["type"]
        if kind == "BuildingPart" and any(map(self.is_building, item.get("parents", ()))):
            return
        is_building = self.is_building(identity)
        things = list((self.building if is_building else self.others)(identity, item))
        self.layer.things += things
        if not things and item.get("geometry"):
            self.layer.skipped[f"objects of type {kind}"] += 1

    def is_building(self, identity: str) -> bool:
        return self.objects.get(identity, {}).get("type") in ("Building", "BuildingPart")

    def faces(self, item: dict[str, Any]) -> list[Face]:
        return faces_of(best_geometry(item.get("geometry") or []), self.vertices)

    def building(self, identity: str, item: dict[str, Any]) -> Iterator[Thing]:
        family = [identity]
        for member in family:  # it grows, by the parts of parts too
            children = self.objects[member].get("children", ())
            family += [c for c in children if self.is_building(c) and c not in family]
        bodies = {name: faces for name in family if (faces := self.faces(self.objects[name]))}
        if len(bodies) > 1 and identity in bodies and _rise(bodies[identity]) < LEAST_RISE:
            del bodies[identity]  # only the footprint of its parts
        if not bodies:
            return
        ground = min(heights_of(faces).min() for faces in bodies.values())
        tags = {"building": "yes", **description(item)}
        parts = [
            Thing(id=name, tags=tags | description(self.objects[name]), shape=_footprint(faces))
            for name, faces in bodies.items()
        ]
        parts = [
            replace(part, tags={**part.tags, **_sizes(bodies[part.id], ground)})
            for part in parts
            if not part.shape.is_empty
        ]
        shape = shapely.union_all([part.shape for part in parts])
        if parts:
            yield Thing(id=identity, tags=tags, shape=shape, parts=tuple(parts), sought=True)

    def others(self, identity: str, item: dict[str, Any]) -> Iterator[Thing]:
        kind, attributes = item["type"], item.get("attributes") or {}
        names = {key: value for key, value in description(item).items() if key == "name"}
        tags, geometry = meaning(kind, attributes), best_geometry(item.get("geometry") or [])
        if not tags or not geometry["type"]:
            return
        faces = faces_of(geometry, self.vertices)
        if tags in _POINTS:
            corners = faces[0].rings[0] if faces else self.vertices[geometry["boundaries"][0]]
            middle = from_above(faces).centroid or shapely.Point(corners.reshape(-1, 3)[0, :2])
            yield Thing(id=identity, tags=names | dict(tags), shape=middle)
            return
        if geometry["type"] == "MultiLineString":
            lines = [self.vertices[line][:, :2] for line in geometry["boundaries"]]
            shape = shapely.MultiLineString(lines)
            yield Thing(id=identity, tags=names | _as_line(tags), shape=shape)
        groups = defaultdict(list)
        for face in faces:
            groups[tuple(meaning(kind, face.semantics, attributes).items())].append(face)
        for pairs, same in groups.items():
            if not (area := from_above(same)).is_empty:
                yield Thing(id=identity, tags=names | dict(pairs), shape=area)


def _as_line(tags: Tags) -> dict[str, str]:
    line = {key.removeprefix("area:"): value for key, value in tags.items() if key != "area"}
    return {"waterway": "canal"} if tags.get("natural") == "water" else line


def _rise(faces: list[Face]) -> float:
    return float(np.ptp(heights_of(faces)))


def _footprint(faces: list[Face]) -> BaseGeometry:
    """Where it stands. Only where the file does not say so do the eaves count."""
    floors = [face for face in faces if face.semantics.get("type") == "GroundSurface"]
    return from_above(floors) or from_above(faces)


def _sizes(faces: list[Face], ground: float) -> dict[str, str]:
    """The heights of a body above the foot of its building, and its kind of roof."""
    if _rise(faces) < LEAST_RISE:
        return {}
    heights = heights_of(faces) - ground
    sizes = {"height": f"{heights.max():.2f}", "roof:shape": "flat"}
    if heights.min() >= HEADROOM:
        sizes["min_height"] = f"{heights.min():.2f}"
    roofs = [face for face in faces if face.semantics.get("type") == "RoofSurface"]
    if pitched := [face for face in roofs if _rise([face]) >= LEAST_RISE]:
        sizes |= {"roof:shape": "gabled", "roof:height": f"{_rise(pitched):.2f}"}
    return sizes


def _span_water(layer: Layer) -> None:
    """The ground is flat, so water ends where a bridge or a road runs over it."""
    decks = array_of(t.shape for t in layer.things if {"area:highway", "highway"} & t.tags.keys())
    tree = shapely.STRtree(decks[shapely.area(decks) > 0])
    for number, thing in enumerate(layer.things):
        if thing.tags.get("natural") == "water":
            over = shapely.union_all(tree.geometries[tree.query(thing.shape, "intersects")])
            layer.things[number] = replace(thing, shape=polygonal(thing.shape - over))
