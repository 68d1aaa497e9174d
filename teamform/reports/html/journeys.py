"""Each agent's way through a plan, for the schedule and the map."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from teamform.core.checker.agents import Stay, itineraries, legs, travel_time
from teamform.core.model.mission import Agent, Mission, Position
from teamform.core.model.plan import Plan
from teamform.core.transforms.history import remainder
from teamform.reports.html.drawing import COLOURS

MAX_AGENTS = 200
MAX_STAYS = 3000


class Trip(NamedTuple):
    origin: Position | None
    target: Position | None
    departure: float
    arrival: float
    needed: float  # It waits from its arrival until then.


class Journey(NamedTuple):
    agent: Agent
    stays: list[Stay]
    trips: list[Trip]
    omitted: int  # Stays for which there is no room, even as the only agent.

    @property
    def service(self) -> str | None:
        """The service that it gives most often."""
        given = Counter(stay.member.service for stay in self.stays if stay.member.service)
        return max(given, key=given.__getitem__, default=None)


def service_colours(plan: Plan) -> Mapping[str, int]:
    """A colour for each of the services that fill most slots. The rest share the plain one."""
    used = Counter(m.service for c in plan.coalitions for m in c.members if m.service)
    return {service: k + 1 for k, (service, _) in enumerate(used.most_common(COLOURS))}


def journeys(mission: Mission, plan: Plan) -> list[Journey]:
    """Those of the first agents that the plan uses, as many as a page can hold."""
    rest = remainder(mission)
    past = itineraries(mission, [c for c in plan.coalitions if c.task not in rest.task_index])
    future = itineraries(mission, [c for c in plan.coalitions if c.task in rest.task_index])
    found: list[Journey] = []
    room = MAX_STAYS
    for name in sorted({*past, *future}, key=mission.agent_index.__getitem__)[:MAX_AGENTS]:
        before, after = past.get(name, []), future.get(name, [])
        if (room := room - len(before) - len(after)) < 0 and found:
            break
        agent = mission.agent(name)
        state = mission.history.agents.get(name) if mission.history else None
        trips: list[Trip] = []
        if mission.history:  # Its past ends with a trip to wherever the events found it.
            found_at = state.position if state else None
            trips += _trips(mission, agent._replace(end_position=found_at), before)
        if not (state and state.failed):
            trips += _trips(mission, rest.agent(name), after)
        stays = [*before, *after][:MAX_STAYS]
        found.append(Journey(agent, stays, trips[: len(stays) + 2], max(0, -room)))
    return found


def _trips(mission: Mission, agent: Agent, stays: list[Stay]) -> Iterator[Trip]:
    """The trip to each stay, and last the trip home."""
    for stay, leg in zip([*stays, None], legs(agent, stays), strict=True):
        target = stay.task.position if stay else agent.end_position
        arrival = leg.departure + travel_time(mission, agent, leg.origin, target)
        needed = stay.start if stay else arrival
        if not leg.ongoing:
            yield Trip(leg.origin, target, leg.departure, min(arrival, needed), needed)
