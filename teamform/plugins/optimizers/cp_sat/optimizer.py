"""Solving for one part of the score after another, and saying what that proved."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from teamform.core.api import (
    TOLERANCE,
    Bound,
    Feature,
    Improvement,
    OptimizerRun,
    Plan,
    check,
)
from teamform.core.parts import Bounds, fewest_tasks
from teamform.plugins.optimizers.cp_sat.formulation import Formulation, Measure
from teamform.plugins.optimizers.cp_sat.kinds import kinds_of
from teamform.plugins.optimizers.cp_sat.size import is_compact, is_within_reach
from teamform.plugins.optimizers.cp_sat.solver import Model, StoppedError

# The default effort, in the solver's deterministic seconds.
COMPACT_WORK = 1.0
WORK = 0.35
# Those seconds count little of the work on a schedule, so this many tasks halve the allowance,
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
        if run.mission.timed:
            self.work /= 1 + (len(run.mission.tasks) / COSTLY_TASKS) ** 2
        self.work /= 2 if Feature.TRAVEL in run.mission.features else 1

    def result(self) -> Improvement:
        """The parts of `Score.key` are settled in order, each held while the next is solved."""
        formulation, objective = self.formulation, self.run.mission.objective
        target = self.run.target or self.run.mission.derived(Bounds).ceiling
        most_required = float(target.required)
        if self.score.required < most_required:
            self._hold(formulation.required(), self.score.required)
            most_required = min(most_required, self._maximise(formulation.required(), 0.5))
        self._hold(formulation.required(), self.score.required)
        proved, bound = self.score.required >= most_required, None
        for depth, level in enumerate(objective.levels):
            if (depth > objective.depth and not proved) or not (
                measure := formulation.measure(level)
            ):
                proved = False
                break
            self._hold(measure, self._least(depth, most_required))
            ranks = (score.key(objective)[: depth + 2] for score in (self.score, target))
            most = level.gain(self.score)
            if operator.ne(*ranks):
                most = self._maximise(measure, 1.0 if level is objective.levels[-1] else 0.5)
            self._hold(formulation.required(), self.score.required)
            proved &= most - level.gain(self.score) <= 2 * TOLERANCE
            self._hold(measure, self._least(depth, most_required))
            if depth == objective.depth and math.isfinite(most):
                bound = level.sign * most
        if proved:
            return Improvement(self.plan, Bound(self.score.value(objective), optimal=True))
        return Improvement(self.plan, None if bound is None else Bound(bound))

    def _least(self, depth: int, most_required: float) -> float:
        """What a level gains in the plans that the bound is to speak of."""
        objective = self.run.mission.objective
        if depth < objective.depth:
            return fewest_tasks(self.score, round(most_required))
        return objective.levels[depth].gain(self.score)

    def _hold(self, measure: Measure, gain: float) -> None:
        """Leave out the solutions that gain less."""
        margin = 2 * TOLERANCE + 1e-12 * abs(gain)
        self.formulation.model.add(
            measure.expression >= math.ceil((gain - margin) * measure.factor)
        )

    def _maximise(self, measure: Measure, share: float) -> float:
        """Improve one part of the score with that share of what is left, and return its bound."""
        run, formulation, model = self.run, self.formulation, self.formulation.model
        if run.stop():
            return math.inf
        expression, factor = measure
        model.maximize(expression)
        formulation.hint(self.plan)
        solution = model.solve(
            run.stop.share(share),
            work=self.work * share,
            seed=int(run.rng.integers(2**31)),
            gap=TOLERANCE / 2 * factor,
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
