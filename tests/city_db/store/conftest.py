import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support import postgis
from townsfolk.city_db.store import revisions

SECOND_REVISION = """
from alembic import op

revision = "0002"
down_revision = "0001"

def upgrade():
    op.execute("UPDATE city SET credit = 'migrated'")
    op.execute({last_step!r})
"""


@pytest.fixture(scope="session")
def cluster():
    with postgis.running_cluster() as running:
        yield running


@pytest.fixture
def url(cluster):
    return cluster.url(cluster.emptied_database())


@pytest.fixture
def file(tmp_path):
    return tmp_path / "city.gpkg"


@pytest.fixture(params=["file", "url"])
def target(request):
    """An empty home for a city, of each kind in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def sql():
    def run(target, statement):
        if not isinstance(target, Path):
            return postgis.execute(target, statement)
        with closing(sqlite3.connect(target, isolation_level=None)) as connection:
            return connection.execute(statement).fetchall()

    return run


@pytest.fixture
def release_second_revision(tmp_path, monkeypatch):
    """Call it to become a later townsfolk, whose migrations have one more revision."""

    def release(last_step="CREATE TABLE added_later (id INTEGER)", within=tmp_path):
        folder = within / "100% migrations"
        shutil.copytree(revisions.FOLDER, folder)
        (folder / "versions/r0002.py").write_text(SECOND_REVISION.format(last_step=last_step))
        monkeypatch.setattr(revisions, "FOLDER", folder)

    return release
