"""JSON documents kept under a key, in any table with the columns `key` and `value`."""

import hashlib
import json
from typing import Any

import sqlalchemy as sa

from teamform.store.database import Database


def digest(key: object) -> str:
    """A short name for any JSON-able key."""
    return hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()


def get(database: Database, table: sa.Table, key: object) -> Any:
    """The document under `key`, or None."""
    with database.read() as connection:
        return connection.scalar(sa.select(table.c.value).where(table.c.key == digest(key)))


def get_all(database: Database, table: sa.Table) -> list[Any]:
    """Every document, in an order that does not depend on when each was stored."""
    with database.read() as connection:
        return list(connection.scalars(sa.select(table.c.value).order_by(table.c.key)))


def put(database: Database, table: sa.Table, key: object, document: object) -> None:
    """Store the document, in place of any under the same key."""
    with database.write() as connection:
        connection.execute(table.delete().where(table.c.key == digest(key)))
        connection.execute(table.insert(), {"key": digest(key), "value": document})
