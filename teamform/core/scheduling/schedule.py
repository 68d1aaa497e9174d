"""What is left as a plan grows: when each agent is free, where it is, and what it still holds."""

from collections.abc import Iterable, Sequence

import numpy as np

from teamform.core.instance.arrays import NOWHERE, Arrays, Bools, Floats, Ints, Sites
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Member, Plan

# Well inside the checker's tolerance, and well above the rounding of sums.
SLACK = 1e-9


class Schedule:
    """A plan that is built by adding each coalition after all that its members have done.

    It keeps travel, windows, shifts, prerequisites, consumables and `forbid`. On an untimed
    mission all times are 0, and an agent that may join nothing more is free at infinity.
    """

    def __init__(self, mission: Mission) -> None:
        self.mission = mission
        self.arrays = arrays = Arrays(mission)
        self.sites = Sites(mission)
        self.free_at: Floats = arrays.of_agents("available")
        self.site: Ints = self.sites.agent_start.copy()
        self.left: Floats = arrays.holdings.copy()  # [agent, resource]
        self.used: Bools = np.zeros(len(mission.agents), dtype=bool)
        self.done: Bools = np.zeros(len(mission.tasks), dtype=bool)
        self.duration, self.deadline = arrays.of_tasks("duration"), arrays.of_tasks("deadline")
        self.until = arrays.of_agents("until")
        # The earliest start of each task: infinity until its prerequisites are in the plan.
        self.opens: Floats = np.array([np.inf if t.after else t.release for t in mission.tasks])
        self.coalitions: list[Coalition] = []
        self._ends = np.full(len(mission.tasks), np.inf)
        self._column = {name: k for k, name in enumerate(mission.resources)}
        self._has_shifts = bool(np.isfinite(self.until).any())
        self._forbidden = {
            t: [mission.agent_index[name] for name in task.forbid]
            for t, task in enumerate(mission.tasks)
            if task.forbid
        }

    def plan(self) -> Plan:
        return Plan(tuple(self.coalitions))

    def arrivals(self, tasks: Ints, agents: Ints) -> Floats:
        """When each agent could be at each task, as [task, agent].

        Infinity marks an agent that is forbidden, or too late for the deadline or its own shift.
        """
        rows = tasks[:, None]
        arrivals = self.free_at[agents] + self._travel(agents, self.sites.task_start[rows])
        ends = np.maximum(arrivals, self.opens[rows]) + self.duration[rows]
        arrivals[ends > self.latest_ends(rows, agents) + SLACK] = np.inf
        for k, task in enumerate(tasks.tolist() if self._forbidden else ()):
            if task in self._forbidden:
                barred = np.zeros(len(self.used), dtype=bool)
                barred[self._forbidden[task]] = True
                arrivals[k, barred[agents]] = np.inf
        return arrivals

    def latest_ends(self, tasks: Ints | int, agents: Ints) -> Floats:
        """By when tasks must end for agents to be members. The two arguments broadcast."""
        if not self._has_shifts:
            return self.deadline[tasks] + np.zeros(len(agents))
        last = self.sites.task_end[tasks]
        last = np.where(last == NOWHERE, self.site[agents], last)
        way_home = self.sites.travel(agents, last, self.sites.agent_end[agents])
        return np.minimum(self.deadline[tasks], self.until[agents] - way_home)

    def earliest(self, task: int, members: Sequence[Member], now: float = 0.0) -> Coalition | None:
        """The coalition at its earliest start from `now` on, or None if it is late or forbidden.

        Nothing changes until it is committed. The task has a duration, not a workload.
        """
        agents = self._indices(members)
        arrivals = self.arrivals(np.array([task]), agents)
        start = float(max(now, self.opens[task], arrivals.max(initial=0.0)))
        end = start + float(self.duration[task])
        latest = self.latest_ends(task, agents).min(initial=self.deadline[task])
        if end == np.inf or end > latest + SLACK:
            return None
        times = (start, end) if self.mission.timed else (None, None)
        return Coalition(self.mission.tasks[task].id, tuple(members), *times)

    def commit(self, coalition: Coalition) -> None:
        mission = self.mission
        task, end = mission.task_index[coalition.task], coalition.span()[1]
        agents = self._indices(coalition.members)
        for i, member in zip(agents.tolist(), coalition.members, strict=True):
            claim = mission.claims.get(member.service or "")
            for name, amount in (*member.resources.items(), *(claim or {}).items()):
                if name in self._column and (name in mission.consumable or not mission.timed):
                    k = self._column[name]
                    self.left[i, k] = max(0.0, self.left[i, k] - amount)
            shares = mission.overlap and (member.service is None or claim is not None)
            self.free_at[i] = max(self.free_at[i], end) if mission.timed or shares else np.inf
        if (site := self.sites.task_end[task]) != NOWHERE:
            self.site[agents] = site
        self.used[agents] = self.done[task] = True
        self._ends[task] = end
        for later in mission.successors[task]:
            ends = self._ends[list(mission.prerequisites[later])]
            self.opens[later] = max(mission.tasks[later].release, ends.max())
        self.coalitions.append(coalition)

    def _travel(self, agents: Ints, targets: Ints) -> Floats:
        return self.sites.travel(agents, self.site[agents], targets) * self.mission.timed

    def _indices(self, members: Iterable[Member]) -> Ints:
        return np.array([self.mission.agent_index[m.agent] for m in members], dtype=np.intp)
