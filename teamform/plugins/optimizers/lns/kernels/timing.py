"""Keeping times true as routes change: earliest starts go forward, tails and due times backward."""

import math
from typing import Any

from teamform.plugins.optimizers.lns.kernels.basics import pop, push
from teamform.plugins.optimizers.lns.kernels.compiling import inlined, step
from teamform.plugins.optimizers.lns.kernels.state import DONE, NONE, OUT, ROUTE_ENDS, SLACK, State


@inlined
def wake_forward(s: State, t: int) -> None:
    if not s.task_marks[t].forward:
        s.task_marks[t].forward = True
        push(s.forward, s.coalitions[t].order, t)


@inlined
def wake_backward(s: State, t: int) -> None:
    if not s.task_marks[t].backward:
        s.task_marks[t].backward = True
        push(s.backward, -s.coalitions[t].order, t)


@inlined
def wake_from(s: State, i: int) -> None:
    """Queue stay `i` and those after it, to the end of the first visit that begins."""
    begun = False
    while i != NONE and (s.stays[i].shared or not begun):
        begun |= not s.stays[i].shared
        wake_forward(s, s.stays[i].task)
        i = s.stays[i].next if s.rules.overlap else NONE


@inlined
def wake_before(s: State, i: int) -> None:
    """Queue the stays before `i`, to the beginning of the visit before its own."""
    visits = 0
    while visits < 2 and i != NONE:
        visits += not s.stays[i].shared
        i = s.stays[i].prev
        if visits < 2 and i != NONE:
            wake_backward(s, s.stays[i].task)


@inlined
def departure(s: State, agent: Any, i: int) -> float:
    """When the agent can leave the visit that ends with stay `i`, or its start if that is NONE."""
    time = agent.available
    while i != NONE:
        stay = s.stays[i]
        time = max(time, s.coalitions[stay.task].end)
        i = stay.prev if stay.shared else NONE
    return time


@inlined
def arrival(s: State, i: int) -> float:
    while s.stays[i].shared:
        i = s.stays[i].prev
    stay = s.stays[i]
    return departure(s, s.agents[stay.agent], stay.prev) + stay.trip


@inlined
def leeway(s: State, i: int) -> tuple[float, float]:
    """For the visit that begins with stay `i`: the tail from arriving, and the latest arrival."""
    tail, due = 0.0, math.inf
    while i != NONE:
        stay = s.stays[i]
        coalition = s.coalitions[stay.task]
        tail, due = max(tail, coalition.tail + stay.length), min(due, coalition.due - stay.length)
        i = (
            stay.next
            if s.rules.overlap and stay.next != NONE and s.stays[stay.next].shared
            else NONE
        )
    return tail, due


@inlined
def next_visit(s: State, i: int) -> int:
    i = s.stays[i].next
    while s.rules.overlap and i != NONE and s.stays[i].shared:
        i = s.stays[i].next
    return i


@inlined
def opening(s: State, t: int) -> tuple[float, float]:
    """The earliest start that its release and prerequisites allow, and their highest order."""
    task, start, order = s.tasks[t], s.coalitions[t].release, -1.0
    for k in range(task.after, task.after_end):
        earlier = s.coalitions[s.lists[k]]
        start, order = max(start, earlier.end), max(order, earlier.order)
    return start, order


@inlined
def closing(s: State, t: int) -> tuple[float, float, float]:
    """The tail and due time that its deadline and successors give, and their lowest order."""
    task = s.tasks[t]
    tail, due, order = 0.0, task.deadline, math.inf
    for k in range(task.successors, task.successors_end):
        later, duration = s.coalitions[s.lists[k]], s.tasks[s.lists[k]].duration
        if later.status != OUT:
            tail, due = max(tail, later.tail + duration), min(due, later.due - duration)
            order = min(order, later.order)
    return tail, due, order


@step
def can_work(s: State, agent: Any, task: Any) -> bool:
    for j in range(task.needs, task.resources):
        if s.offers[agent.kind, s.needs[j].capability]:
            return True
    return False


@step
def _share_work(s: State, t: int, opens: float, last_arrival: float) -> tuple[float, float]:
    """A workload's start and end, when each member starts as it arrives."""
    task, i = s.tasks[t], s.coalitions[t].first
    start, rate, missing = last_arrival, 0.0, task.workload
    while i != NONE:
        stay = s.stays[i]
        stay.start = max(opens, arrival(s, i))
        start = min(start, stay.start)
        if can_work(s, s.agents[stay.agent], task):
            rate += s.agents[stay.agent].rate
            missing -= s.agents[stay.agent].rate * (last_arrival - stay.start)
        i = stay.peer
    # Rounded up, or a fast worker would fall short by the rounding of a large time.
    end = (last_arrival + max(0.0, missing) / max(rate, 1e-300)) * (1 + 3e-16)
    i = s.coalitions[t].first
    while i != NONE:
        s.stays[i].length = end - s.stays[i].start
        i = s.stays[i].peer
    wake_backward(s, t)
    s.coalitions[t].tail = -1.0  # Its lengths have changed, so those before it must hear.
    return start, end


@inlined
def _update_start(s: State, t: int) -> bool:
    """Returns whether the task and those of its members who go home next are in time."""
    task, coalition = s.tasks[t], s.coalitions[t]
    opens, order = opening(s, t)
    start, i = opens, coalition.first
    while i != NONE:
        stay = s.stays[i]
        start = max(start, arrival(s, i))
        if stay.prev != NONE:
            order = max(order, s.coalitions[s.stays[stay.prev].task].order)
        i = stay.peer
        s.scratch.work += 12
    order, end = max(start, order * (1 + 1e-15) + 1e-9), start + task.duration
    if task.workload and coalition.status == DONE:
        start, end = _share_work(s, t, opens, start)
    moved = end != coalition.end or order != coalition.order
    coalition.start, coalition.end, coalition.order = start, end, order
    for k in range(task.successors, task.successors_end if moved else 0):
        if s.coalitions[s.lists[k]].status != OUT:
            wake_forward(s, s.lists[k])
    in_time, i = end <= task.deadline + SLACK, coalition.first
    while i != NONE:
        stay = s.stays[i]
        if moved:
            wake_from(s, stay.next)
        if next_visit(s, i) == NONE:
            agent, route = s.agents[stay.agent], s.routes[stay.agent]
            route.finish = departure(s, agent, route.last) + route.way_home
            in_time &= route.finish <= agent.until + SLACK
        i = stay.peer
    return in_time


@inlined
def _update_tail(s: State, t: int) -> None:
    task, coalition = s.tasks[t], s.coalitions[t]
    tail, due, _ = closing(s, t)
    i = coalition.first
    while i != NONE:
        a, following = s.stays[i].agent, next_visit(s, i)
        if following == NONE:
            trip, rest, latest = s.routes[a].way_home, 0.0, s.agents[a].until
        else:
            trip = s.stays[following].trip
            rest, latest = leeway(s, following)
        tail, due = max(tail, trip + rest), min(due, latest - trip)
        i = s.stays[i].peer
        s.scratch.work += 12
    if tail == coalition.tail and due == coalition.due:
        return
    coalition.tail, coalition.due, i = tail, due, coalition.first
    for k in range(task.after, task.after_end):
        wake_backward(s, s.lists[k])
    while i != NONE:
        wake_before(s, i)
        i = s.stays[i].peer


@step
def retime(s: State) -> bool:
    """Update the queued tasks and all that they affect. Returns whether those are in time.

    While tasks are only appended nobody reads tails, so those wait in their queue.
    """
    in_time = True
    while s.forward[0].item:
        t = pop(s.forward)
        s.task_marks[t].forward = False
        s.scratch.work += 30
        if s.coalitions[t].status != OUT:
            in_time &= _update_start(s, t)
    if s.settings.reach == ROUTE_ENDS:
        return in_time
    count, s.backward[0].item = s.backward[0].item, 0
    for k in range(1, count + 1):  # They were queued under their old orders.
        push(s.backward, -s.coalitions[s.backward[k].item].order, s.backward[k].item)
    while s.backward[0].item:
        t = pop(s.backward)
        s.task_marks[t].backward = False
        s.scratch.work += 30
        if s.coalitions[t].status != OUT:
            _update_tail(s, t)
    return in_time
