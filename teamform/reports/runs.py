"""The history, for the terminal."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table

from teamform.core.model.objective import Objective, Score
from teamform.reports.terminal import number, printable, table
from teamform.store.runs import RunEntry, StoredRun


def render_runs(entries: Sequence[RunEntry]) -> RenderableType:
    if not entries:
        return "No runs are stored."
    shown = table(">Run", "When (UTC)", "Command", "Mission", "By", ">Seed", "Status", "Score")
    for entry in entries:
        score = (
            entry.score and f"{entry.objective.measure.name} {_value(entry.score, entry.objective)}"
        )
        cells = entry.command, entry.mission, entry.produced_by, entry.seed, entry.status, score
        when = entry.created[:16].replace("T", " ")
        shown.add_row(str(entry.id), when, *map(_text, cells))
    return shown


def render_run(run: StoredRun) -> RenderableType:
    facts = {
        "Run": f"{run.id}, {run.command}, {run.created}",
        "Mission": run.mission["name"],
        "Status": run.result.get("status"),
        "Reason": run.result.get("reason"),
        "By": run.result.get("produced_by", run.result.get("algorithm")),
        "Score": ", ".join(f"{name} {number(value)}" for name, value in (run.score or {}).items()),
        "Seed": str(run.seed),
        "Options": ", ".join(
            f"{name} {json.dumps(value, ensure_ascii=False)}"
            for name, value in run.options.items()
            if value not in (None, [], {})
        ),
        **{
            kind.capitalize(): ", ".join(f"{name} {version}" for name, version in versions.items())
            for kind, versions in run.versions.items()
        },
    }
    grid = Table.grid(padding=(0, 2))
    for name, fact in facts.items():
        if fact:
            grid.add_row(name, _text(fact))
    parts: list[RenderableType] = [grid]
    if attempts := run.result.get("runs"):
        parts += ["", _attempts(attempts, Objective(run.mission["objective"]))]
    return Group(*parts, "", _coalitions(run.plan)) if run.plan else Group(*parts)


def _attempts(attempts: Sequence[Mapping[str, Any]], objective: Objective) -> RenderableType:
    shown = table(
        "Algorithm", "Status", f">{objective.measure.name.capitalize()}", ">Seconds", "Reason"
    )
    for attempt in attempts:
        score = attempt["score"] and _value(attempt["score"], objective)
        cells = attempt["algorithm"], attempt["status"], score, f"{attempt['seconds']:.3f}"
        shown.add_row(*map(_text, (*cells, attempt["reason"])))
    return shown


def _coalitions(plan: Mapping[str, Any]) -> RenderableType:
    times = ["start", "end"] if any(c["start"] is not None for c in plan["coalitions"]) else []
    shown = table("Task", *(f">{name.capitalize()}" for name in times), "Members")
    for coalition in plan["coalitions"]:
        members = ", ".join(member["agent"] for member in coalition["members"])
        span = (number(coalition[name] or 0) for name in times)
        shown.add_row(_text(coalition["task"]), *span, _text(members))
    return shown if shown.rows else "Its plan has no coalition."


def _value(score: Mapping[str, Any], objective: Objective) -> str:
    return number(Score(**score).value(objective))


def _text(value: object) -> str:
    return "" if value is None else printable(str(value))
