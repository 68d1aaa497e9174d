"""A mission as the arrays that plain routing reads."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teamform.core.api import Feature
from teamform.core.parts import Arrays, Bools, Floats, Ints, Sites
from teamform.plugins.optimizers.lns.common.records import NONE, SLACK
from teamform.plugins.optimizers.lns.neighbours import nearest, neighbours
from teamform.plugins.optimizers.lns.problem import Problem
from teamform.plugins.optimizers.lns.routing import state

HOMES = 2


class Layout:
    """Its attributes are the first fields of `State`."""

    def __init__(self, problem: Problem) -> None:
        mission, self.problem = problem.mission, problem
        self.agents, self.points, self.tables = problem.agents, problem.points, problem.tables
        self.levels, self.target = problem.levels, problem.target
        arrays, self._sites = mission.derived(Arrays), mission.derived(Sites)
        spent = np.array([name in mission.consumable for name in mission.resources], dtype=bool)
        self.demands = np.ascontiguousarray(arrays.needs[:, spent])
        self.holdings = np.ascontiguousarray(arrays.holdings[:, spent])
        self.stops = self._stops()
        self.kinds, self.may_serve = self._kinds(arrays, spent)
        self.neighbours, self.homes = neighbours(problem), self._homes()
        tasks, prior = len(mission.tasks), mission.prior
        members = int((problem.tasks["previous_end"] - problem.tasks["previous"]).sum())
        row = tasks, tasks + len(mission.agents), Feature.WINDOWS in mission.features
        self.rules = np.array(
            [(*row, prior.tasks, prior.wait, prior.makespan, members)], state.RULES
        )[0]

    def _stops(self) -> NDArray[Any]:
        tasks, agents = self.problem.tasks, self.problem.agents
        stops = np.zeros(len(tasks) + 2 * len(agents), state.STOP)
        own, starts, ends = np.split(stops, [len(tasks), len(tasks) + len(agents)])
        for field in set(state.STOP.names or ()) & set(tasks.dtype.names or ()):
            own[field] = tasks[field]
        own["latest_start"] = tasks["deadline"] - tasks["duration"] + SLACK
        own["previous_start"] += SLACK
        had = np.flatnonzero(tasks["previous"] < tasks["previous_end"])
        own["previous"] = NONE
        own["previous"][had] = self.problem.lists[tasks["previous"][had]]
        starts["site"] = starts["end_site"] = agents["site"]
        starts["release"], starts["latest_start"] = agents["available"], math.inf
        ends["site"] = ends["end_site"] = agents["end_site"]
        ends["latest_start"] = agents["until"] + SLACK
        return stops

    def _kinds(self, arrays: Arrays, spent: Bools) -> tuple[Ints, Bools]:
        """Tasks that ask the same, and agents that answer the same, share a row or a column."""
        mission = self.problem.mission
        asks: dict[object, int] = {}
        keys = (
            (t.services, t.resources if not spent.all() else None, t.assign, t.forbid)
            for t in mission.tasks
        )
        kinds = [asks.setdefault(key, len(asks)) for key in keys]
        self.stops["kind"][: len(kinds)] = kinds
        firsts = np.unique(kinds, return_index=True)[1]
        named = {
            name for t in firsts for name in (*mission.tasks[t].assign, *mission.tasks[t].forbid)
        }
        answers: dict[object, int] = {}
        traits = ((a.services, a.resources, a.id in named and a.id) for a in mission.agents)
        columns = np.array([answers.setdefault(key, len(answers)) for key in traits])
        agents = np.unique(columns, return_index=True)[1]
        may_serve = arrays.slots[firsts] @ ~arrays.offers[agents].T == 0
        for needs, held in zip(arrays.needs.T[~spent], arrays.holdings.T[~spent], strict=True):
            may_serve &= needs[firsts, None] <= held[agents] + SLACK
        for row, t in zip(may_serve, firsts, strict=True):
            task = mission.tasks[t]
            row[columns[mission.indices(task.forbid)]] = False
            if task.assign:
                row &= agents == mission.agent_index[task.assign[0]]
        return columns, may_serve

    def _homes(self) -> Ints:
        stops, sites = self.stops[: len(self.problem.tasks)], self._sites
        # Agents at one depot are equally near, so each task has its own order among them.
        ties = np.random.default_rng(0).random(len(stops) + len(self.agents))

        def remoteness(rows: Ints, agents: Ints) -> Floats:
            far = sites.distance(agents, sites.agent_start[agents], stops["site"][rows])
            far = np.minimum(far, 1e100) + 1e-6 * ties[rows + agents]
            return np.where(self.may_serve[stops["kind"][rows], self.kinds[agents]], far, 1e101)

        homes = nearest(self.problem, sites.agent_start, min(HOMES, len(self.agents)), remoteness)
        stops["remoteness"] = remoteness(np.arange(len(stops)), homes[:, 0]).clip(max=1e9)
        return homes
