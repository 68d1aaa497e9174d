"""COCOA's mixed-integer linear programme, solved by the SCIP that comes with OR-Tools."""

import math
from itertools import combinations
from typing import Any

import numpy as np
from ortools.linear_solver.pywraplp import MPSolverParameters, Solver

from teamform.core.api import SHORTCUTS, Coalition, Plan, Stop
from teamform.core.parts import CLOSED, Feasibility, members_of

Term = Any  # A variable or a linear expression.

# Cuts, probing and strong branching cost these programmes more than they save.
SETTINGS = """
misc/catchctrlc = FALSE
separating/maxrounds = 0
separating/maxroundsroot = 0
presolving/maxrestarts = 0
propagating/probing/maxprerounds = 0
branching/pscost/priority = 1000000
"""
# On these programmes they take most of the time, and seldom beat the greedy start.
_DIVES = ("farkas", "conflict", "pscost", "frac", "veclen", "linesearch", "guided", "adaptive")
_HEURISTICS = ["rens", "rins", "gins", "alns", "crossover", "feaspump", "mpec", "clique", "vbounds"]
_HEURISTICS += ["locks", *(f"{rule}diving" for rule in _DIVES)]
SETTINGS += "".join(f"heuristics/{name}/freq = -1\n" for name in _HEURISTICS)


class Programme:
    """Which tasks are done, by whom, in what order and when.

    Times are shares of the longest that any plan can take, so their unit does not matter.
    """

    def __init__(self, feasibility: Feasibility) -> None:
        self.feasibility, self.sites = feasibility, feasibility.sites
        self.mission = mission = feasibility.mission
        self.solver = solver = Solver.CreateSolver("SCIP")
        self.tasks = np.flatnonzero(np.isfinite(feasibility.earliest_end)).tolist()
        self.span = feasibility.calendar.horizon or 1.0
        self.done = {t: solver.BoolVar("") for t in self.tasks}
        self.end = {t: solver.NumVar(*self._window(t), "") for t in self.tasks}
        self.fills: dict[tuple[int, int, str], Term] = {}  # [task, agent, service]
        self.joins: dict[int, dict[int, Term]] = {}  # [task][agent]
        self.before: dict[tuple[int, int], Term] = {}
        for t in self.tasks:
            self._staff(t)
            self._follow_prerequisites(t)
        if mission.timed:
            for t in self.tasks:
                self._keep_shifts(t)
            for a, b in combinations(self.tasks, 2):
                self._sequence(a, b)
        self.horizons = [
            solver.Add(solver.Sum(own) <= 1)
            for i in range(len(mission.agents))
            if (own := [joins[i] for joins in self.joins.values() if i in joins])
        ]
        solver.Maximize(solver.Sum([self._reward(t) for t in self.tasks]))
        self.rows: int = solver.NumConstraints() + 1

    @property
    def is_exact(self) -> bool:
        """Whether every valid plan is a solution, so that the solver's bound holds for all."""
        return self.mission.features.isdisjoint(SHORTCUTS) and not self.mission.overlap

    def solve(
        self, horizon: int, start: Plan, nodes: int, stop: Stop
    ) -> tuple[list[Coalition], float]:
        """The best coalitions found, in order, and a bound on the utility at this horizon."""
        solver = self.solver
        for row in self.horizons:
            row.SetUb(horizon)
        self._hint(start)
        solver.SetSolverSpecificParametersAsString(f"{SETTINGS}limits/totalnodes = {nodes}\n")
        if (seconds := stop.remaining) is not None:
            solver.SetTimeLimit(max(1, int(1000 * min(seconds, 1e9))))
        parameters = MPSolverParameters()
        parameters.SetDoubleParam(parameters.RELATIVE_MIP_GAP, 0.0)
        parameters.SetIntegerParam(parameters.INCREMENTALITY, parameters.INCREMENTALITY_OFF)
        if solver.Solve(parameters) not in (Solver.OPTIMAL, Solver.FEASIBLE):
            return [], math.inf
        return self._coalitions(), solver.Objective().BestBound()

    def _window(self, t: int) -> tuple[float, float]:
        earliest = float(self.feasibility.earliest_end[t])
        latest = max(earliest, min(self.mission.tasks[t].deadline, self.span))
        return earliest / self.span, latest / self.span

    def _staff(self, t: int) -> None:
        mission, solver, task = self.mission, self.solver, self.mission.tasks[t]
        joins = self.joins[t] = {}
        slots: dict[str, list[Term]] = {service: [] for service in task.services}
        for i in self.feasibility.allowed(task).tolist():
            agent, roles = mission.agents[i], []
            for service in filter(slots.__contains__, agent.services):
                roles.append(self.fills.setdefault((t, i, service), solver.BoolVar("")))
                slots[service].append(roles[-1])
            if roles:
                joins[i] = solver.Sum(roles) if len(roles) > 1 else roles[0]
                solver.Add(joins[i] <= self.done[t])
            if agent.id in task.assign:
                joins[i] = self.done[t]
        for service, roles in slots.items():
            solver.Add(solver.Sum(roles) == task.services[service] * self.done[t])
        if mission.max_coalition_size and joins:
            solver.Add(solver.Sum(joins.values()) <= mission.max_coalition_size)

    def _follow_prerequisites(self, t: int) -> None:
        for earlier in self.mission.prerequisites[t]:
            self.solver.Add(self.done[t] <= self.done[earlier])
            self._separate(earlier, t, 0.0, unless=1 - self.done[t])

    def _keep_shifts(self, t: int) -> None:
        """Members have time to come from their starts, and to go home before their shifts end."""
        sites, end, task = self.sites, self.end[t], self.mission.tasks[t]
        agents = np.array(list(self.joins[t]), dtype=np.intp)
        arrivals = self.feasibility.least_arrivals(t, agents).tolist()
        ways_home = sites.travel(agents, sites.task_end[t], sites.agent_end[agents]).tolist()
        for (i, joins), arrival, home in zip(
            self.joins[t].items(), arrivals, ways_home, strict=True
        ):
            if CLOSED in (arrival, home):
                self.solver.Add(joins <= 0)
                continue
            if (wait := (arrival + task.duration) / self.span - end.lb()) > 0:
                self.solver.Add(end >= end.lb() + wait * joins)
            if (cut := end.ub() - (self.mission.agents[i].until - home) / self.span) > 0:
                self.solver.Add(end <= end.ub() - cut * joins)

    def _sequence(self, a: int, b: int) -> None:
        """Two tasks that share a member happen one after the other, with time to travel."""
        shared = [i for i in self.joins[a] if i in self.joins[b]]
        if not shared:
            return
        first = self.before[a, b] = self.solver.BoolVar("")
        sites, agents = self.sites, np.array(shared)
        for x, y, other_way in ((a, b, 1 - first), (b, a, first)):
            trips = sites.travel(agents, sites.task_end[x], sites.task_start[y]).tolist()
            for i, trip in zip(shared, trips, strict=True):
                self._separate(x, y, trip, 2 - self.joins[a][i] - self.joins[b][i] + other_way)

    def _separate(self, earlier: int, later: int, trip: float, unless: Term) -> None:
        gap = min(2.0, (trip + self.mission.tasks[later].duration) / self.span)  # It may be closed.
        big = self.end[earlier].ub() + gap - self.end[later].lb()
        if big > 0:
            self.solver.Add(self.end[later] >= self.end[earlier] + gap - big * unless)

    def _reward(self, t: int) -> Term:
        mission, solver, task, end = self.mission, self.solver, self.mission.tasks[t], self.end[t]
        costs = solver.Sum([mission.agents[i].cost * joins for i, joins in self.joins[t].items()])
        most, rate = task.earns(end.lb() * self.span), task.decay * self.span
        if not rate or not most:
            return most * self.done[t] - costs
        # A task that is not done sits at its earliest end, and so loses nothing to decay.
        loss = rate * (end - end.lb())
        excess = rate * (end.ub() - end.lb()) - most
        if excess <= 0 or not mission.successors[t]:
            return most * self.done[t] - loss - costs
        # It may be worth doing after its reward has run out, for the tasks that it unlocks.
        pays, reward = solver.BoolVar(""), solver.NumVar(0.0, most, "")
        solver.Add(pays <= self.done[t])
        solver.Add(reward <= most * pays)
        solver.Add(reward <= most - loss + excess * (1 - pays))
        return reward - costs

    def _hint(self, plan: Plan) -> None:
        index, agents = self.mission.task_index, self.mission.agent_index
        rank = {index[coalition.task]: k for k, coalition in enumerate(plan.coalitions)}
        filled = {
            (index[c.task], agents[m.agent], m.service) for c in plan.coalitions for m in c.members
        }
        hints = [
            *((done, t in rank) for t, done in self.done.items()),
            *((fills, key in filled) for key, fills in self.fills.items()),
            *((first, rank.get(a, 0) < rank.get(b, 0)) for (a, b), first in self.before.items()),
        ]
        self.solver.SetHint([variable for variable, _ in hints], [float(x) for _, x in hints])

    def _coalitions(self) -> list[Coalition]:
        mission = self.mission
        roles: dict[int, dict[int, str | None]] = {
            t: dict.fromkeys(mission.indices(mission.tasks[t].assign))
            for t in mission.topological_order
            if t in self.done and self.done[t].solution_value() > 0.5
        }
        for (t, i, service), fills in self.fills.items():
            if fills.solution_value() > 0.5:
                roles[t][i] = service

        def middle(t: int) -> float:
            """Ordering by midpoints, rounding cannot swap two tasks that touch."""
            return round(
                self.end[t].solution_value() - mission.tasks[t].duration / self.span / 2, 7
            )

        return [
            Coalition(mission.tasks[t].id, members_of(mission, roles[t]))
            for t in sorted(roles, key=middle)
        ]
