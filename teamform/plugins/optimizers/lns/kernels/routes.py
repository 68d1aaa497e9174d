"""Changing the plan: stays join and leave routes, and tasks join and leave the plan."""

from typing import Any

from teamform.plugins.optimizers.lns.kernels.basics import travel
from teamform.plugins.optimizers.lns.kernels.compiling import inlined, step
from teamform.plugins.optimizers.lns.kernels.state import DONE, NONE, OUT, PENDING, State
from teamform.plugins.optimizers.lns.kernels.timing import (
    wake_backward,
    wake_before,
    wake_forward,
    wake_from,
)


@inlined
def site_after(s: State, agent: Any, i: int) -> int:
    return agent.site if i == NONE else s.stays[i].site


@inlined
def stay_after(s: State, a: int, i: int) -> int:
    return s.routes[a].first if i == NONE else s.stays[i].next


@inlined
def connect(s: State, a: int, prev: int, following: int) -> None:
    if prev == NONE:
        s.routes[a].first = following
    else:
        s.stays[prev].next = following
    if following == NONE:
        s.routes[a].last = prev
    else:
        s.stays[following].prev = prev


@step
def retrace(s: State, a: int, prev: int) -> None:
    """Update the trips after a stay. Tasks with no position pass the change further along."""
    agent, route = s.agents[a], s.routes[a]
    here, i = site_after(s, agent, prev), stay_after(s, a, prev)
    s.scratch.work += 40
    while i != NONE:
        stay = s.stays[i]
        task = s.tasks[stay.task]
        trip = travel(s, agent, here, task.site)
        s.tally.load += agent.value * (trip - stay.trip)
        stay.trip = trip
        wake_from(s, i)
        wake_before(s, i)
        here = here if task.end_site == NONE else task.end_site
        if stay.site == here:
            return
        stay.site, i = here, stay.next
    i, route.finish, route.way_home = route.last, 0.0, travel(s, agent, here, agent.end_site)
    while i != NONE:
        wake_forward(s, s.stays[i].task)
        wake_backward(s, s.stays[i].task)
        i = s.stays[i].prev if s.stays[i].shared else NONE


@step
def _account(s: State, i: int, sign: float) -> None:
    """Take what a stay uses from its agent, or with a sign of -1 give it back."""
    stay = s.stays[i]
    task, agent = s.tasks[stay.task], s.agents[stay.agent]
    s.tally.load += (
        sign * agent.value * (task.duration + stay.trip if s.rules.timed else stay.whole)
    )
    s.scratch.work += 25
    for j in range(task.resources, task.needs_end):
        capability = s.capabilities[s.needs[j].capability]
        if capability.spent:
            s.left[stay.agent, capability.resource] -= sign * s.gifts[i, j - task.resources]
    if s.rules.has_claims and stay.service != NONE:
        for r in range(s.left.shape[1]):
            if s.capabilities[s.offers.shape[1] + r].spent:
                s.left[stay.agent, r] -= sign * s.claims[stay.service, r]


@inlined
def new_stay(s: State) -> int:
    i = s.tally.free
    if i == NONE:
        s.tally.stays += 1
        return s.tally.stays - 1
    s.tally.free = s.stays[i].peer
    return i


@step
def link(s: State, i: int, prev: int) -> None:
    """Put a stay, whose task, agent, service, gifts and sharing are set, after another."""
    stay = s.stays[i]
    a, task, coalition = stay.agent, s.tasks[stay.task], s.coalitions[stay.task]
    stay.trip, stay.length, stay.site = 0.0, task.duration, NONE - 1
    stay.whole = not s.rules.overlap or task.workload > 0
    if stay.service != NONE and not s.capabilities[stay.service].claimed:
        stay.whole = True
    stay.peer, coalition.first = coalition.first, i
    coalition.cost += s.agents[a].cost
    coalition.changes += task.previous < task.previous_end
    for k in range(task.previous, task.previous_end):
        coalition.changes -= 2 * (s.lists[k] == a)
    connect(s, a, i, stay_after(s, a, prev))
    connect(s, a, prev, i)
    _account(s, i, 1.0)
    if s.rules.timed:
        retrace(s, a, prev)


@step
def set_status(s: State, t: int, status: int) -> None:
    task, coalition = s.tasks[t], s.coalitions[t]
    s.tally.tasks += (status == DONE) - (coalition.status == DONE)
    coalition.status = status
    if s.rules.timed:
        coalition.order = coalition.tail = -1.0  # No true value, so its neighbours will hear.
        wake_forward(s, t)
        wake_backward(s, t)
        for k in range(task.after, task.after_end):
            wake_backward(s, s.lists[k])


@step
def disband(s: State, t: int) -> None:
    """Free a task's members, and leave it pending."""
    task, coalition = s.tasks[t], s.coalitions[t]
    while coalition.first != NONE:
        i = coalition.first
        stay = s.stays[i]
        _account(s, i, -1.0)
        connect(s, stay.agent, stay.prev, stay.next)
        if stay.next != NONE and not stay.shared:
            s.stays[stay.next].shared = False
        if s.rules.timed:
            retrace(s, stay.agent, stay.prev)
        coalition.first, stay.peer, s.tally.free = stay.peer, s.tally.free, i
    coalition.cost, coalition.changes = 0.0, task.previous_end - task.previous
    set_status(s, t, PENDING)


@step
def drop(s: State, t: int) -> None:
    """Take a task out of the plan, with all that come after it."""
    s.frontier[0], count = t, 1
    disband(s, t)
    set_status(s, t, OUT)
    while count:
        count -= 1
        task = s.tasks[s.frontier[count]]
        for k in range(task.successors, task.successors_end):
            later = s.lists[k]
            if s.coalitions[later].status != OUT:
                disband(s, later)
                set_status(s, later, OUT)
                s.frontier[count] = later
                count += 1
