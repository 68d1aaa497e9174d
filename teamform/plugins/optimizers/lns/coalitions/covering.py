"""Choosing a cheap coalition among the positions that are open at one start.

The choice is greedy by price for worth. Where a task needs only slots that is exact, since the
sets of agents that can be matched to slots form a matroid.
"""

import math
from typing import Any

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.coalitions.joining import (
    begin,
    dismiss_spares,
    join,
    usefulness,
)
from teamform.plugins.optimizers.lns.coalitions.state import State
from teamform.plugins.optimizers.lns.common.basics import new_stamp, pop, push
from teamform.plugins.optimizers.lns.common.records import NONE


@inlined
def _ratio(s: State, task: Any, g: int, price: float) -> float:
    if s.agent_marks[s.positions[g].agent].assigned == s.scratch.search:
        return -1.0
    worth = usefulness(s, task, g)
    return price / worth if worth > 0 else math.inf


@step
def _choose_freely(s: State, task: Any, limit: float) -> None:
    """Ratios only rise, so a position is priced again only when it comes to the top of the heap."""
    scratch, heap, total = s.scratch, s.ranking, 0.0
    heap[0].item = 0
    for k in range(scratch.active):
        g = s.active[k]
        push(heap, _ratio(s, task, g, s.positions[g].price + scratch.bias), g)
    scratch.work += 10 * scratch.active
    while scratch.unmet and heap[0].item and scratch.size < s.rules.max_size and total < limit:
        g = pop(heap)
        scratch.work += 20
        ratio = _ratio(s, task, g, s.positions[g].price + scratch.bias)
        if ratio == math.inf:
            continue
        if heap[0].item and ratio > heap[1].key:
            push(heap, ratio, g)
        else:
            join(s, task, g)
            if s.members[scratch.bank + scratch.size - 1].slot != NONE:
                total += s.positions[g].price


@step
def _reach(s: State, a: int, parent: int, stamps: tuple[int, int], count: int) -> int:
    """Put an agent's position on the frontier, if it is open and new. Returns the count."""
    mark = s.agent_marks[a]
    if mark.priced != stamps[0] or s.positions[mark.position].reached == stamps[1]:
        return count
    position = s.positions[mark.position]
    position.reached, position.parent, s.frontier[count] = stamps[1], parent, mark.position
    position.path = 0.0 if position.chosen else position.price + s.scratch.bias
    position.path += 0.0 if parent == NONE else s.positions[parent].path
    return count + 1


@step
def _best_connected(s: State, task: Any, priced: int) -> int:
    """Search outward from the members and manager for the best position, relays included."""
    scratch, stamps, count, done = s.scratch, (priced, new_stamp(s)), 0, 0
    for m in range(scratch.bank, scratch.bank + scratch.size):
        count = _reach(s, s.positions[s.members[m].position].agent, NONE, stamps, count)
    if task.manager != NONE:
        count = _reach(s, task.manager, NONE, stamps, count)
        for k in range(s.agents[task.manager].links, s.agents[task.manager].links_end):
            count = _reach(s, s.lists[k], NONE, stamps, count)
    best, least = NONE, math.inf
    while done < count:
        g = s.frontier[done]
        done += 1
        ratio = math.inf if s.positions[g].chosen else _ratio(s, task, g, s.positions[g].path)
        if ratio < least:
            best, least = g, ratio
        agent = s.agents[s.positions[g].agent]
        scratch.work += 10 + 4 * (agent.links_end - agent.links)
        for k in range(agent.links, agent.links_end):
            count = _reach(s, s.lists[k], g, stamps, count)
    return best


@step
def _choose_connected(s: State, task: Any) -> None:
    """Grow a coalition from its manager, or else from each of the best few positions in turn."""
    scratch, roots, priced = s.scratch, s.ranking, new_stamp(s)
    roots[0].item = 0
    for k in range(scratch.active):
        g = s.active[k]
        mark = s.agent_marks[s.positions[g].agent]
        mark.priced, mark.position = priced, g
        push(roots, _ratio(s, task, g, s.positions[g].price + scratch.bias), g)
    tries = 1 if task.manager != NONE else min(scratch.active, 3 * s.settings.tries)
    for _ in range(tries):
        begin(s, task)
        for k in range(scratch.active):
            s.positions[s.active[k]].chosen = False
        if task.manager == NONE:
            join(s, task, pop(roots))
        while scratch.unmet and scratch.size < s.rules.max_size:
            g = _best_connected(s, task, priced)
            if g == NONE:
                break
            while g != NONE and not s.positions[g].chosen:
                join(s, task, g)
                g = s.positions[g].parent
        if not scratch.unmet and scratch.size <= s.rules.max_size:
            return


@inlined
def _is_enough(s: State, task: Any) -> bool:
    for j in range(task.needs_end - task.needs):
        missing, k = s.needs[task.needs + j].amount - 1e-6, 0
        while missing > 0 and k < s.scratch.active:
            missing -= s.residual[s.active[k], j]
            k += 1
        s.scratch.work += 4 + 2 * k
        if missing > 0:
            return False
    return True


@step
def cover(s: State, task: Any, limit: float) -> float:
    """Form a coalition in the current bank, if one costs under `limit`. Returns its price."""
    scratch = s.scratch
    if not _is_enough(s, task):
        return math.inf
    begin(s, task)
    if s.rules.networked:
        _choose_connected(s, task)
    else:
        _choose_freely(s, task, limit)
        if not scratch.unmet and task.resources < task.needs_end and not task.workload:
            dismiss_spares(s, task)
    if scratch.unmet or scratch.size > s.rules.max_size:
        return math.inf
    price = 0.0
    for m in range(scratch.bank, scratch.bank + scratch.size):
        price += s.positions[s.members[m].position].price
    return price
