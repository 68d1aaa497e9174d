"""The one checker: it holds every rule of the mission format, and computes every score.

It shares no code with the algorithms' parts, so a fault in one of those cannot hide itself.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from teamform.core.checker.agents import agent_violations, homecoming, itineraries
from teamform.core.checker.coalitions import coalition_violations, order_violations
from teamform.core.checker.network import network_violations
from teamform.core.checker.references import reference_violations, respell
from teamform.core.checker.violation import Violation, exceeds
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Plan, Score
from teamform.core.transforms.history import remainder

__all__ = ["Verdict", "Violation", "check", "respell"]


@dataclass(frozen=True)
class Verdict:
    valid: bool
    status: Literal["feasible", "incomplete", "invalid"]
    violations: tuple[Violation, ...]
    score: Score | None  # None for an invalid plan, so that it cannot win a comparison.
    missing: tuple[str, ...] = ()  # The required tasks that are left undone.


def check(mission: Mission, plan: Plan) -> Verdict:
    """Hold a plan to every rule of its mission, and score it if it passes."""
    plan = respell(mission, plan)
    violations = tuple(reference_violations(mission, plan)) or tuple(_violations(mission, plan))
    if violations:
        return Verdict(False, "invalid", violations, None)
    done = {coalition.task for coalition in plan.coalitions}
    missing = tuple(task.id for task in mission.tasks if task.required and task.id not in done)
    return Verdict(
        True, "incomplete" if missing else "feasible", (), _score(mission, plan), missing
    )


def _violations(mission: Mission, plan: Plan) -> Iterator[Violation]:
    rest = remainder(mission)
    yield from _history_violations(mission, rest, plan)
    coalitions = [c for c in plan.coalitions if c.task in rest.task_index]
    for coalition in coalitions:
        yield from coalition_violations(rest, coalition)
    yield from order_violations(rest, coalitions)
    for name, stays in itineraries(rest, coalitions).items():
        yield from agent_violations(rest, rest.agent(name), stays)
    yield from network_violations(rest, coalitions, plan.rewires)


def _history_violations(mission: Mission, rest: Mission, plan: Plan) -> Iterator[Violation]:
    planned = {coalition.task: coalition for coalition in plan.coalitions}
    for past in mission.history.coalitions if mission.history else ():
        if past.task not in planned or _differs(past, planned.pop(past.task)):
            message = f"{past.task} has started, and must stay as it is"
            yield Violation("history", message, past.task)
    for task in planned:
        if task not in rest.task_index:
            yield Violation("history", f"{task} is cancelled, or comes after a task that is", task)


def _differs(a: Coalition, b: Coalition) -> bool:
    moved = any(exceeds(abs(x - y), 0) for x, y in zip(a.span(), b.span(), strict=True))
    return moved or {m.agent: m for m in a.members} != {m.agent: m for m in b.members}


def _score(mission: Mission, plan: Plan) -> Score:
    done = [(mission.task(coalition.task), coalition.span()[1]) for coalition in plan.coalitions]
    cost = sum(mission.agent(m.agent).cost for c in plan.coalitions for m in c.members)
    return Score(
        utility=sum(task.earns(end) for task, end in done) - float(cost),
        tasks=len(done),
        cost=float(cost),
        makespan=max([0.0, *(end for _, end in done), *_homecomings(mission, plan)]),
        required=sum(task.required for task, _ in done),
    )


def _homecomings(mission: Mission, plan: Plan) -> Iterator[float]:
    if not mission.timed or not any(agent.end_position for agent in mission.agents):
        return
    rest = remainder(mission)
    future = itineraries(rest, [c for c in plan.coalitions if c.task in rest.task_index])
    for name, stays in future.items():
        yield homecoming(rest, rest.agent(name), stays)
    if mission.history:
        used = {name for coalition in mission.history.coalitions for name in coalition.agents}
        for name, state in mission.history.agents.items():
            agent = rest.agent(name)._replace(available=state.available)
            if name in used and name not in future and agent.end_position and not state.failed:
                yield homecoming(rest, agent, [])
