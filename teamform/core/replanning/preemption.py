"""Missions that ask which running tasks are worth interrupting, and which must be left alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from frozendict import frozendict

from teamform.core.model.mission import Mission, Task
from teamform.core.model.plan import Coalition, Plan
from teamform.core.model.tolerance import TOLERANCE


def reopened(
    mission: Mission, running: Iterable[Coalition], now: float
) -> tuple[Mission, tuple[Coalition, ...]]:
    """A trial mission in which running tasks are open again, and the coalitions that go on.

    `mission` has these tasks interrupted. The trial asks only what is left of each, whoever does
    it, so it flatters a restart: its answer is a suggestion, to be tried on the true mission.
    """
    rest = {c.task: _rest_of(mission, c, now) for c in running if c.task in mission.task_index}
    tasks = (rest[task.id][0] if task.id in rest else task for task in mission.tasks)
    return replace(mission, tasks=tuple(tasks)), tuple(coalition for _, coalition in rest.values())


def _rest_of(mission: Mission, coalition: Coalition, now: float) -> tuple[Task, Coalition]:
    task, end = mission.task(coalition.task), coalition.span()[1]

    def lasting(amounts: Mapping[str, float]) -> Mapping[str, float]:
        return frozendict({n: x for n, x in amounts.items() if n not in mission.consumable})

    members = tuple(
        m._replace(resources=lasting(m.resources), start=None) for m in coalition.members
    )
    rates = sum(mission.agent(name).rate for name in coalition.agents)
    rest = task._replace(
        duration=0.0 if task.workload else end - now,
        workload=task.workload and min(task.workload, rates * (end - now)),
        deadline=max(task.deadline, end),
        resources=lasting(task.resources),
        conveyed=task.end_position is not None,
        together=(),
        apart=(),
        position=mission.agent(members[0].agent).position if task.position else None,
    )
    return rest, coalition._replace(members=members, start=now)


def disturbed(running: Iterable[Coalition], plan: Plan, now: float) -> list[str]:
    """The running tasks that the plan does not carry on with, at once and with the same members."""
    at_once = {c.task: set(c.agents) for c in plan.coalitions if c.span()[0] <= now + TOLERANCE}
    return [c.task for c in running if at_once.get(c.task) != set(c.agents)]


def pinned(mission: Mission, coalitions: Sequence[Coalition]) -> Mission:
    """An untimed mission in which these coalitions keep their members."""
    members = {coalition.task: coalition.agents for coalition in coalitions}
    taken = frozenset(() if mission.overlap else (n for names in members.values() for n in names))
    tasks = (
        task._replace(required=True, assign=members[task.id])
        if task.id in members
        else task._replace(forbid=task.forbid | taken)
        for task in mission.tasks
    )
    return replace(mission, tasks=tuple(tasks)) if members else mission
