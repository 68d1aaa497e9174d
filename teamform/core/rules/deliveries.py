"""Tasks that end somewhere else. Unless they are conveyed, their members make the trip."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from teamform.core.fields import Flag
from teamform.core.model.features import Feature
from teamform.core.model.mission import Agent, Mission, Task
from teamform.core.model.plan import NOTHING
from teamform.core.model.tolerance import exceeds
from teamform.core.model.travel import CLOSED
from teamform.core.rules.draft import Draft
from teamform.core.rules.reading import Reading
from teamform.core.rules.rule import Field, Rule
from teamform.core.rules.travel import position_field
from teamform.core.wording import number
from teamform.errors import FieldError


def _is_driven(mission: Mission, task: Task) -> bool:
    return mission.timed and task.end_position is not None and not task.conveyed


def _fleets(mission: Mission) -> list[list[Agent]]:
    """The agents, grouped so that a trip takes each of a group the same time."""
    fleets: dict[tuple[str, float], list[Agent]] = {}
    for agent in mission.agents:
        fleets.setdefault((agent.travel_class, agent.speed), []).append(agent)
    return list(fleets.values())


def _trips(mission: Mission, task: Task) -> Iterator[tuple[float, list[Agent]]]:
    for fleet in mission.derived(_fleets):
        yield mission.travel_time(fleet[0], task.position, task.end_position), fleet


def _bars(mission: Mission, task: Task) -> Mapping[str, frozenset[str]]:
    if not _is_driven(mission, task):
        return NOTHING
    slow = [(trip, fleet) for trip, fleet in _trips(mission, task) if exceeds(trip, task.duration)]
    least = min((trip for trip, _ in slow), default=CLOSED)
    cause = f"would take {number(least)} or more for a trip that is to last {number(task.duration)}"
    names = frozenset(agent.id for _, fleet in slow for agent in fleet)
    return {"would find its trip closed" if least == CLOSED else cause: names}


def _has_slow_agents(mission: Mission) -> bool:
    deliveries = (task for task in mission.tasks if task.end_position)
    return any(slow - t.forbid for t in deliveries for slow in _bars(mission, t).values())


def _complete(mission: Mission, reading: Reading) -> Mission:
    tasks = list(mission.tasks)
    for t, (task, entry) in enumerate(zip(mission.tasks, reading.source.tasks, strict=True)):
        if not _is_driven(mission, task):
            continue
        if task.position is None or task.workload:
            lacks = "a duration in place of its workload" if task.workload else "a position"
            cause = (
                f"a delivery needs {lacks}, or `conveyed: true` if something else moves its members"
            )
            raise FieldError(("tasks", t, "end_position"), cause)
        if entry.duration is None:
            tasks[t] = task._replace(duration=_slowest_trip(mission, task))
    return replace(mission, tasks=tuple(tasks))


def _slowest_trip(mission: Mission, task: Task) -> float:
    """Among the agents that could join."""
    trips = [
        trip
        for trip, fleet in _trips(mission, task)
        if trip < CLOSED and any(a.is_of_use(task) and a.id not in task.forbid for a in fleet)
    ]
    return max(trips, default=0.0)


def _amend(mission: Mission, data: dict[str, Any]) -> None:
    for task, entry in zip(mission.tasks, data["tasks"], strict=True):
        if _is_driven(mission, task) and not task.duration and _slowest_trip(mission, task):
            entry["duration"] = 0


def _fault(task: Task) -> str | None:
    return "applies only with an end_position" if task.conveyed and not task.end_position else None


def _convey(draft: Draft) -> None:
    for task in draft.some(draft.work, 0.4):
        task["end_position"], task["conveyed"] = draft.where(), True


def _drive(draft: Draft) -> None:
    """Some deliveries last about the slowest agent's trip. The first is too quick for it."""
    places, speed = draft.data.get("places", {}), min(agent["speed"] for agent in draft.agents)
    placed = [task for task in draft.work if "position" in task and "workload" not in task]
    for k, task in enumerate(draft.some(placed, 0.4)):
        where = task["position"]
        origin = places[where] if isinstance(where, str) else where
        targets = (draft.point() for _ in range(3))
        task["end_position"] = target = max(targets, key=partial(math.dist, origin))
        pace = draft.rng.uniform(0.7, 1.5) if k else 0.7
        task["duration"], task["conveyed"] = int(pace * math.dist(origin, target) / speed), False


DELIVERIES = Rule(
    Feature.DELIVERIES,
    lambda mission: mission.timed and any(task.end_position for task in mission.tasks),
    task=[
        position_field("end_position", "Where its members are when it ends."),
        Field("conveyed", Flag, "Something else, such as a lift, moves them.", fault=_fault),
    ],
    complete=_complete,
    amend=_amend,
    implies=[Feature.TRAVEL],
    generate=_convey,
)
DELIVERY_SPEED = Rule(
    Feature.DELIVERY_SPEED,
    _has_slow_agents,
    only_restricts=True,
    bars=_bars,
    implies=[Feature.DELIVERIES],
    generate=_drive,
)
