"""Team sizes that were already found, so that a second run evolves nothing."""

from typing import Any

from teamform.store import documents, tables
from teamform.store.database import Database


def get_sizing(database: Database, question: object) -> Any:
    """The answer stored for this JSON-able question, or None."""
    return documents.get(database, tables.sizings, question)


def put_sizing(database: Database, question: object, answer: object) -> None:
    documents.put(database, tables.sizings, question, answer)
