"""Every algorithm on one mission, side by side."""

import json
import logging
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from os import fspath
from typing import Any

from teamform.core.contract import Algorithm
from teamform.core.dispatch.attempt import Attempt
from teamform.core.model.data import to_json
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Objective
from teamform.core.runtime.options import resolve_options
from teamform.core.runtime.progress import Progress, silent
from teamform.core.runtime.stopping import Stop, check_time_limit
from teamform.errors import TeamformError
from teamform.files import StrPath
from teamform.store.database import Database
from teamform.store.runs import save_run
from teamform.workflows.execution.isolation import Trial, run_isolated
from teamform.workflows.experiments.entrants import choose_algorithms
from teamform.workflows.planning.preparation import prepare
from teamform.workflows.selection.catalogue import open_catalogue

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Comparison:
    mission: str
    objective: Objective
    required: int  # How many of the mission's tasks are required.
    runs: tuple[Attempt, ...]  # The best first, then those that failed or cannot run.
    run_id: int | None = None  # Its place in the history.


def compare(
    mission: Mission,
    *,
    algorithms: Sequence[str] | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    options: Mapping[str, object] | None = None,
    workers: int | None = None,
    db: str | None = None,
    plugins: Sequence[StrPath] = (),
    progress: Progress = silent,
) -> Comparison:
    """Run each algorithm for at most `time_limit` seconds, and check and store the plans.

    One that raises, crashes, hangs or returns an invalid plan is reported, and the others stand.
    """
    check_time_limit(time_limit)
    catalogue = open_catalogue(db, plugins)
    chosen = choose_algorithms(catalogue.registry, algorithms)
    settings = resolve_options(chosen, options)
    prepared = prepare(mission, catalogue, seed=seed, stop=Stop(time_limit), progress=progress)
    for task in prepared.sized.tasks:
        if task.reason:
            logger.warning("No algorithm can do %s: %s.", task.task, task.reason)
    trials = [Trial(a.name, prepared.mission, seed, settings[a.name], time_limit) for a in chosen]
    runs: list[Attempt] = []
    progress("Comparing", 0, len(trials))
    with closing(run_isolated(trials, plugins, workers=workers)) as attempts:
        for _, attempt in attempts:
            runs.append(prepared.restore_attempt(attempt))
            progress("Comparing", len(runs), len(trials))
    required = sum(task.required for task in mission.tasks)
    result = Comparison(mission.name, mission.objective, required, _ranked(runs, mission.objective))
    given = {
        "algorithms": algorithms and list(algorithms),
        "time_limit": time_limit,
        "options": options or {},
        "plugins": [fspath(path) for path in plugins],
    }
    return replace(result, run_id=_store(catalogue.database, mission, chosen, given, seed, result))


def _ranked(runs: Sequence[Attempt], objective: Objective) -> tuple[Attempt, ...]:
    def standing(run: Attempt) -> tuple[object, ...]:
        key = run.score.key(objective) if run.score else ()
        return key, run.status != "inapplicable"

    return tuple(sorted(sorted(runs, key=lambda run: run.algorithm), key=standing, reverse=True))


def _store(
    database: Database,
    mission: Mission,
    algorithms: Sequence[Algorithm],
    options: Mapping[str, Any],
    seed: int,
    comparison: Comparison,
) -> int | None:
    runs = json.loads(to_json(comparison.runs))
    result = {"status": "failed", "reason": "no algorithm gave a plan", "runs": runs}
    if runs and (best := runs[0])["plan"]:
        result = {key: best[key] for key in ("status", "plan", "score")}
        result |= {"produced_by": best["algorithm"], "runs": runs}
    try:
        return save_run(
            database,
            command="compare",
            mission=mission,
            options=json.loads(to_json(options)),
            seed=seed,
            versions={algorithm.name: algorithm.version for algorithm in algorithms},
            result=result,
        )
    except TeamformError as error:
        logger.warning("The comparison was not stored: %s", error)
        return None
