"""A throw-away PostgreSQL cluster with PostGIS, reached only through a socket in its own folder."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import pytest

PASSWORD = "s3cret-Word"
OUR_TABLES = """
    SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename != 'spatial_ref_sys'
"""


class Cluster:
    def __init__(self, folder):
        self.folder = folder

    def url(self, database, user="postgres", password=PASSWORD):
        return f"postgresql://{user}:{password}@/{database}?host={quote(str(self.folder))}"

    def emptied_database(self):
        """The name of a database with PostGIS and nothing else. A new one each time is slow."""
        url = self.url("postgres")
        tables = execute(url, OUR_TABLES)
        drops = "".join(f"DROP TABLE {name};" for (name,) in tables)
        schemas = execute(
            url, "SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|public|inf)'"
        )
        drops += "".join(f"DROP SCHEMA {name} CASCADE;" for (name,) in schemas)
        execute(url, f"{drops} DELETE FROM spatial_ref_sys WHERE srid >= 910000")
        return "postgres"


def execute(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def running_cluster():
    """Start a cluster with PostGIS, or skip the test."""
    pytest.importorskip("psycopg")
    programs = _programs()
    # Not under pytest's own folder: others may not enter that, and a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="postgis-") as name:
        folder = Path(name)
        (folder / "password").write_text(PASSWORD)
        account = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            shutil.chown(folder / "password", "nobody")
            account = {"user": "nobody", "group": "nogroup", "extra_groups": []}

        def run(program, *arguments):
            command = [programs / program, "--pgdata=data", *arguments]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **account)

        login = ("--username=postgres", "--auth=scram-sha-256", "--pwfile=password")
        run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        options = f"-c listen_addresses='' -c unix_socket_directories='{folder}' -c fsync=off"
        run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")
        try:
            cluster = Cluster(folder)
            execute(cluster.url("postgres"), "CREATE EXTENSION postgis")
            yield cluster
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def _programs():
    for control in sorted(Path("/usr/share/postgresql").glob("*/extension/postgis.control")):
        programs = Path("/usr/lib/postgresql", control.parents[1].name, "bin")
        if (programs / "initdb").exists():
            return programs
    pytest.skip("needs PostgreSQL with PostGIS: run .ci/postgis")
