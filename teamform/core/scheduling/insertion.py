"""Where a task could be added to a plan without moving anything."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from teamform.core.analysis.feasibility import Feasibility, work_end
from teamform.core.checker.agents import Stay, agent_violations, itineraries, takes_all
from teamform.core.checker.coalitions import coalition_violations
from teamform.core.instance.arrays import NOWHERE, Bools, Floats, Ints, matrix
from teamform.core.model.mission import TOLERANCE, Task
from teamform.core.model.plan import Coalition, Member, Plan
from teamform.core.scheduling.candidates import (
    FEW,
    LARGE_TEAM,
    Need,
    first_holders,
    neighbourhood,
    strength,
)
from teamform.core.scheduling.members import MAX_EXHAUSTIVE, Recruiter

MAX_STARTS = 12  # How many promising start times are tried for a task, and a third in a large team.
MAX_CANDIDATES = 8  # And how many coalitions at each.


class Gaps(NamedTuple):
    """Each agent's free times, as parallel arrays: from when and where, until when and where."""

    agent: Ints
    opens: Floats
    origin: Ints
    closes: Floats
    target: Ints


class Openings:
    def __init__(self, feasibility: Feasibility, plan: Plan) -> None:
        self.feasibility, self.mission = feasibility, feasibility.mission
        stays = itineraries(self.mission, plan.coalitions)
        self.stays: list[Sequence[Stay]] = [stays.get(a.id, ()) for a in self.mission.agents]
        self._gaps: dict[int | None, Gaps] = {}

    def best(self, t: int, opens: float) -> Coalition | None:
        """The most rewarding coalition found that the plan has room for, from `opens` on."""
        found = self._coalitions(t, opens)
        return max(found, key=self.gain, default=None)

    def gain(self, coalition: Coalition) -> float:
        cost = sum(self.mission.agent(name).cost for name in coalition.agents)
        return self.mission.task(coalition.task).earns(coalition.span()[1]) - cost

    def _coalitions(self, t: int, opens: float) -> Iterator[Coalition]:
        mission, task = self.mission, self.mission.tasks[t]
        agents, earliest, latest = self._windows(t, opens)
        for start in self._starts(task, opens, agents, earliest, latest):
            there = np.flatnonzero((earliest <= start) & (start + task.duration <= latest))
            there = there[self._worth_asking(task, agents[there])]
            offers, holdings = self._spare(task, agents[there].tolist(), start)
            recruiter = Recruiter(mission, t, offers, holdings)
            arrival = dict(zip(agents[there].tolist(), earliest[there].tolist(), strict=True))
            for _, members in zip(
                range(MAX_CANDIDATES), recruiter.candidates(list(arrival)), strict=False
            ):
                coalition = self._timed(task, members, start, arrival)
                if self.has_room(coalition):
                    yield coalition
                    if self.gain(coalition) > TOLERANCE or mission.objective != "utility":
                        return

    def _worth_asking(self, task: Task, pool: Ints) -> Bools:
        mission = self.mission
        if len(pool) <= FEW or task.workload:
            return np.ones(len(pool), dtype=bool)
        needs = list(self._needs(task, pool))
        if mission.networked:
            return neighbourhood(mission, task, pool, needs)
        orders = [self._costs[pool]]
        orders += [-strength(needs)] if task.resources else []
        orders += [self._loads[pool]] if mission.overlap else []
        # The first holders of a service may all be wanted in the task's other slots.
        spares = MAX_EXHAUSTIVE + task.slots * self.feasibility.shortfalls.versatile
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
            latest = np.minimum(
                task.deadline, gaps.closes - sites.travel(gaps.agent, last, gaps.target)
            )
        fits = earliest + task.duration <= latest + TOLERANCE / 2
        if task.forbid:
            fits &= np.isin(gaps.agent, self.feasibility.allowed(task))
        return gaps.agent[fits], earliest[fits], latest[fits] + TOLERANCE / 2

    def _gaps_around(self, site: int | None) -> Gaps:
        """The gaps between stays, but for those stays that a task at `site` could overlap."""
        if site in self._gaps:
            return self._gaps[site]
        mission, sites = self.mission, self.feasibility.sites
        rows = []
        for i, agent in enumerate(mission.agents):
            free, here = agent.available, sites.agent_start[i]
            for stay in self.stays[i]:
                t = mission.task_index[stay.task.id]
                start, end = sites.task_start[t], sites.task_end[t]
                alongside = (
                    not mission.timed
                    or (start == end and site in (start, NOWHERE))
                    or end == NOWHERE
                )
                if site is not None and alongside and not takes_all(mission, agent, stay):
                    continue
                rows.append((i, free, here, stay.start if mission.timed else -1.0, start))
                free = max(free, stay.end) if mission.timed else np.inf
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
        half = (MAX_STARTS if len(self.stays) <= LARGE_TEAM else MAX_STARTS // 3) // 2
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
        yield (
            (1.0, shortfalls.workers(task, agents).astype(float))
            if task.workload
            else (task.slots, np.ones(len(agents)))
        )
        if task.assign:
            assigned = [self.mission.agent_index[name] for name in task.assign]
            yield len(assigned), np.isin(agents, assigned).astype(float)

    @cached_property
    def _costs(self) -> Floats:
        return self.feasibility.shortfalls.arrays.of_agents("cost")

    @cached_property
    def _loads(self) -> Floats:
        return np.array([len(stays) for stays in self.stays], dtype=float)

    @cached_property
    def _able(self) -> Bools:
        return self.feasibility.shortfalls.able(self._left)

    @cached_property
    def _ends(self) -> Floats:
        return np.unique([stay.end for stays in self.stays for stay in stays])

    @cached_property
    def _left(self) -> Floats:
        """What each agent has that the plan does not use up, as [agent, resource]."""
        rows = [self._holdings(i, ()) for i in range(len(self.stays))]
        return matrix(rows, self.mission.resources)

    def _holdings(self, i: int, alongside: Sequence[Stay]) -> Mapping[str, float]:
        mission, left = self.mission, dict(self.mission.agents[i].resources)
        for stay in self.stays[i] if left else ():
            claim = mission.claims.get(stay.member.service or "", {})
            for name, amount in (*stay.member.resources.items(), *claim.items()):
                if name in mission.consumable or not mission.timed or stay in alongside:
                    left[name] = left.get(name, 0.0) - amount
        return left

    def _spare(
        self, task: Task, pool: list[int], start: float
    ) -> tuple[dict[int, tuple[str, ...]], dict[int, Mapping[str, float]]]:
        """The services and resources that each agent has to spare for the task at that time."""
        mission, offers, holdings = self.mission, {}, {}
        for i in pool:
            alongside = [
                stay
                for stay in (self.stays[i] if mission.overlap else ())
                if not mission.timed or (stay.end > start and stay.start <= start + task.duration)
            ]
            holdings[i] = held = self._holdings(i, alongside)
            offers[i] = tuple(
                service
                for service in mission.agents[i].services
                if (service in mission.claims or not alongside)
                and all(held.get(n, 0) >= x for n, x in mission.claims.get(service, {}).items())
            )
        return offers, holdings

    def _timed(
        self,
        task: Task,
        members: tuple[Member, ...],
        start: float,
        arrival: Mapping[int, float],
    ) -> Coalition:
        if not self.mission.timed:
            return Coalition(task.id, members)
        if not task.workload:
            return Coalition(task.id, members, start, start + task.duration)
        agents = sorted(
            (self.mission.agent_index[m.agent] for m in members), key=arrival.__getitem__
        )
        joins, index = np.array([arrival[i] for i in agents]), np.array(agents)
        shortfalls = self.feasibility.shortfalls
        end = work_end(
            task.workload, joins, shortfalls.rates[index] * shortfalls.workers(task, index)
        )
        members = tuple(
            m._replace(start=arrival[self.mission.agent_index[m.agent]]) for m in members
        )
        return Coalition(task.id, members, float(joins[0]), max(end, float(joins[-1])))

    def has_room(self, coalition: Coalition) -> bool:
        """The checker has the last word, on the rules that the new coalition could break."""
        mission, task = self.mission, self.mission.task(coalition.task)
        if any(coalition_violations(mission, coalition)):
            return False
        for member in coalition.members:
            i = mission.agent_index[member.agent]
            stays = [*self.stays[i], Stay(*coalition.span(member), task, member)]
            if any(
                agent_violations(mission, mission.agents[i], sorted(stays, key=lambda s: s[:2]))
            ):
                return False
        return True
