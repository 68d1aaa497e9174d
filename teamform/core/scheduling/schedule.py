"""What is left as a plan grows: when each agent is free, where it is, and what it still holds."""

from collections.abc import Iterable, Sequence

import numpy as np

from teamform.core.checker import check
from teamform.core.instance.arrays import Arrays, Bools, Floats, Ints
from teamform.core.instance.calendar import Calendar, work_end
from teamform.core.instance.sites import NOWHERE, Sites
from teamform.core.model.itinerary import takings
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Member, Plan
from teamform.core.model.tolerance import SLACK
from teamform.core.model.travel import CLOSED


class Schedule:
    """A plan that is built by adding each coalition after all that its members have done.

    It keeps travel, windows, shifts, prerequisites, consumables and `forbid`. On an untimed
    mission all times are 0, and an agent that may join nothing more is free at infinity.
    """

    def __init__(self, mission: Mission) -> None:
        self.mission = mission
        self.arrays, self.sites = mission.derived(Arrays), mission.derived(Sites)
        self.calendar = mission.derived(Calendar)
        self.free_at: Floats = self.calendar.available.copy()
        self.site: Ints = self.sites.agent_start.copy()
        self.left: Floats = self.arrays.holdings.copy()  # [agent, resource]
        self.used: Bools = np.zeros(len(mission.agents), dtype=bool)
        self.done: Bools = np.zeros(len(mission.tasks), dtype=bool)
        # The earliest start of each task: infinity until its prerequisites are in the plan.
        self.opens: Floats = np.array([np.inf if t.after else t.release for t in mission.tasks])
        self.coalitions: list[Coalition] = []
        self._ends = np.full(len(mission.tasks), np.inf)
        self._column = {name: k for k, name in enumerate(mission.resources)}
        # Whether the way home can keep an agent from a task.
        self.minds_home = bool(
            np.isfinite(self.calendar.until).any() or (self.sites.tables == CLOSED).any()
        )
        self._forbidden = {
            t: mission.indices(task.forbid) for t, task in enumerate(mission.tasks) if task.forbid
        }

    def plan(self) -> Plan:
        return Plan(tuple(self.coalitions))

    def arrivals(self, tasks: Ints, agents: Ints) -> Floats:
        """When each agent could be at each task, as [task, agent].

        Infinity marks an agent that is forbidden, or too late for the deadline or its own shift.
        """
        rows = tasks[:, None]
        arrivals = self._arrivals(rows, agents)
        ends = np.maximum(arrivals, self.opens[rows]) + self.calendar.duration[rows]
        arrivals[ends > self.latest_ends(rows, agents) + SLACK] = np.inf
        if self._forbidden:
            for k, task in enumerate(tasks.tolist()):
                barred = np.zeros(len(self.used), dtype=bool)
                barred[self._forbidden.get(task, [])] = True
                arrivals[k, barred[agents]] = np.inf
        return arrivals

    def latest_ends(self, tasks: Ints | int, agents: Ints) -> Floats:
        """By when tasks must end for agents to be members. The two arguments broadcast."""
        if not self.minds_home:
            return self.calendar.deadline[tasks] + np.zeros(len(agents))
        last = self.sites.task_end[tasks]
        last = np.where(last == NOWHERE, self.site[agents], last)
        way_home = self.sites.travel(agents, last, self.sites.agent_end[agents])
        return self.calendar.latest_ends(tasks, agents, way_home)

    def earliest(self, task: int, members: Sequence[Member], now: float = 0.0) -> Coalition | None:
        """The coalition at its earliest start from `now` on, or None if it is late or forbidden.

        Nothing changes until it is committed.
        """
        agents, opens = self._indices(members), max(now, float(self.opens[task]))
        arrivals = self.arrivals(np.array([task]), agents)[0]
        coalition = timed(self.mission, task, members, arrivals, opens)
        latest = self.latest_ends(task, agents).min(initial=self.calendar.deadline[task])
        return coalition if coalition and coalition.span()[1] <= latest + SLACK else None

    def replay(self, coalitions: Iterable[Coalition]) -> Plan:
        """Add coalitions in this order, each as early as it can be, even where that is too late.

        One waits for its prerequisites, and is left out if they, or its members, never come.
        """
        index, waiting = self.mission.task_index, dict[int, Coalition]()
        for coalition in coalitions:
            waiting[index[coalition.task]] = coalition
            queue = [index[coalition.task]]
            for t in queue:
                if t in waiting and self.opens[t] < np.inf:
                    members = waiting.pop(t).members
                    arrivals = self._arrivals(t, self._indices(members))
                    if placed := timed(self.mission, t, members, arrivals, float(self.opens[t])):
                        self.commit(placed)
                        queue += self.mission.successors[t]
        return self.plan()

    def commit(self, coalition: Coalition) -> None:
        mission = self.mission
        task, end = mission.task_index[coalition.task], coalition.span()[1]
        agents = self._indices(coalition.members)
        for i, member in zip(agents.tolist(), coalition.members, strict=True):
            for name, amount in takings(mission, member):
                if name in self._column and (name in mission.consumable or not mission.timed):
                    k = self._column[name]
                    self.left[i, k] = max(0.0, self.left[i, k] - amount)
            shares = mission.overlap and (not member.service or member.service in mission.claims)
            self.free_at[i] = max(self.free_at[i], end) if mission.timed or shares else np.inf
        if (site := self.sites.task_end[task]) != NOWHERE:
            self.site[agents] = site
        self.used[agents] = self.done[task] = True
        self._ends[task] = end
        for later in mission.successors[task]:
            ends = self._ends[list(mission.prerequisites[later])]
            self.opens[later] = max(mission.tasks[later].release, ends.max())
        self.coalitions.append(coalition)

    def _arrivals(self, tasks: Ints | int, agents: Ints) -> Floats:
        targets = self.sites.task_start[tasks]
        if not self.mission.timed:
            return self.free_at[agents] + np.zeros_like(targets)
        return self.free_at[agents] + self.sites.travel(agents, self.site[agents], targets)

    def _indices(self, members: Iterable[Member]) -> Ints:
        return np.array(self.mission.indices(m.agent for m in members), dtype=np.intp)


def timed(
    mission: Mission, t: int, members: Sequence[Member], arrivals: Floats, opens: float
) -> Coalition | None:
    """The coalition at its earliest times, given when its members arrive. None if that is never."""
    task, last = mission.tasks[t], float(arrivals.max(initial=opens))
    if last == np.inf:
        return None
    if not mission.timed:
        return Coalition(task.id, tuple(members))
    if not task.workload:
        return Coalition(task.id, tuple(members), last, last + task.duration)
    joins = np.maximum(arrivals, opens)
    agents = (mission.agent(member.agent) for member in members)
    rates = np.array([agent.rate if agent.can_work(task) else 0.0 for agent in agents])
    order = joins.argsort()
    end = max(last, work_end(task.workload, joins[order], rates[order]))
    members = [m._replace(start=start) for m, start in zip(members, joins.tolist(), strict=True)]
    return Coalition(task.id, tuple(members), float(joins.min()), end) if end < np.inf else None


def pruned(mission: Mission, plan: Plan) -> Plan:
    """The plan without the coalitions that break a rule."""
    while violations := check(mission, plan).violations:
        last = {name: coalition.task for coalition in plan.coalitions for name in coalition.agents}
        faulty = {v.task or last.get(v.agent or "") for v in violations}
        kept = tuple(coalition for coalition in plan.coalitions if coalition.task not in faulty)
        plan = Plan(kept, (), () if None in faulty else plan.rewires)
    return plan
