"""Between the model's values and the tables' columns."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar

import numpy as np
import shapely
from sqlalchemy import Table

from townsfolk.city_db.entry_exit import EntryExitPoint, entry_exit_points
from townsfolk.city_db.model import CityModel, Entry, Env, Feature, Place, Report
from townsfolk.city_db.store import tables
from townsfolk.city_db.store.database import Columns
from townsfolk.geometry.frames import Origin
from townsfolk.geometry.mesh import Mesh

Item = TypeVar("Item", Env, Place, Feature)

# JSON has only lists; these columns are read back as what the model holds.
COLLECTIONS: dict[str, type] = {
    "mobiles": frozenset,
    "inferred": frozenset,
    "other_names": tuple,
    "kinds": tuple,
}


def to_tables(model: CityModel) -> dict[Table, Columns]:
    """The content of every built table."""
    content: dict[Table, Columns] = {
        tables.CITY: _city_columns(model),
        tables.MESH: {"data": [model.mesh.to_bytes()]},
        tables.ENVS: _columns(tables.ENVS, model.envs),
        tables.PLACES: _columns(tables.PLACES, model.places),
        tables.ENTRIES: _entry_columns(model.places),
        tables.ENTRY_EXIT_POINTS: _entry_exit_columns(entry_exit_points(model)),
        tables.FEATURES: _columns(tables.FEATURES, model.features),
    }
    return {table: _numbered(columns) for table, columns in content.items()}


def from_tables(select: Callable[[Table], Columns]) -> CityModel:
    """Rebuild the model. Entry/exit points are not read: they follow from the mesh."""
    [city] = _records(select(tables.CITY))
    [mesh_bytes] = select(tables.MESH)["data"]
    mesh = Mesh.from_bytes(mesh_bytes)
    envs, places = select(tables.ENVS), select(tables.PLACES)
    # The mesh counts on the ENVs' positions, so with one gone it would name the wrong ones.
    count = len(envs["fid"])
    if list(envs["fid"]) != list(range(1, count + 1)) or mesh.envs.max(initial=-1) >= count:
        raise ValueError("some ENVs are missing")
    places["entries"] = _entries(select(tables.ENTRIES), places["fid"])
    longitude, latitude = city["longitude"], city["latitude"]
    report = json.loads(city["report"])
    return CityModel(
        scene=city["scene"],
        origin=None if longitude is None else Origin(longitude=longitude, latitude=latitude),
        credit=city["credit"],
        envs=_items(Env, envs),
        places=_items(Place, places),
        features=_items(Feature, select(tables.FEATURES)),
        mesh=mesh,
        scenery=bytes(city["scenery"] or b""),
        report=Report(**report | {"notes": tuple(report["notes"])}),
    )


def _plain(value: object) -> object:
    if isinstance(value, frozenset | set):
        return sorted(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"JSON cannot hold {value!r}")


_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_plain).encode


def _numbered(columns: Mapping[str, Sequence[Any]]) -> Columns:
    count = len(next(iter(columns.values())))
    return {"fid": range(1, count + 1), **columns}


def _records(columns: Columns) -> Iterator[dict[str, Any]]:
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _columns(table: Table, items: Sequence[Item]) -> Columns:
    """Each column but `fid` holds the field of its name."""
    columns: Columns = {}
    for column in table.columns:
        if column.primary_key:
            continue
        values = [getattr(item, column.name) for item in items]
        if column.name in COLLECTIONS:
            values = list(map(cache(_to_json), values))  # few differ
        elif column.name == "properties":
            values = list(map(_to_json, values))
        elif column.name == "level":
            values = list(map(int, values))  # sqlite3 would store a NumPy integer as a blob
        columns[column.name] = values
    return columns


def _items(kind: type[Item], columns: Columns) -> tuple[Item, ...]:
    values = {field.name: columns[field.name] for field in fields(kind)}
    for name in values.keys() & COLLECTIONS:
        decoded = {text: COLLECTIONS[name](json.loads(text)) for text in set(values[name])}
        values[name] = [decoded[text] for text in values[name]]
    values["properties"] = json.loads(f"[{','.join(values['properties'])}]")
    return tuple(kind(**record) for record in _records(values))


def _city_columns(model: CityModel) -> Columns:
    report = {field.name: getattr(model.report, field.name) for field in fields(Report)}
    return {
        "scene": [model.scene],
        "credit": [model.credit],
        "scenery": [model.scenery or None],
        "report": [_to_json(report)],
        "longitude": [float(model.origin.longitude) if model.origin else None],
        "latitude": [float(model.origin.latitude) if model.origin else None],
    }


def _entry_columns(places: Sequence[Place]) -> Columns:
    entries = [entry for place in places for entry in place.entries]
    return {
        "place_fid": [fid for fid, place in enumerate(places, 1) for _ in place.entries],
        "inferred": [bool(entry.inferred) for entry in entries],
        **_position_columns(entries),
    }


def _entry_exit_columns(points: Sequence[EntryExitPoint]) -> Columns:
    return {
        "env_a": [point.envs[0] for point in points],
        "env_b": [point.envs[1] for point in points],
        "mobiles": list(map(cache(_to_json), (point.mobiles for point in points))),
        "width": [point.width for point in points],
        **_position_columns(points),
    }


def _position_columns(points: Sequence[Entry | EntryExitPoint]) -> Columns:
    positions = np.array([(point.x, point.y, point.z) for point in points]).reshape(-1, 3)
    return {
        "level": [int(point.level) for point in points],
        "shape": np.asarray(shapely.points(positions)).tolist(),
    }


def _entries(columns: Columns, place_fids: Sequence[int]) -> list[tuple[Entry, ...]]:
    by_place: dict[int, list[Entry]] = {}
    positions = shapely.get_coordinates(columns["shape"], include_z=True).tolist()
    for row, (x, y, z) in zip(_records(columns), positions, strict=True):
        entry = Entry(level=row["level"], x=x, y=y, z=z, inferred=row["inferred"])
        by_place.setdefault(row["place_fid"], []).append(entry)
    return [tuple(by_place.get(fid, ())) for fid in place_fids]
