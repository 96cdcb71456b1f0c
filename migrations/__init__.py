"""Alembic revisions of the city store."""
