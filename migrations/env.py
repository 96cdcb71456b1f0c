"""Alembic's entry point. The store hands in a connection that is already in a transaction."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
