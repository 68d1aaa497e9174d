"""Scoring a move from the routes that it has changed, and keeping the best plan."""

import math
from typing import Any

from teamform.core.parts import DELAY, inlined, step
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
    compare,
    power_mean,
    remember,
    to_power,
    weigh,
)
from teamform.plugins.optimizers.lns.routing.routes import finish_of, undo
from teamform.plugins.optimizers.lns.routing.state import FAULTS, OVERTIME, SUMS, State


@inlined
def _walk(s: State, a: int) -> None:
    """Sum what depends on each task's start."""
    route, agent = s.routes[a], s.agents[a]
    v, time, wait, delays = s.nodes[s.rules.tasks + a].next, agent.available, 0.0, 0
    while v < s.rules.tasks:
        node, stop = s.nodes[v], s.stops[v]
        start = max(stop.release, time + node.trip * agent.pace)
        wait, delays = wait + start - stop.waits_from, delays + (start > stop.previous_start)
        v, time = node.next, start + stop.duration
    route.wait, route.delays = wait, delays
    s.scratch.work += 4 * route.size


@inlined
def _summarise(s: State, a: int) -> None:
    route, agent = s.routes[a], s.agents[a]
    route.finish = finish_of(s, a) if route.size or agent.way_home else 0.0
    route.busy = agent.prior_busy + route.work + route.distance * agent.pace
    faulty = route.misfits > 0
    for r in range(s.left.shape[1]):
        faulty |= s.left[a, r] < -SLACK
    if route.size and s.rules.windows:
        faulty |= s.nodes[s.rules.tasks + a].latest_start < agent.available
    route.faulty = faulty
    if s.settings.walks:
        _walk(s, a)


@inlined
def _add(s: State, a: int, route: Any, sign: float) -> None:
    sums, agent = s.sums, s.agents[a]
    cost, distance = route.size * agent.cost, route.distance + route.carried
    sums[UTILITY] += sign * (route.utility - cost)
    sums[TASKS] += sign * route.size
    sums[COST] += sign * cost
    sums[DISTANCE] += sign * distance
    sums[TRAVEL_TIME] += sign * distance * agent.pace
    sums[AGENTS] += sign * (route.size > 0 or agent.used > 0)
    sums[WAIT] += sign * route.wait
    sums[REQUIRED] += sign * route.required
    sums[CHANGES] += sign * (route.changes + DELAY * route.delays)
    sums[FINISHES] += sign * to_power(s, route.finish)
    sums[BUSYNESS] += sign * to_power(s, route.busy)
    sums[SPREAD] += sign * math.sqrt(route.size)
    sums[LOAD] += sign * agent.value * route.busy
    sums[FAULTS] += sign * route.faulty
    if route.size and route.finish > agent.until + SLACK:
        sums[OVERTIME] += sign * (route.finish - agent.until)


@step
def _find_maxima(s: State) -> None:
    makespan, busiest = s.rules.prior_makespan, 0.0
    for a in range(len(s.routes)):
        makespan, busiest = max(makespan, s.routes[a].finish), max(busiest, s.routes[a].busy)
    s.sums[MAKESPAN], s.sums[BUSIEST] = makespan, busiest
    s.scratch.work += 2 * len(s.routes)


@step
def _weigh(s: State) -> float:
    sums, terms, rules = s.sums, s.terms, s.rules
    for k in range(TERMS):
        terms[k] = sums[k]
    terms[WAIT] = (rules.prior_wait + sums[WAIT]) / max(1.0, rules.prior_tasks + sums[TASKS])
    terms[CHANGES] += rules.previous_members
    terms[FINISHES] = power_mean(s, sums[FINISHES], len(s.routes))
    terms[BUSYNESS] = power_mean(s, sums[BUSYNESS], len(s.routes))
    energy = weigh(s)
    if sums[FAULTS] > 0.5:
        return math.inf
    return energy + s.scratch.penalty * sums[OVERTIME] if has_overtime(s) else energy


@inlined
def has_overtime(s: State) -> bool:
    return s.sums[OVERTIME] > SLACK / 2


@step
def score_afresh(s: State) -> None:
    """Accept the working plan as it is."""
    for k in range(SUMS):
        s.sums[k] = 0.0
    for a in range(len(s.routes)):
        _summarise(s, a)
        _add(s, a, s.routes[a], 1.0)
    _find_maxima(s)
    _accept(s, _weigh(s))


@step
def judge(s: State, allowance: float) -> bool:
    """Keep the move in the log if it loses nothing that is held, and is cool enough."""
    scratch, sums, stale = s.scratch, s.sums, False
    for k in range(SUMS):
        s.old_sums[k] = sums[k]
    for k in range(scratch.routes):
        a, old = s.logged_routes[k], s.old_routes[k]
        route = s.routes[a]
        _summarise(s, a)
        _add(s, a, old, -1.0)
        _add(s, a, route, 1.0)
        stale |= old.finish >= s.old_sums[MAKESPAN] or old.busy >= s.old_sums[BUSIEST]
        sums[MAKESPAN], sums[BUSIEST] = (
            max(sums[MAKESPAN], route.finish),
            max(sums[BUSIEST], route.busy),
        )
    if stale:
        _find_maxima(s)
    scratch.work += 80 + 40 * scratch.routes
    energy = _weigh(s)
    gain = compare(s.standing, s.held, s.settings.depth)
    if energy < math.inf and (gain > 0 or (gain == 0 and energy <= scratch.energy + allowance)):
        _accept(s, energy)
        return True
    undo(s)
    for k in range(SUMS):
        sums[k] = s.old_sums[k]
    return False


@step
def _accept(s: State, energy: float) -> None:
    scratch = s.scratch
    scratch.energy = energy
    remember(s, s.held)
    for k in range(scratch.nodes):
        v = s.logged_nodes[k]
        if not s.marks[v].unsaved and s.nodes[v].next != s.best_next[v]:
            s.marks[v].unsaved, s.unsaved[scratch.unsaved] = True, v
            scratch.unsaved += 1
    depth = len(s.best) if s.settings.walks else len(s.best) - 1
    if energy < math.inf and not has_overtime(s) and compare(s.standing, s.best, depth) > 0:
        remember(s, s.best)
        for k in range(scratch.unsaved):
            v = s.unsaved[k]
            s.marks[v].unsaved, s.best_next[v] = False, s.nodes[v].next
        scratch.work += 3 * scratch.unsaved
        scratch.unsaved = 0
