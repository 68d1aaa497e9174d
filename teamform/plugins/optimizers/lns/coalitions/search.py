"""The search's one kernel, which runs a slice of any of its passes."""

import math

from teamform.core.parts import by_reference, inlined, kernel, step
from teamform.plugins.optimizers.lns.coalitions.changes import keep_if_best, settle
from teamform.plugins.optimizers.lns.coalitions.insertion import insert
from teamform.plugins.optimizers.lns.coalitions.ruin import enqueue, ruin
from teamform.plugins.optimizers.lns.coalitions.scoring import score_afresh, score_changes
from teamform.plugins.optimizers.lns.coalitions.state import (
    DONE,
    OUT,
    PENDING,
    State,
)
from teamform.plugins.optimizers.lns.coalitions.timing import propagate
from teamform.plugins.optimizers.lns.coalitions.visits import drop, link, set_status
from teamform.plugins.optimizers.lns.common.basics import pop, uniform
from teamform.plugins.optimizers.lns.common.terms import (
    MAKESPAN,
    compare,
    draw_allowance,
    is_on_target,
    remember,
)

LINK, FILL, ANNEAL, RECORD = range(4)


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


@inlined
def _horizon(s: State, allowance: float) -> float:
    """The longest makespan that is worth trying."""
    if s.settings.keeps_makespan:
        return s.sums[MAKESPAN]
    if s.settings.keeps_count and s.weights[MAKESPAN]:
        return s.sums[MAKESPAN] + allowance / s.weights[MAKESPAN] + s.settings.margin
    return math.inf


@step
def _draw_settings(s: State, allowance: float) -> tuple[int, float]:
    """Draw an iteration's noise and aims. Returns how many tasks may fail, and the horizon."""
    scratch, settings, makespan = s.scratch, s.settings, s.sums[MAKESPAN]
    scratch.noise, scratch.boldness = uniform(s), 1 / (1 - uniform(s))
    scratch.goal = makespan - settings.margin * uniform(s)
    _forget_supply(s)
    if not settings.keeps_count:
        return len(s.tasks), math.inf
    return len(s.tasks) - s.tally.tasks, _horizon(s, allowance)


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
def _record(s: State) -> None:
    """Accept the working plan as it is."""
    propagate(s)
    score_afresh(s)
    keep_if_best(s)
    settle(s, True)


@step
def _judge(s: State, threshold: float) -> None:
    """Keep the move if it loses nothing that is held, and its energy is within the threshold."""
    score_changes(s)
    keep_if_best(s)
    gain = compare(s.standing, s.held, s.settings.depth)
    accepted = not s.tally.late and (gain > 0 or (gain == 0 and s.tally.energy <= threshold))
    settle(s, accepted)
    if accepted:
        remember(s, s.held)


@step
def _ruin_and_recreate(s: State, allowance: float) -> bool:
    """Returns False once it is clear that the move will be refused."""
    scratch = s.scratch
    spare, horizon = _draw_settings(s, allowance)
    rule, give_up = ruin(s), scratch.work + 30_000_000
    speculates, skipping = uniform(s) < 0.5, s.settings.skipping * uniform(s)
    while s.queue[0].item and spare >= 0 and scratch.work < give_up:
        t = pop(s.queue)
        s.task_marks[t].queued = 0
        if _is_ready(s, t):
            task, pending = s.tasks[t], s.coalitions[t].status == PENDING
            scratch.horizon = horizon if pending else math.inf
            at_a_loss = task.successors < task.successors_end and (speculates or task.urgent > 0)
            placed = uniform(s) >= skipping and insert(s, t, at_a_loss)
            spare -= pending and not placed
            _next_in_queue(s, t, placed, rule)
    return spare >= 0 and not s.queue[0].item


@step
def _anneal(s: State, until: int) -> bool:
    scratch = s.scratch
    _record(s)  # Under the present weights, and free of the rounding that has gathered.
    remember(s, s.held)
    while scratch.work < until and not is_on_target(s):
        scratch.iterations += 1
        allowance = draw_allowance(s)
        threshold = s.tally.energy + allowance
        if _ruin_and_recreate(s, allowance):
            _judge(s, threshold)
        else:
            settle(s, False)
    return is_on_target(s)


@kernel
def advance(state: State, action: int, work: int) -> bool:
    """Do about that much work of a pass, and return whether the pass is over."""
    s: State = by_reference(state)  # type: ignore[call-arg]
    scratch, until = s.scratch, s.scratch.work + work
    if action == ANNEAL:
        return _anneal(s, until)
    if action == LINK:
        _link_all(s)
    elif action == RECORD:
        _record(s)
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
