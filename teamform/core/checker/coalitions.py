"""Rules that one coalition keeps or breaks by itself, and the order among coalitions."""

from collections import Counter
from collections.abc import Iterator, Sequence

from teamform.core.checker.violation import Violation
from teamform.core.model.mission import Mission, Task
from teamform.core.model.plan import Coalition
from teamform.core.model.tolerance import exceeds, rounding

# Each rule yields its name, the message, and the agent at fault if there is one.
Faults = Iterator[tuple[str, str, str | None]]


def coalition_violations(mission: Mission, coalition: Coalition) -> Iterator[Violation]:
    task = mission.task(coalition.task)
    for faults in (_membership, _services, _resources, _times, _delivery):
        for rule, message, agent in faults(mission, task, coalition):
            yield Violation(rule, message, task.id, agent)


def order_violations(mission: Mission, coalitions: Sequence[Coalition]) -> Iterator[Violation]:
    ends = {
        coalition.task: coalition.span()[1]
        for coalition in (*mission.started.values(), *coalitions)
    }
    for coalition in coalitions:
        task, start = coalition.task, coalition.span()[0]
        for earlier in mission.task(task).after:
            if earlier not in ends:
                yield Violation("after", f"{task} comes after {earlier}, which is not done", task)
            elif exceeds(end := ends[earlier], start):
                message = f"{task} starts at {start:g}, before {earlier} ends at {end:g}"
                yield Violation("after", message, task)


def _membership(mission: Mission, task: Task, coalition: Coalition) -> Faults:
    agents = set(coalition.agents)
    if (limit := mission.max_coalition_size) is not None and len(agents) > limit:
        yield "size", f"{task.id} has {len(agents)} members; the most allowed is {limit}", None
    if task.attended and not agents:
        yield "attendance", f"{task.id} takes one agent of any kind, and has none", None
    for name in task.assign:
        if name not in agents:
            yield "assign", f"{name} must be a member of {task.id}", name
    for name in sorted(agents & task.forbid):
        yield "forbid", f"{name} must not be a member of {task.id}", name


def _services(mission: Mission, task: Task, coalition: Coalition) -> Faults:
    slots, sizing = dict(task.services), coalition.sizing
    if task.construction:
        least = max(task.construction.schema.joints)
        if sizing is None or sizing.size < least:
            yield "sizing", f"{task.id} needs a sizing of at least {least} robots", None
            return
        slots[task.construction.service] = sizing.size
    for name, service, _gives, _start in coalition.members:
        if service is not None and service not in mission.agent(name).services:
            yield "service", f"{name} does not offer {service}", name
    filled = Counter(member.service for member in coalition.members if member.service is not None)
    for service in slots | filled:
        wanted = slots.get(service, 0)
        if not wanted or (filled[service] != wanted and not task.workload):
            yield "slots", f"{task.id} needs {wanted} x {service}, and has {filled[service]}", None


def _resources(_: Mission, task: Task, coalition: Coalition) -> Faults:
    members = coalition.members
    for name, need in task.resources.items():
        if exceeds(need, given := sum(member.resources.get(name, 0) for member in members)):
            yield "resources", f"{task.id} needs {need:g} {name}, and gets {given:g}", None
    for group in task.together:
        if not any(
            not any(exceeds(task.resources[name], member.resources.get(name, 0)) for name in group)
            for member in members
        ):
            yield "together", f"{task.id} needs {' and '.join(group)} from one member", None
    for group in task.apart:
        for member in members:
            gives = [name for name in group if exceeds(member.resources.get(name, 0), 0)]
            if len(gives) > 1:
                message = f"{task.id} needs {' and '.join(gives)} from different members"
                yield "apart", message, member.agent


def _times(mission: Mission, task: Task, coalition: Coalition) -> Faults:
    start, end = coalition.span()
    if exceeds(task.release, start):
        message = f"{task.id} starts at {start:g}, before its release at {task.release:g}"
        yield "release", message, None
    if exceeds(end, task.deadline):
        message = f"{task.id} ends at {end:g}, after its deadline of {task.deadline:g}"
        yield "deadline", message, None
    latest = end if task.workload else start
    for name, _service, _gives, joins in coalition.members:
        if joins is not None and (exceeds(start, joins) or exceeds(joins, latest)):
            message = f"{name} joins at {joins:g}, but {task.id} starts at {start:g}"
            yield "member-start", f"{message} and ends at {end:g}", name
    if exceeds(start, end):
        yield "duration", f"{task.id} ends at {end:g}, before it starts at {start:g}", None
    elif task.workload:
        members = [(mission.agent(m.agent), coalition.span(m)[0]) for m in coalition.members]
        last = end + rounding(end)
        work = sum(agent.rate * (last - joins) for agent, joins in members if agent.can_work(task))
        if exceeds(task.workload, work):
            yield "workload", f"{task.id} needs {task.workload:g} of work, and gets {work:g}", None
    elif exceeds(start + task.duration, end) or exceeds(end, start + task.duration):
        yield "duration", f"{task.id} takes {task.duration:g}, not {end - start:g}", None


def _delivery(mission: Mission, task: Task, coalition: Coalition) -> Faults:
    if not mission.timed or task.end_position is None or task.conveyed:
        return
    for name in coalition.agents:
        trip = mission.travel_time(mission.agent(name), task.position, task.end_position)
        if exceeds(trip, task.duration):
            message = f"{name} takes {trip:g} for the trip of {task.id}, not {task.duration:g}"
            yield "delivery", message, name
