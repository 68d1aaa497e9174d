"""A worker of the shop: its memory, its first plan, and how hot it runs."""

import math
from typing import Self

import numpy as np

from teamform.core.api import Coalition, Member, Plan, Stop
from teamform.core.parts import Arrays, Schedule
from teamform.plugins.optimizers.lns.common.records import NONE, SETTINGS
from teamform.plugins.optimizers.lns.common.terms import TERMS
from teamform.plugins.optimizers.lns.energy import Energy
from teamform.plugins.optimizers.lns.heuristics import Scales, priority_order
from teamform.plugins.optimizers.lns.problem import Problem
from teamform.plugins.optimizers.lns.shop import state
from teamform.plugins.optimizers.lns.shop.search import advance
from teamform.plugins.optimizers.lns.shop.state import BEST, State
from teamform.plugins.optimizers.lns.worker import Worker


class ShopWorker(Worker):
    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self.state = problem, _allocate(problem)
        self.state.scratch["random"] = seed

    def build(self, plan: Plan, stop: Stop) -> None:
        mission, s = self.problem.mission, self.state
        s.orders[BEST] = order = priority_order(self.problem, plan, int(s.scratch["random"]))
        given = {
            c.task: mission.indices(m.agent for m in c.members if m.service)
            for c in plan.coalitions
        }
        free, ends = self.problem.agents["available"].tolist(), [0.0] * len(order)
        holders = [np.flatnonzero(offers).tolist() for offers in mission.derived(Arrays).offers.T]
        for t in order.tolist():  # Each takes the machine that it was given, or that is free first.
            task = mission.tasks[t]
            start = max([task.release, *(ends[earlier] for earlier in mission.prerequisites[t])])
            for service in task.services:
                able = given.get(task.id) or holders[self.problem.service_index[service]]
                s.machines[BEST, t] = machine = min(able, key=free.__getitem__)
                start = max(start, free[machine])
                free[machine] = start + task.duration
            ends[t] = start + task.duration
        advance(s, True, 0)

    def anneal(self, work: int) -> bool:
        return advance(self.state, False, work)

    def resume(self, leader: Self) -> None:
        s = self.state
        s.orders[BEST], s.machines[BEST] = leader.state.orders[BEST], leader.state.machines[BEST]
        advance(s, True, 0)

    def finish(self, stop: Stop) -> Plan:
        mission, s = self.problem.mission, self.state
        coalitions = []
        for t in s.orders[BEST].tolist():
            task, agent = mission.tasks[t], mission.agents[s.machines[BEST, t]]
            coalitions.append(Coalition(task.id, tuple(Member(agent.id, s) for s in task.services)))
        return Schedule(mission).replay(coalitions)


def workers(problem: Problem, seeds: list[int], given: Plan) -> list[Worker]:
    return [ShopWorker(problem, seed) for seed in seeds]


def energy(problem: Problem, scales: Scales, depth: int) -> Energy:
    settings: dict[str, float] = {"depth": depth, "tenure": 5, "patience": 6000}
    return Energy(np.zeros(TERMS), settings, 0.1 * scales.time, 0.02 * scales.time, math.inf)


def _allocate(problem: Problem) -> State:
    tasks, agents = problem.tasks, problem.agents
    count = len(tasks)
    nodes = np.zeros(count + len(agents) + 1, state.NODE)
    nodes["prev"] = nodes["next"] = len(nodes) - 1
    nodes["machine"] = [*[NONE] * count, *range(len(agents)), NONE]
    nodes["duration"][:count], nodes["end"][count:-1] = tasks["duration"], agents["available"]
    return State(
        tasks,
        problem.needs,
        problem.capabilities,
        problem.lists,
        finals=np.flatnonzero(tasks["successors"] == tasks["successors_end"]),
        nodes=nodes,
        order=np.zeros(count, np.uint32),
        orders=np.zeros((3, count), np.uint32),
        machines=np.full((3, count), NONE),
        makespans=np.zeros(3),
        tabu=np.zeros((count, len(nodes)), np.uint32),
        target=problem.target,
        best=problem.complete_standing(),
        weights=np.zeros(TERMS),
        settings=np.zeros(1, SETTINGS)[0],
        scratch=np.zeros(1, state.SCRATCH)[0],
        path=np.zeros(count, np.uint32),
        buffer=np.zeros(count, np.uint32),
        ends=np.zeros(count),
        marks=np.zeros(len(nodes), np.int64),
    )
