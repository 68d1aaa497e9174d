"""Proofs that no valid plan does a task, and bounds on how soon one could."""

from functools import cached_property

import numpy as np

from teamform.core.analysis.shortfalls import Shortfalls
from teamform.core.instance.arrays import NOWHERE, Floats, Ints, Sites
from teamform.core.model.features import Feature
from teamform.core.model.mission import TOLERANCE, Mission, Task
from teamform.core.model.plan import NOTHING
from teamform.core.wording import listed, number

# With more sites than this, travel that may have shortcuts is bounded by zero.
MAX_SHORTCUT_SITES = 300


class Feasibility:
    """Each answer holds for every valid plan of a mission that has no history or unsized task."""

    def __init__(self, mission: Mission) -> None:
        self.mission = mission
        self.shortfalls = Shortfalls(mission)
        self.sites = Sites(mission)
        self._available = self.shortfalls.arrays.of_agents("available")
        self._until = self.shortfalls.arrays.of_agents("until")
        # No valid plan ends a task sooner. Infinity where no valid plan does it.
        self.earliest_end: Floats = np.zeros(len(mission.tasks))
        self._own: list[str | None] = [None] * len(mission.tasks)
        seen: dict[object, tuple[str | None, float]] = {}
        for t in mission.topological_order:
            task = mission.tasks[t]
            ends = self.earliest_end[list(mission.prerequisites[t])]
            opens = float(ends[ends < np.inf].max(initial=task.release))
            question = (opens, task._replace(id="", utility=0.0, after=(), extra=NOTHING))
            if question not in seen:
                seen[question] = self.examine(t, opens)
            self._own[t], end = seen[question]
            self.earliest_end[t] = end if (ends < np.inf).all() else np.inf

    def obstacle(self, t: int) -> str | None:
        """Why no valid plan does the task. None proves nothing."""
        if self._own[t] or self.earliest_end[t] < np.inf:
            return self._own[t]
        hopeless = [p for p in self.mission.prerequisites[t] if self.earliest_end[p] == np.inf]
        names = listed([self.mission.tasks[p].id for p in hopeless])
        return f"comes after {names}, which no plan can do"

    def own_obstacle(self, t: int) -> str | None:
        """The same, leaving aside prerequisites that are impossible themselves."""
        return self._own[t]

    def examine(self, t: int, opens: float) -> tuple[str | None, float]:
        """What rules the task out if it cannot start before `opens`, or else its earliest end."""
        task, shortfalls = self.mission.tasks[t], self.shortfalls
        pool = self.allowed(task)
        who = "the part of the team that may join it" if task.forbid else "the team"
        if barred := [name for name in task.assign if name in task.forbid]:
            return f"is assigned to {listed(barred)}, which can no longer join it", np.inf
        if lack := shortfalls.shortfall(task, pool, who) or shortfalls.disconnection(task, pool):
            return lack, np.inf
        if not self.mission.timed:
            return None, 0.0
        starts = np.maximum(opens, self.least_arrivals(t, pool))
        end = self._earliest_end(task, pool, starts, opens)
        if end > task.deadline + TOLERANCE:
            deadline = number(task.deadline)
            return f"cannot end before {number(end)}; its deadline is {deadline}", np.inf
        way_home = self.least_travel(pool, self.sites.task_end[t], self.sites.agent_end[pool])
        leaves = np.minimum(task.deadline, self._until[pool] - way_home)
        in_time = pool[np.maximum(starts + task.duration, end) <= leaves + TOLERANCE]
        if len(in_time) < len(pool):
            index = self.mission.agent_index
            if late := [name for name in task.assign if index[name] not in in_time]:
                return f"is assigned to {listed(late)}, whose shift ends too soon", np.inf
            who = "the part of the team that can be there in time"
            if lack := shortfalls.shortfall(task, in_time, who) or shortfalls.disconnection(
                task, in_time
            ):
                return lack, np.inf
        return None, end

    def allowed(self, task: Task) -> Ints:
        """The agents that the task does not forbid."""
        allowed = np.ones(len(self.mission.agents), dtype=bool)
        allowed[[self.mission.agent_index[name] for name in task.forbid]] = False
        return np.flatnonzero(allowed)

    def least_arrivals(self, t: int, agents: Ints) -> Floats:
        """No plan has these agents at the task sooner."""
        trips = self.least_travel(agents, self.sites.agent_start[agents], self.sites.task_start[t])
        return self._available[agents] + trips

    def least_travel(self, agents: Ints, origins: Ints | int, targets: Ints | int) -> Floats:
        """No way from site to site is quicker, not even by way of other tasks."""
        if self.mission.features.isdisjoint({Feature.TRAVEL_TABLES, Feature.DELIVERIES}):
            return self.sites.travel(agents, origins, targets)
        if len(self.sites.positions) > MAX_SHORTCUT_SITES:
            return np.zeros(np.broadcast(agents, origins, targets).shape)
        distance = self._shortest[self.sites.agent_class[agents], origins, targets]
        return distance / self.sites.speed[agents]

    @cached_property
    def _shortest(self) -> Floats:
        """[class, site, site], where a delivery is a way of no length. The last site is NOWHERE."""
        sites, size = self.sites, len(self.sites.positions)
        every = np.arange(size)
        shortest = np.zeros((len(sites.tables), size + 1, size + 1))
        for kind, agent in zip(*np.unique(sites.agent_class, return_index=True), strict=True):
            far = sites.travel(agent, every[:, None], every) * sites.speed[agent]
            for start, end in zip(sites.task_start, sites.task_end, strict=True):
                if end != NOWHERE:
                    far[every if start == NOWHERE else start, end] = 0.0
            for via in every:
                np.minimum(far, far[:, via, None] + far[via], out=far)
            shortest[kind, :size, :size] = far
        return shortest

    def _earliest_end(self, task: Task, pool: Ints, starts: Floats, opens: float) -> float:
        """When the task would end if the agents that are nearest went straight to it."""
        assigned = np.searchsorted(pool, [self.mission.agent_index[name] for name in task.assign])
        start = starts[assigned].max(initial=opens)
        order = np.argsort(starts, kind="stable")
        pool, starts = pool[order], starts[order]
        for _, need, has in self.shortfalls.shares(task, pool):
            sums = np.cumsum(has)
            if need > TOLERANCE:
                last = min(len(pool) - 1, int(np.searchsorted(sums, need - TOLERANCE)))
                start = max(start, starts[last])
        if not task.workload:
            return float(start + task.duration)
        rates = self.shortfalls.rates[pool] * self.shortfalls.workers(task, pool)
        return max(float(start), work_end(task.workload, starts, rates))


def work_end(workload: float, starts: Floats, rates: Floats) -> float:
    """When the work is done if each agent works on it from its start. The starts are in order."""
    starts, rates = starts[rates > 0], rates[rates > 0]
    ends = (workload + np.cumsum(rates * starts)) / np.cumsum(rates)
    return float(ends.min(initial=np.inf))
