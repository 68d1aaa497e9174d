"""Solving for one part of the score after another, and saying what that proved."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from teamform.core.api import Bound, Feature, Improvement, OptimizerRun, Plan, Score, check
from teamform.core.parts import TOLERANCE, fewest_tasks
from teamform.plugins.optimizers.cp_sat.formulation import Formulation
from teamform.plugins.optimizers.cp_sat.kinds import kinds_of
from teamform.plugins.optimizers.cp_sat.size import is_compact, is_within_reach
from teamform.plugins.optimizers.cp_sat.solver import Model, StoppedError

# The default effort, in the solver's deterministic seconds.
COMPACT_WORK = 1.0
WORK = 0.35
# Those seconds count little of the work on a timing, so this many tasks halve the allowance,
# and so does travel.
COSTLY_TASKS = 25


def optimize(run: OptimizerRun) -> Improvement:
    mission, kinds = run.mission, kinds_of(run.mission)
    if is_within_reach(mission, len(kinds)):
        with suppress(StoppedError):
            return _Search(run, Formulation(Model(run.stop), mission, kinds)).result()
    return Improvement(run.plan)


class _Search:
    def __init__(self, run: OptimizerRun, formulation: Formulation) -> None:
        self.run, self.formulation = run, formulation
        self.plan, self.score = run.plan, run.score
        self.work = (COMPACT_WORK if is_compact(run.mission) else WORK) * run.effort
        self.work /= 1 + run.mission.timed * (len(run.mission.tasks) / COSTLY_TASKS) ** 2
        self.work /= 2 if Feature.TRAVEL in run.mission.features else 1
        self._measure = cache(formulation.measure)

    def result(self) -> Improvement:
        """The parts of `Score.key` are settled in order, each held while the next is solved."""
        mission = self.run.mission
        most_required = self._settle("required", self.score.required, self.run.target)
        proved = self.score.required >= most_required
        if mission.objective in ("cost", "makespan"):
            # The target bounds the tasks only of plans that have as many required ones.
            target = self.run.target
            target = target if target and target.required == self.score.required else None
            most = self._settle("tasks", fewest_tasks(self.score, most_required), target)
            proved &= self.score.tasks >= most
            self._hold("tasks", fewest_tasks(self.score, most_required))
        self._hold(mission.objective, self.score.value(mission.objective))
        bound = self._maximise(mission.objective, 1.0)
        own = self.score.value(mission.objective)
        if abs(bound - own) <= TOLERANCE:
            return Improvement(self.plan, Bound(own, proved))
        return Improvement(self.plan, Bound(bound) if math.isfinite(bound) else None)

    def _settle(self, name: str, least: int, target: Score | None) -> int:
        """Raise a count of tasks as far as half the effort allows, and return its bound."""
        tasks = self.run.mission.tasks
        most = target.value(name) if target else sum(name == "tasks" or t.required for t in tasks)
        self._hold(name, least)
        if self.score.value(name) < most:
            most = min(most, self._maximise(name, 0.5))
        self._hold("required", self.score.required)
        return round(most)

    def _hold(self, name: str, value: float) -> None:
        """Leave out the solutions that are worse than this in one part of the score."""
        expression, factor = self._measure(name)
        margin = (TOLERANCE + 1e-12 * abs(value)) * abs(factor)
        self.formulation.model.add(expression >= math.ceil(value * factor - margin))

    def _maximise(self, name: str, share: float) -> float:
        """Improve one part of the score with that share of what is left, and return its bound."""
        run, formulation, model = self.run, self.formulation, self.formulation.model
        if run.stop():
            return math.inf
        expression, factor = self._measure(name)
        model.maximize(expression)
        formulation.hint(self.plan)
        solution = model.solve(
            run.stop.share(share),
            work=self.work * share,
            seed=int(run.rng.integers(2**31)),
            gap=TOLERANCE / 2 * abs(factor),
            linearization=formulation.linearization,
        )
        self.work = max(0.0, self.work - solution.work)
        if solution.values and self._adopt(formulation.plan(solution.values), operator.gt):
            self._dismiss_idlers()
        return solution.bound / factor

    def _adopt(self, plan: Plan, beats: Callable[[Any, Any], bool]) -> bool:
        mission = self.run.mission
        score = check(mission, plan).score
        if not score or not beats(score.key(mission.objective), self.score.key(mission.objective)):
            return False
        self.plan, self.score = plan, score
        return True

    def _dismiss_idlers(self) -> None:
        """The solver is free to add members that give nothing. Keep only those that matter."""
        for k, coalition in enumerate(self.plan.coalitions):
            for member in coalition.members:
                if not (member.service or member.resources or self.run.stop()):
                    coalitions = list(self.plan.coalitions)
                    others = tuple(m for m in coalitions[k].members if m is not member)
                    coalitions[k] = coalition._replace(members=others)
                    self._adopt(Plan(tuple(coalitions)), operator.ge)
