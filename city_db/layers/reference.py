"""Brings layers from their reference systems into the metres of one scene."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import shapely
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from townsfolk.city_db.layers.layer import Layer, Thing
from townsfolk.city_db.passes.shapes import Vector, array_of
from townsfolk.geometry.frames import Origin
from townsfolk.protocols.errors import TownsfolkError

LOCAL = "local"  # the name for metres that are nowhere on earth
WIDEST_IN_DEGREES = 0.5  # a usual shape that is wider than this is not drawn in degrees
SAME_TOWN = 50_000.0  # units between the middles of two layers that share a system
FARTHEST = 1e6  # m from the origin; the projection is of no use beyond

_WGS84 = CRS("OGC:CRS84")
_ADVICE = "Give its reference system, as in: townsfolk build FILE --crs EPSG:25832 -o city.gpkg"

_Move = Callable[[Vector], Vector]


def system_named(name: str, where: object) -> CRS | None:
    """The system of an EPSG code, URN, OGC address, WKT or PROJ string; None for local metres."""
    if name.strip().lower() == LOCAL:
        return None
    try:
        system = CRS.from_user_input(name.strip())
    except ProjError as error:
        raise TownsfolkError(
            f'{where}: the reference system "{name}" is unknown. Name one like EPSG:25832.'
        ) from error
    return None if system.is_engineering else system


def place_layers(layers: Sequence[Layer], crs: str) -> Origin | None:
    """Move all things into the scene's metres. `crs` is for the layers that name no system."""
    if crs:
        system_named(crs, "--crs")
    systems = [_system(layer, crs, layers) for layer in layers]
    if not any(systems):
        middle = np.round(_middle(layers), -3)  # small numbers stay as they are
        for layer in layers:
            _move(layer, _shift(middle))
        shifted = f" from x = {middle[0]:.0f}, y = {middle[1]:.0f}" * bool(middle.any())
        layers[0].notes.append(
            f"No reference system is named, so the coordinates are kept as local metres{shifted}, "
            "and LAT,LON does not work. `build --crs` places the city on earth."
        )
        return None
    for layer, system in zip(layers, systems, strict=True):
        if system is None:
            raise TownsfolkError(f"{layer.path} cannot be placed among the others. {_ADVICE}")
        _to_degrees(layer, system)
    longitude, latitude = _middle(layers).round(4).tolist()
    origin = Origin(longitude=longitude, latitude=latitude)
    for layer in layers:
        _move(layer, origin.to_metres)
        near = [t for t in layer.things if np.abs(t.shape.bounds).max() < FARTHEST]
        layer.skipped["objects far from the town"] += len(layer.things) - len(near)
        layer.things = near
    return origin


def _system(layer: Layer, crs: str, layers: Sequence[Layer]) -> CRS | None:
    if layer.crs or crs:
        return system_named(layer.crs or crs, layer.path)
    if layer.usually_degrees and _looks_like_degrees(layer):
        return _WGS84
    for other in layers:
        if other.crs and np.abs(_middle([layer]) - _middle([other])).max() < SAME_TOWN:
            layer.notes.append(
                f"{layer.path.name} names no reference system; that of {other.path.name} is used."
            )
            return system_named(other.crs, other.path)
    return None


def _looks_like_degrees(layer: Layer) -> bool:
    bounds = shapely.bounds(array_of(thing.shape for thing in layer.things))
    sizes = (bounds[:, 2:] - bounds[:, :2]).max(axis=1)
    usual = np.median(sizes[sizes > 0]) if sizes.any() else 0.0
    return bool(np.abs(_middle([layer])).max() <= 180 and usual < WIDEST_IN_DEGREES)


def _to_degrees(layer: Layer, system: CRS) -> None:
    x, y = np.abs(_middle([layer]))
    if system.is_geographic and x <= 90 < y <= 180:
        layer.notes.append(f"{layer.path.name} gives the latitude first; it was read so.")
        _move(layer, lambda points: points[:, ::-1])
    try:
        transformer = Transformer.from_crs(system.to_2d(), _WGS84, always_xy=True)
    except ProjError as error:
        raise TownsfolkError(f"{layer.path}: {system.name} is not on earth. {_ADVICE}") from error
    _move(layer, lambda points: np.column_stack(transformer.transform(*points.T)))
    if not (np.abs(_middle([layer])) <= (180, 90)).all():
        raise TownsfolkError(
            f"{layer.path}: coordinates such as {x:.0f}, {y:.0f} do not fit {system.name}. "
            "Correct the reference system that the file or --crs names."
        )


def _middle(layers: Sequence[Layer]) -> Vector:
    """The median of the corners, which strays do not move."""
    shapes = array_of(thing.shape for layer in layers for thing in layer.things)
    return np.asarray(np.quantile(shapely.get_coordinates(shapes), 0.5, axis=0, method="lower"))


def _shift(middle: Vector) -> _Move:
    return lambda points: points - middle


def _move(layer: Layer, move: _Move) -> None:
    def finite(points: Vector) -> Vector:
        return np.nan_to_num(move(points), nan=1e9, posinf=1e9, neginf=1e9)

    def moved(things: Sequence[Thing]) -> list[Thing]:
        shapes = shapely.transform(array_of(thing.shape for thing in things), finite)
        return [
            replace(thing, shape=shape, parts=tuple(moved(thing.parts)) if thing.parts else ())
            for thing, shape in zip(things, shapes, strict=True)
        ]

    layer.things = moved(layer.things)
