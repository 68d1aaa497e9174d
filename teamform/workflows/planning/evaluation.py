"""The result of planning: a checked plan, how good it is, and how it came about."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from teamform.core.analysis.feasibility import Feasibility
from teamform.core.analysis.reasons import with_reasons
from teamform.core.checker import check
from teamform.core.contract import Bound
from teamform.core.dispatch.attempt import Attempt
from teamform.core.formats.mission_writer import to_data
from teamform.core.model.mission import Mission, Objective
from teamform.core.model.plan import Plan, Score
from teamform.errors import InputError, PluginError, TeamformError
from teamform.store.runs import save_run
from teamform.workflows.planning.preparation import Prepared
from teamform.workflows.planning.search import Context, Search
from teamform.workflows.selection.recommend import Ranked, Recommendation
from teamform.workflows.teams.sizing import TaskSizing

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation:
    mission: Mission = field(metadata={"json": False})
    plan: Plan = field(repr=False)
    score: Score
    objective: Objective
    status: Literal["optimal", "feasible", "incomplete"]
    bound: float  # No plan that is at least as good has a better value of the objective.
    gap: float  # Between the score and the bound, as a share of the larger.
    produced_by: str | None  # The plugin whose plan this is.
    missing: tuple[str, ...]  # The required tasks that are left undone.
    ranking: tuple[Ranked, ...] = field(repr=False)  # The shortlist.
    runs: tuple[Attempt, ...] = field(repr=False)  # Of algorithms.
    improvements: tuple[Attempt, ...] = field(repr=False)  # The runs of optimizers.
    sizings: tuple[TaskSizing, ...] = field(repr=False)
    recommendation: Recommendation = field(repr=False, metadata={"json": False})
    interrupted: bool = False  # By Ctrl-C.
    run_id: int | None = None  # In the history of runs.


def finalise(search: Search, prepared: Prepared, recommendation: Recommendation) -> Evaluation:
    """The search's best plan in the terms of the user's mission, explained and checked again."""
    mission, attempts = prepared.original, [*search.runs, *search.improvements]
    if attempts and search.produced_by is None:
        error = InputError if all(a.status == "inapplicable" for a in attempts) else PluginError
        raise error("; ".join(f"{a.algorithm} failed: {a.reason}" for a in attempts))
    search.context.progress("Explaining the plan")
    searched_as_is = search.mission is prepared.mission
    feasibility = search.feasibility if searched_as_is else Feasibility(prepared.mission)
    plan = prepared.restore(with_reasons(mission, feasibility, search.plan))
    verdict = check(mission, plan)
    if verdict.score is None:
        raise PluginError(f"the plan is invalid: {verdict.violations[0].message}")
    own = verdict.score.value(mission.objective)
    bound = _whole_bound(search, prepared, own)
    return Evaluation(
        mission=mission,
        plan=plan,
        score=verdict.score,
        objective=mission.objective,
        status="incomplete" if verdict.missing else "optimal" if bound.optimal else "feasible",
        bound=bound.value,
        gap=abs(bound.value - own) / (max(abs(bound.value), abs(own)) or 1.0),
        produced_by=search.produced_by,
        missing=verdict.missing,
        ranking=tuple(entry for entry in recommendation.ranking if entry.shortlisted),
        runs=tuple(map(prepared.restore_attempt, search.runs)),
        improvements=tuple(map(prepared.restore_attempt, search.improvements)),
        sizings=prepared.sized.tasks,
        recommendation=recommendation,
        interrupted=search.context.stop.interrupted,
    )


def store(
    result: Evaluation, context: Context, command: str, options: Mapping[str, Any]
) -> int | None:
    """Add the run to the history. If the database cannot take it, the user still gets the plan."""
    attempts = (*result.runs, *result.improvements)
    plugins = context.catalogue.registry.plugins
    brief = replace(
        result,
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
            result={key: value for key, value in to_data(brief).items() if key != "mission"},
        )
    except TeamformError as error:
        logger.warning("the run was not stored: %s", error)
        return None


def _whole_bound(search: Search, prepared: Prepared, own: float) -> Bound:
    """The search's bound, with the past added."""
    mission, bound = prepared.original, search.bound
    searched = search.score.value(mission.objective)
    if mission.objective != "makespan":
        value = bound.value + own - searched
    else:
        past = mission.history.coalitions if mission.history else ()
        value = max([bound.value, *(coalition.span()[1] for coalition in past)])
        bound = bound._replace(optimal=bound.optimal and value >= own)
    # The checker cannot see the rules in `extra`, and a size that was not found may yet exist.
    unseen = mission.extras or any(task.sizing is None for task in prepared.sized.tasks)
    return Bound(value, bound.optimal and not unseen)
