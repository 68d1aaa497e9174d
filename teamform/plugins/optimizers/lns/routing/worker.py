"""A worker of plain routing: its memory, and its passes."""

import math
from functools import partial
from itertools import cycle
from typing import Self

import numpy as np

from teamform.core.api import Coalition, Member, Mission, Plan, Stop
from teamform.core.parts import Bounds, Ints, visits_by_agent
from teamform.plugins.optimizers.lns.common import terms
from teamform.plugins.optimizers.lns.common.records import ENTRY, NONE, SETTINGS
from teamform.plugins.optimizers.lns.common.terms import TERMS
from teamform.plugins.optimizers.lns.problem import Problem
from teamform.plugins.optimizers.lns.routing import state
from teamform.plugins.optimizers.lns.routing.insertion import MAX_SCAN
from teamform.plugins.optimizers.lns.routing.layout import Layout
from teamform.plugins.optimizers.lns.routing.search import ANNEAL, FILL, GROW, RELINK, advance
from teamform.plugins.optimizers.lns.routing.state import State
from teamform.plugins.optimizers.lns.routing.tuning import energy
from teamform.plugins.optimizers.lns.worker import SLICE, Worker

__all__ = ["energy", "workers"]

MAX_GAPS = 16
LONG_ROUTE = 50  # Tasks for each agent.
MAX_INSERTED = 3_000  # Into long routes, inserting more tasks is slow.


class RoutingWorker(Worker):
    """One that is `lenient` crosses plans that overrun shifts, under a penalty.

    One that `grows` builds its routes by nearest neighbour, and the others by insertion.
    """

    def __init__(self, layout: Layout, seed: int, *, lenient: bool, grows: bool) -> None:
        self.layout, self.problem, self.lenient = layout, layout.problem, lenient
        self.grows, self.state = grows, _allocate(layout)
        self.state.scratch["random"], self.state.scratch["penalty"] = seed, math.inf
        self._has_overreached = False
        self._empty = self.state.best_next.copy()

    def build(self, plan: Plan, stop: Stop) -> None:
        mission, tasks = self.problem.mission, self.problem.tasks
        self._load(self._empty)
        successors = self._empty.copy()
        for name, visits in visits_by_agent(mission, plan.coalitions).items():
            start = len(tasks) + mission.agent_index[name]
            route = [mission.task_index[v.task.id] for v in visits]
            successors[[start, *route]] = [*route, self._empty[start]]
        if all(len(coalition.members) == 1 for coalition in plan.coalitions):
            self._load(successors)
        if self.grows and not plan.coalitions:
            advance(self.state, GROW, 0)
        if len(tasks) <= MAX_INSERTED or not self.grows or plan.coalitions:
            self._fill(stop)

    def anneal(self, work: int) -> bool:
        return advance(self.state, ANNEAL, work)

    def resume(self, leader: Self) -> None:
        s = self.state
        s.best_next[:] = leader.state.best_next
        s.best[:] = -1.0  # It is scored again, as a new level may look at more.
        s.scratch["penalty"] = math.inf
        self._load(s.best_next)
        if self.lenient and s.settings["depth"] == 1 and s.weights[terms.LOAD]:
            self._overreach()

    def finish(self, stop: Stop) -> Plan:
        self.lenient = False
        self.resume(self)
        if not (stop() and len(self.problem.tasks) > MAX_INSERTED):
            self._fill(stop)
        return plan_of(self.problem.mission, self.state.best_next.tolist())

    def _overreach(self) -> None:
        """Allow overtime. Where every task may fit, take them all on, and work the overtime off."""
        s, count = self.state, len(self.problem.tasks)
        s.scratch["penalty"] = s.weights[terms.LOAD]
        may_fit = self.problem.mission.derived(Bounds).ceiling.tasks == count <= MAX_INSERTED
        if may_fit and not self._has_overreached:
            s.scratch["penalty"] *= 1e-6
            self._fill(Stop())
        self._has_overreached = True

    def _load(self, successors: Ints) -> None:
        self.state.sequence[:] = successors
        advance(self.state, RELINK, 0)

    def _fill(self, stop: Stop) -> None:
        """Try each undone task once."""
        s, tasks = self.state, self.problem.tasks
        # By chance among equals, so that the first few sketch the routes.
        chance = np.random.default_rng(abs(int(s.scratch["random"]))).uniform(1, 1.5, len(tasks))
        s.sequence[: len(tasks)] = np.lexsort((-tasks["priority"] * chance, -tasks["required"]))
        s.scratch["cursor"] = 0
        self._run_pass(partial(advance, s, FILL, SLICE), stop)


def workers(problem: Problem, seeds: list[int], given: Plan) -> list[Worker]:
    """Every other one takes the less usual ways, where they apply."""
    layout, tasks = Layout(problem), len(problem.tasks)
    has_shifts = not layout.rules["windows"] and bool(np.isfinite(problem.agents["until"]).any())
    may_grow = _may_grow(problem)
    found: list[Worker] = []
    for seed, is_odd in zip(seeds, cycle((False, True))):
        grows = may_grow and (is_odd or tasks > MAX_INSERTED)
        found.append(RoutingWorker(layout, seed, lenient=has_shifts and is_odd, grows=grows))
    return found


def _may_grow(problem: Problem) -> bool:
    """It suits long routes, and takes no account of what is required or what a task costs."""
    tasks, agents = problem.tasks, problem.agents
    is_free = problem.mission.objective.levels[0].term is not None and not agents["cost"].any()
    return is_free and not np.ptp(tasks["required"]) and len(tasks) >= LONG_ROUTE * len(agents)


def plan_of(mission: Mission, successors: list[int]) -> Plan:
    count, coalitions = len(mission.tasks), []
    for a, agent in enumerate(mission.agents):
        t, here, free = successors[count + a], agent.position, agent.available
        while t < count:
            task = mission.tasks[t]
            start = max(task.release, free + mission.travel_time(agent, here, task.position))
            here, free, t = task.end_position or task.position, start + task.duration, successors[t]
            member = Member(agent.id, next(iter(task.services), None), task.resources)
            coalitions.append(Coalition(task.id, (member,), start, free))
    return Plan(tuple(sorted(coalitions, key=lambda coalition: coalition.span()[0])))


def _allocate(layout: Layout) -> State:
    tasks, agents, stops = len(layout.problem.tasks), len(layout.agents), layout.stops
    nodes, routes = np.zeros(len(stops), state.NODE), np.zeros(agents, state.ROUTE)
    starts, ends = np.split(np.arange(tasks, len(stops)), 2)
    nodes["route"] = [*[NONE] * tasks, *range(agents), *range(agents)]
    nodes["next"][starts], nodes["prev"][ends] = ends, starts
    nodes["end"], nodes["latest_start"] = stops["release"], stops["latest_start"]
    nodes["trip"][ends] = layout.agents["way_home"] / layout.agents["pace"]
    standing = np.zeros(len(layout.levels))
    shared = State._fields[: State._fields.index("nodes")]
    return State(
        **{field: getattr(layout, field) for field in shared},
        nodes=nodes,
        routes=routes,
        left=layout.holdings.copy(),
        sums=np.zeros(state.SUMS),
        terms=np.zeros(TERMS),
        standing=standing,
        logged_nodes=np.zeros(len(nodes), np.uint32),
        old_nodes=nodes.copy(),
        logged_routes=np.zeros(agents, np.uint32),
        old_routes=routes.copy(),
        old_left=layout.holdings.copy(),
        old_sums=np.zeros(state.SUMS),
        held=standing.copy(),
        best=standing - 1,  # No plan has so few required tasks.
        best_next=nodes["next"].astype(np.intp),
        unsaved=np.zeros(len(nodes), np.uint32),
        weights=np.zeros(TERMS),
        settings=np.zeros(1, SETTINGS)[0],
        scratch=np.zeros(1, state.SCRATCH)[0],
        sequence=np.zeros(len(nodes), np.intp),
        gaps=np.zeros(MAX_GAPS, np.uint32),
        candidates=np.zeros(MAX_SCAN, np.uint32),
        offers=np.zeros(agents, state.OFFER),
        marks=np.zeros(len(nodes), state.MARK),
        route_marks=np.zeros(agents, state.ROUTE_MARK),
        queue=np.zeros(tasks + 2, ENTRY),
    )
