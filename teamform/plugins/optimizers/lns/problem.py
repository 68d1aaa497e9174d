"""A mission as the arrays that the kernels read."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teamform.core.api import Feature, Mission, Plan, Score, Task, Term
from teamform.core.parts import (
    CLOSED,
    Arrays,
    Bounds,
    Calendar,
    Floats,
    Sites,
    change_price,
    matrix,
)
from teamform.plugins.optimizers.lns.coalitions import state
from teamform.plugins.optimizers.lns.common.records import NONE, POINT
from teamform.plugins.optimizers.lns.common.terms import CHANGES, REQUIRED, TERMS

GROUP_BITS = 62  # A task's groups beyond these share bits, which only makes its rules stricter.


class Problem:
    """Capabilities are numbered: the services, one that all agents offer, then the resources."""

    def __init__(self, mission: Mission, previous: Plan | None, target: Score | None) -> None:
        self.mission, self.replanning = mission, previous is not None
        self.anyone = len(mission.services)
        self.service_index = {name: c for c, name in enumerate(mission.services)}
        self.resource_index = {name: r for r, name in enumerate(mission.resources)}
        self._lists: list[NDArray[np.int64]] = []
        self._listed = 0

        arrays, sites = mission.derived(Arrays), mission.derived(Sites)
        self.holdings = arrays.holdings
        self.points = np.ascontiguousarray(sites.points).view(POINT).ravel()
        self.tables = sites.tables
        claims = [mission.claims.get(name, {}) for name in mission.services]
        self.claims = matrix([*claims, {}], mission.resources)
        self.agents, self.offers = self._agents(arrays, sites)
        self.tasks, self.needs = self._tasks(arrays, sites)
        self._remember(previous or Plan())
        if Feature.CLOSED_TRIPS in mission.features:
            self._close_trips(sites)
        self.levels = _levels(mission, replanning=previous is not None)
        self.target = np.zeros(len(self.levels))  # No tie-break gains more than 0.
        self.target[:-1] = (target or mission.derived(Bounds).ceiling).key(mission.objective)
        self.capabilities = self._capabilities()
        self.lists = np.concatenate(self._lists)
        limit = min(mission.max_coalition_size or math.inf, len(mission.agents))
        rules = mission.timed, mission.overlap, mission.networked, bool(mission.claims), limit
        prior = mission.prior
        row = *rules, prior.tasks, prior.wait, prior.makespan
        self.rules = np.array([row], state.RULES)[0]

    def complete_standing(self) -> Floats:
        """That of a plan with every task, before anything is known of its later levels."""
        return np.array(
            [self.tasks["required"].sum(), len(self.tasks), *[-np.inf] * (len(self.levels) - 2)]
        )

    def _close_trips(self, sites: Sites) -> None:
        """Kernels add and subtract trips, so a closed one is finite, and makes any plan late."""
        horizon = 1.01 * self.mission.derived(Calendar).horizon + 1
        far = 2 * horizon * sites.speed.max()
        self.tables = np.where(sites.tables == CLOSED, far, sites.tables)
        self.tasks["deadline"] = np.minimum(self.tasks["deadline"], horizon)
        self.agents["until"] = np.minimum(self.agents["until"], horizon)

    def _list(self, records: NDArray[Any], field: str, rows: Sequence[Any]) -> None:
        """Store a list of numbers for each record, and its range in the record."""
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        records[f"{field}_end"] = self._listed + lengths.cumsum()
        records[field] = records[f"{field}_end"] - lengths
        self._lists.append(
            np.concatenate([[], *(row for row in rows if len(row))]).astype(np.int64)
        )
        self._listed += len(self._lists[-1])

    def _numbers(self, names: Iterable[str]) -> list[int]:
        return sorted(self.mission.indices(names))

    def _agents(self, arrays: Arrays, sites: Sites) -> tuple[NDArray[Any], NDArray[Any]]:
        mission = self.mission
        agents = np.zeros(len(mission.agents), state.AGENT)
        agents["site"], agents["end_site"] = sites.agent_start, sites.agent_end
        agents["table"], agents["pace"] = sites.agent_class, 1 / sites.speed
        for field in ("available", "until", "rate", "cost"):
            agents[field] = arrays.of_agents(field)
        used = np.array(mission.indices(mission.prior.busy), np.intp)
        way_home = sites.travel(used, sites.agent_start[used], sites.agent_end[used])
        agents["used"][used], agents["prior_busy"][used] = True, list(mission.prior.busy.values())
        agents["way_home"][used] = np.where(way_home < CLOSED, way_home, 0.0)
        if mission.networked:
            self._list(agents, "links", mission.neighbours)
        kinds: dict[tuple[str, ...], int] = {}
        agents["kind"] = [kinds.setdefault(agent.services, len(kinds)) for agent in mission.agents]
        offers = matrix([dict.fromkeys(kind, 1) for kind in kinds], mission.services) > 0
        return agents, np.column_stack([offers, np.ones(len(kinds), bool)])

    def _tasks(self, arrays: Arrays, sites: Sites) -> tuple[NDArray[Any], NDArray[Any]]:
        mission = self.mission
        tasks = np.zeros(len(mission.tasks), state.TASK)
        tasks["site"], tasks["end_site"] = sites.task_start, sites.task_end
        for field in (
            "required",
            "duration",
            "workload",
            "release",
            "deadline",
            "utility",
            "decay",
        ):
            tasks[field] = arrays.of_tasks(field)
        waited = mission.prior.waited
        tasks["waits_from"] = [task.release - waited.get(task.id, 0.0) for task in mission.tasks]
        tasks["driven"] = [bool(t.end_position) and not t.conveyed for t in mission.tasks]
        managers = (task.manager if mission.networked else None for task in mission.tasks)
        tasks["manager"] = [mission.agent_index[name] if name else NONE for name in managers]
        self._list(tasks, "after", mission.prerequisites)
        self._list(tasks, "successors", mission.successors)
        self._list(tasks, "assign", [self._numbers(task.assign) for task in mission.tasks])
        barred = {names: self._numbers(names) for names in {task.forbid for task in mission.tasks}}
        self._list(tasks, "forbid", [barred[task.forbid] for task in mission.tasks])
        needs: list[tuple[int, int, int, float]] = []
        rows = []
        for task in mission.tasks:
            first = len(needs)
            needs += self._service_needs(task)
            middle = len(needs)
            needs += self._resource_needs(task)
            slots = 0 if task.workload else min(task.slots, len(mission.agents) + 1)
            groups = (1 << min(len(task.together), GROUP_BITS)) - 1
            rows.append((first, middle, len(needs), slots, groups))
        fields = ("needs", "resources", "needs_end", "slots", "groups")
        for field, column in zip(fields, zip(*rows, strict=True), strict=True):
            tasks[field] = column
        return tasks, np.array(needs, state.NEED)

    def _service_needs(self, task: Task) -> list[tuple[int, int, int, float]]:
        """On a workload they have no amount, and only say who can work."""
        if task.workload and not task.services:
            return [(self.anyone, 0, 0, 0)]
        return [
            (self.service_index[name], 0, 0, 0 if task.workload else count)
            for name, count in task.services.items()
        ]

    def _resource_needs(self, task: Task) -> list[tuple[int, int, int, float]]:
        def bits(groups: Sequence[Sequence[str]], name: str) -> int:
            return sum({1 << k % GROUP_BITS for k, group in enumerate(groups) if name in group})

        first = self.anyone + 1
        return [
            (
                first + self.resource_index[name],
                bits(task.together, name),
                bits(task.apart, name),
                x,
            )
            for name, x in task.resources.items()
        ]

    def _remember(self, previous: Plan) -> None:
        mission = self.mission
        members: list[list[int]] = [[] for _ in mission.tasks]
        self.tasks["previous_start"] = np.nan
        for coalition in previous.coalitions:
            if (t := mission.task_index.get(coalition.task)) is not None:
                members[t] = self._numbers(a for a in coalition.agents if a in mission.agent_index)
                self.tasks["previous_start"][t] = coalition.span()[0]
        self._list(self.tasks, "previous", members)

    def _capabilities(self) -> NDArray[Any]:
        mission, first = self.mission, self.anyone + 1
        capabilities = np.zeros(first + len(mission.resources), state.CAPABILITY)
        capabilities["resource"] = np.arange(len(capabilities)) - first
        capabilities["claimed"][: self.anyone] = [s in mission.claims for s in mission.services]
        capabilities["spent"][first:] = [
            name in mission.consumable if mission.timed else mission.overlap
            for name in mission.resources
        ]
        kinds = self.agents["kind"]
        holders = [np.flatnonzero(column[kinds]) for column in self.offers.T]
        self._list(capabilities, "holders", holders + [np.flatnonzero(x) for x in self.holdings.T])
        return capabilities


def _levels(mission: Mission, *, replanning: bool) -> Floats:
    """What each term gains on each level, as in `State.levels`."""
    levels = [*mission.objective.levels, mission.tie_break]
    rows = np.zeros((1 + len(levels), TERMS))
    rows[0, REQUIRED] = 1.0
    rows[1:, : len(Term)] = [[term.sign * level.weight(term) for term in Term] for level in levels]
    if replanning:
        rows[-1, CHANGES] = -mission.derived(change_price)
    return rows
