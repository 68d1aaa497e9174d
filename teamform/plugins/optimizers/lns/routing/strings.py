"""String removal, after Christiaens and Vanden Berghe's SISR (2020), and the repair that follows.

A few strings of consecutive stops are taken from routes that pass near one task. That leaves slack
in several neighbouring routes at once, into which their tasks and some undone ones are inserted.
"""

import math

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.common.basics import below, pop, push, uniform
from teamform.plugins.optimizers.lns.common.records import NONE
from teamform.plugins.optimizers.lns.common.terms import AGENTS, LOAD, MAKESPAN, TASKS, UTILITY
from teamform.plugins.optimizers.lns.routing.insertion import (
    ANYWHERE,
    LIKELY,
    NEW_ROUTE,
    find_position,
    insert,
    note_gap,
)
from teamform.plugins.optimizers.lns.routing.routes import retime, unlink
from teamform.plugins.optimizers.lns.routing.state import State

MAX_SPAN = 40  # Of a string, with the stops that it spares.
SPLITTING = 0.5  # The chance that a string spares some stops in its middle.
WAS_DONE, DEFERRED = 1, 2  # Flags in a queued item, beside its task.
BY_CHANCE, LARGE_FIRST, FAR_FIRST, NEAR_FIRST, TIGHT_FIRST, EARLY_FIRST, LATE_FIRST, BY_PRIORITY = (
    range(8)
)
ORDERS = (0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 4, 5, 6)  # Each as often as it is to be drawn.


@step
def _enqueue(s: State, t: int, order: int, was_done: bool) -> None:
    stop, key = s.stops[t], uniform(s)
    if s.marks[t].queued == s.scratch.move:
        return
    s.marks[t].queued = s.scratch.move
    if order == BY_PRIORITY:
        key = -stop.priority * (1 + key)
    elif order == LARGE_FIRST:
        key = -stop.size * (1 + key / 10)
    elif order in (FAR_FIRST, NEAR_FIRST):
        key = stop.remoteness if order == NEAR_FIRST else -stop.remoteness
    elif order == TIGHT_FIRST and s.rules.windows:
        key = min(1e9, stop.latest_start - stop.release) + key
    elif order != BY_CHANCE and s.rules.windows:
        key += stop.release if order == EARLY_FIRST else -min(1e9, stop.latest_start)
    push(s.queue, key - 1e12 * stop.required, 4 * t + was_done)
    s.scratch.work += 30


@step
def remove_string(s: State, t: int, length: int, order: int) -> None:
    """Remove that many stops around a task, and queue them."""
    size, spared = s.routes[s.nodes[t].route].size, 0
    if 1 < length < size and uniform(s) < SPLITTING:
        spared = 1
        while length + spared < min(size, MAX_SPAN) and uniform(s) > 0.1:
            spared += 1
    first, last, back = t, t, below(s, length + spared)
    for k in range(length + spared - 1):
        has_prev = s.nodes[first].prev < s.rules.tasks
        if has_prev and (k < back or s.nodes[last].next >= s.rules.tasks):
            first = s.nodes[first].prev
        else:
            last = s.nodes[last].next
    before, after, split = s.nodes[first].prev, s.nodes[last].next, 1 + below(s, length - 1)
    note_gap(s, before)
    for k in range(length + spared):
        following = s.nodes[first].next
        if not split <= k < split + spared:
            unlink(s, first)
            _enqueue(s, first, order, True)
        elif k == split + spared - 1:
            note_gap(s, first)
        first = following
    retime(s, before, after)


@step
def _enqueue_undone(s: State, seed: int, order: int) -> None:
    """Queue undone tasks from around the seed and those that were removed."""
    removed, width = s.queue[0].item, s.neighbours.shape[1]
    for k in range(removed):
        s.candidates[k] = s.queue[k + 1].item // 4
    s.candidates[removed] = seed
    if s.nodes[seed].route == NONE:
        _enqueue(s, seed, order, False)
    for _ in range(min(4 * width, below(s, s.settings.additions))):
        t = s.neighbours[s.candidates[below(s, removed + 1)], int(width * uniform(s) ** 2)]
        if s.nodes[t].route == NONE:
            _enqueue(s, t, order, False)
        s.scratch.work += 8


@step
def _choose_seed(s: State) -> int:
    """Often a task that holds the score back: on the last route to finish, or undone."""
    seed = below(s, s.rules.tasks)
    draws = 8 if uniform(s) < 0.3 else 0
    for _ in range(draws):
        a = s.nodes[seed].route
        if a == NONE or (s.weights[MAKESPAN] and s.routes[a].finish >= s.sums[MAKESPAN]):
            break
        seed = below(s, s.rules.tasks)
    return seed


@step
def ruin(s: State) -> None:
    scratch, settings, seed = s.scratch, s.settings, _choose_seed(s)
    order = ORDERS[below(s, len(ORDERS))]
    undone = s.rules.tasks - s.sums[TASKS] > 0.5
    if undone and uniform(s) < 0.6:
        order = BY_PRIORITY
    scratch.goal = s.sums[MAKESPAN]
    if s.nodes[seed].route != NONE and uniform(s) < settings.levelling:
        scratch.goal = s.routes[s.nodes[seed].route].finish
    scratch.goal -= settings.margin * uniform(s)
    typical = s.sums[TASKS] / max(1.0, s.sums[AGENTS])
    longest = max(1.0, min(settings.longest, typical))
    strings = int(1 + uniform(s) * (4 * settings.removals / (1 + longest) - 1))
    s.queue[0].item = 0
    for k in range(-1, s.neighbours.shape[1]):
        t = seed if k < 0 else s.neighbours[seed, k]
        a = s.nodes[t].route
        # A long route may pass the seed again, and that is as good as another's passing.
        if a != NONE and (s.route_marks[a].ruined != scratch.move or typical > MAX_SPAN):
            s.route_marks[a].ruined, strings = scratch.move, strings - 1
            remove_string(s, t, int(1 + uniform(s) * min(s.routes[a].size, longest)), order)
            if not strings:
                break
    scratch.work += 100
    if undone:
        _enqueue_undone(s, seed, order)


@inlined
def _yield(s: State, t: int) -> float:
    """What a task brings to the first level, for each unit of the time that its position takes."""
    stop, pace = s.stops[t], s.agents[s.nodes[s.scratch.position].route].pace
    worth = s.levels[1, UTILITY] * stop.utility + s.levels[1, TASKS]
    return worth / max(1e-9, s.scratch.added * pace + stop.duration)


@step
def recreate(s: State, allowance: float) -> bool:
    """Insert the queued tasks. Returns False once it is clear that the move will be refused.

    Where not all fit, one that yields little for its time waits for the others to have their turn.
    """
    scratch, settings = s.scratch, s.settings
    spare, cutoff, least = s.rules.tasks - round(s.sums[TASKS]), settings.cutoff, -math.inf
    if spare:
        cutoff, least = 0.0, uniform(s) * s.held[1] / max(1e-9, s.sums[LOAD])
    skipping, scratch.boldness = settings.skipping * uniform(s), 1 / (1 - uniform(s))
    # A new route is never the cheapest place for its first task, so now and then one is forced.
    where = NEW_ROUTE if uniform(s) < 0.05 else LIKELY
    while s.queue[0].item:
        t, flags = divmod(pop(s.queue), 4)
        if uniform(s) < skipping or not find_position(s, t, where):
            spare -= flags & WAS_DONE
        elif not flags & DEFERRED and not s.stops[t].required and _yield(s, t) < least:
            push(s.queue, 1e14 / (1 + _yield(s, t) / least), 4 * t + flags + DEFERRED)
        else:
            insert(s, t)
        where = ANYWHERE if uniform(s) < 0.02 else LIKELY
        if (spare < 0 and settings.keeps_count) or cutoff * scratch.detour > allowance:
            return False
    return True
