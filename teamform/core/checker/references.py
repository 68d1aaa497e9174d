"""Rules on what a plan names and the form of its numbers. The other rules rely on these."""

import math
from collections import Counter
from collections.abc import Iterator
from numbers import Real

from teamform.core.checker.violation import Violation
from teamform.core.model.mission import Mission
from teamform.core.model.names import Vocabulary
from teamform.core.model.plan import Coalition, Member, Plan, Rewire
from teamform.errors import unknown


def respell(mission: Mission, plan: Plan) -> Plan:
    """The same plan, with the mission's spelling of each name that the mission knows."""
    members = [member for coalition in plan.coalitions for member in coalition.members]
    built = [task.construction.service for task in mission.tasks if task.construction]
    services, resources = [*mission.services, *built], mission.resources
    ends = [name for rewire in plan.rewires for name in (*rewire.drop, *rewire.add)]
    if (
        mission.task_index.keys() >= set(_tasks(plan))
        and mission.agent_index.keys() >= {*ends, *(member.agent for member in members)}
        and {None, *services} >= {member.service for member in members}
        and set(resources) >= {name for member in members for name in member.resources}
    ):
        return plan
    task = Vocabulary("task", mission.task_index).respell
    agent = Vocabulary("agent", mission.agent_index).respell
    service = Vocabulary("service", services).respell
    resource = Vocabulary("resource", {n for a in mission.agents for n in a.resources}).respell

    def member(old: Member) -> Member:
        gives = {resource(name): amount for name, amount in old.resources.items()}
        return Member(agent(old.agent), old.service and service(old.service), gives, old.start)

    def link(pair: tuple[str, str]) -> tuple[str, str]:
        return agent(pair[0]), agent(pair[1])

    return Plan(
        tuple(
            c._replace(task=task(c.task), members=tuple(map(member, c.members)))
            for c in plan.coalitions
        ),
        tuple(entry._replace(task=task(entry.task)) for entry in plan.unassigned),
        tuple(Rewire(r.time, link(r.drop), link(r.add)) for r in plan.rewires),
    )


def reference_violations(mission: Mission, plan: Plan) -> Iterator[Violation]:
    tasks = Counter(_tasks(plan))
    agents = [member.agent for coalition in plan.coalitions for member in coalition.members]
    agents += [name for rewire in plan.rewires for name in (*rewire.drop, *rewire.add)]
    for kind, names, known in (
        ("task", tasks, mission.task_index),
        ("agent", dict.fromkeys(agents), mission.agent_index),
    ):
        for k, name in enumerate(name for name in names if name not in known):
            # Looking for a near spelling takes a pass over all names, so do it only a few times.
            yield Violation(f"unknown-{kind}", unknown(kind, name, known if k < 3 else ()))
    for name, count in tasks.items():
        if count > 1:
            yield Violation("repeated-task", f"{name} is listed {count} times", name)
    for coalition in plan.coalitions:
        yield from _form_violations(mission, coalition)


def _form_violations(mission: Mission, coalition: Coalition) -> Iterator[Violation]:
    task, members = coalition.task, coalition.members
    for name, count in Counter(coalition.agents).items():
        if count > 1:
            yield Violation("repeated-member", f"{name} joins {task} {count} times", task, name)
    for member in members:
        if member.resources and not all(
            _is_finite(x) and x >= 0 for x in member.resources.values()
        ):
            message = f"{member.agent} gives {task} an amount that is negative or not finite"
            yield Violation("amount", message, task, member.agent)
    times = [coalition.start, coalition.end, *(m.start for m in members if m.start is not None)]
    if mission.timed and not all(map(_is_finite, times)):
        yield Violation("times", f"{task} needs a finite start and end", task)
    if not mission.timed and any(times):
        yield Violation("times", f"{task} has times, but the mission is untimed", task)


def _tasks(plan: Plan) -> list[str]:
    return [c.task for c in plan.coalitions] + [entry.task for entry in plan.unassigned]


def _is_finite(value: object) -> bool:
    return isinstance(value, float | Real) and math.isfinite(value)
