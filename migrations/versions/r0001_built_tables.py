"""Create the tables that a build fills, and on SQLite those that make it a GeoPackage."""

from typing import Any

from alembic import op
from sqlalchemy import Boolean, Column, Double, Integer, LargeBinary, Text

from townsfolk.migrations.column_types import Shape

revision = "0001"
down_revision = None

# Names, types and defaults are fixed by OGC GeoPackage 1.2, annex C.
GEOPACKAGE_TABLES = (
    """CREATE TABLE gpkg_spatial_ref_sys (
        srs_name TEXT NOT NULL,
        srs_id INTEGER NOT NULL PRIMARY KEY,
        organization TEXT NOT NULL,
        organization_coordsys_id INTEGER NOT NULL,
        definition TEXT NOT NULL,
        description TEXT)""",
    """CREATE TABLE gpkg_contents (
        table_name TEXT NOT NULL PRIMARY KEY,
        data_type TEXT NOT NULL,
        identifier TEXT UNIQUE,
        description TEXT DEFAULT '',
        last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
        min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE,
        srs_id INTEGER REFERENCES gpkg_spatial_ref_sys (srs_id))""",
    """CREATE TABLE gpkg_geometry_columns (
        table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents (table_name),
        column_name TEXT NOT NULL,
        geometry_type_name TEXT NOT NULL,
        srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys (srs_id),
        z TINYINT NOT NULL,
        m TINYINT NOT NULL,
        PRIMARY KEY (table_name, column_name))""",
)


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        for statement in GEOPACKAGE_TABLES:
            op.get_bind().exec_driver_sql(statement)
    _table(
        "city",
        *_texts("scene", "credit", "report"),
        Column("longitude", Double),
        Column("latitude", Double),
        Column("scenery", LargeBinary),
    )
    _table("mesh", Column("data", LargeBinary, nullable=False))
    _table("edits", Column("batch", Integer, nullable=False), *_texts("edit"))
    _table("edit_files", *_texts("name"), Column("data", LargeBinary, nullable=False))
    _layer(
        "envs",
        *_texts("id", "kind", "name", "mobiles", "inferred", "properties"),
        Column("parent", Text),
    )
    _layer("places", *_texts("id", "name", "other_names", "kinds", "properties"))
    _layer(
        "entries",
        Column("place_fid", Integer, nullable=False),
        Column("inferred", Boolean, nullable=False),
    )
    _layer(
        "entry_exit_points",
        *_texts("env_a", "env_b", "mobiles"),
        Column("width", Double, nullable=False),
    )
    _layer("features", *_texts("id", "kind", "properties"))
    _table("routes", *_texts("name", "route"))


def _texts(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names]


def _table(name: str, *columns: Column[Any]) -> None:
    op.create_table(name, Column("fid", Integer, primary_key=True, autoincrement=False), *columns)


def _layer(name: str, *columns: Column[Any]) -> None:
    level = Column("level", Integer, nullable=False)
    _table(name, *columns, level, Column("shape", Shape, nullable=False))
    if op.get_bind().dialect.name == "postgresql":
        op.create_index(f"{name}_shape", name, ["shape"], postgresql_using="gist")
