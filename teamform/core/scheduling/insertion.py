"""Where a task could be added to a plan without moving anything."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from teamform.core.analysis.feasibility import Feasibility
from teamform.core.checker import check, has_room
from teamform.core.checker.coalitions import coalition_violations
from teamform.core.instance.arrays import Bools, Floats, Ints, matrix
from teamform.core.instance.calendar import leave_by
from teamform.core.instance.sites import NOWHERE
from teamform.core.model.itinerary import Visit, takings, visits_by_agent, visits_in
from teamform.core.model.mission import Agent, Mission, Task
from teamform.core.model.objective import Score
from teamform.core.model.plan import Coalition, Plan
from teamform.core.model.tolerance import TOLERANCE
from teamform.core.scheduling.candidates import (
    FEW,
    LARGE_TEAM,
    Need,
    first_holders,
    neighbourhood,
    strength,
)
from teamform.core.scheduling.earliest import net_utility
from teamform.core.scheduling.members import MAX_EXHAUSTIVE, Recruiter
from teamform.core.scheduling.schedule import timed

MAX_STARTS = 12  # How many promising start times are tried for a task, and a third in a large team.
MAX_CANDIDATES = 8  # And how many coalitions at each.
LONG_DAY = 12  # Visits.


class Gaps(NamedTuple):
    """Each agent's free times, as parallel arrays: from when and where, until when and where."""

    agent: Ints
    opens: Floats
    origin: Ints
    closes: Floats
    target: Ints


class Openings:
    def __init__(self, mission: Mission, plan: Plan) -> None:
        self.mission, self.plan, self.feasibility = mission, plan, mission.derived(Feasibility)
        self.visits = visits_by_agent(mission, plan.coalitions)
        self._gaps: dict[int | None, Gaps] = {}

    def best(self, t: int, opens: float) -> Coalition | None:
        """The best coalition found that the plan has room for, from `opens` on."""
        found = []
        for coalition in self._coalitions(t, opens):
            if self.pays(coalition):
                return coalition
            found.append(coalition)
        return max(found, key=self._gain, default=None)

    def has_room(self, coalition: Coalition) -> bool:
        """The checker has the last word, on the rules that the new coalition could break."""
        mission = self.mission
        if any(coalition_violations(mission, coalition)):
            return False
        return all(
            has_room(mission, *self._around(visit)) for visit in visits_in(mission, coalition)
        )

    def _around(self, visit: Visit) -> tuple[Agent, list[Visit]]:
        """An agent and its visits with a new one. A long day is cut down to that one's gap."""
        mission, agent = self.mission, self.mission.agent(visit.member.agent)
        visits = self.visits.get(agent.id, [])
        k = bisect_right(visits, visit.start + visit.end, key=lambda other: other.start + other.end)
        near = visits[max(0, k - 1) : k + 1]
        if len(visits) < LONG_DAY or mission.overlap or not all(v.task.position for v in near):
            return agent, [*visits, visit]
        if mission.consumable:
            agent = agent._replace(resources=self.holdings(agent))
        if k:
            before = visits[k - 1]
            position = before.task.end_position or before.task.position
            agent = agent._replace(position=position, available=before.end)
        if k < len(visits):
            agent = agent._replace(end_position=visits[k].task.position, until=visits[k].start)
        return agent, [visit]

    def pays(self, coalition: Coalition) -> bool:
        """Whether the plan is better with it, on the stated levels."""
        gain = self._gain(coalition)
        return gain > (0,) * len(gain)

    def extended(self, coalition: Coalition) -> Plan:
        return replace(self.plan, coalitions=(*self.plan.coalitions, coalition))

    def _gain(self, coalition: Coalition) -> tuple[float, ...]:
        """What it adds to `Score.key`, as far as that takes no new score of the whole plan."""
        mission, objective = self.mission, self.mission.objective
        required, cost = mission.task(coalition.task).required, mission.cost(coalition.agents)
        if sums := list(takewhile(lambda level: level.is_additive, objective.levels)):
            own = Score(net_utility(mission, coalition), 1, cost)
            return required, *(level.gain(own) for level in sums)
        new, old = check(mission, self.extended(coalition)).score, self._score
        if not new or not old:
            return (-1,)
        return tuple(a - b for a, b in zip(new.key(objective), old.key(objective), strict=True))

    @cached_property
    def _score(self) -> Score | None:
        return check(self.mission, self.plan).score

    def _coalitions(self, t: int, opens: float) -> Iterator[Coalition]:
        mission, task = self.mission, self.mission.tasks[t]
        agents, earliest, latest = self._windows(t, opens)
        for start in self._starts(task, opens, agents, earliest, latest):
            there = np.flatnonzero((earliest <= start) & (start + task.duration <= latest))
            there = there[self._worth_asking(task, agents[there])]
            offers, holdings = self._spare(task, agents[there].tolist(), start)
            recruiter = Recruiter(mission, t, offers, holdings)
            arrival = dict(zip(agents[there].tolist(), earliest[there].tolist(), strict=True))
            for members in islice(recruiter.candidates(list(arrival)), MAX_CANDIDATES):
                joins = np.array([arrival[i] for i in mission.indices(m.agent for m in members)])
                coalition = timed(mission, t, members, joins, opens if task.workload else start)
                if coalition and self.has_room(coalition):
                    yield coalition

    def _worth_asking(self, task: Task, pool: Ints) -> Bools:
        mission = self.mission
        if len(pool) <= FEW or task.workload:
            return np.ones(len(pool), dtype=bool)
        needs = list(self._needs(task, pool))
        if mission.networked:
            return neighbourhood(mission, task, pool, needs)
        orders = [self._costs[pool]]
        if task.resources:
            orders.append(-strength(needs))
        if mission.overlap:
            orders.append(self._loads[pool])
        # The first holders of a service may all be wanted in the task's other slots.
        spares = MAX_EXHAUSTIVE + (task.slots if self.feasibility.shortfalls.versatile else 0)
        return first_holders(needs, orders, spares)

    def _windows(self, t: int, opens: float) -> tuple[Ints, Floats, Floats]:
        """For each gap that the task fits: the agent, its earliest start and its latest end."""
        mission, sites, task = self.mission, self.feasibility.sites, self.mission.tasks[t]
        shares = mission.overlap and sites.task_start[t] == sites.task_end[t]
        gaps = self._gaps_around(int(sites.task_start[t]) if shares else None)
        earliest = np.maximum(opens, gaps.opens)
        latest = np.minimum(task.deadline, gaps.closes)
        if mission.timed:
            way_in = sites.travel(gaps.agent, gaps.origin, sites.task_start[t])
            last = gaps.origin if sites.task_end[t] == NOWHERE else sites.task_end[t]
            earliest = np.maximum(opens, gaps.opens + way_in)
            way_on = sites.travel(gaps.agent, last, gaps.target)
            latest = np.minimum(task.deadline, leave_by(gaps.closes, way_on))
        fits = np.isfinite(earliest) & (earliest + task.duration <= latest + TOLERANCE / 2)
        if task.forbid:
            fits &= np.isin(gaps.agent, self.feasibility.allowed(task))
        return gaps.agent[fits], earliest[fits], latest[fits] + TOLERANCE / 2

    def _gaps_around(self, site: int | None) -> Gaps:
        """The gaps between visits, but for those visits that a task at `site` could overlap."""
        if site in self._gaps:
            return self._gaps[site]
        mission, sites = self.mission, self.feasibility.sites
        rows = []
        for i, agent in enumerate(mission.agents):
            free, here = agent.available, sites.agent_start[i]
            for visit in self.visits.get(agent.id, ()):
                t = mission.task_index[visit.task.id]
                start, end = sites.task_start[t], sites.task_end[t]
                alongside = (
                    not mission.timed
                    or (start == end and site in (start, NOWHERE))
                    or end == NOWHERE
                )
                if site is not None and alongside and not visit.whole:
                    continue
                rows.append((i, free, here, visit.start if mission.timed else -1.0, start))
                free = max(free, visit.end) if mission.timed else np.inf
                here = here if end == NOWHERE else end
            if free < np.inf:
                rows.append((i, free, here, agent.until, sites.agent_end[i]))
        agents, opens, origin, closes, target = np.array(rows, dtype=float).reshape(-1, 5).T
        gaps = Gaps(agents.astype(int), opens, origin.astype(int), closes, target.astype(int))
        return self._gaps.setdefault(site, gaps)

    def _starts(
        self, task: Task, opens: float, agents: Ints, earliest: Floats, latest: Floats
    ) -> list[float]:
        """The first times at which the agents that are free hold enough in total."""
        ends = self._ends[self._ends >= opens] if self.mission.overlap else np.empty(0)
        starts = np.unique(np.concatenate([[opens], earliest, ends]))
        starts = starts[starts + task.duration <= task.deadline + TOLERANCE / 2]
        came, went = np.argsort(earliest), np.argsort(latest)
        arrived = np.searchsorted(earliest[came], starts, side="right")
        gone = np.searchsorted(latest[went] - task.duration, starts, side="left")
        enough: Bools = np.ones(len(starts), dtype=bool)
        for need, has in self._needs(task, agents):
            joined, left = (np.append(0.0, has[order].cumsum()) for order in (came, went))
            present = joined[arrived] - left[gone]
            enough &= present >= need - TOLERANCE
        starts = starts[enough]
        half = (MAX_STARTS if len(self.mission.agents) <= LARGE_TEAM else MAX_STARTS // 3) // 2
        if len(starts) > 2 * half:  # The first few, and the rest evenly, with the last.
            rest = np.linspace(half, len(starts) - 1, half).astype(int)
            starts = np.concatenate([starts[:half], starts[rest]])
        return starts.tolist()

    def _needs(self, task: Task, agents: Ints) -> Iterator[Need]:
        shortfalls = self.feasibility.shortfalls
        for _, need, has in shortfalls.shares(task, agents, (self._able, self._left)):
            yield need, has
        for group in task.together:
            yield 1.0, shortfalls.gives_whole(task, group, agents, self._left).astype(float)
        if task.workload:
            yield 1.0, shortfalls.workers(task, agents).astype(float)
        else:
            yield task.slots, np.ones(len(agents))
        if task.assign:
            assigned = self.mission.indices(task.assign)
            yield len(assigned), np.isin(agents, assigned).astype(float)

    @cached_property
    def _costs(self) -> Floats:
        return self.feasibility.shortfalls.arrays.of_agents("cost")

    @cached_property
    def _loads(self) -> Floats:
        return np.array([len(self.visits.get(a.id, ())) for a in self.mission.agents], dtype=float)

    @cached_property
    def _able(self) -> Bools:
        return self.feasibility.shortfalls.able(self._left)

    @cached_property
    def _ends(self) -> Floats:
        return np.unique([visit.end for visits in self.visits.values() for visit in visits])

    @cached_property
    def _left(self) -> Floats:
        """What each agent has that the plan does not use up, as [agent, resource]."""
        rows = [self.holdings(agent) for agent in self.mission.agents]
        return matrix(rows, self.mission.resources)

    def holdings(self, agent: Agent, alongside: Sequence[Visit] = ()) -> Mapping[str, float]:
        """What the plan leaves an agent while these of its visits go on."""
        mission, left = self.mission, dict(agent.resources)
        if not left:
            return left
        for visit in self.visits.get(agent.id, ()):
            for name, amount in takings(mission, visit.member):
                if name in mission.consumable or not mission.timed or visit in alongside:
                    left[name] = left.get(name, 0.0) - amount
        return left

    def _spare(
        self, task: Task, pool: list[int], start: float
    ) -> tuple[dict[int, tuple[str, ...]], dict[int, Mapping[str, float]]]:
        """The services and resources that each agent has to spare for the task at that time."""
        mission, offers, holdings = self.mission, {}, {}
        for i in pool:
            agent, alongside = mission.agents[i], []
            if mission.overlap:
                alongside = self.visits.get(agent.id, [])
            if mission.timed:
                end = start + task.duration
                alongside = [v for v in alongside if v.end > start and v.start <= end]
            holdings[i] = held = self.holdings(agent, alongside)
            offers[i] = tuple(
                service
                for service in agent.services
                if (service in mission.claims or not alongside)
                and all(held.get(n, 0) >= x for n, x in mission.claims.get(service, {}).items())
            )
        return offers, holdings
