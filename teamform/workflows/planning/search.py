"""Running algorithms, and then optimizers on the best checked plan, under one stopping rule."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from teamform.core.analysis.bounds import Bounds
from teamform.core.analysis.feasibility import Feasibility
from teamform.core.contract import Algorithm, Bound, Optimizer, OptimizerRun, Outcome
from teamform.core.dispatch.attempt import Attempt, attempt, failure, judged
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Plan, Score
from teamform.core.replanning.changes import disruption
from teamform.core.runtime.progress import Progress
from teamform.core.runtime.stopping import Stop, clock
from teamform.files import StrPath
from teamform.workflows.selection.catalogue import Catalogue

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Context:
    """What all the solving of one command shares."""

    catalogue: Catalogue
    plugins: Sequence[StrPath]
    settings: Mapping[str, Mapping[str, Any]]
    seed: int
    stop: Stop
    progress: Progress


@dataclass
class Search:
    """The best checked plan so far for a prepared mission, and the attempts that led to it."""

    mission: Mission
    context: Context
    previous: Plan | None = None  # Among equally good plans, the closest to this one is best.
    plan: Plan = field(default_factory=Plan)
    score: Score = field(default_factory=Score)
    produced_by: str | None = None
    runs: list[Attempt] = field(default_factory=list)
    improvements: list[Attempt] = field(default_factory=list)
    _proofs: list[Bound] = field(default_factory=list)

    @cached_property
    def feasibility(self) -> Feasibility:
        return Feasibility(self.mission)

    @cached_property
    def _bounds(self) -> Bounds:
        return Bounds(self.feasibility)

    @property
    def bound(self) -> Bound:
        """The tightest of the cheap bound and those that optimizers proved."""
        objective = self.mission.objective
        proofs = [self._bounds.bound(self.score), *self._proofs]
        own = self.score.value(objective)
        if any(proof.optimal for proof in proofs):
            return Bound(own, optimal=True)
        values = [proof.value for proof in proofs]
        if objective in ("cost", "makespan"):
            return Bound(min(own, max(values)))
        return Bound(max(own, min(values)))

    def consider(self, plan: Plan, score: Score, name: str) -> None:
        """Keep a checked plan if it is the best so far."""
        new, old = (s.key(self.mission.objective) for s in (score, self.score))
        steadier = (
            new == old
            and self.previous is not None
            and disruption(self.previous, plan) < disruption(self.previous, self.plan)
        )
        if self.produced_by is None or new > old or steadier:
            self.plan, self.score, self.produced_by = plan, score, name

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
        """Run the optimizers that apply, until the plan is proved optimal."""
        mission = self.mission
        shares = {o.name: o.share(mission) for o in optimizers if mission.features <= o.features}
        queue = [o for o in optimizers if shares.get(o.name, 0) > 0]
        queue.sort(key=lambda optimizer: -shares[optimizer.name])
        for k, optimizer in enumerate(queue):
            if stop.interrupted or (self.produced_by and (stop() or self._is_settled())):
                break
            self.context.progress(f"Improving with {optimizer.name}")
            share = stop.share(shares[optimizer.name] / sum(shares[o.name] for o in queue[k:]))
            self._record(self._optimize(optimizer, share, effort), self.improvements)

    def _is_settled(self) -> bool:
        unchanged = self.previous is None or not any(disruption(self.previous, self.plan))
        return unchanged and self.bound.optimal

    def _record(self, result: Attempt, attempts: list[Attempt]) -> None:
        attempts.append(result)
        if result.plan is not None and result.score is not None:
            self.consider(result.plan, result.score, result.algorithm)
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
        [(_, result)] = run_isolated([trial], context.plugins)
        return result

    def _optimize(self, optimizer: Optimizer, stop: Stop, effort: float) -> Attempt:
        run = OptimizerRun(
            self.mission,
            Plan(self.plan.coalitions, (), self.plan.rewires),
            self.score,
            np.random.default_rng(self.context.seed),
            stop,
            self._bounds.ceiling,
            self.previous,
            effort,
        )
        started = clock()
        try:
            found = optimizer.load()(run, **self.context.settings[optimizer.name])
            result = judged(optimizer.name, self.mission, Outcome(found.plan), clock() - started)
        except (Exception, SystemExit) as error:
            return failure(optimizer.name, error, clock() - started)
        if result.score is None or found.bound is None:
            return result
        self._proofs.append(found.bound)
        return replace(result, details={"bound": found.bound.value, "optimal": found.bound.optimal})
