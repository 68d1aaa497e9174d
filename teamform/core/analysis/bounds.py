"""Cheap bounds that hold on every mission: from what tasks need, and what the team has in all."""

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from heapq import nlargest
from typing import Any

import numpy as np

from teamform.core.analysis.feasibility import Feasibility
from teamform.core.analysis.knapsack import knapsack_bound
from teamform.core.analysis.pools import MAX_PAIRS, approaches, fewest_givers, pools
from teamform.core.contract import Bound
from teamform.core.instance.arrays import Arrays, Bools, Floats
from teamform.core.instance.calendar import Calendar, work_end
from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Score, Term
from teamform.core.model.tolerance import TOLERANCE

# The work that must fall within a period has to fit in it. Periods run between these quantiles
# of the tasks' earliest starts and deadlines, and the most overloaded are kept.
QUANTILES = (0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0)
MAX_PERIOD_ROWS = 48
# The bound where nothing is proved: more than any plan earns, for nothing.
UNREACHABLE = Score(utility=math.inf, tasks=sys.maxsize, required=sys.maxsize)


class Bounds:
    """Get it as `mission.derived(Bounds)`, for a mission that is sized and simplified."""

    def __init__(self, mission: Mission) -> None:
        self._mission, self._arrays = mission, mission.derived(Arrays)
        self._feasibility = feasibility = mission.derived(Feasibility)
        self._calendar = mission.derived(Calendar)
        self._doable = np.isfinite(feasibility.earliest_end)
        self._ends = np.where(self._doable, feasibility.earliest_end, 0.0)
        self._required = self._doable & (self._arrays.of_tasks("required") > 0)
        self._pools = list(pools(self._arrays))

    @cached_property
    def ceiling(self) -> Score:
        """A score whose key no valid plan beats, so that a plan that meets it is optimal."""
        if not self._feasibility.proves:
            return UNREACHABLE
        required = _floor(self._most(self._required.astype(float), self._forced(0)))
        forced = self._forced(required)
        return self._hope(required, forced, self._tasks(forced, 0))

    def bound(self, score: Score) -> Bound:
        """What holds for the plans that are at least as good as one with this score."""
        objective, ceiling = self._mission.objective, self.ceiling
        if ceiling is UNREACHABLE:
            return Bound(objective.measure.looser(0.0, math.inf))
        own, before = score.value(objective), 1 + objective.depth
        if score.key(objective) >= ceiling.key(objective):
            return Bound(own, optimal=True)
        if score.key(objective)[:before] < ceiling.key(objective)[:before]:
            tasks = fewest_tasks(score, ceiling.required)
            ceiling = self._hope(score.required, self._forced(score.required), tasks)
        return Bound(objective.measure.looser(own, ceiling.value(objective)))

    def _hope(self, required: int, forced: Bools, tasks: int) -> Score:
        """The best of each term in plans with the forced tasks, and so many if counts lead."""
        objective = self._mission.objective
        bounds: dict[str, Callable[[Bools, int], Any]] = {
            Term.UTILITY: self._utility,
            Term.TASKS: self._tasks,
            Term.COST: self._cost,
            Term.MAKESPAN: self._makespan,
            Term.DISTANCE: self._distance,
            Term.TRAVEL_TIME: self._travel_time,
            Term.AGENTS: self._agents,
            Term.BUSIEST: self._busiest,
        }
        tasks = tasks if objective.counts_first else 0
        found = {
            str(t): bounds[t](forced, tasks) for t in {*objective.terms, Term.TASKS} & bounds.keys()
        }
        return replace(UNREACHABLE, required=required, **found)

    def _tasks(self, forced: Bools, tasks: int) -> int:
        return _floor(self._most(np.ones(len(forced)), forced))

    def _distance(self, forced: Bools, tasks: int) -> float:
        legs = self._members * self._mission.derived(approaches).distance
        return float(self._least(legs, forced, tasks).sum())

    def _travel_time(self, forced: Bools, tasks: int) -> float:
        legs = self._members * self._mission.derived(approaches).time
        return float(self._least(legs, forced, tasks).sum())

    def _agents(self, forced: Bools, tasks: int) -> int:
        mission, members = self._mission, self._least(self._members, forced, tasks)
        least = max(members.max(initial=0), len(mission.prior.busy))
        if mission.overlap:
            return int(least)
        if not mission.timed:
            return int(members.sum())
        hours = np.sort(self._calendar.hours(0.0, self._calendar.deadline.max(initial=0.0)))[::-1]
        work = self._work(forced, tasks) - TOLERANCE * (len(forced) + len(hours))
        return int(max(least, np.searchsorted(np.cumsum([0.0, *hours]), work)))

    def _busiest(self, forced: Bools, tasks: int) -> float:
        mission = self._mission
        alone = self._calendar.duration * (self._members > 0)
        longest = self._least(alone, forced, tasks).max(initial=0.0)
        shared = 0.0 if mission.overlap else self._work(forced, tasks) / max(1, len(mission.agents))
        return float(max(longest, shared, *mission.prior.busy.values()))

    def _work(self, forced: Bools, tasks: int) -> float:
        """The least time that all agents together spend, if none does two things at once."""
        return float(self._least(self._members * self._spans, forced, tasks).sum())

    @cached_property
    def _members(self) -> Floats:
        """The fewest members of each task that stay for all of it, or one for a workload."""
        demands = [pool.demand for pool in self._pools if pool.whole]
        return np.max([np.zeros(len(self._ends)), *demands], axis=0)

    def _forced(self, required: int) -> Bools:
        """The tasks that are in every plan with that many required tasks."""
        forced = self._required & (required >= self._required.sum())
        for t in reversed(self._mission.topological_order):
            if forced[t]:
                forced[list(self._mission.prerequisites[t])] = True
        return forced

    def _most(self, values: Floats, forced: Bools) -> float:
        """The most that the tasks of a plan are worth, if the forced ones are among them."""
        weights, capacities = self._rows
        left = np.maximum(0.0, capacities - weights @ forced)
        return float(values @ forced) + knapsack_bound(
            values * (self._doable & ~forced), weights, left
        )

    @cached_property
    def _rows(self) -> tuple[Floats, Floats]:
        """Limits on the tasks that are done together: weights as [row, task], and capacities."""
        slack = TOLERANCE * (len(self._mission.tasks) + len(self._mission.agents))
        rows = [
            (pool.demand, pool.supply.sum() + (0.0 if pool.whole else slack))
            for pool in self._pools
            if not pool.renewable
        ]
        renewable = [pool for pool in self._pools if pool.renewable]
        candidates = [
            (pool.demand, overlaps, pool.supply @ (hours + slack) + slack)
            for overlaps, hours in self._periods()
            for pool in renewable
        ]
        tightest = nlargest(MAX_PERIOD_ROWS, candidates, key=lambda c: c[0] @ c[1] / c[2])
        rows += [(demand * overlaps, capacity) for demand, overlaps, capacity in tightest]
        weights = np.array([weights for weights, _ in rows]).reshape(len(rows), len(self._ends))
        return weights, np.array([capacity for _, capacity in rows])

    def _periods(self) -> Iterator[tuple[Floats, Floats]]:
        """For some periods: the time that each task must take in it, and each agent's hours."""
        if self._mission.features.isdisjoint({Feature.WINDOWS, Feature.SHIFTS}):
            return
        calendar = self._calendar
        latest = np.minimum(calendar.deadline, calendar.until.max(initial=0.0))
        if not (limited := self._doable & np.isfinite(latest)).any():
            return
        spans, works = self._spans * self._doable, calendar.workload > 0
        firsts = np.quantile((self._ends - spans)[limited], QUANTILES[1:-1])
        for last in np.unique(np.quantile(latest[limited], QUANTILES, method="higher")):
            for first in np.unique([0.0, *firsts[(firsts > 0) & (firsts < last)]]):
                inside = np.minimum(self._ends - first, last - (latest - spans))
                overlaps = np.clip(inside, 0.0, np.minimum(spans, last - first))
                # Many members can do a workload in any part of its window.
                overlaps[works] = (spans * (latest <= last) * (first == 0))[works]
                yield overlaps, calendar.hours(first, last)

    @cached_property
    def _spans(self) -> Floats:
        """The least time that each task takes from each member that it needs."""
        fastest = self._arrays.of_agents("rate").max(initial=0.0) or 1.0
        work = self._calendar.duration + self._calendar.workload / fastest
        return work + self._mission.derived(approaches).time

    def _utility(self, forced: Bools, tasks: int) -> float:
        utilities, decays = map(self._arrays.of_tasks, ("utility", "decay"))
        most = self._most(np.maximum(0.0, utilities - decays * self._ends) - self._prices, forced)
        is_whole = _whole(utilities, self._costs) and not decays.any()
        return float(_floor(most)) if is_whole else most

    def _cost(self, forced: Bools, tasks: int) -> float:
        return float(self._least(self._prices, forced, tasks).sum())

    @cached_property
    def _costs(self) -> Floats:
        return self._arrays.of_agents("cost")

    @cached_property
    def _prices(self) -> Floats:
        """The least that each task's members cost."""
        mission, arrays, costs = self._mission, self._arrays, self._costs
        prices = np.zeros(len(mission.tasks))
        if Feature.COSTS not in mission.features:
            return prices
        works = arrays.of_tasks("workload") > 0
        for offers, slots in zip(arrays.offers.T, arrays.slots.T, strict=True):
            prices += _cheapest(costs[offers], slots * ~works)
        for held, needs in zip(arrays.holdings.T, arrays.needs.T, strict=True):
            amounts, fees = held[held > 0], costs[held > 0]
            order = np.argsort(fees / amounts)
            bought, paid = (np.cumsum([0.0, *column[order]]) for column in (amounts, fees))
            by_count = _cheapest(fees, fewest_givers(held, needs))
            prices = np.max([prices, by_count, np.interp(needs - TOLERANCE, bought, paid)], axis=0)
        assigned = [mission.cost(task.assign) for task in mission.tasks]
        prices = np.max([prices, works * costs.min(), np.array(assigned)], axis=0)
        return np.ceil(prices - TOLERANCE) if _whole(costs) else prices

    def _least(self, values: Floats, forced: Bools, tasks: int) -> Floats:
        """The values of the forced tasks, and the smallest others that make up the number."""
        others = np.sort(values[self._doable & ~forced])[: max(0, tasks - int(forced.sum()))]
        return np.concatenate([values[forced], others])

    def _makespan(self, forced: Bools, tasks: int) -> float:
        finishes, homeward = self._homecomings
        least = float(self._least(finishes, forced, tasks).max(initial=0.0))
        starts = self._calendar.available + homeward
        order = np.argsort(starts)
        for pool in self._pools:
            work = self._least(pool.demand * self._spans, forced, tasks).sum()
            if pool.renewable and work > TOLERANCE and pool.supply.any():
                least = max(least, work_end(work, starts[order], pool.supply[order]))
        is_whole = _whole(starts, *map(self._arrays.of_tasks, ("duration", "release")))
        if is_whole and self._mission.features.isdisjoint({Feature.TRAVEL, Feature.WORKLOADS}):
            least = float(math.ceil(least - TOLERANCE))
        return max(least, self._mission.prior.makespan)

    @cached_property
    def _homecomings(self) -> tuple[Floats, Floats]:
        """How soon each task's members could be home, and each agent's shortest way home."""
        feasibility, sites = self._feasibility, self._feasibility.sites
        agents, tasks = np.arange(len(self._mission.agents)), np.arange(len(self._ends))
        if not 0 < len(agents) * len(tasks) <= MAX_PAIRS:
            return self._ends, np.zeros(len(agents))
        out = feasibility.least_travel(agents, sites.agent_start, sites.task_start[:, None])
        home = feasibility.least_travel(agents, sites.task_end[:, None], sites.agent_end)
        ends = out + self._calendar.available + self._calendar.duration[:, None]
        back = np.maximum(ends, self._ends[:, None]) + home
        finishes = self._ends
        for pool in self._pools:
            if pool.whole and (size := int(pool.supply.sum())):
                last = np.clip(pool.demand.astype(int), 1, size) - 1
                slowest = np.sort(back[:, pool.supply > 0], axis=1)[tasks, last]
                finishes = np.where(pool.demand > 0, np.maximum(finishes, slowest), finishes)
        return finishes, home.min(axis=0)


def fewest_tasks(score: Score, most_required: int) -> int:
    """The fewest tasks in a plan that is as good, where the count comes first.

    A plan with more required tasks is better, even with fewer tasks in all.
    """
    return score.tasks if score.required >= most_required else min(score.tasks, score.required + 1)


def _cheapest(costs: Floats, counts: Floats) -> Floats:
    """The sum of the smallest costs, for each count."""
    return np.cumsum([0.0, *np.sort(costs)])[np.minimum(counts, len(costs)).astype(int)]


def _whole(*arrays: Floats) -> bool:
    return all((values % 1 == 0).all() for values in arrays)


def _floor(value: float) -> int:
    return math.floor(value + TOLERANCE + 1e-12 * abs(value))
