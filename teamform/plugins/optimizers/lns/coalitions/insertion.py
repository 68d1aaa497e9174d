"""Inserting one task: at the cheapest of the starts at which another position opens."""

import math
from typing import Any

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.coalitions.covering import cover
from teamform.plugins.optimizers.lns.coalitions.positions import gather
from teamform.plugins.optimizers.lns.coalitions.state import DONE, State
from teamform.plugins.optimizers.lns.coalitions.timing import can_work, latest_finish, propagate
from teamform.plugins.optimizers.lns.coalitions.visits import disband, link, new_visit, set_status
from teamform.plugins.optimizers.lns.common.basics import below, new_stamp, pop, push, uniform
from teamform.plugins.optimizers.lns.common.records import NONE, SLACK
from teamform.plugins.optimizers.lns.common.terms import (
    AGENTS,
    COST,
    DISTANCE,
    TASKS,
    TRAVEL_TIME,
    UTILITY,
)

# The work after which a sweep settles for what it has, so that no slice runs long.
PATIENCE = 10_000_000


@inlined
def _price(s: State, position: Any, end: float, tail: float) -> float:
    """A position's price, which rises with the delay to what follows, and to the finish."""
    overrun = max(0.0, end + max(position.tail, tail) - s.scratch.goal)
    delay = max(0.0, end - position.idle_until)
    return position.base + s.settings.push_price * delay + s.settings.overrun_price * overrun


@inlined
def _review(s: State, task: Any, start: float, end: float, tail: float, limit: float) -> float:
    """Price the active positions at a start, dropping those that are over. Returns the least."""
    kept, least = 0, math.inf
    for k in range(s.scratch.active):
        position = s.positions[s.active[k]]
        position.price = _price(s, position, end, tail)
        s.active[kept] = s.active[k]
        kept += (
            (start < position.until)
            & (end <= position.latest_end + SLACK)
            & (position.price < limit)
        )
        least = min(least, position.price)
    s.scratch.work += 10 + 6 * s.scratch.active
    s.scratch.active = kept
    if task.workload:
        for k in range(kept):
            position = s.positions[s.active[k]]
            agent = s.agents[position.agent]
            position.work = agent.rate * (end - position.ready) * can_work(s, agent, task)
    return least


@step
def _crossing(s: State) -> int:
    """A member whose next task may come before another's last one, which would be a cycle."""
    scratch, stamp, latest = s.scratch, new_stamp(s), -1.0
    for m in range(scratch.bank, scratch.bank + scratch.size):
        prev = s.positions[s.members[m].position].prev
        if prev != NONE:
            s.task_marks[s.visits[prev].task].mate = stamp
            latest = max(latest, s.coalitions[s.visits[prev].task].order)
    for m in range(scratch.bank, scratch.bank + scratch.size):
        following = s.positions[s.members[m].position].next
        if following != NONE:
            t = s.visits[following].task
            leaves = s.coalitions[t].order if s.rules.overlap else s.coalitions[t].end
            if s.task_marks[t].mate == stamp or leaves <= latest:
                return s.members[m].position
    return NONE


@inlined
def _other_bank(s: State) -> None:
    s.scratch.bank = len(s.members) // 2 - s.scratch.bank


@step
def _sweep(s: State, t: int) -> tuple[int, float]:
    """Leave the cheapest coalition in the current bank. Returns its size, or NONE, and its end."""
    task, scratch, heap = s.tasks[t], s.scratch, s.starts
    tail, _, _ = latest_finish(s, t)
    heap[0].item = scratch.active = 0
    for g in range(scratch.positions):
        push(heap, s.positions[g].ready, g)
    scratch.work += 35 * scratch.positions
    urgency = s.settings.decay_price * task.decay + s.settings.wait_price
    best, size, best_end, give_up = math.inf, NONE, 0.0, scratch.work + PATIENCE
    while heap[0].item and scratch.work < give_up:
        start, fresh = heap[1].key, False
        end = (
            min(start + scratch.length, scratch.latest) if task.workload else start + task.duration
        )
        limit = best - urgency * (end - scratch.opens)
        if limit <= 0:
            break
        while heap[0].item and heap[1].key <= start:
            g = pop(heap)
            if _price(s, s.positions[g], end, tail) < limit:
                s.active[scratch.active], fresh = g, True
                scratch.active += 1
        while fresh and scratch.active >= task.slots and scratch.work < give_up:
            least = _review(s, task, start, end, tail, limit)
            if scratch.active < max(1, task.slots) or least * task.slots >= limit:
                break
            price = cover(s, task, limit)
            if price >= limit:
                break
            crossing = _crossing(s)
            if crossing == NONE:
                best, size, best_end = price + urgency * (end - scratch.opens), scratch.size, end
                _other_bank(s)
                break
            s.positions[crossing].until = start
    _other_bank(s)
    return size, best_end


@step
def _draw_length(s: State, task: Any, attempt: int) -> float:
    """How long to allow for a workload: what one candidate would take, or a few like it."""
    position = s.positions[below(s, s.scratch.positions)]
    alone = task.workload / max(s.agents[position.agent].rate, 1e-9) * (1 + 1e-9)
    workers = 1.0 if attempt == 1 else math.floor(1 + 4 * uniform(s) ** 2 / (uniform(s) + 0.2))
    return min(alone / workers, position.latest_end - position.ready)


@step
def _form(s: State, t: int) -> tuple[int, float]:
    """Try a few times, as size limits, groups and workloads can defeat one greedy choice."""
    task, scratch = s.tasks[t], s.scratch
    size, end, give_up = NONE, 0.0, scratch.work + PATIENCE
    sure = task.resources == task.needs_end and not task.workload and not s.rules.networked
    tries = 3 * s.settings.tries if task.workload else s.settings.tries
    for attempt in range(tries):
        scratch.length = _draw_length(s, task, attempt) if task.workload else task.duration
        # A bias makes all members equally dear, and so prefers the fewest.
        scratch.bias = s.positions[0].base * 1e3 * (attempt % 2)
        if s.rules.max_size < len(s.agents) and attempt == 0 and uniform(s) < 0.5:
            scratch.bias = s.positions[0].base * 4 * uniform(s)
        if attempt > 1:
            for g in range(scratch.positions):
                s.positions[g].base *= 0.3 + 1.7 * uniform(s)
        if s.rules.timed:
            size, end = _sweep(s, t)
        else:
            scratch.active = scratch.positions
            for g in range(scratch.positions):
                s.active[g], s.positions[g].price = g, s.positions[g].base
            size = scratch.size if cover(s, task, math.inf) < math.inf else NONE
        if size != NONE or sure or scratch.work > give_up:
            break
    return size, end


@step
def _commit(s: State, t: int, size: int) -> None:
    task = s.tasks[t]
    set_status(s, t, DONE)
    for m in range(s.scratch.bank, s.scratch.bank + size):
        member, i = s.members[m], new_visit(s)
        visit, position = s.visits[i], s.positions[member.position]
        visit.task, visit.agent, visit.shared = t, position.agent, position.shared
        visit.service = (
            NONE if member.slot == NONE else s.needs[task.needs + member.slot].capability
        )
        for k in range(task.needs_end - task.resources):
            s.contributions[i, k] = s.shares[m, task.resources - task.needs + k]
        link(s, i, position.prev)


@inlined
def _worth(s: State, task: Any, end: float) -> float:
    """What a task brings to the objective's first level."""
    level = s.levels[1]
    return level[UTILITY] * max(0.0, task.utility - task.decay * end) + level[TASKS]


@inlined
def _cost(s: State, size: int) -> float:
    """What the coalition in the bank takes from that level. Later tasks may share its trips."""
    level, own, shared = s.levels[1], 0.0, 0.0
    for m in range(s.scratch.bank, s.scratch.bank + size):
        position = s.positions[s.members[m].position]
        agent = s.agents[position.agent]
        own += (level[UTILITY] - level[COST]) * agent.cost
        shared -= (level[TRAVEL_TIME] + level[DISTANCE] / agent.pace) * position.detour
        if not (s.routes[position.agent].size or agent.used):
            shared -= level[AGENTS]
    return own + shared / s.scratch.boldness


@step
def insert(s: State, t: int, at_a_loss: bool) -> bool:
    """Give a task its members, if it fits and pays. Its prerequisites are done or pending.

    Positions only estimate what follows from workloads and from tasks with no position, so the new
    times have the last word. A task that fails is left as it was, or pending.
    """
    task, size, end = s.tasks[t], 0, 0.0
    if task.needs < task.needs_end or task.assign < task.assign_end:
        if not gather(s, t) or not s.scratch.positions:
            return False
        size, end = _form(s, t)
    if size == NONE or s.tally.visits + size > len(s.visits):
        return False
    cost = 0.0 if at_a_loss or task.required else _cost(s, size)
    if cost > _worth(s, task, 0.0 if task.workload else end):
        return False
    _commit(s, t, size)
    if propagate(s) and cost <= _worth(s, task, s.coalitions[t].end):
        return True
    disband(s, t)
    propagate(s)
    return False
