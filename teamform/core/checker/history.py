"""Rules on a replanned mission: its past stays as it was, and nothing new is put into it."""

from collections.abc import Iterator

from teamform.core.checker.violation import Violation
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Plan
from teamform.core.model.tolerance import exceeds


def history_violations(mission: Mission, plan: Plan) -> Iterator[Violation]:
    if (history := mission.history) is None:
        return
    planned = {coalition.task: coalition for coalition in plan.coalitions}
    for task, past in mission.started.items():
        if task not in planned or _differs(past, planned.pop(task)):
            yield Violation("history", f"{task} has started, and must stay as it is", task)
    for task, coalition in planned.items():
        if task in history.cancelled:
            yield Violation("history", f"{task} is cancelled", task)
        if exceeds(history.now, start := coalition.span()[0]):
            message = f"{task} starts at {start:g}, but it is already {history.now:g}"
            yield Violation("history", message, task)
        for name in sorted(mission.failed.intersection(coalition.agents)):
            yield Violation("history", f"{name} has failed, and cannot join {task}", task, name)


def _differs(a: Coalition, b: Coalition) -> bool:
    moved = any(exceeds(abs(x - y), 0) for x, y in zip(a.span(), b.span(), strict=True))
    return moved or {m.agent: m for m in a.members} != {m.agent: m for m in b.members}
