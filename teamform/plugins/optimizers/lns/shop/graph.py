"""Keeping a shop's order, ends and tails true as tasks move."""

import numpy as np

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.common.basics import new_stamp
from teamform.plugins.optimizers.lns.common.records import NONE
from teamform.plugins.optimizers.lns.shop.state import State


@step
def retime(s: State, first: int, last: int) -> None:
    """Update the ends from one rank on, and the tails up to another."""
    nodes, count = s.nodes, len(s.tasks)
    for rank in range(first, count):
        t = s.order[rank]
        task, node = s.tasks[t], nodes[t]
        opens = task.release
        for k in range(np.uint64(task.after), np.uint64(task.after_end)):
            opens = max(opens, nodes[np.uint64(s.lists[k])].end)
        node.opens, node.end = opens, max(opens, nodes[node.prev].end) + node.duration
    for rank in range(last, -1, -1):
        t = s.order[rank]
        task, node, closes = s.tasks[t], nodes[t], 0.0
        for k in range(np.uint64(task.successors), np.uint64(task.successors_end)):
            closes = max(closes, nodes[np.uint64(s.lists[k])].tail)
        node.closes, node.tail = closes, max(closes, nodes[node.next].tail) + node.duration
    makespan = 0.0
    for k in range(len(s.finals)):
        makespan = max(makespan, nodes[s.finals[k]].end)
    s.scratch.makespan = makespan
    s.scratch.work += 4 * (count - first + last) + len(s.finals)


@inlined
def _link(s: State, t: int, prev: int) -> None:
    node, following = s.nodes[t], s.nodes[prev].next
    node.prev, node.next, node.machine = prev, following, s.nodes[prev].machine
    s.nodes[prev].next = s.nodes[following].prev = t


@step
def _reorder(s: State, t: int, goal: int) -> None:
    """Move a task to a rank in the order, with those on the way that must stay beyond it."""
    stamp, count, start = new_stamp(s), 0, s.nodes[t].rank
    way = 1 if goal > start else -1
    free = start
    for rank in range(start, goal + way, way):
        other = s.order[rank]
        task, node = s.tasks[other], s.nodes[other]
        bound = other == t or s.marks[node.prev if way > 0 else node.next] == stamp
        first, last = (
            (task.after, task.after_end) if way > 0 else (task.successors, task.successors_end)
        )
        for k in range(first, last):
            bound |= s.marks[s.lists[k]] == stamp
        if bound:
            s.marks[other], s.buffer[count] = stamp, other
            count += 1
        else:
            s.order[free], node.rank = other, free
            free += way
    for k in range(count):
        s.order[free], s.nodes[s.buffer[k]].rank = s.buffer[k], free
        free += way
    s.scratch.work += 5 * abs(goal - start)


@step
def move(s: State, t: int, prev: int) -> None:
    """Put a task after a node, which must make no cycle."""
    node, count = s.nodes[t], len(s.tasks)
    s.nodes[node.prev].next, s.nodes[node.next].prev = node.next, node.prev
    _link(s, t, prev)
    start = goal = node.rank
    if prev < count and s.nodes[prev].rank > start:
        goal = s.nodes[prev].rank
    elif node.next < count and s.nodes[node.next].rank < start:
        goal = s.nodes[node.next].rank
    _reorder(s, t, goal)
    retime(s, min(start, goal), max(start, goal))


@step
def save(s: State, copy: int) -> None:
    for t in range(len(s.tasks)):
        s.orders[copy, t], s.machines[copy, t] = s.order[t], s.nodes[t].machine
    s.makespans[copy] = s.scratch.makespan
    s.scratch.work += 2 * len(s.tasks)


@step
def load(s: State, copy: int) -> None:
    count = len(s.tasks)
    for ring in range(count, len(s.nodes)):
        s.nodes[ring].prev = s.nodes[ring].next = ring
    for rank in range(count):
        t = s.order[rank] = s.orders[copy, rank]
        s.nodes[t].rank = rank
        if s.machines[copy, t] != NONE:
            _link(s, t, s.nodes[count + s.machines[copy, t]].prev)
    retime(s, 0, count - 1)
