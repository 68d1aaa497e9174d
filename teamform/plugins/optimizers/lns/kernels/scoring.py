"""Scoring the working plan, and copying plans."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teamform.core.parts import DELAY
from teamform.plugins.optimizers.lns.kernels.compiling import inlined, step
from teamform.plugins.optimizers.lns.kernels.state import (
    AGENTS,
    BEST,
    BUSIEST,
    BUSYNESS,
    CHANGES,
    COST,
    DISTANCE,
    DONE,
    FINISHES,
    LOAD,
    MAKESPAN,
    REQUIRED,
    SLACK,
    SPREAD,
    TASKS,
    TERMS,
    TRAVEL_TIME,
    UTILITY,
    VISIT,
    WAIT,
    WORKING,
    State,
)

_VISIT_WORDS = VISIT.itemsize // 8


@inlined
def _score_tasks(s: State) -> None:
    required, changes, late = 0, 0.0, False
    utility, cost, wait, makespan = 0.0, 0.0, s.rules.prior_wait, s.rules.prior_makespan
    for t in range(len(s.tasks)):
        task, coalition = s.tasks[t], s.coalitions[t]
        changes += coalition.changes
        if coalition.status == DONE:
            required += task.required
            utility += max(0.0, task.utility - task.decay * coalition.end)
            cost += coalition.cost
            wait += coalition.start - task.waits_from
            makespan = max(makespan, coalition.end)
            late |= coalition.end > task.deadline + SLACK
            if coalition.start > task.previous_start + SLACK:
                changes += DELAY
    terms, s.tally.late = s.terms, late
    terms[REQUIRED], terms[TASKS], terms[CHANGES] = required, s.tally.tasks, changes
    terms[UTILITY], terms[COST], terms[MAKESPAN] = utility - cost, cost, makespan
    terms[WAIT], terms[LOAD] = wait / max(1, s.rules.prior_tasks + s.tally.tasks), s.tally.load


@inlined
def _score_routes(s: State) -> None:
    terms, used, spread, distance, travel_time = s.terms, 0, 0.0, 0.0, 0.0
    makespan, finishes, busiest, busyness = terms[MAKESPAN], 0.0, 0.0, 0.0
    for a in range(len(s.agents)):
        agent, route = s.agents[a], s.routes[a]
        if route.size:
            trips, finish = route.trips + route.way_home, route.finish
            s.tally.late |= finish > agent.until + SLACK
        elif agent.used:
            trips = agent.way_home
            finish = agent.available + trips if trips else 0.0
        else:
            continue
        busy = agent.prior_busy + route.work + trips
        used, spread = used + 1, spread + math.sqrt(route.size)
        travel_time += trips + route.carried
        distance += (trips + route.carried) / agent.pace
        makespan, finishes = max(makespan, finish), finishes + finish * finish
        busiest, busyness = max(busiest, busy), busyness + busy * busy
    terms[AGENTS], terms[SPREAD] = used, spread
    terms[DISTANCE], terms[TRAVEL_TIME] = distance, travel_time
    terms[MAKESPAN], terms[FINISHES] = makespan, math.sqrt(finishes / max(1, len(s.agents)))
    terms[BUSIEST], terms[BUSYNESS] = busiest, math.sqrt(busyness / max(1, len(s.agents)))


@inlined
def _weighed(s: State, weights: NDArray[Any]) -> float:
    total = 0.0
    for k in range(TERMS):
        total += weights[k] * s.terms[k]
    return total


@step
def score(s: State) -> None:
    """Fill in the working plan's terms, its standing and its energy."""
    _score_tasks(s)
    s.scratch.work += 5 * len(s.tasks)
    if s.rules.timed or s.rules.counts_agents:
        _score_routes(s)
        s.scratch.work += 3 * len(s.agents)
    for level in range(len(s.levels)):
        s.standing[level] = _weighed(s, s.levels[level])
    s.tally.energy = _weighed(s, s.weights)


@step
def copy(s: State, source: int, target: int) -> None:
    """Copy a plan, leaving out the visits and contributions that were never used."""
    old, new = s.plans[source], s.plans[target]
    contributions = len(old) - s.contributions.size
    unused = (len(s.visits) - old[0]) * _VISIT_WORDS  # The tally's first word counts the visits.
    for k in range(np.uint64(contributions - unused)):
        new[k] = old[k]
    for k in range(
        np.uint64(contributions), np.uint64(contributions + old[0] * s.contributions.shape[1])
    ):
        new[k] = old[k]
    s.scratch.work += (contributions - unused + old[0] * s.contributions.shape[1]) // 3


@step
def compare(one: NDArray[Any], other: NDArray[Any], depth: int) -> int:
    """1 if one standing is the better on its first levels, -1 if it is the worse, and else 0."""
    for level in range(depth):
        if abs(one[level] - other[level]) > 1e-7 + 1e-13 * abs(one[level]):
            return 1 if one[level] > other[level] else -1
    return 0


@inlined
def remember(s: State, standing: NDArray[Any]) -> None:
    for level in range(len(standing)):
        standing[level] = s.standing[level]


@step
def keep_if_best(s: State) -> None:
    if not s.tally.late and compare(s.standing, s.best, len(s.best)) > 0:
        remember(s, s.best)
        copy(s, WORKING, BEST)


@step
def is_on_target(s: State) -> bool:
    """Whether the level that is being improved is as good as it can be."""
    return compare(s.best, s.target, s.settings.depth + 1) >= 0
