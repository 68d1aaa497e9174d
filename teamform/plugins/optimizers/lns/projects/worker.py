"""A worker of project scheduling: its memory, and from counts of agents back to named ones."""

import heapq
import math
from typing import Self

import numpy as np
from numpy.typing import NDArray

from teamform.core.api import Coalition, Plan, Stop
from teamform.core.parts import Arrays, Bools, Ints, Schedule, members_of, staff
from teamform.plugins.optimizers.lns.common.records import ENTRY, SETTINGS
from teamform.plugins.optimizers.lns.common.terms import TERMS
from teamform.plugins.optimizers.lns.energy import Energy
from teamform.plugins.optimizers.lns.heuristics import Scales, priority_order, ranked
from teamform.plugins.optimizers.lns.problem import Problem
from teamform.plugins.optimizers.lns.projects import state
from teamform.plugins.optimizers.lns.projects.schedule import NEVER
from teamform.plugins.optimizers.lns.projects.search import advance
from teamform.plugins.optimizers.lns.projects.state import BEST, FORWARD, State
from teamform.plugins.optimizers.lns.worker import Worker


class ProjectWorker(Worker):
    def __init__(self, problem: Problem, seed: int) -> None:
        offers = problem.mission.derived(Arrays).offers
        kinds, self.kinds = np.unique(offers, axis=0, return_inverse=True)
        self.problem, self.offers = problem, kinds
        self.state = _allocate(problem, kinds, self.kinds)
        self.state.scratch["random"] = seed

    def build(self, plan: Plan, stop: Stop) -> None:
        s = self.state
        s.orders[BEST] = priority_order(self.problem, plan, int(s.scratch["random"]))
        s.plans[BEST] = FORWARD, math.inf
        advance(s, True, 0)

    def anneal(self, work: int) -> bool:
        return advance(self.state, False, work)

    def resume(self, leader: Self) -> None:
        s, theirs = self.state, leader.state
        for own, other in (
            (s.plans, theirs.plans),
            (s.orders, theirs.orders),
            (s.preferences, theirs.preferences),
        ):
            own[BEST] = other[BEST]
        s.best_starts[:], s.best_members[:] = theirs.best_starts, theirs.best_members
        advance(s, True, 0)

    def finish(self, stop: Stop) -> Plan:
        """Each task takes, of each kind, the agents that have been free for longest."""
        mission, s = self.problem.mission, self.state
        members = s.best_members if len(s.offers) else s.slots @ self.offers.T
        queues = [
            [(0.0, i) for i in np.flatnonzero(self.kinds == k).tolist()]
            for k in range(len(self.offers))
        ]
        services, coalitions = [agent.services for agent in mission.agents], []
        for t in ranked(self.problem, s.best_starts).tolist():
            task, chosen = mission.tasks[t], []
            for queue, count in zip(queues, members[t].tolist(), strict=True):
                agents = [heapq.heappop(queue)[1] for _ in range(count)]
                for i in agents:
                    heapq.heappush(queue, (s.best_starts[t] + task.duration, i))
                chosen += agents
            roles = staff(task.services, chosen, services) or {}
            coalitions.append(Coalition(task.id, members_of(mission, roles)))
        return Schedule(mission).replay(coalitions)


def workers(problem: Problem, seeds: list[int], given: Plan) -> list[Worker]:
    return [ProjectWorker(problem, seed) for seed in seeds]


def energy(problem: Problem, scales: Scales, depth: int) -> Energy:
    settings = {"depth": depth, "shifts": 5, "margin": 0.5 * scales.time}
    return Energy(np.zeros(TERMS), settings, 0.25 * scales.time, 0.04 * scales.time, 1e5)


def _packed(counts: Ints) -> NDArray[np.uint64]:
    """Rows of counts as words."""
    padded = np.pad(counts, ((0, 0), (0, -counts.shape[1] % state.PER_WORD)))
    return np.ascontiguousarray(padded, np.uint16).view(np.uint64)


def _allocate(problem: Problem, offers: Bools, kinds: Ints) -> State:
    tasks, slots = problem.tasks, problem.mission.derived(Arrays).slots
    count, counts = len(tasks), np.bincount(kinds)
    demands, supplies = slots, offers.astype(np.intp)
    if offers.sum(axis=1).max() > 1:
        demands = np.column_stack([slots, slots.sum(axis=1)])
        supplies = np.column_stack([supplies, offers.any(axis=1)])
    else:
        offers = offers[:0]
    values = np.bincount(kinds, problem.agents["value"]) / counts
    moments = np.zeros(count + 2, state.MOMENT)
    moments["time"][NEVER] = math.inf
    free = np.repeat(_packed((counts @ supplies)[None]) | state.GUARDS, len(moments), axis=0)
    sides = [[tasks[side], tasks[f"{side}_end"]] for side in ("after", "successors")]
    return State(
        durations=tasks["duration"].copy(),
        ranges=np.ascontiguousarray(np.transpose(sides, (0, 2, 1)), np.uint32),
        lists=problem.lists.astype(np.uint32),
        demands=_packed(demands),
        supplies=_packed(supplies),
        slots=slots,
        offers=np.ascontiguousarray(offers),
        counts=counts,
        values=values,
        moments=moments,
        free=free,
        free_kinds=np.zeros((len(moments), len(offers)), np.int64),
        jobs=np.zeros(count, state.JOB),
        members=np.zeros((count, len(offers)), np.int64),
        plans=np.zeros(3, state.PLAN),
        orders=np.zeros((3, count), np.uint32),
        preferences=np.tile(values[: len(offers)].argsort().astype(np.uint16), (3, count, 1)),
        best_starts=np.zeros(count),
        best_members=np.zeros((count, len(offers)), np.int64),
        target=problem.target,
        best=problem.complete_standing(),
        weights=np.zeros(TERMS),
        settings=np.zeros(1, SETTINGS)[0],
        scratch=np.zeros(1, state.SCRATCH)[0],
        marks=np.zeros(count, np.int64),
        heap=np.zeros(len(offers) + 2, ENTRY),
        spare=np.zeros(len(offers), np.int64),
        filled=np.zeros((slots.shape[1], len(offers)), np.int64),
        vacant=np.zeros(slots.shape[1], np.int64),
        sources=np.zeros((slots.shape[1], 2), np.int64),
        frontier=np.zeros(slots.shape[1], np.int64),
        taken=np.zeros(free.shape[1], np.uint64),
    )
