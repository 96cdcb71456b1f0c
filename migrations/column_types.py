"""Column types that revisions and the declared tables share. Old revisions rely on them."""

from typing import Any

from geoalchemy2 import Geometry
from sqlalchemy import Dialect, TypeDecorator
from sqlalchemy.dialects.sqlite.base import ischema_names
from sqlalchemy.types import TypeEngine, UserDefinedType


class _GeoPackageGeometry(UserDefinedType[bytes]):
    """A blob, declared as GeoPackage demands. Not every Python can load SpatiaLite."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "GEOMETRY"


ischema_names["GEOMETRY"] = _GeoPackageGeometry


class Shape(TypeDecorator[bytes]):
    """Any geometry, encoded: extended WKB on PostGIS, a GeoPackage blob on SQLite.

    Values stay bytes so that shapely can convert a whole column in one call.
    """

    impl = _GeoPackageGeometry
    cache_ok = True
    spatial_index = False  # or GeoAlchemy2 would add an index of its own, on SQLite too

    def load_dialect_impl(self, dialect: Dialect | None) -> TypeEngine[Any]:
        if dialect is not None and dialect.name == "postgresql":
            return Geometry(geometry_type=None, spatial_index=False, from_text="ST_GeomFromEWKB")
        return _GeoPackageGeometry()

    def process_result_value(self, value: Any, dialect: Dialect) -> bytes | None:
        return bytes(value.data) if value is not None and dialect.name == "postgresql" else value
