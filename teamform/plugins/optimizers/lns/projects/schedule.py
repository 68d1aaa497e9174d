"""The serial schedule generation scheme, and justification after Valls et al. (2005)."""

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.common.records import NONE
from teamform.plugins.optimizers.lns.projects.staffing import staff
from teamform.plugins.optimizers.lns.projects.state import GUARDS, TRIAL, State

START, NEVER = 0, 1  # The first moment, and the last.


@inlined
def _covers(s: State, at: int, t: int) -> bool:
    for word in range(s.free.shape[1]):
        if (s.free[at, word] - s.demands[t, word]) & GUARDS != GUARDS:
            return False
    return True


@inlined
def _earliest(s: State, t: int, first: int) -> int:
    """The first moment, from this one on, at which the task finds its members."""
    at, duration, steps = first, s.durations[t], 0
    end = s.moments[first].time + duration
    while True:
        steps += 1
        if s.moments[at].time < end:
            fits, at = _covers(s, at, t), s.moments[at].next
            if not fits:
                first, end = at, s.moments[at].time + duration
        elif not len(s.offers) or staff(s, t, first, end):
            s.scratch.work += 3 * steps
            return first
        else:
            at = first = s.moments[first].next
            end = s.moments[first].time + duration


@inlined
def _occupy(s: State, t: int, first: int) -> int:
    """Take the task's members out of the profile. Returns the moment of its end."""
    moments, end, at, last = s.moments, s.moments[first].time + s.durations[t], first, first
    while moments[at].time < end:
        last, at = at, moments[at].next
    if moments[at].time > end:
        new, s.scratch.moments = s.scratch.moments, s.scratch.moments + 1
        moments[new].time, moments[new].next, moments[new].ending = end, at, NONE
        moments[last].next = at = new
        for word in range(s.free.shape[1]):
            s.free[new, word] = s.free[last, word]
        for kind in range(len(s.offers)):
            s.free_kinds[new, kind] = s.free_kinds[last, kind]
    while first != at:
        for word in range(s.free.shape[1]):
            s.free[first, word] -= s.taken[word] if len(s.offers) else s.demands[t, word]
        for kind in range(len(s.offers)):
            s.free_kinds[first, kind] -= s.members[t, kind]
        first = moments[first].next
    return at


@step
def schedule(s: State) -> None:
    """Schedule the trial list."""
    plan, moments, makespan = s.plans[TRIAL], s.moments, 0.0
    moments[START].next, moments[START].ending, s.scratch.moments = NEVER, NONE, 2
    for word in range(s.free.shape[1]):
        s.free[START, word] = s.free[NEVER, word]
    for kind in range(len(s.offers)):
        s.free_kinds[START, kind] = s.counts[kind]
    for rank in range(len(s.jobs)):
        t, first = s.orders[TRIAL, rank], START
        for k in range(s.ranges[plan.direction, t, 0], s.ranges[plan.direction, t, 1]):
            end = s.jobs[s.lists[k]].end
            first = end if moments[end].time > moments[first].time else first
        job, start = s.jobs[t], _earliest(s, t, first)
        job.start, job.end = moments[start].time, _occupy(s, t, start)
        job.peer, moments[job.end].ending = moments[job.end].ending, t
        makespan = max(makespan, moments[job.end].time)
    plan.makespan = makespan
    s.scratch.work += 45 * len(s.jobs)


@step
def turn(s: State) -> None:
    """List the tasks of the last schedule from its other end. Scheduling that justifies it."""
    at, rank = START, len(s.jobs)
    while at != NEVER:
        t, count = s.moments[at].ending, 0
        while t != NONE:
            t, count = s.jobs[t].peer, count + 1
        rank, t = rank - count, s.moments[at].ending
        for k in range(count):
            s.orders[TRIAL, rank + k], t = t, s.jobs[t].peer
        at = s.moments[at].next
    s.plans[TRIAL].direction = 1 - s.plans[TRIAL].direction
    s.scratch.work += 6 * len(s.jobs)
