"""A campaign's results: runs that are found again by a key, and stored once under it."""

from collections.abc import Sequence

import sqlalchemy as sa

from teamform.core.model.mission import Mission
from teamform.store.database import Database
from teamform.store.runs import FORMAT, Data, insert_run
from teamform.store.tables import runs

KEYS_IN_A_QUERY = 500


def find_results(database: Database, keys: Sequence[str]) -> dict[str, tuple[int, Data]]:
    """The id and summary of the run under each key that has one."""
    query = sa.select(runs.c.key, runs.c.id, runs.c.summary).where(runs.c.format == FORMAT)
    found = {}
    with database.read() as connection:
        for first in range(0, len(keys), KEYS_IN_A_QUERY):
            batch = runs.c.key.in_(keys[first : first + KEYS_IN_A_QUERY])
            for key, run_id, summary in connection.execute(query.where(batch)):
                found[key] = run_id, summary
    return found


def save_result(database: Database, key: str, mission: Mission, row: Data) -> tuple[int, Data]:
    """Store a `run_row` under the key, and return the id and summary of the run now there.

    Another campaign may have been first. Its run stays, unless it has no plan.
    """
    query = sa.select(runs.c.id, runs.c.summary).where(runs.c.key == key)
    with database.write() as connection:
        if (first := connection.execute(query).first()) is not None:
            if first.summary["status"] == "ok":
                return first.id, first.summary
            connection.execute(runs.delete().where(runs.c.id == first.id))
        return insert_run(connection, mission, {**row, "key": key}), row["summary"]
