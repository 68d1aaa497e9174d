"""The history of runs. Reading it loads no plugin."""

from typing import Any, Literal

from teamform.errors import InputError, fold, unknown
from teamform.store import runs
from teamform.store.database import open_database
from teamform.store.runs import RunEntry, StoredRun

COMMANDS = ("evaluate", "replan", "compare", "benchmark")


def list_runs(
    *, limit: int | None = None, command: str | None = None, db: str | None = None
) -> list[RunEntry]:
    """The stored runs, latest first: at most `limit`, and only those of any `command` given."""
    if limit is not None and limit < 1:
        raise InputError("the limit must be at least 1")
    if command is not None and fold(command) not in COMMANDS:
        raise InputError(unknown("command", command, COMMANDS))
    return runs.list_runs(open_database(db), limit, command and fold(command))


def show_run(run_id: int, *, db: str | None = None) -> StoredRun:
    """One run, with its mission, options, seed, versions and plan."""
    return runs.load_run(open_database(db), run_id)


def export_run(
    run_id: int, part: Literal["run", "mission", "plan"] = "run", *, db: str | None = None
) -> Any:
    """The whole run, or its mission or plan as the data of a file that other commands read."""
    run = show_run(run_id, db=db)
    if part == "plan" and run.plan is None:
        raise InputError(f"run {run_id} has no plan: {run.result.get('reason') or 'none was made'}")
    return {"run": run, "mission": run.mission, "plan": run.plan}[part]
