"""Coalitions of air vehicles, after Sujit, George and Beard (2008).

Targets are handled as they are detected. The leader goes alone if it can, and otherwise asks the
idle vehicles what they hold and when they could arrive. Stage 1 adds them in order of arrival
until the target is covered, which fixes the time. Stage 2 finds the fewest that cover it by then.
All arrive together. A target that cannot be covered is tried again when a vehicle is released.

Guarantee: for each negotiated target, the earliest time among those that reply and, with `exact`,
the fewest members at that time. Nothing is promised across targets.

Cost: O(n log n + n r) for stage 1. `exact` is exponential, so past 20 candidates it gives way to
`prune`, which drops spare members in order of arrival.

Departures: a target is detected at its release, by the nearest idle vehicle that holds something
it needs, and vehicles may set out for it as soon as they are free. Under a size limit, later
vehicles are added until a small enough coalition exists.

An agent's `extra` may hold a `turn_radius` and a `heading`, in degrees anticlockwise from the x
axis. Such a vehicle turns away from its target and then flies straight, and widens the turn if it
would be early. The details give each radius flown.
"""

import math

import numpy as np

from teamform.core.api import Outcome, Run
from teamform.core.parts import (
    NOWHERE,
    SLACK,
    Bools,
    CoverSearch,
    Floats,
    Ints,
    Number,
    Positive,
    Schedule,
    Section,
    Timeline,
    covers,
    greedy_cover,
    read_extra,
    without_spares,
)

MOST_EXACT = 20
SEARCH_NODES = 20_000  # Shared among the targets, as are the retries.
RETRIES = 10_000  # Of targets that the idle vehicles hold enough for, and still cannot serve.


class AgentExtra(Section):
    turn_radius: Positive
    heading: Number = 0.0


def solve(run: Run, *, trim: str) -> Outcome:
    fleet = _Fleet(run, exact=trim == "exact")
    waiting = np.zeros(0, dtype=np.intp)
    for arrived in fleet.timeline:
        waiting = fleet.timeline.unexpired(np.append(waiting, np.array(arrived, dtype=np.intp)))
        fleet.serve(waiting)
    details = {"turn_radii": fleet.flight.flown} if fleet.flight.flown else {}
    return Outcome(fleet.schedule.plan(), fleet.messages, tuple(fleet.notes), details)


class _Fleet:
    def __init__(self, run: Run, exact: bool) -> None:
        self.run, self.exact = run, exact
        self.timeline = Timeline(run)
        self.schedule = self.timeline.schedule
        self.flight = _Flight(self.schedule)
        self.messages = 0
        self.notes: dict[str, None] = {}
        targets = len(run.mission.tasks)
        self.retries = np.full(targets, 4 + RETRIES // (targets + 1))
        self.nodes = MOST_EXACT + SEARCH_NODES // (targets + 1)

    def serve(self, targets: Ints) -> None:
        """Negotiate for each target in turn, while any vehicle is idle."""
        timeline = self.timeline
        while len(targets) and len(idle := np.flatnonzero(timeline.idle())) and not self.run.stop():
            held = self.schedule.left[idle]
            hopeful = covers(held.sum(axis=0), timeline.needs[targets])
            hopeful &= timeline.ending | (self.retries[targets] > 0)
            first = int(hopeful.argmax()) if hopeful.any() else len(targets)
            if first:  # These negotiations fail in stage 1, so only their messages are of note.
                relevant = (timeline.needs[targets[:first]] @ held.T > 0).sum(axis=1)
                self._count_messages(relevant[relevant > 0])
            for t in targets[first : first + 1].tolist():
                self.retries[t] -= 1
                self._negotiate(t, idle[held @ timeline.needs[t] > 0])
            targets = targets[first + 1 :]

    def _count_messages(self, relevant: Ints) -> None:
        """A request to every other vehicle, and a reply and a verdict for each that responds."""
        self.messages += int((len(self.schedule.used) - 1 + 2 * (relevant - 1)).sum())

    def _negotiate(self, t: int, vehicles: Ints) -> None:
        timeline, need = self.timeline, self.timeline.needs[t]
        etas = self.flight.arrivals(t, vehicles, timeline.arrivals(t, vehicles))
        vehicles, etas = vehicles[np.isfinite(etas)], etas[np.isfinite(etas)]
        if not len(vehicles):
            return
        team = [int(timeline.distances(t, vehicles).argmin())]
        if not covers(self.schedule.left[vehicles[team[0]]], need):
            self._count_messages(np.array([len(vehicles)]))
            team = self._choose(self.schedule.left[vehicles], need, etas)
        start = max(timeline.now, etas[team].max(initial=0.0))
        if team and (coalition := timeline.earliest(t, vehicles[team].tolist(), start)):
            self.flight.fly(t, vehicles[team], start)
            timeline.commit(coalition)

    def _choose(self, held: Floats, need: Floats, etas: Floats) -> list[int]:
        """The two stages: the rows of the coalition, or none."""
        order = etas.argsort(kind="stable")
        enough = covers(held[order].cumsum(axis=0), need)
        if not enough.any():
            return []
        count, limit = int(enough.argmax()) + 1, self.run.mission.max_coalition_size or len(etas)
        first_come = order[:count].tolist()
        while not self.run.stop():
            in_time = np.flatnonzero(etas <= etas[order[count - 1]] + SLACK)
            team = without_spares(held, need, first_come)
            if self.exact and len(in_time) > MOST_EXACT:
                self.notes["Some targets had over 20 candidates, and were pruned instead."] = None
            if len(team) > limit or (self.exact and len(in_time) <= MOST_EXACT):
                team = in_time[self._fewest(held[in_time], need, limit)].tolist()
            if team or len(in_time) == len(etas):
                return sorted(team)
            count = min(len(etas), len(in_time) + 1 + len(in_time) // MOST_EXACT * len(in_time))
        return []

    def _fewest(self, held: Floats, need: Floats, limit: int) -> list[int]:
        held, need = held[:, need > 0], need[need > 0]
        weights, costs = np.ones(min(limit, len(held)) + 1), np.zeros(len(held))
        search = CoverSearch(held, need, weights, self.nodes, self.run.stop, costs, utility=1.0)
        found = search.best(greedy_cover(held, need))
        if search.nodes < 0:
            self.notes["Some searches for the fewest members were cut short."] = None
        return found[1] if found else []


class _Flight:
    """The vehicles that have a least turn radius, and where they point."""

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        extras = [read_extra(AgentExtra, "sujit-uav", agent) for agent in schedule.mission.agents]
        self.radii = np.array([extra.turn_radius if extra else 0.0 for extra in extras])
        self.headings = np.radians([extra.heading if extra else 0.0 for extra in extras])
        self.flown: dict[str, dict[str, float]] = {}
        self._matters = schedule.mission.timed and self.radii.any()

    def arrivals(self, t: int, vehicles: Ints, straight: Floats) -> Floats:
        """The `straight` arrival times, put back by the tightest turns."""
        if not self._matters or not (turns := self._turns(t, vehicles)).any():
            return straight
        schedule, turning, etas = self.schedule, vehicles[turns], straight.copy()
        length = _path(*self._bearings(t, turning), self.radii[turning])[0]
        flown = schedule.free_at[turning] + length / schedule.sites.speed[turning]
        etas[turns] = np.maximum(straight[turns], flown)
        late = etas + schedule.calendar.duration[t] > schedule.latest_ends(t, vehicles) + SLACK
        return np.where(late, np.inf, etas)

    def fly(self, t: int, vehicles: Ints, arrival: float) -> None:
        """Widen each turn until it ends at `arrival`, and point the vehicles along their paths."""
        if not self._matters or not len(turning := vehicles[self._turns(t, vehicles)]):
            return
        schedule, (ahead, left) = self.schedule, self._bearings(t, turning)
        length = (arrival - schedule.free_at[turning]) * schedule.sites.speed[turning]
        low, high = self.radii[turning], np.maximum(self.radii[turning], length)
        for _ in range(40):
            middle = (low + high) / 2
            short = _path(ahead, left, middle)[0] < length
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        self.headings[turning] -= np.where(left >= 0, 1, -1) * _path(ahead, left, low)[1]
        names = [schedule.mission.agents[i].id for i in turning]
        self.flown[schedule.mission.tasks[t].id] = dict(zip(names, low.tolist(), strict=True))

    def _turns(self, t: int, vehicles: Ints) -> Bools:
        sites, target = self.schedule.site[vehicles], self.schedule.sites.task_start[t]
        moves = (sites != NOWHERE) & (target != NOWHERE) & (sites != target)
        return moves & (self.radii[vehicles] > 0)

    def _bearings(self, t: int, vehicles: Ints) -> tuple[Floats, Floats]:
        """How far the target is ahead of each vehicle, and to its left."""
        sites = self.schedule.sites
        x, y, _ = (sites.points[sites.task_start[t]] - sites.points[self.schedule.site[vehicles]]).T
        offset = (x + 1j * y) * np.exp(-1j * self.headings[vehicles])
        return offset.real, offset.imag


def _path(ahead: Floats, aside: Floats, radius: Floats) -> tuple[Floats, Floats]:
    """The length of a turn away from a target and the straight run to it, and the angle turned."""
    across = np.abs(aside) + radius
    reach = np.hypot(ahead, across)
    angle = 2.5 * math.pi - np.arctan2(across, ahead) - np.arccos(radius / reach)
    return radius * angle + np.sqrt(reach**2 - radius**2), angle
