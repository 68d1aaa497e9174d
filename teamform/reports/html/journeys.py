"""Each agent's way through a plan, for the schedule and the map."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from teamform.core.model.itinerary import Leg, Visit, itineraries
from teamform.core.model.mission import Agent, Mission
from teamform.core.model.plan import Plan
from teamform.core.model.travel import CLOSED, Position
from teamform.reports.html.drawing import COLOURS

MAX_AGENTS = 200
MAX_VISITS = 3000


class Trip(NamedTuple):
    origin: Position | None
    target: Position | None
    departure: float
    arrival: float
    needed: float  # It waits from its arrival until then.


class Journey(NamedTuple):
    agent: Agent
    visits: list[Visit]
    trips: list[Trip]
    omitted: int  # Visits for which there is no room, even as the only agent.

    @property
    def service(self) -> str | None:
        """The service that it gives most often."""
        given = Counter(visit.member.service for visit in self.visits if visit.member.service)
        return max(given, key=given.__getitem__, default=None)


def service_colours(plan: Plan) -> Mapping[str, int]:
    """A colour for each of the services that fill most slots. The rest share the plain one."""
    used = Counter(m.service for c in plan.coalitions for m in c.members if m.service)
    return {service: k + 1 for k, (service, _) in enumerate(used.most_common(COLOURS))}


def journeys(mission: Mission, plan: Plan) -> list[Journey]:
    """Those of the first agents that have tasks, as many as a page can hold."""
    days = {name: day for name, day in itineraries(mission, plan.coalitions).items() if day.visits}
    found: list[Journey] = []
    room = MAX_VISITS
    for name in sorted(days, key=mission.agent_index.__getitem__)[:MAX_AGENTS]:
        day = days[name]
        if (room := room - len(day.visits)) < 0 and found:
            break
        trips = [_trip(leg) for leg in (*day.past, *day.legs) if not leg.ongoing]
        visits = list(day.visits[:MAX_VISITS])
        found.append(Journey(day.agent, visits, trips[: len(visits) + 2], max(0, -room)))
    return found


def _trip(leg: Leg) -> Trip:
    arrival = leg.departure if leg.distance == CLOSED else leg.arrival
    needed = leg.visit.start if leg.visit else arrival
    return Trip(leg.origin, leg.target, leg.departure, min(arrival, needed), needed)
