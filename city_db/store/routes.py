"""The routes that users have named, each as JSON text."""

from sqlalchemy import func, select

from townsfolk.city_db.store import _database
from townsfolk.city_db.store.tables import ROUTES


def load_routes(store: str) -> dict[str, str]:
    with _database(store).reading() as connection:
        rows = connection.execute(select(ROUTES.c.name, ROUTES.c.route).order_by(ROUTES.c.fid))
        return {row.name: row.route for row in rows}


def save_route(store: str, name: str, route: str | None) -> None:
    """Put a route in place of the one of that name. None removes it."""
    with _database(store).amending() as connection:
        connection.execute(ROUTES.delete().where(ROUTES.c.name == name))
        if route is not None:
            fid = (connection.scalar(select(func.max(ROUTES.c.fid))) or 0) + 1
            connection.execute(ROUTES.insert().values(fid=fid, name=name, route=route))
