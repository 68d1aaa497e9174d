"""When tasks start. Times are rounded down, so that every valid plan is a solution.

This much is exact where nobody travels. Otherwise it is a relaxation, which `Routes` completes.
"""

import math
from collections.abc import Iterator, Mapping
from heapq import nlargest

import numpy as np

from teamform.core.api import Plan
from teamform.core.parts import CLOSED, Feasibility, Floats, approaches, pools
from teamform.plugins.optimizers.cp_sat.coalitions import Coalitions
from teamform.plugins.optimizers.cp_sat.scale import Scale
from teamform.plugins.optimizers.cp_sat.solver import IntVar, LinearExprT, Values, total

MAX_TICKS = 1e12
MAX_POOLS = 12
Members = dict[int, dict[int, list[int]]]  # For each task, in order of time: its agents by kind.


class Timing:
    def __init__(self, coalitions: Coalitions, feasibility: Feasibility, trips: Floats) -> None:
        """`trips` holds every travel time that the model will use."""
        self.coalitions, self.model, self.mission = coalitions, coalitions.model, coalitions.mission
        self.sites, self.arrays = feasibility.sites, feasibility.shortfalls.arrays
        model, tasks = self.model, self.mission.tasks
        calendar, last_legs = feasibility.calendar, self.mission.derived(approaches).time
        self.horizon = calendar.horizon  # Nothing rewards waiting.
        past = self.mission.prior.makespan
        opens = [*calendar.release, *calendar.available, past]
        times = np.concatenate([calendar.duration, opens, trips[trips < CLOSED], last_legs])
        self.scale = scale = Scale(times, MAX_TICKS / (1 + self.horizon))
        self.durations = [scale.down(task.duration) for task in tasks]
        self.makespan = model.count(scale.limit(self.horizon), scale.down(past))
        self.starts: dict[int, IntVar] = {}
        self._visits = {}
        for t in coalitions.members:
            task, lead = tasks[t], scale.down(last_legs[t])
            first = scale.down(feasibility.earliest_end[t] - task.duration)
            last = scale.limit(min(task.deadline, self.horizon)) - self.durations[t]
            self.starts[t] = model.count(max(first, last), first)
            # A member is also taken up while it comes to the task.
            self._visits[t] = self.starts[t] - lead, self.durations[t] + lead
            model.add(self.makespan >= self.end(t)).only_enforce_if(coalitions.done[t])
        for t, start in self.starts.items():
            for earlier in self.starts.keys() & self.mission.prerequisites[t]:
                model.add(start >= self.end(earlier)).only_enforce_if(coalitions.done[t])
        self._share_kinds()

    def end(self, t: int) -> LinearExprT:
        return self.starts[t] + self.durations[t]

    def _share_kinds(self) -> None:
        model, scale = self.model, self.scale
        for (agent, indices), joined in zip(
            self.coalitions.kinds, self.coalitions.joined(), strict=True
        ):
            model.keep_time()
            self._share(joined, len(indices))
            if not agent.available and agent.until == math.inf:
                continue
            for t, members in joined.items():
                joins = model.is_positive(members)
                model.add(self._visits[t][0] >= scale.down(agent.available)).only_enforce_if(joins)
                if agent.until < self.horizon:
                    model.add(self.end(t) <= scale.limit(agent.until)).only_enforce_if(joins)

    def share_pools(self) -> None:
        """Redundant, but these prune schedules before any member is chosen."""
        lengths = np.zeros(len(self.mission.tasks))
        lengths[list(self._visits)] = [length for _, length in self._visits.values()]
        crowded = (p for p in pools(self.arrays) if p.whole and 0 < p.supply.sum() < p.demand.sum())
        for pool in nlargest(MAX_POOLS, crowded, key=lambda p: p.demand @ lengths / p.supply.sum()):
            self.model.keep_time()
            demands = {t: int(pool.demand[t]) for t in self.starts if pool.demand[t]}
            self._share(demands, size := int(pool.supply.sum()))
            work = [n * self._visits[t][1] * self.coalitions.done[t] for t, n in demands.items()]
            self.model.add(total(work) <= size * self.makespan)

    def _share(self, demands: Mapping[int, IntVar | int], capacity: int) -> None:
        model, visits = self.model, []
        for t, demand in demands.items():
            is_alone = capacity == 1 and not isinstance(demand, int)
            present = demand if is_alone else self.coalitions.done[t]
            visits.append(model.new_optional_fixed_size_interval_var(*self._visits[t], present, ""))
        if capacity == 1:
            model.add_no_overlap(visits)
        else:
            model.add_cumulative(visits, list(demands.values()), capacity)

    def hints(self, plan: Plan) -> Iterator[tuple[IntVar, int]]:
        for coalition in plan.coalitions:
            if (t := self.mission.task_index[coalition.task]) in self.starts:
                yield self.starts[t], self.scale.down(coalition.span()[0])

    def order(self, values: Values) -> list[int]:
        """The tasks that are done, in order of time."""
        done = (t for t in self.mission.topological_order if values(self.coalitions.done[t]))
        return sorted(done, key=lambda t: (values(self.starts[t]), self.durations[t]))

    def agents_by_kind(self, values: Values) -> Members:
        """Each task takes the agents that have been free for longest."""
        free = [0] * len(self.mission.agents)
        agents_by_kind: Members = {}
        for t in self.order(values):
            agents_by_kind[t] = {
                k: sorted(self.coalitions.kinds[k].indices, key=free.__getitem__)[:count]
                for k, members in self.coalitions.members[t].items()
                if (count := values(members))
            }
            for i in (i for agents in agents_by_kind[t].values() for i in agents):
                free[i] = values(self.starts[t]) + self.durations[t]
        return agents_by_kind
