"""Which tasks are near each other, so that a move need not look at all."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from teamform.core.api import Feature
from teamform.core.parts import Floats, Ints, Sites, clock
from teamform.plugins.optimizers.lns.problem import Problem

NEIGHBOURS = 48
DENSE = 1200**2  # Up to this many pairs, all are ranked. Beyond, only those near in space.
CELLS = 1_000_000  # Pairs that are ranked at once.


def neighbours(problem: Problem) -> NDArray[np.uint32]:
    """Each task's nearest in distance, waiting and lateness, after Vidal et al. (2013)."""
    tasks, sites = problem.tasks, problem.mission.derived(Sites)
    latest_starts = tasks["deadline"] - tasks["duration"]
    pace, own = 1 / sites.speed[0], np.arange(len(tasks))

    def proximity(first: Ints, second: Ints) -> Floats:
        time = pace * sites.distance(0, tasks["end_site"][first], tasks["site"][second])
        time = np.minimum(time, 1e100)
        if Feature.WINDOWS not in problem.mission.features:
            return time
        lead = time + tasks["duration"][first]
        waiting = tasks["release"][second] - latest_starts[first] - lead
        late = tasks["release"][first] + lead - latest_starts[second]
        return time + 0.2 * waiting.clip(0) + late.clip(0)

    def either_way(rows: Ints, columns: Ints) -> Floats:
        near = np.minimum(proximity(rows, columns), proximity(columns, rows))
        return np.where(rows == columns, np.inf, near)

    count = min(NEIGHBOURS, len(own) - 1)
    return nearest(problem, tasks["site"], count, either_way).astype(np.uint32)


def nearest(
    problem: Problem, places: Ints, count: int, measure: Callable[[Ints, Ints], Floats]
) -> Ints:
    """For each task, the nearest of the things at those sites, by the measure."""
    tasks, points = np.arange(len(problem.tasks)), problem.mission.derived(Sites).points
    candidates = np.broadcast_to(np.arange(len(places)), (len(tasks), len(places)))
    if candidates.size > DENSE and len(places) > 100 and not problem.tables.size:
        with clock.paused():
            from scipy.spatial import KDTree

        own = points[problem.tasks["site"]]
        candidates = KDTree(points[places]).query(own, count + 16)[1]
    chunks = []
    for rows in np.array_split(tasks, 1 + candidates.size // CELLS):
        found = candidates[rows]
        apart = measure(rows[:, None], found)
        best = np.argpartition(apart, max(0, count - 1))[:, :count]
        order = np.take_along_axis(apart, best, 1).argsort(kind="stable")
        chunks.append(np.take_along_axis(found, np.take_along_axis(best, order, 1), 1))
    return np.concatenate(chunks)
