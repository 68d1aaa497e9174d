"""Annealing over lists: shift a few tasks, schedule, and justify."""

from teamform.core.parts import by_reference, kernel, step
from teamform.plugins.optimizers.lns.common.basics import below, new_stamp, pop, push, uniform
from teamform.plugins.optimizers.lns.common.records import SLACK
from teamform.plugins.optimizers.lns.common.terms import draw_allowance
from teamform.plugins.optimizers.lns.projects.schedule import schedule, turn
from teamform.plugins.optimizers.lns.projects.state import ACCEPTED, BEST, FORWARD, TRIAL, State


@step
def _copy(s: State, source: int, target: int) -> None:
    s.plans[target] = s.plans[source]
    for t in range(len(s.jobs)):
        s.orders[target, t] = s.orders[source, t]
        for rank in range(s.preferences.shape[2]):
            s.preferences[target, t, rank] = s.preferences[source, t, rank]


@step
def shift(s: State, rank: int) -> None:
    """Move a task in the list, anywhere between those that it must follow and precede."""
    order, direction = s.orders[TRIAL], s.plans[TRIAL].direction
    t, way, stamp = order[rank], 2 * below(s, 2) - 1, new_stamp(s)
    side = direction if way < 0 else 1 - direction
    for k in range(s.ranges[side, t, 0], s.ranges[side, t, 1]):
        s.marks[s.lists[k]] = stamp
    room = 0
    while (
        0 <= rank + way * (room + 1) < len(order)
        and s.marks[order[rank + way * (room + 1)]] != stamp
    ):
        room += 1
    for _ in range(min(room, 1 + below(s, room))):
        order[rank], order[rank + way], rank = order[rank + way], t, rank + way
    s.scratch.work += 30 + 2 * room


@step
def _redraw_preference(s: State, t: int) -> None:
    """Order the kinds anew for a task: roughly, those that will be missed least come first."""
    preference, noise = s.preferences[TRIAL, t], 2 * uniform(s)
    s.heap[0].item = 0
    for kind in range(len(preference)):
        push(s.heap, s.values[kind] * (1 + noise * uniform(s)), kind)
    for rank in range(len(preference)):
        preference[rank] = pop(s.heap)


@step
def _evaluate(s: State) -> float:
    """Schedule the trial list, and turn it. Its makespan is then that of the schedule before."""
    schedule(s)
    plan = s.plans[TRIAL]
    is_best = plan.makespan < s.plans[BEST].makespan
    if is_best:
        for t in range(len(s.jobs)):
            job, mirrored = s.jobs[t], plan.direction != FORWARD
            s.best_starts[t] = plan.makespan - s.moments[job.end].time if mirrored else job.start
            for kind in range(len(s.offers)):
                s.best_members[t, kind] = s.members[t, kind]
    turn(s)
    if is_best:
        _copy(s, TRIAL, BEST)
    return plan.makespan


@kernel
def advance(state: State, resumes: bool, work: int) -> bool:
    """Search for about that much work. Returns whether the best plan has met the target."""
    s: State = by_reference(state)  # type: ignore[call-arg]
    until, depth, count = s.scratch.work + work, s.settings.depth, len(s.jobs)
    if resumes:
        _copy(s, BEST, TRIAL)
        _evaluate(s)
        _copy(s, TRIAL, ACCEPTED)
    while s.scratch.work < until and -s.plans[BEST].makespan < s.target[depth] - SLACK:
        _copy(s, ACCEPTED, TRIAL)
        for _ in range(1 + below(s, s.settings.shifts)):
            if len(s.offers) and uniform(s) < 0.4:
                _redraw_preference(s, below(s, count))
            else:
                shift(s, below(s, count))
        limit = s.plans[ACCEPTED].makespan + draw_allowance(s)
        makespan = _evaluate(s)
        if limit < makespan <= limit + s.settings.margin:
            makespan = _evaluate(s)
        if makespan <= limit:
            _copy(s, TRIAL, ACCEPTED)
    s.best[depth] = -s.plans[BEST].makespan
    return s.best[depth] >= s.target[depth] - SLACK
