"""Where one agent's day has got to."""

import math
from collections.abc import Collection, Mapping, Sequence

from frozendict import frozendict

from teamform.core.model.itinerary import Itinerary, Visit, in_order, takings
from teamform.core.model.mission import AgentState
from teamform.core.model.tolerance import TOLERANCE, exceeds
from teamform.core.model.travel import CLOSED, Position


class DayProgress:
    """`day` holds the agent's state at the last replanning, and the tasks started by then."""

    def __init__(
        self, day: Itinerary, now: float, stopped: Collection[str], *, fails: bool
    ) -> None:
        self.day, self.mission, self.agent = day, day.mission, day.agent
        self.now, self.stopped, self.failed = now, stopped, fails or day.state.failed
        self.position, self.available = day.state.position, day.state.available
        self.distance = day.distance_so_far
        self._counted = {leg.visit.task.id: leg.visit for leg in day.past if leg.visit}

    def state(
        self, started: Sequence[Visit], planned: Sequence[Visit], due: Mapping[str, float]
    ) -> AgentState:
        """Its state now, given its visits to started tasks and to those that are yet to start.

        `due` is when each task was to end, before any news.
        """
        now = self.now
        visits = [v for v in started if v.task.id not in self.stopped or v.start <= now]
        self._revise([visit for visit in visits if visit.task.id in self._counted])
        recent = [self._cut_short(visit) for visit in visits if visit.task.id not in self._counted]
        pending = self._pending(recent, planned, due)
        self._walk([visit for visit in recent if visit not in pending])
        if ongoing := [visit for visit in pending if visit.start < max(now, self.available)]:
            self._walk([_until(visit, min(now, visit.end), None) for visit in ongoing])
        elif not self.day.state.failed:
            self._set_out(in_order(self.mission, [*pending, *planned]), used=bool(started))
        return AgentState(
            self.position, self.available, self._left(visits), self.failed, self.distance
        )

    def _revise(self, counted: Sequence[Visit]) -> None:
        """The last state looked ahead to the end of these visits. Some now end otherwise."""
        revised = [self._cut_short(visit) for visit in counted]
        if all(visit.end == self._counted[visit.task.id].end for visit in revised):
            return
        last = max(revised, key=lambda visit: visit.end)
        self.available = last.end
        if last.task.id in self.stopped and (reached := last.task.end_position):
            if not last.task.conveyed:
                self.distance -= self.mission.distance(self.agent, reached, self.position)
            self.position, self.distance = reached, max(0.0, self.distance)

    def _cut_short(self, visit: Visit) -> Visit:
        task = visit.task
        if task.id not in self.stopped:
            return visit
        reached = None
        if task.position and task.end_position:
            share = (self.now - visit.start) / (visit.end - visit.start)
            reached = self.mission.travel.between(task.position, task.end_position, share)
        return _until(visit, self.now, reached)

    def _pending(
        self, visits: Sequence[Visit], planned: Sequence[Visit], due: Mapping[str, float]
    ) -> list[Visit]:
        """The visits that the state cannot look past: other work starts first, or it is late."""
        first = min((visit.start for visit in planned), default=math.inf)
        for leg in self.day.walk(self.position, self.available, visits, None):
            if leg.visit and leg.visit.start >= self.now and exceeds(leg.arrival, leg.visit.start):
                first = min(first, leg.visit.start - 2 * TOLERANCE)
        return [
            v
            for v in visits
            if exceeds(v.end, self.now) and exceeds(min(v.end, due[v.task.id]), first)
        ]

    def _walk(self, visits: Sequence[Visit]) -> None:
        legs = list(self.day.walk(self.position, self.available, visits, None))
        self.position, self.available = legs[-1].origin, legs[-1].departure
        trips = (trip for leg in legs for trip in (leg.distance, leg.carried))
        self.distance += sum(trip for trip in trips if trip != CLOSED)

    def _set_out(self, ahead: Sequence[Visit], *, used: bool) -> None:
        """It left for its next task, or for home, as soon as it could."""
        agent, history, origin = self.agent, self.mission.history, self.position
        departure = max(self.available, history.now if history else 0.0)
        if departure >= self.now or not (ahead or used or self.distance):
            return
        target = ahead[0].task.position if ahead else agent.end_position
        distance = self.mission.distance(agent, origin, target)
        if origin and target and 0 < distance < CLOSED:
            self.available = departure + distance / agent.speed
            # A travel table knows no points between its places, so there a trip is finished first.
            if self.available > self.now and not self.mission.travel:
                share = (self.now - departure) / (self.available - departure)
                target = self.mission.travel.between(origin, target, share)
                self.available, distance = self.now, share * distance
            self.position, self.distance = target, self.distance + distance
        elif origin and target and not distance:
            self.position = target
        if ahead:
            self.available = max(self.available, self.now)

    def _left(self, visits: Sequence[Visit]) -> Mapping[str, float]:
        mission, left = self.mission, dict(self.day.state.resources)
        for visit in (visit for visit in visits if visit.task.id not in mission.started):
            for name, amount in takings(mission, visit.member):
                if name in mission.consumable and name in left:
                    left[name] -= amount
        return frozendict({name: amount for name, amount in left.items() if amount > 0})


def _until(visit: Visit, end: float, reached: Position | None) -> Visit:
    return visit._replace(end=end, task=visit.task._replace(end_position=reached))
