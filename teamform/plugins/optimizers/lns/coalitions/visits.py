"""Changing the plan: visits join and leave routes, and tasks join and leave the plan."""

from typing import Any

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.coalitions.changes import touch_route, touch_task, touch_visit
from teamform.plugins.optimizers.lns.coalitions.state import DONE, OUT, PENDING, State
from teamform.plugins.optimizers.lns.coalitions.timing import (
    mark_backward,
    mark_before,
    mark_forward,
    mark_from,
)
from teamform.plugins.optimizers.lns.common.basics import travel
from teamform.plugins.optimizers.lns.common.records import NONE


@inlined
def site_after(s: State, agent: Any, i: int) -> int:
    return agent.site if i == NONE else s.visits[i].site


@inlined
def visit_after(s: State, a: int, i: int) -> int:
    return s.routes[a].first if i == NONE else s.visits[i].next


@inlined
def connect(s: State, a: int, prev: int, following: int) -> None:
    if prev == NONE:
        s.routes[a].first = following
    else:
        touch_visit(s, prev)
        s.visits[prev].next = following
    if following == NONE:
        s.routes[a].last = prev
    else:
        touch_visit(s, following)
        s.visits[following].prev = prev


@step
def retrace(s: State, a: int, prev: int) -> None:
    """Update the trips after a visit. Tasks with no position pass the change further along."""
    agent, route = s.agents[a], s.routes[a]
    here, i = site_after(s, agent, prev), visit_after(s, a, prev)
    s.scratch.work += 40
    while i != NONE:
        visit = s.visits[i]
        task = s.tasks[visit.task]
        touch_visit(s, i)
        trip = travel(s, agent, here, task.site)
        s.tally.load += agent.value * (trip - visit.trip)
        route.trips += trip - visit.trip
        visit.trip = trip
        mark_from(s, i)
        mark_before(s, i)
        here = here if task.end_site == NONE else task.end_site
        if visit.site == here:
            return
        visit.site, i = here, visit.next
    i, route.finish, route.way_home = route.last, 0.0, travel(s, agent, here, agent.end_site)
    while i != NONE:
        mark_forward(s, s.visits[i].task)
        mark_backward(s, s.visits[i].task)
        i = s.visits[i].prev if s.visits[i].shared else NONE


@step
def _account(s: State, i: int, sign: float) -> None:
    """Take what a visit uses from its agent, or with a sign of -1 give it back."""
    visit = s.visits[i]
    task, agent = s.tasks[visit.task], s.agents[visit.agent]
    load = task.duration + visit.trip if s.rules.timed else visit.whole
    s.tally.load += sign * agent.value * load
    route = s.routes[visit.agent]
    touch_visit(s, i)
    touch_route(s, visit.agent)
    route.size += int(sign)
    route.trips += sign * visit.trip
    route.work += sign * visit.length
    if task.driven:
        route.carried += sign * travel(s, agent, task.site, task.end_site)
    s.scratch.work += 25
    for j in range(task.resources, task.needs_end):
        capability = s.capabilities[s.needs[j].capability]
        if capability.spent:
            s.left[visit.agent, capability.resource] -= (
                sign * s.contributions[i, j - task.resources]
            )
    if s.rules.has_claims and visit.service != NONE:
        for r in range(s.left.shape[1]):
            if s.capabilities[s.offers.shape[1] + r].spent:
                s.left[visit.agent, r] -= sign * s.claims[visit.service, r]


@inlined
def new_visit(s: State) -> int:
    i = s.tally.free
    if i == NONE:
        s.tally.visits += 1
        return s.tally.visits - 1
    s.tally.free = s.visits[i].peer
    return i


@step
def link(s: State, i: int, prev: int) -> None:
    """Put a visit, whose task, agent, service, contributions and sharing are set, after another."""
    visit = s.visits[i]
    a, task, coalition = visit.agent, s.tasks[visit.task], s.coalitions[visit.task]
    visit.trip, visit.length, visit.site = 0.0, task.duration, NONE - 1
    visit.whole = not s.rules.overlap or task.workload > 0
    if visit.service != NONE and not s.capabilities[visit.service].claimed:
        visit.whole = True
    visit.peer, coalition.first = coalition.first, i
    coalition.cost += s.agents[a].cost
    coalition.changes += task.previous < task.previous_end
    for k in range(task.previous, task.previous_end):
        coalition.changes -= 2 * (s.lists[k] == a)
    connect(s, a, i, visit_after(s, a, prev))
    connect(s, a, prev, i)
    _account(s, i, 1.0)
    if s.rules.timed:
        retrace(s, a, prev)


@step
def set_status(s: State, t: int, status: int) -> None:
    task, coalition = s.tasks[t], s.coalitions[t]
    touch_task(s, t)
    s.tally.tasks += (status == DONE) - (coalition.status == DONE)
    coalition.status = status
    if s.rules.timed:
        coalition.order = coalition.tail = -1.0  # No true value, so its neighbours will hear.
        mark_forward(s, t)
        mark_backward(s, t)
        for k in range(task.after, task.after_end):
            mark_backward(s, s.lists[k])


@step
def disband(s: State, t: int) -> None:
    """Free a task's members, and leave it pending."""
    task, coalition = s.tasks[t], s.coalitions[t]
    while coalition.first != NONE:
        i = coalition.first
        visit = s.visits[i]
        _account(s, i, -1.0)
        connect(s, visit.agent, visit.prev, visit.next)
        if visit.next != NONE and not visit.shared:
            s.visits[visit.next].shared = False
        if s.rules.timed:
            retrace(s, visit.agent, visit.prev)
        coalition.first, visit.peer, s.tally.free = visit.peer, s.tally.free, i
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
