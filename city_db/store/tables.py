"""The tables as the newest revision leaves them. A change here needs a revision in `migrations`."""

from typing import Any

from sqlalchemy import Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

from townsfolk.migrations.column_types import Shape

METADATA = MetaData()


def _table(name: str, about: str, *columns: Column[Any]) -> Table:
    # `fid` keeps the model's order, from 1. It changes with each build: refer to things by `id`.
    fid = Column("fid", Integer, primary_key=True, autoincrement=False)
    return Table(name, METADATA, fid, *columns, info={"about": about})


def _layer(name: str, about: str, *columns: Column[Any]) -> Table:
    shape = Column("shape", Shape, nullable=False)
    table = _table(name, about, *columns, Column("level", Integer, nullable=False), shape)
    Index(f"{name}_shape", shape, postgresql_using="gist").ddl_if(dialect="postgresql")
    return table


def _text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False)


# GeoPackage has no JSON type, and PostgreSQL's jsonb would reorder keys and rewrite numbers.
_json = _text

CITY = _table(
    "city",
    "The scene's name, origin, credit and build report",
    _text("scene"),
    _text("credit"),
    _json("report"),
    Column("longitude", Double),
    Column("latitude", Double),
    Column("scenery", LargeBinary),
)
MESH = _table("mesh", "The walking mesh", Column("data", LargeBinary, nullable=False))
ENVS = _layer(
    "envs",
    "Environmental Entities, from the city down to each sidewalk",
    _text("id"),
    _text("kind"),
    _text("name"),
    _json("mobiles"),
    _json("inferred"),
    _json("properties"),
    Column("parent", Text),
)
PLACES = _layer(
    "places",
    "Where people can be sent",
    _text("id"),
    _text("name"),
    _json("other_names"),
    _json("kinds"),
    _json("properties"),
)
ENTRIES = _layer(
    "entries",
    "Where each place is entered",
    Column("place_fid", Integer, nullable=False),
    Column("inferred", Boolean, nullable=False),
)
ENTRY_EXIT_POINTS = _layer(
    "entry_exit_points",
    "Where one ENV is left for another",
    _text("env_a"),
    _text("env_b"),
    Column("width", Double, nullable=False),
    _json("mobiles"),
)
FEATURES = _layer(
    "features",
    "Green, water, railways, barriers, centre lines, trees and lamps",
    _text("id"),
    _text("kind"),
    _json("properties"),
)
ROUTES = _table("routes", "Routes that users have named", _text("name"), _json("route"))

# A save replaces the rows of these and leaves every other table alone.
BUILT = (CITY, MESH, ENVS, PLACES, ENTRIES, ENTRY_EXIT_POINTS, FEATURES)

EDITS = _table(
    "edits",
    "What users have changed, in the order in which it is replayed",
    Column("batch", Integer, nullable=False),
    _json("edit"),
)
EDIT_FILES = _table(
    "edit_files",
    "The sounds, images and 3D models of the edits",
    _text("name"),
    Column("data", LargeBinary, nullable=False),
)
