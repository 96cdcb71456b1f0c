"""Small GeoJSON and CityJSON files, drawn in metres."""

import json

import numpy as np
import shapely
from pyproj import Transformer
from shapely.geometry import mapping

from support.maps import ORIGIN, Town
from townsfolk.city_db.building import build_city
from townsfolk.city_db.options import Options

UTM = "urn:ogc:def:crs:EPSG::32632"


def in_system(points, crs):
    """The metres of a drawing in a reference system; None leaves them."""
    if crs is None:
        return np.asarray(points, float)
    degrees = ORIGIN.to_lon_lat(points).T
    return np.column_stack(Transformer.from_crs(4326, crs, always_xy=True).transform(*degrees))


def feature(shape, crs=4326, **properties):
    placed = shapely.transform(shape, lambda points: in_system(points, crs))
    return {"type": "Feature", "properties": properties, "geometry": mapping(placed)}


def write(path, value):
    path.write_text(json.dumps(value), "utf-8")
    return path


def collection(path, features, crs=None):
    named = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    return write(path, {"type": "FeatureCollection", **named, "features": features})


def build(first, *more, **options):
    return build_city(first, options=Options(layers=more, **options))


def town_of(*sources, **options):
    return Town(build(*sources, **options))


def walk(city, start, end, **options):
    origin = city.find(start).position
    return city.route(origin, city.find(end, origin, **options).position, **options)
