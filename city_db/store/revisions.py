"""Which revision a database has, and bringing it up to date with Alembic."""

import threading
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, column, inspect, select, table

from townsfolk import migrations
from townsfolk.protocols.errors import TownsfolkError

FOLDER = Path(migrations.__file__).parent
VERSION_TABLE = "townsfolk_version"  # its presence is also what marks a database as a city

_ALEMBIC_LOCK = threading.Lock()  # Alembic keeps the running migration in module globals


def newest_revision() -> str | None:
    """The revision that this version of townsfolk writes."""
    return ScriptDirectory(FOLDER).get_current_head()


def stored_revision(connection: Connection, label: str) -> str | None:
    """The database's revision, or None if it is no city. One from the future is refused."""
    # Without the schema, PostgreSQL would also find a city further along its search path.
    if not inspect(connection).has_table(VERSION_TABLE, connection.dialect.default_schema_name):
        return None
    revision: str | None = connection.scalar(select(table(VERSION_TABLE, column("version_num"))))
    known = {script.revision for script in ScriptDirectory(FOLDER).walk_revisions()}
    if revision is not None and revision not in known:
        raise TownsfolkError(
            f"{label} was written by a newer townsfolk (format {revision}; this one reads up to "
            f"{newest_revision()}). Upgrade townsfolk, or build the city again somewhere else."
        )
    return revision


def demand_newest(connection: Connection, label: str) -> None:
    """A city that was opened has the newest revision, unless it has been replaced since."""
    if stored_revision(connection, label) != newest_revision():
        raise TownsfolkError(f"{label} is no longer the city that was opened. Open it again.")


def upgrade(connection: Connection) -> None:
    """Create or migrate the tables, within the connection's transaction."""
    settings = {
        "connection": connection,
        "version_table": VERSION_TABLE,
        "version_table_schema": connection.dialect.default_schema_name,
    }
    config = Config(attributes=settings)
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    with _ALEMBIC_LOCK:
        command.upgrade(config, "head")
