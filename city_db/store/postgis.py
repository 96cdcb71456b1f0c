"""A city on PostGIS. Each save is one transaction, so readers see the old city or the new."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, cast

import psycopg
import shapely
from psycopg.conninfo import conninfo_to_dict
from pyproj import CRS
from shapely import Geometry
from sqlalchemy import Connection, NullPool, Table, create_engine, inspect, text
from sqlalchemy.exc import DBAPIError

from townsfolk.city_db.store import revisions
from townsfolk.city_db.store.database import Columns
from townsfolk.city_db.store.tables import METADATA
from townsfolk.geometry.frames import Origin
from townsfolk.protocols.errors import TownsfolkError

URL_FORM = "postgresql://USER:PASSWORD@HOST:PORT/DATABASE"
CONNECT_TIMEOUT = 10  # s, unless the URL gives `connect_timeout`
WRITER_LOCK = int.from_bytes(b"townsfol")  # an advisory lock; any number that others do not use
UNKNOWN_SRID = 0
OWN_SRIDS = {"first": 910_000, "last": 998_999}  # PostGIS reserves those above

ADVICE = {  # by SQLSTATE, or by its class
    "42501": "Ask the database's owner for that right",
    "53": "Free some space or memory on the server",
    "22": "Mend that value in the map",
    "42": "Restore the city's tables from a backup, or drop them and build the city again",
}


class PostGis:
    """The `Database` of a URL."""

    def __init__(self, url: str) -> None:
        self._settings = _parse(url)
        user, host, port, name = (
            self._settings.get(key, "") for key in ("user", "host", "port", "dbname")
        )
        self.label = f"postgresql://{user and f'{user}@'}{host}{port and f':{port}'}/{name}"

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._transaction("read") as connection:
            revision = revisions.stored_revision(connection, self.label)
        if revision is None:
            raise TownsfolkError(
                f"{self.label} holds no townsfolk city. Put one there with `townsfolk build`."
            )
        is_current = revision == revisions.newest_revision()
        with self._transaction("read", "REPEATABLE READ") if is_current else self.writing() as view:
            yield view

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._transaction("change") as connection:
            _take_turn(connection)
            revision = revisions.stored_revision(connection, self.label)
            if revision is None:
                self._prepare(connection)
            elif revision != revisions.newest_revision():
                _back_up(connection, revision)
            revisions.upgrade(connection)
            yield connection

    @contextmanager
    def amending(self) -> Iterator[Connection]:
        with self._transaction("change") as connection:
            connection.execute(text("SET LOCAL synchronous_commit = on"))
            _take_turn(connection)
            revisions.demand_newest(connection, self.label)
            yield connection

    def insert(
        self, connection: Connection, tables: Mapping[Table, Columns], origin: Origin | None
    ) -> None:
        srid = _own_srid(connection, origin) if origin else UNKNOWN_SRID
        driver = cast("psycopg.Connection[Any]", connection.connection.driver_connection)
        for table, columns in tables.items():
            if not columns["fid"]:
                continue
            if "shape" in columns:
                shapes = shapely.set_srid(columns["shape"], srid)
                encoded = shapely.to_wkb(shapes, hex=True, include_srid=True)
                columns = columns | {"shape": encoded.tolist()}
            statement = f"COPY {table.name} ({', '.join(columns)}) FROM STDIN"
            with driver.cursor() as cursor, cursor.copy(statement) as copy:
                for row in zip(*columns.values(), strict=True):
                    copy.write_row(row)

    def decode_shapes(self, values: Sequence[bytes]) -> list[Geometry]:
        return list(shapely.set_srid(shapely.from_wkb(list(values)), UNKNOWN_SRID))

    def _prepare(self, connection: Connection) -> None:
        """Make a database that has no city ready for one."""
        if taken := _existing_tables(connection):
            raise TownsfolkError(
                f"{self.label} is not a townsfolk city, and has tables of its own called "
                f"{', '.join(taken)}. They were left alone: choose another database."
            )
        try:
            connection.execute(text("CREATE EXTENSION IF NOT EXISTS postgis"))
        except DBAPIError as error:
            raise TownsfolkError(
                f"{self.label} lacks PostGIS ({_first_line(error.orig)}). Have an administrator "
                "install it and run `CREATE EXTENSION postgis` in that database."
            ) from None

    def _check_schema(self, connection: Connection) -> None:
        """PostgreSQL skips a mistyped schema in silence, and the next one may hold another city."""
        wanted = re.search(r"search_path=(\w+)", self._settings.get("options", ""))
        if wanted and wanted[1].lower() != connection.dialect.default_schema_name:
            raise TownsfolkError(
                f"{self.label} has no schema called {wanted[1]} that this user may use. "
                "Check the name, or create it."
            )

    @contextmanager
    def _transaction(self, verb: str, isolation: str = "READ COMMITTED") -> Iterator[Connection]:
        engine = create_engine(
            "postgresql+psycopg://",
            creator=lambda: psycopg.connect(**self._settings),
            poolclass=NullPool,
            isolation_level=isolation,
        )
        try:
            with engine.begin() as connection:
                self._check_schema(connection)
                yield connection
        except (DBAPIError, psycopg.Error) as error:
            cause = getattr(error, "orig", error)
            state = getattr(cause, "sqlstate", None) or ""
            advice = ADVICE.get(state) or ADVICE.get(state[:2], "Check the URL and the server")
            raise TownsfolkError(
                f"Cannot {verb} {self.label}: {_first_line(cause)}. {advice}."
            ) from None


def _parse(url: str) -> dict[str, Any]:
    """Read a URL as psql does. No error quotes it: in a faulty one, any part may be a password."""
    refusal = TownsfolkError(
        f"The database URL is not of the form {URL_FORM}. "
        "In a password, write @ as %40, / as %2F, ? as %3F and % as %25."
    )
    match = re.fullmatch(r"postgres(?:ql)?(?:\+\w+)?://(.*)", url, re.I)
    if not match:
        raise refusal
    try:
        settings = conninfo_to_dict(f"postgresql://{match[1]}")
    except (psycopg.Error, UnicodeError):
        raise refusal from None
    # A bare @ or / in the password spills the rest of it into one of these.
    spilled = any("@" in str(settings.get(key, "")) for key in ("host", "port", "dbname"))
    if spilled or not re.fullmatch(r"[\d,]*", str(settings.get("port", ""))):
        raise refusal
    return {"connect_timeout": CONNECT_TIMEOUT, "client_encoding": "utf8", **settings}


def _take_turn(connection: Connection) -> None:
    connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": WRITER_LOCK})


def _first_line(error: BaseException | None) -> str:
    return str(error).partition("\n")[0].rstrip(".")


def _existing_tables(connection: Connection) -> list[str]:
    names = inspect(connection).get_table_names(connection.dialect.default_schema_name)
    return sorted(METADATA.tables.keys() & names)


def _back_up(connection: Connection, revision: str) -> None:
    for name in (*_existing_tables(connection), revisions.VERSION_TABLE):
        connection.execute(text(f'CREATE TABLE "{name}_backup_{revision}" AS TABLE {name}'))


def _own_srid(connection: Connection, origin: Origin) -> int:
    """The SRID of the scene's metres, which is registered if it is new and the user may."""
    values = {"proj": origin.proj_string, "wkt": CRS(origin.proj_string).to_wkt("WKT1_GDAL")}
    srid = connection.scalar(
        text("SELECT srid FROM spatial_ref_sys WHERE proj4text = :proj"), values
    )
    if srid is None and connection.scalar(
        text("SELECT has_table_privilege('spatial_ref_sys', 'INSERT')")
    ):
        register = text(
            "INSERT INTO spatial_ref_sys (srid, srtext, proj4text)"
            " SELECT coalesce(max(srid) + 1, :first), :wkt, :proj FROM spatial_ref_sys"
            " WHERE srid BETWEEN :first AND :last RETURNING srid"
        )
        srid = connection.scalar(register, values | OWN_SRIDS)
    return int(srid or UNKNOWN_SRID)
