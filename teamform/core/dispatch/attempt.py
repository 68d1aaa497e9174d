"""Running one algorithm on one mission, by its route, and checking what it returns."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from teamform.core.checker import check
from teamform.core.contract import Algorithm, Outcome, Run
from teamform.core.dispatch.applicability import applicability
from teamform.core.dispatch.dispatcher import dispatch
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Score
from teamform.core.model.plan import NOTHING, Coalition, Plan
from teamform.core.runtime.options import resolve_options
from teamform.core.runtime.stopping import Stop, clock
from teamform.core.transforms.utility import as_utility
from teamform.errors import InputError

Status = Literal["ok", "inapplicable", "failed", "timeout"]


@dataclass(frozen=True)
class Attempt:
    """How one plugin fared on one mission. It has a plan only if the checker passed it."""

    algorithm: str
    status: Status
    reason: str | None = None
    route: str | None = None
    plan: Plan | None = None
    score: Score | None = None
    seconds: float = 0.0
    messages: int = 0
    notes: tuple[str, ...] = ()
    details: Mapping[str, Any] = NOTHING


def solve(algorithm: Algorithm, run: Run, settings: Mapping[str, Any]) -> Outcome:
    """The algorithm's unchecked outcome, through the dispatcher if it needs that."""
    way = applicability(algorithm, run.mission, settings)
    if way.reason:
        raise InputError(f"{algorithm.name} cannot run this mission: {way.reason}")
    mission = way.translation.mission if way.translation else run.mission
    run = replace(run, mission=as_utility(mission))
    code = partial(algorithm.load(), **settings)
    outcome = dispatch(code, run) if way.dispatched else code(run)
    return (
        replace(outcome, plan=way.translation.restore(outcome.plan)) if way.translation else outcome
    )


def attempt(
    algorithm: Algorithm,
    mission: Mission,
    *,
    seed: int = 0,
    options: Mapping[str, object] | None = None,
    stop: Stop | None = None,
    running: tuple[Coalition, ...] = (),
) -> Attempt:
    """Run an algorithm on a mission that is sized and simplified, and check its plan.

    Whatever goes wrong in the plugin is reported as its failure, not raised.
    """
    settings = resolve_options([algorithm], options)[algorithm.name]
    run = Run(mission, np.random.default_rng(seed), stop or Stop(), running)
    started, way = clock(), None
    try:
        if (way := applicability(algorithm, mission, settings)).reason:
            return Attempt(algorithm.name, "inapplicable", way.reason)
        with clock.paused():
            algorithm.load()
        started = clock()
        outcome = solve(algorithm, run, settings)
        return judged(algorithm.name, mission, outcome, clock() - started, way.name)
    except InputError as error:  # Its own `extra` data is not as it needs it.
        return Attempt(algorithm.name, "inapplicable", str(error))
    except (Exception, SystemExit) as error:
        return failure(algorithm.name, error, clock() - started, way.name if way else None)


def judged(
    name: str, mission: Mission, outcome: Outcome, seconds: float, way: str | None = None
) -> Attempt:
    """An outcome as the checker finds it."""
    verdict = check(mission, outcome.plan)
    result = Attempt(
        name, "ok", None, way, outcome.plan, verdict.score, seconds, int(outcome.messages)
    )
    if not verdict.valid:
        reason = f"its plan is invalid: {verdict.violations[0].message}"
        return replace(result, status="failed", reason=reason, plan=None)
    return replace(result, notes=tuple(outcome.notes), details=outcome.details)


def failure(name: str, error: BaseException, seconds: float, way: str | None = None) -> Attempt:
    logging.getLogger(__name__).debug("%s failed", name, exc_info=error)
    return Attempt(name, "failed", f"{type(error).__name__}: {error}", way, seconds=seconds)
