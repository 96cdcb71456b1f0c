"""The `gpkg_` tables, which tell a GIS what layers a GeoPackage has and where on earth they lie."""

from collections.abc import Mapping

import numpy as np
import shapely
from pyproj import CRS
from sqlalchemy import Connection, Table

from townsfolk.city_db.store.database import Columns
from townsfolk.geometry.frames import Origin

UNDEFINED_METRES, UNDEFINED_DEGREES, WGS84 = -1, 0, 4326  # every GeoPackage must list these
FIRST_OWN_SRS = 100_000
Z_OPTIONAL, M_PROHIBITED = 2, 0


def describe(connection: Connection, tables: Mapping[Table, Columns], origin: Origin | None) -> int:
    """List the tables in the catalogue, and return the id of their reference system."""
    _add_system(connection, UNDEFINED_METRES, "Undefined Cartesian", "NONE", "undefined")
    _add_system(connection, UNDEFINED_DEGREES, "Undefined geographic", "NONE", "undefined")
    _add_system(connection, WGS84, "WGS 84", "EPSG", CRS(WGS84).to_wkt("WKT1_GDAL"))
    srs_id = _own_system(connection, origin) if origin else UNDEFINED_METRES
    for table, columns in tables.items():
        is_layer = "shape" in columns
        place = (*_extent(columns), srs_id) if is_layer else (None,) * 5
        kind = "features" if is_layer else "attributes"
        connection.exec_driver_sql(
            "REPLACE INTO gpkg_contents (table_name, identifier, description, data_type,"
            " min_x, min_y, max_x, max_y, srs_id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (table.name, table.name, table.info["about"], kind, *place),
        )
        if is_layer:
            connection.exec_driver_sql(
                "REPLACE INTO gpkg_geometry_columns VALUES (?, 'shape', 'GEOMETRY', ?, ?, ?)",
                (table.name, srs_id, Z_OPTIONAL, M_PROHIBITED),
            )
    return srs_id


def _own_system(connection: Connection, origin: Origin) -> int:
    """A new origin gets a new id, because a user's layer may still be drawn around the old one."""
    definition = CRS(origin.proj_string).to_wkt("WKT1_GDAL")
    rows = connection.exec_driver_sql("SELECT definition, srs_id FROM gpkg_spatial_ref_sys").all()
    known: dict[str, int] = {row.definition: row.srs_id for row in rows}
    srs_id = known.get(definition, max(FIRST_OWN_SRS, *(row.srs_id + 1 for row in rows)))
    _add_system(connection, srs_id, "Metres around the scene's origin", "NONE", definition)
    return int(srs_id)


def _add_system(connection: Connection, srs_id: int, name: str, body: str, definition: str) -> None:
    connection.exec_driver_sql(
        "INSERT OR IGNORE INTO gpkg_spatial_ref_sys (srs_name, srs_id, organization,"
        " organization_coordsys_id, definition) VALUES (?, ?, ?, ?, ?)",
        (name, srs_id, body, srs_id, definition),
    )


def _extent(columns: Columns) -> list[float] | list[None]:
    bounds = shapely.bounds(np.array(columns["shape"], object))
    bounds = bounds[~np.isnan(bounds[:, 0])]  # empty shapes have none
    if not len(bounds):
        return [None] * 4
    return [*bounds[:, :2].min(axis=0).tolist(), *bounds[:, 2:].max(axis=0).tolist()]
