"""A city in a GeoPackage file. A save swaps in a finished copy; an edit is made in place."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from shapely import Geometry
from sqlalchemy import Connection, NullPool, Table, create_engine
from sqlalchemy.exc import DBAPIError

from townsfolk.city_db.store import blobs, catalogue, revisions
from townsfolk.city_db.store.database import Columns
from townsfolk.city_db.store.turns import sole_writer
from townsfolk.geometry.frames import Origin
from townsfolk.protocols.errors import TownsfolkError

SQLITE_MAGIC = b"SQLite format 3\0"
DRAFT_SETTINGS = (
    "journal_mode = MEMORY",  # a draft that fails is thrown away; this also ends a GIS's WAL mode
    "auto_vacuum = FULL",  # so that the file shrinks with the city
    f"application_id = {int.from_bytes(b'GPKG')}",
    "user_version = 10200",  # GeoPackage 1.2.0
)

FULL = "the disk is full. Free some space, or choose another disk"
DENIED = "permission is denied. Check the rights on the file and its folder"
IN_USE = "another program is using it. Close it there and try again"
DAMAGED = "it is damaged ({}). Restore a copy, or remove it and build the city again"
SQLITE_CAUSES = {
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_IOERR: "the disk failed ({}). Check that it is attached and has free space",
    sqlite3.SQLITE_CANTOPEN: DENIED,
    sqlite3.SQLITE_READONLY: DENIED,
    sqlite3.SQLITE_BUSY: IN_USE,
}
SYSTEM_CAUSES = {
    errno.ENOSPC: FULL,
    errno.EACCES: DENIED,
    errno.EPERM: DENIED,
    errno.EEXIST: "a part of its path is a file, not a folder. Check the path",
    errno.ENOTDIR: "a part of its path is a file, not a folder. Check the path",
}


class GeoPackage:
    """The `Database` of a path."""

    def __init__(self, path: Path) -> None:
        self.label = str(path)
        self._path = Path(os.path.realpath(path))  # replace a link's file, not the link

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained("read"):
            if not self._path.exists():
                raise TownsfolkError(
                    f"{self.label} does not exist. Check the path, or run `townsfolk build`."
                )
            revision = self._revision("Give a file that `townsfolk build` made")
            if revision == revisions.newest_revision():
                view = _opened(self._path)
            elif os.access(self._path, os.W_OK) and os.access(self._path.parent, os.W_OK):
                view = self._replacing(revision)
            else:
                view = self._migrated_copy()
            with view as connection:
                yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._explained("save"):
            revision = None
            if self._path.exists() and (self._path.stat().st_size or not self._path.is_file()):
                revision = self._revision("It was left alone: choose another name, or remove it")
                if not os.access(self._path, os.W_OK):
                    raise self._error("save", DENIED)
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._replacing(revision) as connection:
                yield connection

    @contextmanager
    def amending(self) -> Iterator[Connection]:
        with self._explained("change"), sole_writer(self._path.parent):
            if not self._path.exists():
                raise self._error("change", "it is gone. Put it back, or build the city again")
            with closing(_connect(self._path, "rw")) as raw:
                raw.execute("PRAGMA synchronous = EXTRA")  # also flushes the journal's removal
                with _transaction(raw, "BEGIN IMMEDIATE") as connection:
                    revisions.demand_newest(connection, self.label)
                    yield connection

    def insert(
        self, connection: Connection, tables: Mapping[Table, Columns], origin: Origin | None
    ) -> None:
        srs_id = catalogue.describe(connection, tables, origin)
        for table, columns in tables.items():
            if not columns["fid"]:
                continue
            if "shape" in columns:
                columns = columns | {"shape": blobs.to_blobs(columns["shape"], srs_id)}
            rows = zip(*(columns[column.name] for column in table.columns), strict=True)
            connection.exec_driver_sql(str(table.insert().compile(connection)), list(rows))

    def decode_shapes(self, values: Sequence[bytes]) -> list[Geometry]:
        return blobs.from_blobs(values)

    def _revision(self, advice: str) -> str:
        """The revision of the existing file, which must be a city."""
        if _is_sqlite(self._path):
            with _opened(self._path) as connection:
                if revision := revisions.stored_revision(connection, self.label):
                    return revision
        raise TownsfolkError(f"{self.label} is not a townsfolk city. {advice}.")

    @contextmanager
    def _replacing(self, revision: str | None) -> Iterator[Connection]:
        """Work on an up-to-date copy beside the file, which then takes its place in one step."""
        home = self._path.parent
        with sole_writer(home), TemporaryDirectory(prefix=".townsfolk-", dir=home) as folder:
            draft = Path(folder, "draft")
            with _drafted(draft, self._path if revision else None) as connection:
                yield connection
            if revision:
                self._release_old_file()
                shutil.copymode(self._path, draft)
                if revision != revisions.newest_revision():
                    self._back_up(revision, Path(folder, "backup"))
            for journal in self._journals():  # SQLite would play them into the new file
                journal.unlink(missing_ok=True)
            draft.replace(self._path)

    @contextmanager
    def _migrated_copy(self) -> Iterator[Connection]:
        with TemporaryDirectory() as folder, _drafted(Path(folder, "draft"), self._path) as copy:
            yield copy

    def _journals(self) -> list[Path]:
        return [Path(f"{self._path}-{suffix}") for suffix in ("wal", "journal")]

    def _release_old_file(self) -> None:
        """Our connections are closed, so a journal that is left belongs to a running program."""
        if any(journal.exists() for journal in self._journals()):
            raise self._error("change", IN_USE)

    def _back_up(self, revision: str, draft: Path) -> None:
        names = (Path(f"{self._path}.{revision}{f'-{n}' if n else ''}.bak") for n in count())
        shutil.copy2(self._path, draft)
        draft.replace(next(name for name in names if not name.exists()))

    def _error(self, verb: str, cause: str) -> TownsfolkError:
        return TownsfolkError(f"Cannot {verb} {self.label}: {cause}.")

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            other = f"{error.strerror}. Check the path and the disk"
            raise self._error(verb, SYSTEM_CAUSES.get(error.errno or 0, other)) from error
        except (DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            primary_code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
            raise self._error(
                verb, SQLITE_CAUSES.get(primary_code, DAMAGED).format(cause)
            ) from error


def _is_sqlite(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    # With `rw`, SQLite never creates the file, and falls back to reading if it is write-protected.
    return sqlite3.connect(f"{path.as_uri()}?mode={mode}", uri=True, isolation_level=None)


@contextmanager
def _transaction(raw: sqlite3.Connection, begin: str = "BEGIN") -> Iterator[Connection]:
    with create_engine("sqlite://", creator=lambda: raw, poolclass=NullPool).begin() as connection:
        connection.exec_driver_sql(begin)
        yield connection


@contextmanager
def _opened(path: Path) -> Iterator[Connection]:
    with closing(_connect(path, "rw")) as raw, _transaction(raw) as connection:
        yield connection


@contextmanager
def _drafted(path: Path, original: Path | None) -> Iterator[Connection]:
    """A new file of the newest revision, which starts as a copy of `original`."""
    with closing(_connect(path, "rwc")) as raw:
        if original:
            with closing(_connect(original, "rw")) as source:
                source.backup(raw)
        for setting in DRAFT_SETTINGS:
            raw.execute(f"PRAGMA {setting}")
        blobs.add_index_functions(raw)
        with _transaction(raw) as connection:
            revisions.upgrade(connection)
            yield connection
