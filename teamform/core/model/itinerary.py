"""A plan as each agent sees it: its visits in order, and the legs between them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from teamform.core.model.mission import Agent, AgentState, Mission, Task
from teamform.core.model.plan import NOTHING, Coalition, Member, Plan
from teamform.core.model.tolerance import exceeds
from teamform.core.model.travel import CLOSED, Position


class Visit(NamedTuple):
    """One agent's time in one coalition."""

    start: float
    end: float
    task: Task
    member: Member
    whole: bool  # It takes the whole agent, so that no other visit may overlap it.


class Leg(NamedTuple):
    """The trip to a visit, or else the trip that ends the day."""

    visit: Visit | None
    origin: Position | None
    target: Position | None
    departure: float
    arrival: float
    distance: float
    carried: float  # The distance of the deliveries that ended since the leg before.
    ongoing: tuple[Visit, ...]  # The earlier visits that are not over when this one starts.


class RouteStop(NamedTuple):
    kind: Literal["task", "home"]
    task: str | None
    place: Position | None
    leave: float  # When the agent sets out for it.
    arrive: float
    start: float
    end: float


class Route(NamedTuple):
    distance: float = 0.0
    busy: float = 0.0  # The time spent travelling and working.
    stops: tuple[RouteStop, ...] = ()


class Itinerary:
    """One agent's day on a timed mission.

    After a replan, `past` leads to the agent's state in the history, and `legs` go on from there.
    Those may include started tasks: ones that it has yet to join, or that leave it room for more.
    """

    def __init__(self, mission: Mission, agent: Agent, visits: Sequence[Visit]) -> None:
        self.mission, self.agent, self.visits = mission, agent, visits
        self.state = AgentState(agent.position, agent.available, agent.resources)
        self.resumes = agent.available  # Nothing new starts sooner.
        self.past: list[Leg] = []
        if history := mission.history:
            self.state = history.agents.get(agent.id, self.state)
            self.resumes = max(agent.available, history.now, self.state.available)
            over = [visit for visit in visits if self._is_over(visit)]
            visits = [visit for visit in visits if not self._is_over(visit)]
            self.past = list(self.walk(agent.position, agent.available, over, self.state.position))
        departure = self.resumes if visits else self.state.available
        home = None if self.state.failed else agent.end_position
        self.legs = list(self.walk(self.state.position, departure, visits, home))
        if not visits and self.legs[0].distance == CLOSED:  # It stays where the past has left it.
            self.legs = list(self.walk(self.state.position, departure, (), None))

    @property
    def distance_so_far(self) -> float:
        """Up to its state in the history."""
        if self.state.distance is not None:
            return self.state.distance
        return sum(leg.distance + leg.carried for leg in self.past)

    @property
    def distance(self) -> float:
        return self.distance_so_far + sum(leg.distance + leg.carried for leg in self.legs)

    @property
    def busy(self) -> float:
        """The time that it spends travelling and working. A delivery's trip is part of its work."""
        work, until = 0.0, -math.inf
        for visit in self.visits:
            work += max(0.0, visit.end - max(visit.start, until))
            until = max(until, visit.end)
        trips = self.distance - sum(leg.carried for leg in (*self.past, *self.legs))
        return self.mission.prior.busy.get(self.agent.id, 0.0) + work + trips / self.agent.speed

    @property
    def finish(self) -> float:
        """When its last visit ends, or it reaches its end position."""
        home = self.legs[-1]
        has_arrived = len(self.legs) == 1 and not home.distance and not self.mission.history
        if home.target is None or has_arrived:
            return max((visit.end for visit in self.visits), default=0.0)
        return home.arrival

    @property
    def route(self) -> Route:
        stops = []
        for leg in (*self.past, *self.legs):
            if visit := leg.visit:
                leave, arrive = min(leg.departure, visit.start), min(leg.arrival, visit.start)
                stops.append(
                    RouteStop("task", visit.task.id, leg.target, leave, arrive, *visit[:2])
                )
        if (home := self.legs[-1]).target:
            arrive = home.arrival
            stops.append(
                RouteStop("home", None, home.target, home.departure, arrive, arrive, arrive)
            )
        return Route(self.distance, self.busy, tuple(stops))

    def _is_over(self, visit: Visit) -> bool:
        started = visit.task.id in self.mission.started
        return started and (self.state.failed or not exceeds(visit.end, self.resumes))

    def walk(
        self, here: Position | None, free: float, visits: Sequence[Visit], last: Position | None
    ) -> Iterator[Leg]:
        """The leg to each visit and then to `last`, for an agent that is `here` and `free`."""
        mission, agent = self.mission, self.agent
        ongoing: list[Visit] = []
        for visit in [*visits, None]:
            carried = 0.0
            ended = [v for v in ongoing if visit is None or not exceeds(v.end, visit.start)]
            for done in sorted(ended, key=lambda v: v.end):
                if not done.task.conveyed:
                    carried += mission.distance(agent, here, done.task.end_position)
                here, free = done.task.end_position or here, max(free, done.end)
                ongoing.remove(done)
            target = visit.task.position if visit else last
            distance = mission.distance(agent, here, target)
            arrival = free + distance / agent.speed
            yield Leg(visit, here, target, free, arrival, distance, carried, tuple(ongoing))
            if visit:
                here = target or here
                ongoing.append(visit)


def visits_in(mission: Mission, coalition: Coalition) -> Iterator[Visit]:
    """Each member's visit."""
    task = mission.task(coalition.task)
    for k, member in enumerate(coalition.members):
        if not mission.overlap or (task.attended and k == 0):
            whole = True
        elif member.service is not None:
            whole = member.service not in mission.claims
        else:
            whole = bool(task.workload) and mission.agent(member.agent).can_work(task)
        yield Visit(*coalition.span(member), task, member, whole)


def in_order(mission: Mission, visits: Iterable[Visit]) -> list[Visit]:
    """One agent's visits by time. Those of no duration at one instant stay as they are listed."""
    if mission.overlap:
        return sorted(visits, key=lambda visit: visit[:2])
    # By midpoint, so that rounding cannot swap two that touch.
    return sorted(visits, key=lambda visit: visit.start + visit.end)


def visits_by_agent(mission: Mission, coalitions: Iterable[Coalition]) -> dict[str, list[Visit]]:
    visits: dict[str, list[Visit]] = {}
    for coalition in coalitions:
        for visit in visits_in(mission, coalition):
            visits.setdefault(visit.member.agent, []).append(visit)
    if mission.timed:
        return {name: in_order(mission, own) for name, own in visits.items()}
    return visits


def itineraries(mission: Mission, coalitions: Iterable[Coalition]) -> dict[str, Itinerary]:
    """Those of the agents that are used: that have a task, or have already set out for one."""
    visits = visits_by_agent(mission, coalitions)
    states = mission.history.agents if mission.history else NOTHING
    moved = (name for name, state in states.items() if state.distance)
    return {
        name: Itinerary(mission, mission.agent(name), visits.get(name, ()))
        for name in dict.fromkeys([*visits, *moved, *mission.prior.busy])
    }


def routes(mission: Mission, plan: Plan) -> dict[str, Route]:
    """Every agent's route through a valid plan. An untimed mission has none."""
    if not mission.timed:
        return {}
    used = itineraries(mission, plan.coalitions)
    return {a.id: used[a.id].route if a.id in used else Route() for a in mission.agents}


def takings(mission: Mission, member: Member) -> Iterator[tuple[str, float]]:
    """What a member takes from its holdings: what it gives, and its service's claim."""
    yield from member.resources.items()
    if member.service is not None:
        yield from mission.claims.get(member.service, NOTHING).items()
