"""A17, coalition formation with look-ahead, after Ramchurn et al. (2010).

Whenever agents are free, each open task gets the smallest coalition that finishes it in time. Its
degree is the number of other tasks that could each still be done afterwards, and the task of the
highest degree is allocated. The variant cfla2 is after Capezzuto, Tarapore & Ramchurn (2020).

Guarantee: allocated tasks finish on time; none on how many they are.
Cost: an allocation weighs a bounded number of tasks against a bounded number of others.
Departures: time is real, and moves from event to event, with any number of allocations at each.
A task with slots gets the agents that arrive first. Degrees count tasks by their utility, this
one included, which changes nothing when utilities are equal. On a large mission, only the tasks
that pay soonest are weighed, and only against the most urgent.
"""

from typing import NamedTuple

import numpy as np

from teamform.core.api import SHORTCUTS, Coalition, Outcome, Run
from teamform.core.parts import (
    NOWHERE,
    SLACK,
    Bools,
    Floats,
    Ints,
    Schedule,
    central_messages,
    downstream_utility,
    earliest_coalition,
)
from teamform.plugins.service_model.cfla.workloads import smallest_coalition

WEIGHINGS = 1_500  # By default, the tasks that a whole run weighs, within the next bound.
LEAST_BREADTH = 6
CELLS = 16_000  # The pairs of a task and an agent that are examined at once.


class Candidate(NamedTuple):
    task: int
    coalition: Coalition
    end: float


def solve(run: Run, *, variant: str, breadth: int | None) -> Outcome:
    share = int(WEIGHINGS * run.effort / (len(run.mission.tasks) or 1))
    planner = _Planner(run, variant, breadth or max(LEAST_BREADTH, share))
    schedule, now = planner.schedule, 0.0
    while now < np.inf and planner.pending.any() and not run.stop():
        planner.allocate(now)
        times = np.concatenate([schedule.free_at, schedule.opens[planner.pending]])
        now = float(times[times > now].min(initial=np.inf))
    plan = schedule.plan()
    return Outcome(plan, central_messages(run.mission, plan))


class _Planner:
    def __init__(self, run: Run, variant: str, breadth: int) -> None:
        self.run, self.mission, self.variant, self.breadth = run, run.mission, variant, breadth
        self.schedule = schedule = Schedule(run.mission)
        self.calendar, arrays = schedule.calendar, schedule.arrays
        self.workload, self.rate = arrays.of_tasks("workload"), arrays.of_agents("rate")
        self.worth = arrays.of_tasks("utility") + downstream_utility(run.mission)
        self.offers, self.needs = arrays.offers.astype(float), (arrays.slots > 0).astype(float)
        self.slots = arrays.slots * (self.workload == 0)[:, None]
        self.urgency = np.lexsort((-self.worth, self.calendar.deadline))
        self.pending = np.ones(len(run.mission.tasks), dtype=bool)

    def allocate(self, now: float) -> None:
        """Allocate tasks, one at a time, until the agents that are free now can do no more."""
        schedule, refused = self.schedule, np.zeros_like(self.pending)
        self.pending &= now + self.calendar.duration <= self.calendar.deadline + SLACK
        while not self.run.stop():
            free = np.flatnonzero(schedule.free_at <= now)
            supply = self.offers[free].sum(axis=0)
            ready = self.pending & ~refused & (schedule.opens <= now)
            ready &= (self.slots <= supply).all(axis=1)
            ready &= (self.needs @ supply > 0) | ~self.needs.any(axis=1)
            tasks = self.urgency[ready[self.urgency]][: max(1, CELLS // (len(free) or 1))]
            if not len(tasks):
                return
            if candidates := self._candidates(tasks, free, now, refused):
                best = self._highest_degree(candidates, now)
                schedule.commit(best.coalition)
                self.pending[best.task] = False

    def _candidates(self, tasks: Ints, free: Ints, now: float, refused: Bools) -> list[Candidate]:
        """The coalitions of the tasks that pay soonest. Those that have none are marked refused."""
        schedule = self.schedule
        arrivals, capable = schedule.arrivals(tasks, free), self._capable(tasks, free)
        starts = np.maximum(arrivals, schedule.opens[tasks, None])
        possible = self._feasible(tasks, free, starts, capable)
        refused[tasks[~possible]] = True
        if not possible.all() and 2 * len(free) >= len(schedule.free_at):
            self._give_up(tasks[~possible])
        first = np.where(capable, starts, np.inf).min(axis=1, initial=np.inf)
        busy = self.calendar.duration[tasks] + self.workload[tasks] / (
            self.rate.max(initial=0.0) or 1.0
        )
        order = np.argsort(self._delay(tasks, first + busy, now), kind="stable")
        candidates: list[Candidate] = []
        for k in order[possible[order]].tolist():
            t = int(tasks[k])
            if self.workload[t]:
                coalition = smallest_coalition(
                    schedule, t, free, starts[k], self.rate[free] * capable[k]
                )
            else:
                coalition = earliest_coalition(schedule, t, free, arrivals[k])
            if coalition is None or self.mission.cost(coalition.agents) > self.worth[t]:
                refused[t] = True
                continue
            candidates.append(Candidate(t, coalition, coalition.span()[1]))
            if len(candidates) == self.breadth or self.run.stop():
                break
        return candidates

    def _give_up(self, tasks: Ints) -> None:
        """Drop the tasks that the whole team is too late for, to spare later events."""
        if self.mission.features.isdisjoint(SHORTCUTS):
            schedule, agents = self.schedule, np.arange(len(self.rate))
            starts = np.maximum(schedule.arrivals(tasks, agents), schedule.opens[tasks, None])
            self.pending[tasks] = self._feasible(
                tasks, agents, starts, self._capable(tasks, agents)
            )

    def _highest_degree(self, candidates: list[Candidate], now: float) -> Candidate:
        if len(candidates) == 1:
            return candidates[0]
        schedule, sites = self.schedule, self.schedule.sites
        agents = np.arange(len(schedule.free_at))
        known = self.pending & np.isfinite(schedule.opens)
        urgent = self.urgency[known[self.urgency]][: CELLS // 2 // (len(agents) or 1)]
        others = np.union1d(urgent, [candidate.task for candidate in candidates])
        targets, capable = sites.task_start[others, None], self._capable(others, agents)
        trips = sites.travel(agents, schedule.site, targets)

        def rank(candidate: Candidate) -> tuple[float, ...]:
            t, coalition, end = candidate
            members = np.array(self.mission.indices(coalition.agents), np.intp)
            arrivals = trips + np.where(schedule.free_at <= end, end, np.inf)
            if not self.mission.timed:
                arrivals[:, members] = np.inf
            elif sites.task_end[t] != NOWHERE:
                arrivals[:, members] = end + sites.travel(members, sites.task_end[t], targets)
            starts = np.maximum(arrivals, schedule.opens[others, None])
            doable = self._feasible(others, agents, starts, capable) & (others != t)
            degree = self.worth[t] + self._weights(t, others) @ doable
            return (
                -float(f"{degree:.12g}"),
                float(self._delay(t, end, now)),
                self.calendar.deadline[t],
                t,
            )

        return min(candidates, key=rank)

    def _weights(self, t: int, others: Ints) -> Floats:
        if self.variant == "cfla":
            return self.worth[others]
        size = self.workload + self.calendar.duration
        lightness = 2 - (size[others] - size.min()) / np.ptp(size) if np.ptp(size) else 1.0
        later = self.calendar.deadline[others] >= self.calendar.deadline[t]
        return self.worth[others] * lightness * later

    def _feasible(self, tasks: Ints, agents: Ints, starts: Floats, capable: Bools) -> Bools:
        """Whether all these agents, from these starts on, would be enough for each task."""
        # Finite, so that an agent that never arrives has no time to spare even without a deadline.
        latest = np.minimum(self.calendar.deadline[tasks] - self.calendar.duration[tasks], 1e100)
        spare = latest[:, None] + SLACK - starts
        # Not `@`: on long, thin arrays, waking its threads takes longer than the sums.
        in_time = np.einsum("ta,as->ts", spare >= 0, self.offers[agents])
        enough = (self.slots[tasks] <= in_time).all(axis=1)
        if self.workload.any():
            work = np.einsum("ta,a->t", np.maximum(spare, 0) * capable, self.rate[agents])
            enough &= work >= self.workload[tasks]
        return enough

    def _capable(self, tasks: Ints, agents: Ints) -> Bools:
        """[task, agent]: the agent offers a service that the task needs, or it names none."""
        needs = self.needs[tasks]
        return (needs @ self.offers[agents].T > 0) | ~needs.any(axis=1, keepdims=True)

    def _delay(self, tasks: Ints | int, ends: Floats | float, now: float) -> Floats:
        """The time to the end for each unit of utility."""
        return (np.maximum(ends - now, 0) + SLACK) / (self.worth[tasks] + SLACK)
