"""Rules on what one agent can do: be in one place, get there in time, give only what it holds."""

from collections.abc import Iterator, Mapping, Sequence

from teamform.core.checker.violation import Violation
from teamform.core.model.itinerary import Itinerary, Leg, Visit, takings
from teamform.core.model.mission import Mission
from teamform.core.model.tolerance import exceeds
from teamform.core.model.travel import CLOSED


def itinerary_violations(day: Itinerary) -> Iterator[Violation]:
    mission, agent, held = day.mission, day.agent, day.state.resources
    visits = [leg.visit for leg in day.legs if leg.visit]
    if not visits:
        return
    for visit, leg in zip(visits, day.legs, strict=False):
        yield from sharing_violations(mission, agent.id, held, [*leg.ongoing, visit])
        if visit.task.id not in mission.started or visit.start >= day.resumes:
            yield from _travel_violations(day, visit, leg)
    new = [visit for visit in visits if visit.task.id not in mission.started]
    last, done = visits[-1].task.id, day.legs[-1].arrival
    if done == CLOSED:
        yield Violation("travel", f"{agent.id}'s trip home from {last} is closed", last, agent.id)
    elif new and exceeds(done, agent.until):
        message = f"{agent.id} is done at {done:g}, after its shift ends at {agent.until:g}"
        yield Violation("shift", message, new[-1].task.id, agent.id)
    for name, spent in _taken(mission, new).items():
        if name in mission.consumable and exceeds(spent, held.get(name, 0)):
            message = f"{agent.id} spends {spent:g} {name}, and holds {held.get(name, 0):g}"
            yield Violation("consumable", message, agent=agent.id)


def _travel_violations(day: Itinerary, visit: Visit, leg: Leg) -> Iterator[Violation]:
    name, task = day.agent.id, visit.task.id
    if exceeds(day.resumes, visit.start):
        message = f"{name} joins {task} before it is available at {day.resumes:g}"
        yield Violation("shift", message, task, name)
    elif leg.distance == CLOSED:
        yield Violation("travel", f"{name}'s trip to {task} is closed", task, name)
    elif not leg.ongoing and exceeds(leg.arrival, visit.start):
        message = f"{name} reaches {task} at {leg.arrival:g}, not by {visit.start:g}"
        yield Violation("travel", message, task, name)
    if not day.mission.overlap:
        return
    for other in leg.ongoing:
        parted = _carries_off(day, visit, other) or _carries_off(day, other, visit)
        if parted or exceeds(leg.distance / day.agent.speed, 0):
            message = f"{name} is at {other.task.id} and {task}, in two places at once"
            yield Violation("one-place", message, task, name)


def _carries_off(day: Itinerary, delivery: Visit, other: Visit) -> bool:
    """Whether a delivery takes the agent away from where the other visit still needs it."""
    task = delivery.task
    target, needed = task.end_position, other.task.end_position or other.task.position
    if target is None or needed is None:
        return False
    if not task.conveyed:
        leaves = delivery.end - day.mission.travel_time(day.agent, task.position, target)
        if exceeds(other.start if other.task.end_position else other.end, leaves):
            return not (task.position and task.position.coincides(target))
    return not exceeds(delivery.end, other.end) and not target.coincides(needed)


def sharing_violations(
    mission: Mission, agent: str, held: Mapping[str, float], visits: Sequence[Visit]
) -> Iterator[Violation]:
    """The rules on an agent's visits that go on at the same time."""
    last = visits[-1].task.id
    if len(visits) > 1 and any(visit.whole for visit in visits):
        tasks = ", ".join(visit.task.id for visit in visits[-4:])
        why = ", and a service with no claim takes the whole agent" if mission.overlap else ""
        yield Violation("overlap", f"{agent} is in {tasks} at once{why}", last, agent)
        return
    for name, taken in _taken(mission, visits).items():
        if exceeds(taken, held.get(name, 0)) and not (mission.timed and name in mission.consumable):
            message = f"{agent} gives {taken:g} {name} at once, and holds {held.get(name, 0):g}"
            yield Violation("holdings", message, last, agent)


def _taken(mission: Mission, visits: Sequence[Visit]) -> Mapping[str, float]:
    taken: dict[str, float] = {}
    for visit in visits:
        for name, amount in takings(mission, visit.member):
            taken[name] = taken.get(name, 0.0) + amount
    return taken
