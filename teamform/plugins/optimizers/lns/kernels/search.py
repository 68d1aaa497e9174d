"""The search's one kernel, which runs a slice of any of its passes."""

import math

from teamform.core.parts import kernel
from teamform.plugins.optimizers.lns.kernels.basics import pop, uniform
from teamform.plugins.optimizers.lns.kernels.compiling import FLAGS, by_reference, step
from teamform.plugins.optimizers.lns.kernels.insertion import insert
from teamform.plugins.optimizers.lns.kernels.routes import drop, link, set_status
from teamform.plugins.optimizers.lns.kernels.ruin import enqueue, ruin
from teamform.plugins.optimizers.lns.kernels.scoring import (
    compare,
    copy,
    is_on_target,
    keep_if_best,
    remember,
    score,
)
from teamform.plugins.optimizers.lns.kernels.state import (
    ACCEPTED,
    BEST,
    DONE,
    MAKESPAN,
    OUT,
    PENDING,
    WORKING,
    State,
)
from teamform.plugins.optimizers.lns.kernels.timing import propagate

LINK, FILL, ANNEAL, RECORD, RESUME = range(5)


@step
def _link_all(s: State) -> None:
    """Link the visits that the driver has written, for the tasks in `sequence` up to the cursor."""
    i = 0
    for k in range(s.scratch.cursor):
        t = s.sequence[k]
        set_status(s, t, DONE)
        while i < s.tally.visits and s.visits[i].task == t:
            link(s, i, s.routes[s.visits[i].agent].last)
            i += 1
        propagate(s)


@step
def _is_ready(s: State, t: int) -> bool:
    for k in range(s.tasks[t].after, s.tasks[t].after_end):
        if s.coalitions[s.lists[k]].status == OUT:
            return False
    return s.coalitions[t].status != DONE


@step
def _forget_supply(s: State) -> None:
    for c in range(len(s.supply)):
        s.supply[c] = math.inf


@step
def _draw_settings(s: State, allowance: float) -> tuple[int, float]:
    """Draw an iteration's noise and aims. Returns how many tasks may fail, and the horizon."""
    scratch, settings, makespan = s.scratch, s.settings, s.terms[MAKESPAN]
    scratch.noise, scratch.boldness = uniform(s), 1 / (1 - uniform(s))
    scratch.goal = makespan - settings.margin * uniform(s)
    _forget_supply(s)
    if not settings.keeps_count:
        return len(s.tasks), math.inf
    horizon = math.inf
    if settings.keeps_makespan:
        horizon = makespan
    elif s.weights[MAKESPAN]:
        horizon = makespan + allowance / s.weights[MAKESPAN] + settings.margin
    return len(s.tasks) - s.tally.tasks, horizon


@step
def _next_in_queue(s: State, t: int, placed: bool, rule: int) -> None:
    """After an attempt on a task: queue its undone successors, or drop what waited for it."""
    if placed:
        for k in range(s.tasks[t].successors, s.tasks[t].successors_end):
            if s.coalitions[s.lists[k]].status == OUT:
                enqueue(s, s.lists[k], rule)
    elif s.coalitions[t].status == PENDING:
        drop(s, t)
        propagate(s)


@step
def _anneal(s: State, until: int) -> bool:
    scratch, settings, tally = s.scratch, s.settings, s.tally
    score(s)
    copy(s, WORKING, ACCEPTED)  # With its energy under the present weights.
    while scratch.work < until and not is_on_target(s):
        scratch.iterations += 1
        allowance = -settings.temperature * math.log(1 - uniform(s))
        remember(s, s.held)
        threshold = tally.energy + allowance
        spare, horizon = _draw_settings(s, allowance)
        rule, give_up = ruin(s), scratch.work + 30_000_000
        speculates, skipping = uniform(s) < 0.5, settings.skipping * uniform(s)
        while s.queue[0].item and spare >= 0 and scratch.work < give_up:
            t = pop(s.queue)
            s.task_marks[t].queued = 0
            if _is_ready(s, t):
                task, pending = s.tasks[t], s.coalitions[t].status == PENDING
                scratch.horizon = horizon if pending else math.inf
                skips = uniform(s) < skipping
                leads_on = task.successors < task.successors_end
                placed = not skips and insert(s, t, leads_on and (speculates or task.urgent > 0))
                spare -= pending and not placed
                _next_in_queue(s, t, placed, rule)
        accepted = spare >= 0 and not s.queue[0].item
        if accepted:
            score(s)
            keep_if_best(s)
            gain = compare(s.standing, s.held, settings.depth)
            accepted = not tally.late and (gain > 0 or (gain == 0 and tally.energy <= threshold))
        copy(s, WORKING if accepted else ACCEPTED, ACCEPTED if accepted else WORKING)
    return is_on_target(s)


@kernel(**FLAGS)
def advance(state: State, action: int, work: int) -> bool:
    """Do about that much work of a pass, and return whether the pass is over."""
    s: State = by_reference(state)  # type: ignore[call-arg]
    scratch, until = s.scratch, s.scratch.work + work
    if action == ANNEAL:
        return _anneal(s, until)
    if action == LINK:
        _link_all(s)
    elif action == RECORD:
        propagate(s)
        score(s)
        keep_if_best(s)
    elif action == RESUME:
        copy(s, BEST, WORKING)
        _forget_supply(s)
    while action == FILL and scratch.cursor < len(s.tasks):
        if scratch.work >= until:
            return False
        t = s.sequence[scratch.cursor]
        scratch.cursor += 1
        scratch.work += 20
        if _is_ready(s, t):
            placed = insert(s, t, s.settings.speculation > 0 and s.tasks[t].urgent > 0)
            if not placed and s.coalitions[t].status == PENDING:
                drop(s, t)
                propagate(s)
    return True
