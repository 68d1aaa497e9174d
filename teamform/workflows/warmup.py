"""Doing ahead of time what the first use on a machine would otherwise wait for."""

import numpy as np

from teamform.core.contract import OptimizerRun
from teamform.core.formats.mission_reader import parse_mission
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Score
from teamform.core.model.plan import Plan
from teamform.core.runtime.progress import Progress, silent
from teamform.errors import TeamformError
from teamform.plugins.optimizers.lns import LNS
from teamform.workflows.execution.workers import run_jobs
from teamform.workflows.selection.recommend import recommend

# For each of the search's neighbourhoods, a task that it suits.
_TASKS: dict[str, dict[str, object]] = {
    "coalitions": {"services": {"s": 2}, "position": [1, 1]},
    "routing": {"services": {"s": 1}, "position": [1, 1]},
    "projects": {"services": {"s": 2}},
    "shops": {"services": {"s": 1}},
}
_SIMULATOR = "simulator"


def warmup(*, db: str | None = None, progress: Progress = silent) -> tuple[str, ...]:
    """Compile every kernel, on all cores, and set the database up. Returns the kernels' names."""
    names = (*_TASKS, _SIMULATOR)
    progress("Compiling", 0, len(names))
    for done, job in enumerate(run_jobs(_compile, [(name,) for name in names]), 1):
        if job.status != "ok":
            raise TeamformError(f"the kernel for {names[job.index]} did not compile: {job.reason}")
        progress("Compiling", done, len(names))
    recommend(_mission("shops"), db=db)
    return names


def _mission(name: str) -> Mission:
    agents, task = [{"id": "r", "count": 2, "services": "s"}], {"id": "t", "duration": 1}
    return parse_mission(
        {"objective": "makespan", "agents": agents, "tasks": [task | _TASKS[name]]}
    )


def _compile(name: str) -> None:
    if name == _SIMULATOR:
        from teamform.workflows.teams.evolve import evolve_team, replay_team

        replay_team(evolve_team("cone2", "ABAB", generations=1).team)
    else:
        LNS.load()(OptimizerRun(_mission(name), Plan(), Score(), np.random.default_rng(0)))
