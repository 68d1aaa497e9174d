"""The result of planning: a checked plan, how good it is, and how it came about."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from teamform.core.analysis.bounds import Bounds
from teamform.core.checker import check
from teamform.core.contract import Bound
from teamform.core.dispatch.attempt import Attempt
from teamform.core.model.data import to_data
from teamform.core.model.itinerary import Route, routes
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Objective, Score
from teamform.core.model.plan import Plan
from teamform.core.reasons import Explainer
from teamform.core.runtime.stopping import Stop
from teamform.core.transforms.clock import Shifted
from teamform.core.transforms.simplified import Simplified
from teamform.core.wording import number
from teamform.errors import InputError, PluginError, TeamformError
from teamform.store.runs import save_run
from teamform.workflows.planning.lineup import Lineup
from teamform.workflows.planning.preparation import Prepared
from teamform.workflows.planning.search import Context, Search
from teamform.workflows.selection.recommend import Ranked, Recommendation
from teamform.workflows.teams.sizing import TaskSizing

logger = logging.getLogger(__name__)

INSERTION = "insertion"  # What made a plan, where no plugin did.
DERIVED = ("mission", "routes")  # Parts of a result that are stored apart, or follow from the plan.
EXPLAINING_SECONDS = 0.7  # Past a time limit. Half may go to adding the tasks that were missed.


@dataclass(frozen=True)
class Evaluation:
    mission: Mission = field(metadata={"json": False})
    plan: Plan = field(repr=False)
    score: Score
    objective: Objective
    status: Literal["optimal", "feasible", "incomplete"]
    bound: float  # No plan that is at least as good has a better value of the objective's measure.
    gap: float  # Between the score and the bound, as a share of the larger.
    verdict: str  # What was proved, in words.
    produced_by: str | None  # The plugin whose plan this is.
    missing: tuple[str, ...]  # The required tasks that are left undone.
    routes: Mapping[str, Route] = field(repr=False)  # By agent, on a timed mission.
    ranking: tuple[Ranked, ...] = field(repr=False)  # The shortlist.
    runs: tuple[Attempt, ...] = field(repr=False)  # Of algorithms.
    improvements: tuple[Attempt, ...] = field(repr=False)  # The runs of optimizers.
    sizings: tuple[TaskSizing, ...] = field(repr=False)
    recommendation: Recommendation = field(repr=False, metadata={"json": False})
    interrupted: bool = False  # By Ctrl-C.
    run_id: int | None = None  # In the history of runs.


def finalise(
    search: Search, prepared: Prepared, recommendation: Recommendation, lineup: Lineup
) -> Evaluation:
    """The search's best plan in the terms of the user's mission, explained and checked again."""
    mission, objective = prepared.original, prepared.original.objective
    attempts = [*search.runs, *search.improvements]
    if attempts and search.produced_by is None and not lineup.optimizers:
        error = InputError if all(a.status == "inapplicable" for a in attempts) else PluginError
        raise error("; ".join(f"{a.algorithm} failed: {a.reason}" for a in attempts))
    search.context.progress("Explaining the plan")
    plan = _explained(search, prepared, completes=bool(lineup.optimizers))
    verdict = check(mission, plan)
    if verdict.score is None:
        raise PluginError(f"the plan is invalid: {verdict.violations[0].message}")
    own = verdict.score.value(objective)
    bound = _whole_bound(search, prepared, own)
    gap = objective.gap(own, bound.value, mission.opening)
    return Evaluation(
        mission=mission,
        plan=plan,
        score=verdict.score,
        objective=objective,
        status="incomplete" if verdict.missing else "optimal" if bound.optimal else "feasible",
        bound=bound.value,
        gap=gap,
        verdict=_in_words(objective, bound, gap),
        produced_by=search.produced_by,
        missing=verdict.missing,
        routes=routes(mission, plan),
        ranking=tuple(e for e in recommendation.ranking if e.algorithm in recommendation.eligible),
        runs=tuple(map(prepared.restore_attempt, search.runs)),
        improvements=tuple(map(prepared.restore_attempt, search.improvements)),
        sizings=prepared.sized.tasks,
        recommendation=recommendation,
        interrupted=search.context.stop.interrupted,
    )


def _explained(search: Search, prepared: Prepared, *, completes: bool) -> Plan:
    """The plan for the user's mission, with reasons. It may first gain the tasks that it missed."""
    simplified, shifted = prepared.simplified, prepared.shifted
    explainer = Explainer(simplified, shifted.restore(search.plan))
    remaining = search.context.stop.remaining
    stop = Stop(None if remaining is None else remaining + EXPLAINING_SECONDS)
    if completes and explainer.add_missed(stop.share(0.5)):
        name = search.produced_by or INSERTION
        if not search.consider(shifted.apply(explainer.plan), name):
            explainer = Explainer(simplified, shifted.restore(search.plan))
    plan = replace(simplified.restore(explainer.plan), unassigned=explainer.unassigned(stop))
    return prepared.sized.annotate(plan)


def _in_words(objective: Objective, bound: Bound, gap: float) -> str:
    measure = objective.measure
    if bound.optimal:
        return f"{objective.proof}."
    if math.isinf(bound.value):
        return "Nothing is proved about better plans."
    side = "above" if measure.sign > 0 else "below"
    return f"No better plan has {measure.name} {side} {number(bound.value)}: gap {gap:.1%}."


def store(
    result: Evaluation, context: Context, command: str, options: Mapping[str, Any]
) -> int | None:
    """Add the run to the history. If the database cannot take it, the user still gets the plan."""
    attempts = (*result.runs, *result.improvements)
    plugins = context.catalogue.registry.plugins
    brief = replace(
        result,
        routes={},
        runs=tuple(replace(run, plan=None) for run in result.runs),
        improvements=tuple(replace(run, plan=None) for run in result.improvements),
    )
    try:
        return save_run(
            context.catalogue.database,
            command=command,
            mission=result.mission,
            options=to_data({**options, "plugins": context.plugins}),
            seed=context.seed,
            versions={run.algorithm: plugins[run.algorithm].version for run in attempts},
            result={key: value for key, value in to_data(brief).items() if key not in DERIVED},
        )
    except TeamformError as error:
        logger.warning("the run was not stored: %s", error)
        return None


def _whole_bound(search: Search, prepared: Prepared, own: float) -> Bound:
    """The search's bound, with what the past and the clock add to its value."""
    mission, bound = prepared.original, search.bound
    if hopeful := prepared.sized.at_best(mission):  # A size that was not found may yet exist.
        simplified = Shifted(Simplified(hopeful).mission).mission
        bound = Bound(simplified.derived(Bounds).bound(search.score).value)
    value = own + (bound.value - search.score.value(mission.objective))
    # The checker cannot see the rules in `extra`.
    return Bound(value, bound.optimal and not mission.extras)
