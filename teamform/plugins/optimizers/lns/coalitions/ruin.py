"""Ruin: disbanding a few related coalitions, and queueing them with some tasks that are undone."""

import math
from typing import Any

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.coalitions.positions import is_open
from teamform.plugins.optimizers.lns.coalitions.state import DONE, OUT, State
from teamform.plugins.optimizers.lns.coalitions.timing import propagate
from teamform.plugins.optimizers.lns.coalitions.visits import disband
from teamform.plugins.optimizers.lns.common.basics import (
    below,
    new_stamp,
    pop,
    push,
    trip_length,
    uniform,
)
from teamform.plugins.optimizers.lns.common.records import NONE
from teamform.plugins.optimizers.lns.common.terms import MAKESPAN

# With more agents than this to choose from, only those near the ruin are sure of a look.
NEARBY = 48
BY_CHANCE, BY_PRIORITY, BY_SIZE, EARLY_FIRST, LATE_FIRST = range(5)
MAX_ADDITIONS = 8
SAMPLE = (
    128  # With more tasks, a ruin chooses among its seed's neighbours, mates, and so many more.
)
# The chances that a ruin starts at a task that holds the score back, favours tasks that share its
# agents, ignores place and time, and is mended in order of priority.
FOCUSED, BY_MATES, SCATTERED, GREEDY = 0.3, 0.3, 0.2, 0.4


@step
def enqueue(s: State, t: int, rule: int) -> None:
    """Queue a task for insertion, unless it is waiting already."""
    task, coalition = s.tasks[t], s.coalitions[t]
    if s.task_marks[t].queued == s.scratch.iterations:
        return
    s.task_marks[t].queued = s.scratch.iterations
    key = uniform(s)
    if rule == BY_PRIORITY:
        key = -task.priority * (1 + key / 2)
    elif rule == BY_SIZE:
        key = -task.size * (task.duration + 1e-9) * (1 + key)
    elif rule != BY_CHANCE:
        time = coalition.start if coalition.status != OUT else task.release
        key = (time + 2 * key * task.duration) * (1 if rule == EARLY_FIRST else -1)
    push(s.queue, key - 1e12 * task.urgent, t)


@step
def _enqueue_with_prerequisites(s: State, t: int, rule: int) -> None:
    s.frontier[0], done, count = t, 0, 1
    enqueue(s, t, rule)
    while done < min(count, 16):
        task = s.tasks[s.frontier[done]]
        done += 1
        for k in range(task.after, task.after_end):
            earlier = s.lists[k]
            queued = s.task_marks[earlier].queued == s.scratch.iterations
            if s.coalitions[earlier].status == OUT and not queued:
                enqueue(s, earlier, rule)
                s.frontier[count] = earlier
                count += 1


@inlined
def _relate(s: State, t: int, stamp: int) -> None:
    if s.task_marks[t].related != stamp:
        s.task_marks[t].related, s.related[s.scratch.related] = stamp, t
        s.scratch.related += 1


@step
def _mark_route(s: State, a: int, stamp: int) -> None:
    i = s.routes[a].first
    while i != NONE:
        s.task_marks[s.visits[i].task].mate = stamp
        if s.scratch.related < SAMPLE:
            _relate(s, s.visits[i].task, stamp)
        s.scratch.work += 4
        i = s.visits[i].next


@step
def _mark_mates(s: State, seed: int) -> int:
    """Mark the tasks of the seed's members, and of a few agents that could be its members."""
    task, stamp, i = s.tasks[seed], new_stamp(s), s.coalitions[seed].first
    while i != NONE:
        _mark_route(s, s.visits[i].agent, stamp)
        i = s.visits[i].peer
    for j in range(task.needs, task.needs_end):
        capability = s.capabilities[s.needs[j].capability]
        if capability.holders < capability.holders_end and uniform(s) < 0.5:
            k = capability.holders + below(s, capability.holders_end - capability.holders)
            _mark_route(s, s.lists[k], stamp)
    for k in range(task.assign, task.assign_end):
        _mark_route(s, s.lists[k], stamp)
    for k in range(task.previous, task.previous_end):
        _mark_route(s, s.lists[k], stamp)
    return stamp


@step
def _choose_seed(s: State) -> tuple[int, float]:
    """A task and a time to ruin around. It is often one that holds the score back."""
    seed = below(s, len(s.tasks))
    draws = 8 if uniform(s) < FOCUSED else 0
    for _ in range(draws):
        coalition = s.coalitions[seed]
        critical = coalition.end + coalition.tail >= s.sums[MAKESPAN] * (1 - 1e-9)
        if s.weights[MAKESPAN] and coalition.status == DONE and critical:
            break
        if coalition.changes or (coalition.status == OUT and not s.settings.keeps_count):
            break
        seed = below(s, len(s.tasks))
    task, coalition = s.tasks[seed], s.coalitions[seed]
    if coalition.status == DONE:
        return seed, coalition.start + uniform(s) * (coalition.end - coalition.start)
    last = max(task.release, min(task.deadline, s.sums[MAKESPAN]))
    return seed, task.release + uniform(s) * (last - task.release)


@inlined
def _keep_nearest(s: State, heap: Any, count: int, distance: float, t: int) -> None:
    if heap[0].item < count or -distance > heap[1].key:
        push(heap, -distance, t)
        s.scratch.work += 30
        if heap[0].item > count:
            pop(heap)


@step
def _rank(s: State, seed: int, time: float, done: int, undone: int) -> None:
    """Leave the nearest done tasks in `ranking` and undone ones in `starts`, farthest on top.

    Each call draws its own meaning of near: in space, in time, by shared agents or by chance.
    """
    s.scratch.related = 0
    mates = _mark_mates(s, seed)
    _relate(s, seed, mates)
    for k in range(s.neighbours.shape[1]):
        _relate(s, s.neighbours[seed, k], mates)
    for k in range(min(SAMPLE, len(s.tasks))):
        _relate(s, k if len(s.tasks) <= SAMPLE else below(s, len(s.tasks)), mates)
    closeness = 0.1 if uniform(s) < BY_MATES else 1.0
    scattered = not s.rules.timed or uniform(s) < SCATTERED
    by_space = uniform(s)
    by_time = 1.0 - by_space
    by_space *= s.settings.pace
    s.ranking[0].item = s.starts[0].item = 0
    for k in range(s.scratch.related):
        t = s.related[k]
        task, coalition, distance = s.tasks[t], s.coalitions[t], uniform(s)
        is_done = coalition.status == DONE
        if not scattered:
            start = coalition.start if is_done else task.release
            end = coalition.end if is_done else task.deadline
            apart = by_time * max(0.0, start - time, time - end)
            apart += by_space * trip_length(s, 0, s.tasks[seed].site, task.site)
            distance = (apart + 1e-9) * (1 + distance / 2)
        if t == seed:
            distance = 0.0
        if not is_done:
            _keep_nearest(s, s.starts, undone, distance / task.priority, t)
        elif coalition.first != NONE:
            distance *= closeness if s.task_marks[t].mate == mates else 1.0
            _keep_nearest(s, s.ranking, done, distance, t)
    s.scratch.work += 14 * s.scratch.related


@inlined
def _collect_members(s: State, t: int) -> None:
    i = s.coalitions[t].first
    while i != NONE:
        mark = s.agent_marks[s.visits[i].agent]
        if mark.nearby != s.scratch.iterations:
            mark.nearby, s.nearby[s.scratch.nearby] = s.scratch.iterations, s.visits[i].agent
            s.scratch.nearby += 1
        i = s.visits[i].peer


@step
def _collect_all(s: State) -> None:
    """Count every agent that can take more work as nearby, if they are few enough."""
    count, limit = 0, NEARBY if s.rules.timed else NEARBY + s.scratch.nearby
    for a in range(len(s.agents)):
        s.frontier[count] = a
        count += is_open(s, a)
        s.scratch.work += 2
        if count > limit:
            return
    for k in range(count):
        s.nearby[k] = s.frontier[k]
    s.scratch.nearby, s.scratch.all_nearby = count, True


@step
def ruin(s: State) -> int:
    """Returns the rule that orders the queue."""
    scratch, settings = s.scratch, s.settings
    seed, time = _choose_seed(s)
    if s.coalitions[seed].status == DONE and uniform(s) < settings.levelling:
        finish = s.coalitions[seed].end + s.coalitions[seed].tail
        scratch.goal = min(scratch.goal, finish - settings.margin * uniform(s))
    removals = 1 + below(s, 2 * settings.removals - 1)
    bystanders = 12 if s.rules.timed and len(s.agents) > NEARBY else 0
    _rank(s, seed, time, removals + bystanders, 1 + below(s, MAX_ADDITIONS))
    rule = below(s, 5 if s.rules.timed else 2)
    if not settings.keeps_count and uniform(s) < GREEDY:
        rule = BY_PRIORITY
    s.queue[0].item = scratch.nearby = scratch.all_nearby = 0
    if s.coalitions[seed].status == OUT and uniform(s) < 0.5:
        s.task_marks[seed].queued = scratch.iterations
        push(s.queue, -math.inf, seed)
    while s.starts[0].item:
        _enqueue_with_prerequisites(s, pop(s.starts), rule)
    while s.ranking[0].item:
        t = pop(s.ranking)
        _collect_members(s, t)
        if s.ranking[0].item < removals:
            enqueue(s, t, rule)
            disband(s, t)
    propagate(s)
    _collect_all(s)
    return rule
