"""Scoring the working plan, from the tasks and routes in which it differs from the accepted one."""

import math
from typing import Any

import numpy as np

from teamform.core.parts import DELAY, inlined, step
from teamform.plugins.optimizers.lns.coalitions.state import ACCEPTED, DONE, State
from teamform.plugins.optimizers.lns.common.records import SLACK
from teamform.plugins.optimizers.lns.common.terms import (
    AGENTS,
    BUSIEST,
    BUSYNESS,
    CHANGES,
    COST,
    DISTANCE,
    FINISHES,
    LOAD,
    MAKESPAN,
    REQUIRED,
    SPREAD,
    TASKS,
    TERMS,
    TRAVEL_TIME,
    UTILITY,
    WAIT,
    power_mean,
    to_power,
    weigh,
)


@inlined
def _add_task(s: State, task: Any, coalition: Any, sign: int) -> None:
    sums = s.sums
    sums[CHANGES] += sign * coalition.changes
    if coalition.status == DONE:
        sums[REQUIRED] += sign * task.required
        sums[UTILITY] += sign * (
            max(0.0, task.utility - task.decay * coalition.end) - coalition.cost
        )
        sums[COST] += sign * coalition.cost
        sums[WAIT] += sign * (coalition.start - task.waits_from)
        if coalition.start > task.previous_start + SLACK:
            sums[CHANGES] += sign * DELAY
        if coalition.end > task.deadline + SLACK:
            s.tally.late += sign


@inlined
def _times(agent: Any, route: Any) -> tuple[float, float, float]:
    """An agent's time on trips, its busy time and its finish."""
    trips, finish = route.trips + route.way_home, route.finish
    if not route.size:
        trips, finish = agent.way_home, agent.available + agent.way_home if agent.way_home else 0.0
    return trips, agent.prior_busy + route.work + trips, finish


@inlined
def _add_route(s: State, agent: Any, route: Any, sign: int) -> None:
    sums, (trips, busy, finish) = s.sums, _times(agent, route)
    sums[AGENTS] += sign * (route.size > 0 or agent.used > 0)
    sums[SPREAD] += sign * math.sqrt(route.size)
    sums[TRAVEL_TIME] += sign * (trips + route.carried)
    sums[DISTANCE] += sign * (trips + route.carried) / agent.pace
    sums[FINISHES] += sign * to_power(s, finish)
    sums[BUSYNESS] += sign * to_power(s, busy)
    if route.size and finish > agent.until + SLACK:
        s.tally.late += sign


@step
def _find_maxima(s: State) -> None:
    makespan, busiest = s.rules.prior_makespan, 0.0
    for a in range(len(s.agents)):
        _, busy, finish = _times(s.agents[a], s.routes[a])
        makespan, busiest = max(makespan, finish), max(busiest, busy)
    for k in range(len(s.memberless)):
        if s.coalitions[s.memberless[k]].status == DONE:
            makespan = max(makespan, s.coalitions[s.memberless[k]].end)
    s.sums[MAKESPAN], s.sums[BUSIEST] = makespan, busiest
    s.scratch.work += 2 * (len(s.agents) + len(s.memberless))


@step
def _weigh(s: State) -> None:
    sums, terms = s.sums, s.terms
    for k in range(TERMS):
        terms[k] = sums[k]
    terms[TASKS], terms[LOAD] = s.tally.tasks, s.tally.load
    terms[WAIT] = (s.rules.prior_wait + sums[WAIT]) / max(1, s.rules.prior_tasks + s.tally.tasks)
    terms[FINISHES] = power_mean(s, sums[FINISHES], len(s.agents))
    terms[BUSYNESS] = power_mean(s, sums[BUSYNESS], len(s.agents))
    s.tally.energy = weigh(s)


@step
def score_changes(s: State) -> None:
    """Fill in the working plan's terms, standing and energy, once in a move."""
    sums, before, stale = s.sums, s.all_sums[ACCEPTED], False
    for k in range(s.scratch.changed):
        t = np.int64(s.changed[k])
        a = t - len(s.tasks)
        if a < 0:
            old, new = s.all_coalitions[ACCEPTED, t], s.coalitions[t]
            _add_task(s, s.tasks[t], old, -1)
            _add_task(s, s.tasks[t], new, 1)
            stale |= old.end >= before[MAKESPAN] or new.end > before[MAKESPAN]
        elif a < len(s.agents):
            old, new = s.all_routes[ACCEPTED, a], s.routes[a]
            _add_route(s, s.agents[a], old, -1)
            _add_route(s, s.agents[a], new, 1)
            (_, was_busy, was_done), (_, busy, done) = (
                _times(s.agents[a], old),
                _times(s.agents[a], new),
            )
            stale |= was_done >= before[MAKESPAN] or was_busy >= before[BUSIEST]
            sums[MAKESPAN], sums[BUSIEST] = max(sums[MAKESPAN], done), max(sums[BUSIEST], busy)
    if stale and s.rules.timed:
        _find_maxima(s)
    s.scratch.work += 60 + 8 * s.scratch.changed
    _weigh(s)


@step
def score_afresh(s: State) -> None:
    s.tally.late = 0
    for k in range(TERMS):
        s.sums[k] = 0.0
    for t in range(len(s.tasks)):
        _add_task(s, s.tasks[t], s.coalitions[t], 1)
    for a in range(len(s.agents)):
        _add_route(s, s.agents[a], s.routes[a], 1)
    if s.rules.timed:
        _find_maxima(s)
    s.scratch.work += 5 * (len(s.tasks) + len(s.agents))
    _weigh(s)
