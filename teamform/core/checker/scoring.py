"""Every term of a valid plan's score."""

import math
from collections.abc import Sequence

from teamform.core.model.itinerary import Itinerary
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Score
from teamform.core.model.plan import Plan


def score_of(mission: Mission, plan: Plan, days: Sequence[Itinerary]) -> Score:
    """`days` are the itineraries of the agents that are used, on a timed mission."""
    prior = mission.prior
    done = [(mission.task(coalition.task), *coalition.span()) for coalition in plan.coalitions]
    members = [member.agent for coalition in plan.coalitions for member in coalition.members]
    cost = float(mission.cost(members))
    waits = [start - task.release + prior.waited.get(task.id, 0.0) for task, start, _ in done]
    distances = [(day.distance, day.agent.speed) for day in days]
    return Score(
        utility=sum(task.earns(end) for task, _, end in done) - cost,
        tasks=len(done),
        cost=cost,
        makespan=max([prior.makespan, *(end for *_, end in done), *(day.finish for day in days)]),
        required=sum(task.required for task, *_ in done),
        distance=math.fsum(distance for distance, _ in distances),
        travel_time=math.fsum(distance / speed for distance, speed in distances),
        agents=len(days) if mission.timed else len(set(members)),
        busiest=max((day.busy for day in days), default=0.0),
        wait=max(0.0, prior.wait + math.fsum(waits)) / max(1, prior.tasks + len(done)),
    )
