"""Moves of the tasks on a critical path: no other can shorten the makespan.

Within a block of one machine they are Zhang et al.'s N7 (2007), with Balas and Vazacopoulos's
estimate (1998). To another machine they are Mastrolilli and Gambardella's insertion (2000).
"""

import math

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.common.basics import below
from teamform.plugins.optimizers.lns.common.records import NONE, SLACK
from teamform.plugins.optimizers.lns.shop.state import EPISODE, State


@step
def _critical_path(s: State) -> int:
    """Draw one, from its end backward. Returns its length."""
    t, ties, count = NONE, 0, 0
    for k in range(len(s.finals)):
        if s.nodes[s.finals[k]].end == s.scratch.makespan:
            ties += 1
            t = s.finals[k] if below(s, ties) == 0 else t
    while t != NONE:
        s.path[count], count = t, count + 1
        node, task = s.nodes[t], s.tasks[t]
        start = max(node.opens, s.nodes[node.prev].end)
        t, ties = NONE, 0
        if node.prev < len(s.tasks) and s.nodes[node.prev].end == start:
            t, ties = node.prev, 1
        for k in range(task.after, task.after_end):
            if s.nodes[s.lists[k]].end == start:
                ties += 1
                t = s.lists[k] if ties == 1 or below(s, ties) == 0 else t
    s.scratch.work += 12 * count
    return count


@inlined
def _offer(s: State, t: int, prev: int, estimate: float, is_tabu: bool) -> None:
    """Keep the best move that is allowed. Failing any, keep one by chance."""
    scratch = s.scratch
    if scratch.patience < 0 or (is_tabu and estimate >= s.makespans[EPISODE]):
        estimate = 1e300
    if estimate < scratch.estimate:
        scratch.estimate, scratch.ties = estimate, 0
    if estimate == scratch.estimate:
        scratch.ties += 1
        if below(s, scratch.ties) == 0:
            scratch.task, scratch.prev = t, prev


@inlined
def _may_follow(s: State, t: int, other: int) -> bool:
    """Whether a task can surely come after another: no chain leads from its successors there."""
    node = s.nodes[other]
    for k in range(s.tasks[t].successors, s.tasks[t].successors_end):
        later = s.nodes[s.lists[k]]
        chained = later.tail - later.duration >= node.tail - SLACK and later.rank < node.rank
        if s.lists[k] == other or (chained and later.end <= node.end - node.duration + SLACK):
            return False
    return True


@inlined
def _may_precede(s: State, t: int, other: int) -> bool:
    node = s.nodes[other]
    for k in range(s.tasks[t].after, s.tasks[t].after_end):
        earlier = s.nodes[s.lists[k]]
        chained = earlier.end - earlier.duration >= node.end - SLACK and earlier.rank > node.rank
        if s.lists[k] == other or (chained and earlier.tail <= node.tail - node.duration + SLACK):
            return False
    return True


@step
def _shift(s: State, first: int, last: int, forward: bool) -> None:
    """Estimate the move of a stretch's first task to its end, or of its last to its front."""
    head, foot = s.path[first], s.path[last]  # The path runs backward, so `first` is the greater.
    if not (_may_follow(s, head, foot) if forward else _may_precede(s, foot, head)):
        return
    count, is_tabu, now = first - last + 1, False, s.scratch.iterations
    for k in range(count - 1):
        if forward:
            s.buffer[k] = s.path[first - 1 - k]
            is_tabu |= s.tabu[s.buffer[k], head] > now
        else:
            s.buffer[k + 1] = s.path[first - k]
            is_tabu |= s.tabu[foot, s.buffer[k + 1]] > now
    s.buffer[count - 1 if forward else 0] = head if forward else foot
    end, tail, estimate = s.nodes[s.nodes[head].prev].end, s.nodes[s.nodes[foot].next].tail, 0.0
    for k in range(count):
        node = s.nodes[s.buffer[k]]
        end = s.ends[k] = max(end, node.opens) + node.duration
    for k in range(count - 1, -1, -1):
        node = s.nodes[s.buffer[k]]
        tail = max(tail, node.closes)
        estimate, tail = max(estimate, s.ends[k] + tail), tail + node.duration
    s.scratch.work += 20 + 6 * count
    if forward:
        _offer(s, head, foot, estimate, is_tabu)
    else:
        _offer(s, foot, s.nodes[head].prev, estimate, is_tabu)


@step
def _reassign(s: State, t: int) -> None:
    """Estimate a task's move to its best place on each other machine that can do it."""
    node, count = s.nodes[t], len(s.tasks)
    holders = s.capabilities[s.needs[s.tasks[t].needs].capability]
    for k in range(holders.holders, holders.holders_end):
        if s.lists[k] == node.machine:
            continue
        prev, best, least = count + s.lists[k], NONE, math.inf
        while True:
            following = s.nodes[prev].next
            start, tail = max(node.opens, s.nodes[prev].end), s.nodes[following].tail
            estimate = start + node.duration + max(node.closes, tail)
            s.scratch.work += 4
            if estimate < least and (
                tail <= node.closes or start > node.opens or s.nodes[following].end > node.opens
            ):
                if prev < count and not _may_follow(s, t, prev):
                    break
                if following >= count or _may_precede(s, t, following):
                    best, least = prev, estimate
            if following >= count or tail <= node.closes:
                break
            prev = following
        if best != NONE:
            _offer(s, t, best, least, s.tabu[t, count + s.lists[k]] > s.scratch.iterations)


@step
def choose_move(s: State) -> bool:
    """Leave the best move in the scratch record. Returns whether there is any."""
    s.scratch.estimate, s.scratch.ties = math.inf, 0
    length, last = _critical_path(s), 0
    while last < length:
        first = last
        while first + 1 < length and s.nodes[s.path[first]].prev == s.path[first + 1]:
            first += 1
        for k in range(last + 1, first + 1):
            _shift(s, k, last, True)
            if k > last + 1:
                _shift(s, k, last, False)
            if k < first:
                _shift(s, first, k, False)
            if k < first - 1:
                _shift(s, first, k, True)
        last = first + 1
    for k in range(length):
        if s.nodes[s.path[k]].machine != NONE:
            _reassign(s, s.path[k])
    return s.scratch.ties > 0
