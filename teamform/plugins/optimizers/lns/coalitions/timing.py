"""Keeping times true as routes change: starts go forward, and tails and latest ends backward."""

import math
from typing import Any

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.coalitions.changes import touch_route, touch_task, touch_visit
from teamform.plugins.optimizers.lns.coalitions.state import DONE, OUT, ROUTE_ENDS, State
from teamform.plugins.optimizers.lns.common.basics import pop, push
from teamform.plugins.optimizers.lns.common.records import NONE, SLACK


@inlined
def mark_forward(s: State, t: int) -> None:
    if not s.task_marks[t].forward:
        s.task_marks[t].forward = True
        push(s.forward, s.coalitions[t].order, t)


@inlined
def mark_backward(s: State, t: int) -> None:
    if not s.task_marks[t].backward:
        s.task_marks[t].backward = True
        push(s.backward, -s.coalitions[t].order, t)


@inlined
def mark_from(s: State, i: int) -> None:
    """Queue visit `i` and those after it, to the end of the first stop that begins."""
    begun = False
    while i != NONE and (s.visits[i].shared or not begun):
        begun |= not s.visits[i].shared
        mark_forward(s, s.visits[i].task)
        i = s.visits[i].next if s.rules.overlap else NONE


@inlined
def mark_before(s: State, i: int) -> None:
    """Queue the visits before `i`, to the beginning of the stop before its own."""
    stops = 0
    while stops < 2 and i != NONE:
        stops += not s.visits[i].shared
        i = s.visits[i].prev
        if stops < 2 and i != NONE:
            mark_backward(s, s.visits[i].task)


@inlined
def departure(s: State, agent: Any, i: int) -> float:
    """When the agent can leave the stop that ends with visit `i`, or its start if that is NONE."""
    time = agent.available
    while i != NONE:
        visit = s.visits[i]
        time = max(time, s.coalitions[visit.task].end)
        i = visit.prev if visit.shared else NONE
    return time


@inlined
def arrival(s: State, i: int) -> float:
    while s.visits[i].shared:
        i = s.visits[i].prev
    visit = s.visits[i]
    return departure(s, s.agents[visit.agent], visit.prev) + visit.trip


@inlined
def slack_from(s: State, i: int) -> tuple[float, float]:
    """For the stop that begins with visit `i`: the tail from arriving, and the latest arrival."""
    tail, latest_end = 0.0, math.inf
    while i != NONE:
        visit = s.visits[i]
        coalition = s.coalitions[visit.task]
        tail, latest_end = (
            max(tail, coalition.tail + visit.length),
            min(latest_end, coalition.latest_end - visit.length),
        )
        i = (
            visit.next
            if s.rules.overlap and visit.next != NONE and s.visits[visit.next].shared
            else NONE
        )
    return tail, latest_end


@inlined
def next_stop(s: State, i: int) -> int:
    i = s.visits[i].next
    while s.rules.overlap and i != NONE and s.visits[i].shared:
        i = s.visits[i].next
    return i


@inlined
def earliest_start(s: State, t: int) -> tuple[float, float]:
    """The earliest start that its release and prerequisites allow, and their highest order."""
    task = s.tasks[t]
    start, order = task.release, -1.0
    for k in range(task.after, task.after_end):
        earlier = s.coalitions[s.lists[k]]
        start, order = max(start, earlier.end), max(order, earlier.order)
    return start, order


@inlined
def latest_finish(s: State, t: int) -> tuple[float, float, float]:
    """The tail and latest end that its deadline and successors give, and their lowest order."""
    task = s.tasks[t]
    tail, latest_end, order = 0.0, task.deadline, math.inf
    for k in range(task.successors, task.successors_end):
        later, duration = s.coalitions[s.lists[k]], s.tasks[s.lists[k]].duration
        if later.status != OUT:
            tail, latest_end = (
                max(tail, later.tail + duration),
                min(latest_end, later.latest_end - duration),
            )
            order = min(order, later.order)
    return tail, latest_end, order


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
        visit = s.visits[i]
        touch_visit(s, i)
        touch_route(s, visit.agent)
        visit.start = max(opens, arrival(s, i))
        start = min(start, visit.start)
        if can_work(s, s.agents[visit.agent], task):
            rate += s.agents[visit.agent].rate
            missing -= s.agents[visit.agent].rate * (last_arrival - visit.start)
        i = visit.peer
    # Rounded up, or a fast worker would fall short by the rounding of a large time.
    end = (last_arrival + max(0.0, missing) / max(rate, 1e-300)) * (1 + 3e-16)
    i = s.coalitions[t].first
    while i != NONE:
        visit = s.visits[i]
        s.routes[visit.agent].work += end - visit.start - visit.length
        visit.length, i = end - visit.start, visit.peer
    mark_backward(s, t)
    s.coalitions[t].tail = -1.0  # Its lengths have changed, so those before it must hear.
    return start, end


@inlined
def _update_start(s: State, t: int) -> bool:
    """Returns whether the task and those of its members who go home next are in time."""
    task, coalition = s.tasks[t], s.coalitions[t]
    opens, order = earliest_start(s, t)
    start, i = opens, coalition.first
    while i != NONE:
        visit = s.visits[i]
        start = max(start, arrival(s, i))
        if visit.prev != NONE:
            order = max(order, s.coalitions[s.visits[visit.prev].task].order)
        i = visit.peer
        s.scratch.work += 12
    order, end = max(start, order * (1 + 1e-15) + 1e-9), start + task.duration
    if task.workload and coalition.status == DONE:
        start, end = _share_work(s, t, opens, start)
    touch_task(s, t)
    moved = end != coalition.end or order != coalition.order
    coalition.start, coalition.end, coalition.order = start, end, order
    for k in range(task.successors, task.successors_end):
        if moved and s.coalitions[s.lists[k]].status != OUT:
            mark_forward(s, s.lists[k])
    in_time, i = end <= task.deadline + SLACK, coalition.first
    while i != NONE:
        visit = s.visits[i]
        if moved:
            mark_from(s, visit.next)
        if next_stop(s, i) == NONE:
            agent, route = s.agents[visit.agent], s.routes[visit.agent]
            touch_route(s, visit.agent)
            route.finish = departure(s, agent, route.last) + route.way_home
            in_time &= route.finish <= agent.until + SLACK
        i = visit.peer
    return in_time


@inlined
def _update_tail(s: State, t: int) -> None:
    task, coalition = s.tasks[t], s.coalitions[t]
    tail, latest_end, _ = latest_finish(s, t)
    i = coalition.first
    while i != NONE:
        a, following = s.visits[i].agent, next_stop(s, i)
        if following == NONE:
            trip, rest, latest = s.routes[a].way_home, 0.0, s.agents[a].until
        else:
            trip = s.visits[following].trip
            rest, latest = slack_from(s, following)
        tail, latest_end = max(tail, trip + rest), min(latest_end, latest - trip)
        i = s.visits[i].peer
        s.scratch.work += 12
    if tail == coalition.tail and latest_end == coalition.latest_end:
        return
    touch_task(s, t)
    coalition.tail, coalition.latest_end, i = tail, latest_end, coalition.first
    for k in range(task.after, task.after_end):
        mark_backward(s, s.lists[k])
    while i != NONE:
        mark_before(s, i)
        i = s.visits[i].peer


@step
def propagate(s: State) -> bool:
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
