"""Rules on what one agent can do: be in one place, get there in time, give only what it holds."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from teamform.core.checker.coalitions import can_work
from teamform.core.checker.violation import Violation, exceeds
from teamform.core.model.mission import Agent, Mission, Position, Task
from teamform.core.model.plan import Coalition, Member


class Stay(NamedTuple):
    """One agent's time in one coalition."""

    start: float
    end: float
    task: Task
    member: Member


class Leg(NamedTuple):
    """The trip to a stay: from where, leaving when, and the stays that are still going on."""

    origin: Position | None
    departure: float
    ongoing: tuple[Stay, ...]


def itineraries(mission: Mission, coalitions: Sequence[Coalition]) -> dict[str, list[Stay]]:
    """Each used agent's stays, in order of time."""
    stays: dict[str, list[Stay]] = defaultdict(list)
    for coalition in coalitions:
        task = mission.task(coalition.task)
        for member in coalition.members:
            stays[member.agent].append(Stay(*coalition.span(member), task, member))
    for own in stays.values() if mission.timed else ():
        # By midpoint where they cannot overlap, so that rounding cannot swap two that touch.
        own.sort(key=lambda stay: stay[:2] if mission.overlap else stay.start + stay.end)
    return stays


def travel_time(
    mission: Mission, agent: Agent, origin: Position | None, target: Position | None
) -> float:
    if origin is None or target is None:
        return 0.0
    if origin.place is not None and target.place is not None:
        for name in (agent.travel_class, "default"):
            if (origin.place, target.place) in mission.travel.get(name, ()):
                return mission.travel[name][origin.place, target.place] / agent.speed
    return math.dist(origin[:3], target[:3]) / agent.speed


def legs(agent: Agent, stays: Sequence[Stay]) -> Iterator[Leg]:
    """The trip to each stay, and last the trip home."""
    here, free = agent.position, agent.available
    ongoing: list[Stay] = []
    for stay in [*stays, None]:
        ended = [s for s in ongoing if stay is None or not exceeds(s.end, stay.start)]
        for done in sorted(ended, key=lambda s: s.end):
            here, free = done.task.end_position or here, max(free, done.end)
            ongoing.remove(done)
        yield Leg(here, free, tuple(ongoing))
        if stay is not None:
            here = stay.task.position or here
            ongoing.append(stay)


def homecoming(mission: Mission, agent: Agent, stays: Sequence[Stay]) -> float:
    """When the agent is done, and at its end position if it has one."""
    *_, last = legs(agent, stays)
    return last.departure + travel_time(mission, agent, last.origin, agent.end_position)


def agent_violations(mission: Mission, agent: Agent, stays: Sequence[Stay]) -> Iterator[Violation]:
    return (_schedule_violations if mission.timed else _sharing_violations)(mission, agent, stays)


def _schedule_violations(
    mission: Mission, agent: Agent, stays: Sequence[Stay]
) -> Iterator[Violation]:
    for stay, leg in zip(stays, legs(agent, stays), strict=False):
        yield from _sharing_violations(mission, agent, [*leg.ongoing, stay])
        yield from _travel_violations(mission, agent, stay, leg)
    if exceeds(done := homecoming(mission, agent, stays), agent.until):
        message = f"{agent.id} is done at {done:g}, after its shift ends at {agent.until:g}"
        yield Violation("shift", message, stays[-1].task.id, agent.id)
    for name, spent in _taken(mission, stays).items():
        if name in mission.consumable and exceeds(spent, held := agent.resources.get(name, 0)):
            message = f"{agent.id} spends {spent:g} {name}, and holds {held:g}"
            yield Violation("consumable", message, agent=agent.id)


def _travel_violations(mission: Mission, agent: Agent, stay: Stay, leg: Leg) -> Iterator[Violation]:
    task = stay.task
    trip = travel_time(mission, agent, leg.origin, task.position)
    if exceeds(agent.available, stay.start):
        message = f"{agent.id} joins {task.id} before its shift starts at {agent.available:g}"
        yield Violation("shift", message, task.id, agent.id)
    elif not leg.ongoing and exceeds(leg.departure + trip, stay.start):
        message = f"{agent.id} reaches {task.id} at {leg.departure + trip:g}, not by {stay.start:g}"
        yield Violation("travel", message, task.id, agent.id)
    for other in leg.ongoing if mission.overlap else ():
        if exceeds(trip, 0) or _carried_off(stay, other) or _carried_off(other, stay):
            message = f"{agent.id} is at {other.task.id} and {task.id}, in two places at once"
            yield Violation("one-place", message, task.id, agent.id)


def _carried_off(delivery: Stay, other: Stay) -> bool:
    """Whether a delivery takes the agent away from where the other stay still needs it."""
    target, needed = delivery.task.end_position, other.task.end_position or other.task.position
    if target is None or needed is None or exceeds(delivery.end, other.end):
        return False
    return exceeds(math.dist(target[:3], needed[:3]), 0)


def _sharing_violations(
    mission: Mission, agent: Agent, stays: Sequence[Stay]
) -> Iterator[Violation]:
    """The rules on stays that go on at the same time."""
    last = stays[-1].task.id
    if len(stays) > 1 and (not mission.overlap or any(takes_all(mission, agent, s) for s in stays)):
        tasks = ", ".join(stay.task.id for stay in stays[-4:])
        why = ", and a service with no claim takes the whole agent" if mission.overlap else ""
        yield Violation("overlap", f"{agent.id} is in {tasks} at once{why}", last, agent.id)
        return
    for name, taken in _taken(mission, stays).items():
        held = agent.resources.get(name, 0)
        if exceeds(taken, held) and not (mission.timed and name in mission.consumable):
            message = f"{agent.id} gives {taken:g} {name} at once, and holds {held:g}"
            yield Violation("holdings", message, last, agent.id)


def takes_all(mission: Mission, agent: Agent, stay: Stay) -> bool:
    if (service := stay.member.service) is not None:
        return service not in mission.claims
    return bool(stay.task.workload) and can_work(agent, stay.task)


def _taken(mission: Mission, stays: Sequence[Stay]) -> Mapping[str, float]:
    taken: dict[str, float] = {}
    for stay in stays:
        for amounts in (stay.member.resources, mission.claims.get(stay.member.service or "")):
            for name, amount in amounts.items() if amounts else ():
                taken[name] = taken.get(name, 0.0) + amount
    return taken
