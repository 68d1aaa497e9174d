"""Scoring the working plan, and copying plans."""

import math

import numpy as np

from teamform.plugins.optimizers.lns.kernels.compiling import inlined, step
from teamform.plugins.optimizers.lns.kernels.state import BEST, DONE, SLACK, VISIT, WORKING, State

_VISIT_WORDS = VISIT.itemsize // 8


@step
def score(s: State) -> None:
    """Fill in the tally. The energy is what annealing lowers: the objective, made smoother."""
    tally, settings = s.tally, s.settings
    required, changes, late, utility, cost, makespan, squares = 0, 0, False, 0.0, 0.0, 0.0, 0.0
    for t in range(len(s.tasks)):
        task, coalition = s.tasks[t], s.coalitions[t]
        changes += coalition.changes
        if coalition.status == DONE:
            required += task.required
            utility += max(0.0, task.utility - task.decay * coalition.end)
            cost += coalition.cost
            makespan = max(makespan, coalition.end)
            late |= coalition.end > task.deadline + SLACK
            # An early start is no change until the last pass has tried to put it back.
            shift = coalition.start - task.previous_start
            changes += (abs(shift) if settings.exact_starts else shift) > SLACK
    for a in range(len(s.agents) if s.rules.timed else 0):
        finish = s.routes[a].finish
        makespan, squares = max(makespan, finish), squares + finish * finish
        late |= finish > s.agents[a].until + SLACK
    s.scratch.work += 5 * len(s.tasks) + 3 * len(s.agents) * s.rules.timed
    tally.required, tally.changes, tally.late = required, changes, late
    tally.utility, tally.cost, tally.makespan = utility - cost, cost, makespan
    tally.finishes = math.sqrt(squares / max(1, len(s.agents)))
    tally.energy = (
        settings.makespan_weight * makespan
        + settings.finish_weight * tally.finishes
        + settings.cost_weight * cost
        + settings.load_weight * tally.load
        + settings.change_weight * tally.changes
        - settings.utility_weight * utility
        - settings.task_weight * tally.tasks
    )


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


@inlined
def _standing(s: State) -> tuple[int, int, float]:
    """The working plan's `Score.key`, for whichever objective the signs spell."""
    tally, settings = s.tally, s.settings
    value = settings.utility_sign * tally.utility + settings.cost_sign * tally.cost
    value += settings.makespan_sign * tally.makespan
    return tally.required, tally.tasks * (not settings.by_utility), value


@step
def keep_if_best(s: State) -> bool:
    scratch = s.scratch
    required, tasks, value = _standing(s)
    if s.tally.late:
        return False
    if required != scratch.best_required:
        better = required > scratch.best_required
    elif tasks != scratch.best_tasks:
        better = tasks > scratch.best_tasks
    elif abs(value - scratch.best_value) > 1e-8 + 1e-13 * abs(value):
        better = value > scratch.best_value
    else:
        better = s.tally.changes < scratch.best_changes
    if better:
        scratch.best_required, scratch.best_tasks, scratch.best_value = required, tasks, value
        scratch.best_changes = s.tally.changes
        copy(s, WORKING, BEST)
    return better


@step
def is_on_target(s: State) -> bool:
    scratch, settings = s.scratch, s.settings
    return (
        scratch.best_required >= settings.target_required
        and scratch.best_tasks >= settings.target_tasks
        and scratch.best_value >= settings.target_value
        and scratch.best_changes <= settings.target_changes
    )
