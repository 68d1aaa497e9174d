"""Running algorithms, and then optimizers on the best checked plan, under one stopping rule."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from teamform.core.analysis.bounds import Bounds
from teamform.core.checker import check
from teamform.core.contract import Algorithm, Bound, Optimizer, OptimizerRun, Outcome
from teamform.core.dispatch.attempt import Attempt, attempt, failure, judged
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Score
from teamform.core.model.plan import Coalition, Plan
from teamform.core.replanning.changes import change_cost
from teamform.core.runtime.progress import Progress
from teamform.core.runtime.stopping import Stop, clock
from teamform.files import StrPath
from teamform.workflows.selection.catalogue import Catalogue

logger = logging.getLogger(__name__)

# Of the time or effort: for breaking ties in the plan of an optimizer that does not.
TIDYING = 0.15


@dataclass(frozen=True)
class Context:
    """What all the solving of one command shares."""

    catalogue: Catalogue
    plugins: Sequence[StrPath]
    settings: Mapping[str, Mapping[str, Any]]
    seed: int
    stop: Stop
    progress: Progress


class Search:
    """The best checked plan so far for a prepared mission, and the attempts that led to it.

    A change from `previous` counts in the tie-break. A plan that `admits` refuses is never kept.
    """

    def __init__(
        self,
        mission: Mission,
        context: Context,
        previous: Plan | None = None,
        admits: Callable[[Plan], bool] = lambda plan: True,
    ) -> None:
        self.mission, self.context, self.previous, self._admits = mission, context, previous, admits
        self.plan, self.score = Plan(), check(mission, Plan()).score or Score()
        self.produced_by: str | None = None
        self.runs: list[Attempt] = []
        self.improvements: list[Attempt] = []
        self._proofs: list[Bound] = []

    @property
    def bound(self) -> Bound:
        """The tightest of the cheap bound and those that optimizers proved."""
        measure = self.mission.objective.measure
        proofs = [self.mission.derived(Bounds).bound(self.score), *self._proofs]
        own = measure.value(self.score)
        if any(proof.optimal for proof in proofs):
            return Bound(own, optimal=True)
        return Bound(measure.looser(own, measure.tighter(*(proof.value for proof in proofs))))

    def consider(self, plan: Plan, name: str, score: Score | None = None) -> bool:
        """Keep a plan if it is valid and the best so far. A score says that it has been checked."""
        if (score := score or check(self.mission, plan).score) is None:
            return False
        better = not self.produced_by or self._rank(plan, score) > self._rank(self.plan, self.score)
        if kept := better and self._admits(plan):
            self.plan, self.score, self.produced_by = plan, score, name
        return kept

    def _rank(self, plan: Plan, score: Score) -> tuple[float, ...]:
        *stated, tie_break = self.mission.rank(score)
        if self.previous is not None:
            tie_break = round(tie_break - change_cost(self.mission, self.previous, plan), 6)
        return *stated, tie_break

    def run(
        self, algorithms: Sequence[Algorithm], stop: Stop, running: tuple[Coalition, ...] = ()
    ) -> None:
        """Run each algorithm with half of the time left, as one whole plan beats many cut short."""
        for k, algorithm in enumerate(algorithms):
            if self.produced_by and stop():
                break
            self.context.progress(f"Running {algorithm.name}")
            share = stop.share(1 / min(2, len(algorithms) - k))
            self._record(self._attempt(algorithm, share, running), self.runs)

    def improve(self, optimizers: Sequence[Optimizer], stop: Stop, effort: float = 1.0) -> None:
        """Run the optimizers that apply, until the plan is optimal and its ties are broken."""
        mission = self.mission
        shares = {o.name: o.share(mission) for o in optimizers if mission.features <= o.features}
        queue = [o for o in optimizers if shares.get(o.name, 0) > 0]
        queue.sort(key=lambda optimizer: -shares[optimizer.name])
        breakers = [o for o in queue if o.breaks_ties and (mission.timed or self.previous)]
        tidy = None  # The plan whose ties were last broken.
        for k, optimizer in enumerate(queue):
            share = shares[optimizer.name] / sum(shares[o.name] for o in queue[k:])
            if optimizer in breakers:
                self._run_optimizer(optimizer, stop, share, effort)
                tidy = self.plan
            elif not (self.produced_by and self.bound.optimal):
                self._run_optimizer(
                    optimizer, stop, share * (1 - TIDYING) if breakers else share, effort
                )
        if breakers and self.plan is not tidy:
            self._run_optimizer(breakers[0], stop, 1.0, TIDYING * effort)

    def _run_optimizer(self, optimizer: Optimizer, stop: Stop, share: float, effort: float) -> None:
        if not (stop.interrupted or (self.produced_by and stop())):
            self.context.progress(f"Improving with {optimizer.name}")
            self._record(self._optimize(optimizer, stop.share(share), effort), self.improvements)

    def _record(self, result: Attempt, attempts: list[Attempt]) -> None:
        attempts.append(result)
        if result.plan is not None and result.score is not None:
            self.consider(result.plan, result.algorithm, result.score)
        else:
            logger.warning("%s made no plan: %s", result.algorithm, result.reason)

    def _attempt(self, algorithm: Algorithm, stop: Stop, running: tuple[Coalition, ...]) -> Attempt:
        context, settings = self.context, self.context.settings[algorithm.name]
        if stop.remaining is None or str(algorithm.run).startswith("teamform."):
            return attempt(
                algorithm,
                self.mission,
                seed=context.seed,
                options=settings,
                stop=stop,
                running=running,
            )
        # Code that teamform has not tested may ignore the limit, and only a process can be ended.
        from teamform.workflows.execution.isolation import Trial, run_isolated

        trial = Trial(algorithm.name, self.mission, context.seed, settings, stop.remaining, running)
        with clock.paused():  # Starting a process is loading code.
            [(_, result)] = run_isolated([trial], context.plugins)
        clock.charge(min(result.seconds, trial.time_limit or 0.0))
        return result

    def _optimize(self, optimizer: Optimizer, stop: Stop, effort: float) -> Attempt:
        run = OptimizerRun(
            self.mission,
            Plan(self.plan.coalitions, (), self.plan.rewires),
            self.score,
            np.random.default_rng(self.context.seed),
            stop,
            self.mission.derived(Bounds).ceiling,
            self.previous,
            effort,
        )
        started = clock()
        try:
            with clock.paused():
                code = optimizer.load()
            found = code(run, **self.context.settings[optimizer.name])
            result = judged(optimizer.name, self.mission, Outcome(found.plan), clock() - started)
        except (Exception, SystemExit) as error:
            return failure(optimizer.name, error, clock() - started)
        if result.score is None or found.bound is None:
            return result
        self._proofs.append(found.bound)
        return replace(result, details={"bound": found.bound.value, "optimal": found.bound.optimal})
