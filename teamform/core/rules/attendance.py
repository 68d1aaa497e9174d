"""A task that has a position and states no needs takes one agent of any kind."""

from dataclasses import replace
from typing import Any

from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission, Task
from teamform.core.rules.draft import Draft
from teamform.core.rules.reading import Reading
from teamform.core.rules.rule import Rule


def _complete(mission: Mission, reading: Reading) -> Mission:
    tasks = (
        task._replace(attended=True) if _is_bare(task) and entry.services is None else task
        for task, entry in zip(mission.tasks, reading.source.tasks, strict=True)
    )
    return replace(mission, tasks=tuple(tasks))


def _amend(mission: Mission, data: dict[str, Any]) -> None:
    for task, entry in zip(mission.tasks, data["tasks"], strict=True):
        if _is_bare(task):
            entry["services"] = {}


def _is_bare(task: Task) -> bool:
    return task.needs_nothing and not task.assign and bool(task.position or task.end_position)


def _set_aside(draft: Draft) -> None:
    for task in draft.set_aside(0.1):
        task["position"] = draft.point()
        task["duration"] = draft.rng.randint(*draft.recipe.durations)
        task["utility"] = draft.rng.randint(4, 16)


ATTENDANCE = Rule(
    Feature.ATTENDANCE,
    lambda mission: any(task.attended for task in mission.tasks),
    complete=_complete,
    amend=_amend,
    only_restricts=True,
    implies=[Feature.TRAVEL],
    prepare=_set_aside,
)
