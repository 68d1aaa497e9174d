"""The main job: from a mission to a checked plan."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from teamform.core.model.mission import Mission
from teamform.core.runtime.progress import Progress, silent
from teamform.errors import InputError
from teamform.files import StrPath
from teamform.workflows.planning.evaluation import Evaluation, finalise, store
from teamform.workflows.planning.lineup import choose, open_context
from teamform.workflows.planning.preparation import prepare
from teamform.workflows.planning.search import Search
from teamform.workflows.selection.recommend import recommend

SIZING_SHARE = 0.8  # Of a time limit: evolving a team takes far longer than planning.


def evaluate(
    mission: Mission,
    *,
    algorithm: str | None = None,
    improve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    options: Mapping[str, object] | None = None,
    db: str | None = None,
    plugins: Sequence[StrPath] = (),
    progress: Progress = silent,
) -> Evaluation:
    """Choose algorithms for the mission, run them, improve the best plan, and store the run.

    `algorithm` runs that one alone, unimproved. Without `time_limit`, effort is counted in
    iterations and the same seed gives the same plan. Ctrl-C returns the best plan so far.
    """
    if not mission.agents and not mission.tasks and mission.criteria:
        raise InputError("the mission has only criteria: enough for recommend, but not for a plan")
    context = open_context(mission, db, plugins, algorithm, options, seed, time_limit, progress)
    with context.stop.on_ctrl_c():
        prepared = prepare(
            mission,
            context.catalogue,
            seed=seed,
            stop=context.stop.share(SIZING_SHARE),
            progress=progress,
            settings=context.settings,
        )
        advice = recommend(prepared.mission, all=True, options=options, db=db, plugins=plugins)
        search = Search(prepared.mission, context, admits=prepared.keeps_the_past)
        lineup = choose(search, advice, algorithm, improve=improve)
        lineup.run(search, context.stop)
        result = finalise(search, prepared, advice, lineup)
        asked = {
            "algorithm": algorithm,
            "improve": improve,
            "time_limit": time_limit,
            "options": options,
        }
        return replace(result, run_id=store(result, context, "evaluate", asked))
