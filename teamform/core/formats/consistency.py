"""The rules of the mission format that span many entries: time, cycles and size."""

from collections.abc import Callable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from teamform.core.formats.mission_schema import MissionSection
from teamform.core.model.mission import Agent, Mission, Task
from teamform.errors import FieldError, Location

MAX_CELLS = 50_000_000  # In a table of needs and holdings, or of distances.
_TIME_FIELDS = {
    "agents": ("available", "until"),
    "tasks": ("duration", "release", "deadline", "workload", "decay"),
}


def is_timed(source: MissionSection) -> bool:
    given: list[tuple[Location, Any]] = [
        ((part, k, key), value)
        for part, keys in _TIME_FIELDS.items()
        for k, entry in enumerate(getattr(source, part))
        for key in keys
        if (value := getattr(entry, key)) is not None
    ]
    given += [(("objective",), True)] if source.objective == "makespan" else []
    if source.history and (source.history.now or source.history.coalitions):
        given.append((("history", "now"), True))
    if source.timed is None:
        return bool(given) or any(task.position or task.end_position for task in source.tasks)
    for location, value in given if not source.timed else ():
        if value or location[-1] in ("deadline", "until"):
            raise FieldError(location, "needs time, but the mission says `timed: false`")
    return source.timed


def refuse_cycles(agents: list[Agent], tasks: list[Task], entry_of: Callable[[str], int]) -> None:
    """`entry_of` gives an agent's place in the file, where one entry may stand for many."""
    if cycle := _cycle({task.id: task.after for task in tasks if task.after}):
        t = [task.id for task in tasks].index(cycle[0])
        raise FieldError(("tasks", t, "after"), f"a cycle: {' -> '.join(cycle)}")
    if cycle := _cycle({a.id: [a.reports_to] for a in agents if a.reports_to}):
        at = ("agents", entry_of(cycle[0]), "reports_to")
        raise FieldError(at, f"a cycle: {' -> '.join(cycle)}")


def refuse_huge_tables(mission: Mission) -> None:
    rows = len(mission.agents) + len(mission.tasks)
    kinds = len(mission.services) + len(mission.resources)
    limit = f"past the limit of {MAX_CELLS:,}"
    if rows * kinds > MAX_CELLS:
        size = f"{rows:,} agents and tasks times {kinds:,} services and resources"
        raise FieldError(["tasks"], f"{size} is {limit}")
    places = len({place for table in mission.travel.values() for place, _ in table})
    if (cells := len({"default", *mission.travel}) * places**2) > MAX_CELLS:
        raise FieldError(["travel"], f"its {places:,} places make {cells:,} distances, {limit}")


def _cycle(graph: Mapping[str, Sequence[str]]) -> list[str]:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return []
