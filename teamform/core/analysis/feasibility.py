"""Proofs that no valid plan does a task, and bounds on how soon one could."""

from functools import cached_property

import numpy as np

from teamform.core.analysis.pools import MAX_PAIRS
from teamform.core.analysis.scope import is_understood
from teamform.core.analysis.shortfalls import Shortfalls
from teamform.core.instance.arrays import Floats, Ints
from teamform.core.instance.calendar import Calendar, work_end
from teamform.core.instance.sites import NOWHERE, Sites
from teamform.core.model.features import SHORTCUTS
from teamform.core.model.mission import Agent, Mission, Task
from teamform.core.model.plan import NOTHING
from teamform.core.model.tolerance import TOLERANCE, exceeds
from teamform.core.model.travel import CLOSED
from teamform.core.wording import listed, number

# With more sites than this, travel that may have shortcuts is bounded by zero.
MAX_SHORTCUT_SITES = 300
OVERHEAD = 1_500  # Examining a task costs as much as so many more agents would.


class Feasibility:
    """Get it as `mission.derived(Feasibility)`, for a mission that is sized and simplified."""

    def __init__(self, mission: Mission) -> None:
        self.mission = mission
        self.shortfalls = Shortfalls(mission)
        self.sites = mission.derived(Sites)
        self.calendar = mission.derived(Calendar)
        self.proves = is_understood(mission)
        self._lacks: dict[object, str | None] = {}
        self._answers: dict[object, tuple[str | None, float]] = {}
        self._opens = [0.0] * len(mission.tasks)
        # On a large mission, when each agent could reach each task is worked out only on demand.
        is_small = len(mission.tasks) * (len(mission.agents) + OVERHEAD) <= MAX_PAIRS
        ends = [0.0] * len(mission.tasks)
        for t in mission.topological_order:
            task, before = mission.tasks[t], [ends[p] for p in mission.prerequisites[t]]
            self._opens[t] = opens = max([task.release, *(end for end in before if end < np.inf)])
            ends[t] = self.examine(t, opens)[1] if is_small else self._rough_end(task, opens)
            if np.inf in before:
                ends[t] = np.inf
        # No valid plan ends a task sooner. Infinity where no valid plan does it.
        self.earliest_end: Floats = np.array(ends)

    def obstacle(self, t: int) -> str | None:
        """Why no valid plan does the task, its prerequisites aside. None proves nothing."""
        return self.examine(t, self._opens[t])[0]

    def examine(self, t: int, opens: float) -> tuple[str | None, float]:
        """What rules the task out if it cannot start before `opens`, or else its earliest end."""
        task = self.mission.tasks[t]
        if not self.proves:
            return None, 0.0
        if lack := self._team_lacks(task):
            return lack, np.inf
        if not self.mission.timed:
            return None, 0.0
        question = (opens, task._replace(id="", utility=0.0, after=(), extra=NOTHING))
        if question not in self._answers:
            pool = self.allowed(task)
            starts = np.maximum(opens, self.least_arrivals(t, pool))
            end = self._earliest_end(task, pool, starts, opens)
            obstacle = self._too_late(t, pool, opens, end) or self._off_shift(t, pool, starts, end)
            self._answers[question] = obstacle, np.inf if obstacle else end
        return self._answers[question]

    def _rough_end(self, task: Task, opens: float) -> float:
        if not self.proves:
            return 0.0
        end = opens + task.duration
        return np.inf if self._team_lacks(task) or exceeds(end, task.deadline) else end

    def _team_lacks(self, task: Task) -> str | None:
        """Whatever the time."""
        needs = task.services, task.resources, task.together, task.apart, bool(task.workload)
        if (key := (*needs, task.assign, task.forbid, task.manager)) not in self._lacks:
            who = "the rest of the team" if task.forbid else "the team"
            self._lacks[key] = self._lack(task, self.allowed(task), who)
            if barred := [name for name in task.assign if name in task.forbid]:
                self._lacks[key] = f"is assigned to {listed(barred)}, which cannot join it"
        return self._lacks[key]

    def _lack(self, task: Task, pool: Ints, who: str) -> str | None:
        shortfalls = self.shortfalls
        return shortfalls.shortfall(task, pool, who) or shortfalls.disconnection(task, pool)

    def _too_late(self, t: int, pool: Ints, opens: float, end: float) -> str | None:
        task, sites = self.mission.tasks[t], self.sites
        if end == np.inf:
            return "cannot be reached by the agents that it needs: every way there is closed"
        if not exceeds(end, task.deadline):
            return None
        cause = ""
        if task.end_position and not task.conveyed and len(pool):
            trip = sites.travel(pool, sites.task_start[t], sites.task_end[t]).min()
            if opens + trip > task.deadline:
                cause = f", as its trip takes {number(trip)}"
        return f"cannot end before {number(end)}{cause}; its deadline is {number(task.deadline)}"

    def _off_shift(self, t: int, pool: Ints, starts: Floats, end: float) -> str | None:
        """What is lacking without the agents that could not both do the task and get home."""
        mission, task = self.mission, self.mission.tasks[t]
        way_home = self.least_travel(pool, self.sites.task_end[t], self.sites.agent_end[pool])
        ends = np.maximum(starts + task.duration, end)
        latest = self.calendar.latest_ends(t, pool, way_home)
        in_time = np.isfinite(ends) & (ends <= latest + TOLERANCE)
        if in_time.all():
            return None
        lack = self._lack(task, pool[in_time], "the part of the team that has the time")
        if not (lack or task.assign):
            return None
        late = {mission.agents[pool[k]].id: k for k in np.flatnonzero(~in_time)}
        if culprits := [name for name in task.assign if name in late]:
            lack = f"is assigned to {listed(culprits)}"
        elif lack:
            culprits = [name for name in late if mission.agent(name).is_of_use(task)]
        if not culprits:
            return lack
        k = min(map(late.__getitem__, culprits), key=lambda k: ends[k] + way_home[k])
        return f"{lack}: {_lateness(mission.agents[pool[k]], task, ends[k], way_home[k])}"

    def allowed(self, task: Task) -> Ints:
        """The agents that the task does not forbid."""
        allowed = np.ones(len(self.mission.agents), dtype=bool)
        allowed[self.mission.indices(task.forbid)] = False
        return np.flatnonzero(allowed)

    def least_arrivals(self, t: int, agents: Ints) -> Floats:
        """No plan has these agents at the task sooner."""
        trips = self.least_travel(agents, self.sites.agent_start[agents], self.sites.task_start[t])
        return self.calendar.available[agents] + trips

    def least_travel(self, agents: Ints, origins: Ints | int, targets: Ints | int) -> Floats:
        """No way from site to site is quicker, not even by way of other tasks."""
        if self.mission.features.isdisjoint(SHORTCUTS):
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
            far = sites.distance(agent, every[:, None], every)
            for start, end in zip(sites.task_start, sites.task_end, strict=True):
                if end != NOWHERE:
                    far[every if start == NOWHERE else start, end] = 0.0
            for via in every:
                np.minimum(far, far[:, via, None] + far[via], out=far)
            shortest[kind, :size, :size] = far
        return shortest

    def _earliest_end(self, task: Task, pool: Ints, starts: Floats, opens: float) -> float:
        """When the task would end if the agents that are nearest went straight to it."""
        assigned = np.searchsorted(pool, self.mission.indices(task.assign))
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


def _lateness(agent: Agent, task: Task, end: float, way_home: float) -> str:
    if end == np.inf:
        return f"every way there is closed to {agent.id}"
    if exceeds(end, task.deadline):
        return f"{agent.id} could not end it before {number(end)}, past its deadline"
    if way_home == CLOSED:
        return f"every way home is closed to {agent.id}"
    shift = f"shift ends at {number(agent.until)}"
    if exceeds(end, agent.until):
        return f"{agent.id}'s {shift}, and the task cannot end before {number(end)}"
    return f"{agent.id} would not be home from it before {number(end + way_home)}, and its {shift}"
