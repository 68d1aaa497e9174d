"""The history of runs. All of it is plain data, so a run can be read without its plugins."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from platform import python_version
from typing import Any

import sqlalchemy as sa

from teamform.core.formats.mission_writer import digest, mission_data
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Objective
from teamform.errors import InputError, TeamformError
from teamform.store.database import Database
from teamform.store.tables import missions, runs

FORMAT = 2  # Format 1 has fewer terms in a score, and only a term as its objective.
LARGEST_ID = 2**31 - 1
SUMMARY = ("status", "reason", "algorithm", "produced_by", "score", "seconds", "messages")
# The libraries whose releases can change a plan.
PACKAGES = ("teamform", "numpy", "numba", "scipy", "ortools")

Data = Mapping[str, Any]


@dataclass(frozen=True)
class RunEntry:
    """A line of the history."""

    id: int
    created: str
    command: str
    mission: str
    objective: Objective
    seed: int
    status: str | None
    produced_by: str | None
    score: Data | None


@dataclass(frozen=True)
class StoredRun:
    """A run, with all that is needed to repeat it."""

    format: int
    id: int
    created: str
    command: str
    seed: int
    options: Data
    versions: Data  # Its `packages`, and its `plugins`.
    mission: Data
    plan: Data | None
    score: Data | None
    result: Data  # The rest of what the command printed with `--json`, but for the routes.


def save_run(
    database: Database,
    *,
    command: str,
    mission: Mission,
    options: Data,
    seed: int,
    versions: Data,
    result: Data,
) -> int:
    """Store a run and return its id.

    `options` are the workflow's arguments that bear on the result, which the database's URL does
    not. `versions` are those of the plugins, by name. Both, and `result`, are JSON data.
    """
    row = run_row(command, mission, digest(mission), options, seed, versions, result)
    with database.write() as connection:
        return insert_run(connection, mission, row)


def run_row(
    command: str,
    mission: Mission,
    mission_key: str,
    options: Data,
    seed: int,
    versions: Data,
    result: Data,
) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "command": command,
        "mission_key": mission_key,
        "mission_name": mission.name,
        "objective": _as_text(mission.objective),
        "seed": seed,
        "options": dict(options),
        "versions": {"packages": _package_versions(), "plugins": dict(versions)},
        "summary": {name: result[name] for name in SUMMARY if name in result},
        "result": dict(result),
    }


def insert_run(connection: sa.Connection, mission: Mission, row: Data) -> int:
    """Add a row, and its mission unless that is there already."""
    key = row["mission_key"]
    if not connection.scalar(sa.select(missions.c.key).where(missions.c.key == key)):
        connection.execute(missions.insert(), {"key": key, "value": mission.derived(mission_data)})
    inserted: Any = connection.execute(runs.insert(), row).inserted_primary_key
    return inserted.id


def list_runs(database: Database, limit: int | None, command: str | None) -> list[RunEntry]:
    """The latest runs first."""
    columns = runs.c["id", "created", "command", "mission_name", "objective", "seed", "summary"]
    query = sa.select(*columns).order_by(runs.c.id.desc())
    if limit is not None:
        query = query.limit(min(limit, LARGEST_ID))
    if command is not None:
        query = query.where(runs.c.command == command)
    with database.read() as connection:
        return [_entry(*row) for row in connection.execute(query)]


def load_run(database: Database, run_id: int) -> StoredRun:
    query = sa.select(runs, missions.c.value).join(missions).where(runs.c.id == run_id)
    with database.read() as connection:
        row = connection.execute(query).first() if 0 < run_id <= LARGEST_ID else None
    if row is None:
        raise InputError(f"there is no run {run_id} in {database.name}; see `teamform runs list`")
    if row.format > FORMAT:
        raise TeamformError(f"run {run_id} was stored by a newer release: upgrade teamform")
    result = dict(row.result)
    return StoredRun(
        format=row.format,
        id=row.id,
        created=row.created,
        command=row.command,
        seed=row.seed,
        options=row.options,
        versions=row.versions,
        mission=row.value | {"name": row.mission_name},
        plan=result.pop("plan", None),
        score=result.pop("score", None),
        result=result,
    )


def _entry(
    run_id: int, created: str, command: str, name: str, objective: str, seed: int, summary: Data
) -> RunEntry:
    author = summary.get("produced_by", summary.get("algorithm"))
    status, score = summary.get("status"), summary.get("score")
    return RunEntry(
        run_id, created, command, name, _from_text(objective), seed, status, author, score
    )


def _as_text(objective: Objective) -> str:
    stated = objective.to_data()
    return stated if isinstance(stated, str) else json.dumps(stated)


def _from_text(text: str) -> Objective:
    return Objective(json.loads(text) if text.startswith("[") else text)


@cache
def _package_versions() -> dict[str, str]:
    return {"python": python_version()} | {name: version(name) for name in PACKAGES}
