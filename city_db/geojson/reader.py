"""Turns the features of a GeoJSON file (RFC 7946, or of 2008 with a `crs`) into a layer."""

from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.geojson.meanings import guess_tags, is_outline
from townsfolk.city_db.geojson.properties import id_key, tags_of
from townsfolk.city_db.layers.layer import DAMAGE, Layer, Thing
from townsfolk.city_db.osm.reader import CREDIT
from townsfolk.city_db.passes.shapes import Vector
from townsfolk.protocols.errors import TownsfolkError

_SIMPLE = ("Point", "LineString", "Polygon")
_GEOMETRIES = (*_SIMPLE, *(f"Multi{kind}" for kind in _SIMPLE), "GeometryCollection")


def read_geojson(path: Path, values: list[Any]) -> Layer:
    """Read a collection, a feature, a bare geometry, or a sequence of any of them."""
    features = [feature for value in values for feature in _features(path, value)]
    head = values[0] if isinstance(values[0], dict) else {}
    layer = Layer(path=path, crs=_crs(head.get("crs")), usually_degrees=True)
    title = f"{head.get('name') or ''} {path.name.partition('.')[0]}"
    rows = [tags_of(feature) for feature in features]
    key = id_key(rows)
    for feature, row in zip(features, rows, strict=True):
        try:
            shapes = list(_shapes(feature["geometry"]))
            shapes = _by_dimension([*map(_filled, shapes)] if is_outline(row, title) else shapes)
        except DAMAGE:
            shapes = []
        layer.skipped["features without a usable geometry"] += not shapes
        for shape in shapes:
            tags, guess = guess_tags(row, int(shapely.get_dimensions(shape)), title)
            if not tags:
                layer.skipped["features that are no part of a town"] += 1
                continue
            if guess:
                layer.inferred[guess] += 1
            identity = row.get(key) or blake2b(shape.wkb, digest_size=4).hexdigest()
            layer.things.append(Thing(id=identity, tags=tags, shape=shape))
    from_osm = any("osm_id" in row or row.get("@id", "").startswith("way/") for row in rows)
    if from_osm or "openstreetmap" in str(head.get("copyright")).lower():
        layer.credit = CREDIT
    return layer


def _features(path: Path, value: Any) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return [feature for item in value for feature in _features(path, item)]
    kind = value.get("type") if isinstance(value, dict) else None
    if kind == "FeatureCollection" and isinstance(value.get("features"), list):
        return [item if isinstance(item, dict) else {} for item in value["features"]]
    if kind == "Feature":
        return [value]
    if kind in _GEOMETRIES:
        return [{"geometry": value}]
    raise TownsfolkError(
        f"{path} is JSON, but neither GeoJSON nor CityJSON: it has no FeatureCollection with a "
        "list of features. Convert it, as with `ogr2ogr -f GeoJSON`."
    )


def _crs(member: Any) -> str:
    if not isinstance(member, dict):
        return str(member or "")
    details = member.get("properties")
    details = details if isinstance(details, dict) else {}
    if "code" in details:
        return f"EPSG:{details['code']}"
    return str(details.get("name") or details.get("href") or "")


def _shapes(geometry: dict[str, Any]) -> Iterator[BaseGeometry]:
    kind = geometry["type"]
    if kind == "GeometryCollection":
        for member in geometry["geometries"]:
            yield from _shapes(member)
    elif kind.startswith("Multi"):
        for part in geometry["coordinates"]:
            yield from _shapes({"type": kind.removeprefix("Multi"), "coordinates": part})
    elif kind == "Point":
        yield shapely.Point(_flat([geometry["coordinates"]])[0])
    elif kind == "LineString":
        yield shapely.LineString(_flat(geometry["coordinates"]))
    elif kind == "Polygon":
        shell, *holes = map(_flat, geometry["coordinates"])
        yield shapely.Polygon(shell, holes)


def _flat(positions: list[Any]) -> Vector:
    points = np.array([(x, y) for x, y, *_ in positions], float)
    if not len(points) or not np.isfinite(points).all():
        raise ValueError("no position")
    return points


def _filled(shape: BaseGeometry) -> BaseGeometry:
    return shapely.Polygon(shape.coords) if shape.is_ring else shape


def _by_dimension(shapes: list[Any]) -> list[BaseGeometry]:
    """Each point alone, the lines together, and the polygons together."""
    points, lines, areas = ([s for s in shapes if s.geom_type == kind] for kind in _SIMPLE)
    wholes = (shapely.MultiLineString(lines), shapely.MultiPolygon(areas))
    return [*points, *(whole for whole in wholes if not whole.is_empty)]
