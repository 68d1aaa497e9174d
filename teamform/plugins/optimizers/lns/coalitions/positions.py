"""Finding the agents that could serve a task, and the positions in their routes where it fits."""

import math
from typing import Any

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.coalitions.state import IDLE_TIME, ROUTE_ENDS, State
from teamform.plugins.optimizers.lns.coalitions.timing import (
    arrival,
    departure,
    earliest_start,
    latest_finish,
    slack_from,
)
from teamform.plugins.optimizers.lns.coalitions.visits import site_after
from teamform.plugins.optimizers.lns.common.basics import below, new_stamp, travel, uniform
from teamform.plugins.optimizers.lns.common.records import NONE, SLACK
from teamform.plugins.optimizers.lns.common.terms import BUSIEST, FINISHES


@inlined
def is_open(s: State, a: int) -> bool:
    """Whether an agent may join one more coalition."""
    last = s.routes[a].last
    return bool(s.rules.timed) or last == NONE or not s.visits[last].whole


@inlined
def _holding(s: State, a: int, capability: int) -> float:
    services = s.offers.shape[1]
    if capability < services:
        return 1.0 * s.offers[s.agents[a].kind, capability]
    return s.left[a, capability - services]


@step
def _spare(s: State, position: Any, r: int) -> float:
    """What the position's agent has of a resource, less what its stop is already using."""
    capability = s.offers.shape[1] + r
    amount = s.left[position.agent, r]
    i = position.prev if position.shared and not s.capabilities[capability].spent else NONE
    while i != NONE:
        visit = s.visits[i]
        task = s.tasks[visit.task]
        for j in range(task.resources, task.needs_end):
            if s.needs[j].capability == capability:
                amount -= s.contributions[i, j - task.resources]
        if visit.service != NONE:
            amount -= s.claims[visit.service, r]
        i = visit.prev if visit.shared else NONE
    return amount


@step
def _limit_residual(s: State, task: Any, g: int) -> bool:
    """Cut what a position offers to what overlap and claims allow. Returns whether any is left."""
    position, some = s.positions[g], False
    for j in range(task.needs_end - task.needs):
        c = s.needs[task.needs + j].capability
        if task.needs + j >= task.resources:
            s.residual[g, j] = _spare(s, position, s.capabilities[c].resource)
        elif not s.capabilities[c].claimed:
            s.residual[g, j] *= not position.shared
        elif not task.workload:
            for r in range(s.left.shape[1]):
                s.residual[g, j] *= s.claims[c, r] <= _spare(s, position, r) + SLACK
        some |= s.residual[g, j] > SLACK
    return some


@inlined
def _describe(s: State, task: Any, a: int, prev: int, following: int, shared: bool) -> bool:
    """Begin the next position's record. Returns whether it is of any use."""
    g = s.scratch.positions
    position = s.positions[g]
    position.agent, position.prev, position.next, position.shared = a, prev, following, shared
    for j in range(task.needs_end - task.needs):
        s.residual[g, j] = _holding(s, a, s.needs[task.needs + j].capability)
    s.scratch.work += 10 + 3 * (task.needs_end - task.needs)
    if s.rules.overlap and not _limit_residual(s, task, g):
        return bool(s.rules.networked) or s.agent_marks[a].assigned == s.scratch.search
    return True


@inlined
def _base_price(s: State, task: Any, a: int, detour: float) -> float:
    agent, route, settings = s.agents[a], s.routes[a], s.settings
    load = detour + settings.duration_share * task.duration + 1e-3 if s.rules.timed else 1.0
    price = settings.cost_price * agent.cost + settings.load_price * agent.value * load
    price += (settings.travel_price + settings.distance_price / agent.pace) * detour
    if settings.busy_price:
        busy = agent.prior_busy + route.work + route.trips + route.way_home
        overrun = busy + detour + task.duration - s.sums[BUSIEST] + settings.margin
        price += settings.busy_price * max(0.0, overrun)
    if not (route.size or agent.used):
        price += settings.agent_price
    if s.agent_marks[a].previous != s.scratch.search:
        price += settings.change_price
    return (price + 1e-12) * (1 + s.scratch.noise * uniform(s))


@inlined
def _can_share(s: State, task: Any, prev: int) -> bool:
    if prev == NONE or s.visits[prev].whole or task.workload:
        return False
    other = s.tasks[s.visits[prev].task]
    return task.site == task.end_site == other.site == other.end_site


@inlined
def _fit(s: State, task: Any, a: int, prev: int, following: int, shared: bool) -> float:
    """Time the next position. Returns the travel that it adds."""
    agent, position = s.agents[a], s.positions[s.scratch.positions]
    here = site_after(s, agent, prev)
    trip = travel(s, agent, here, task.site)
    ready = arrival(s, prev) if shared else departure(s, agent, prev) + trip
    here = here if task.end_site == NONE else task.end_site
    if following == NONE:
        onward, tail, latest_end = travel(s, agent, here, agent.end_site), 0.0, agent.until
        saved = agent.way_home if prev == NONE else s.routes[a].way_home
        # Waiting for the task to open is no delay, or an agent that fell behind would stay idle.
        idle_until = max(s.routes[a].finish, s.scratch.opens) if s.weights[FINISHES] else math.inf
    else:
        visit = s.visits[following]
        onward, saved = travel(s, agent, here, s.tasks[visit.task].site), visit.trip
        tail, latest_end = slack_from(s, following)
        idle_until = s.coalitions[visit.task].end - visit.length
        if s.settings.reach == IDLE_TIME:
            latest_end = idle_until
    position.ready, position.tail = max(ready, s.scratch.opens), onward + tail
    position.latest_end = min(
        latest_end - onward, s.scratch.horizon - position.tail, s.scratch.latest
    )
    position.idle_until = idle_until - onward
    return max(0.0, trip + onward - saved)


@inlined
def _add_position(
    s: State, task: Any, a: int, prev: int, following: int, shared: bool, until: float
) -> float:
    """List a position if the task fits it. Returns the start before which earlier ones serve."""
    position, detour = s.positions[s.scratch.positions], _fit(s, task, a, prev, following, shared)
    fits = position.ready < until and position.ready + task.duration <= position.latest_end + SLACK
    if not (fits and _describe(s, task, a, prev, following, shared)):
        return until
    position.detour, position.base = detour, _base_price(s, task, a, detour)
    position.until = until
    s.scratch.positions += 1
    return position.ready


@step
def _add_timed_positions(s: State, task: Any, a: int, bounds: tuple[float, float, float]) -> None:
    """Walk a route backward. At any start, the position is the last that the agent can reach."""
    after, before, tail = bounds
    scratch = s.scratch
    following, prev, until = NONE, s.routes[a].last, math.inf
    while until > scratch.opens and scratch.positions < len(s.positions) - 1:
        scratch.work += 22
        # Whatever waits for a successor has a higher order than it, and a shorter tail.
        earlier = s.coalitions[s.visits[max(prev, 0)].task]
        waits = earlier.order >= before and (earlier.tail <= tail or s.rules.overlap)
        usable = prev == NONE or not (waits or earlier.start > scratch.latest + SLACK)
        if s.rules.overlap and following != NONE and s.visits[following].shared:
            usable = False
        if usable:
            until = _add_position(s, task, a, prev, following, False, until)
            if s.rules.overlap and _can_share(s, task, prev):
                until = _add_position(s, task, a, prev, following, True, until)
        if prev == NONE or earlier.order <= after or s.settings.reach == ROUTE_ENDS:
            break
        following, prev = prev, s.visits[prev].prev


@step
def _consider(s: State, task: Any, a: int, bounds: tuple[float, float, float]) -> bool:
    """Add an agent's positions, unless that is done. Returns whether it has any."""
    mark, scratch = s.agent_marks[a], s.scratch
    if mark.seen != scratch.search:
        mark.seen, count, last = scratch.search, scratch.positions, s.routes[a].last
        if s.rules.timed:
            _add_timed_positions(s, task, a, bounds)
        elif (
            count < len(s.positions)
            and is_open(s, a)
            and _describe(s, task, a, last, NONE, last != NONE)
        ):
            s.positions[count].base = _base_price(s, task, a, 0.0)
            scratch.positions += 1
        mark.free = scratch.positions > count
    return bool(mark.free)


@inlined
def _helps(s: State, task: Any, a: int) -> bool:
    for j in range(task.needs, task.needs_end):
        if _holding(s, a, s.needs[j].capability) > SLACK:
            return True
    return False


@step
def _sample_holders(s: State, task: Any, need: Any, bounds: tuple[float, float, float]) -> None:
    """Consider holders of a capability, from a random one on, until there is a choice."""
    capability = s.capabilities[need.capability]
    count = capability.holders_end - capability.holders
    k, found, total = below(s, count), 0, 0.0
    for _ in range(count):
        k = k + 1 if k + 1 < count else 0
        a = s.lists[capability.holders + k]
        s.scratch.work += 5
        if is_open(s, a) and _consider(s, task, a, bounds):
            found, total = found + 1, total + _holding(s, a, need.capability)
            if found >= s.settings.quota and total >= 2 * need.amount:
                return
    if not s.rules.timed and task.forbid == task.forbid_end and not s.rules.overlap:
        s.supply[need.capability] = total


@step
def _spread(s: State, task: Any, bounds: tuple[float, float, float]) -> None:
    """Consider the agents around the manager or one candidate, since relays need not be holders."""
    if task.manager == NONE and not s.scratch.positions:
        return
    root = (
        task.manager if task.manager != NONE else s.positions[below(s, s.scratch.positions)].agent
    )
    stamp, done, count = new_stamp(s), 0, 1
    s.frontier[0], s.agent_marks[root].priced = root, stamp
    while done < count:
        agent = s.agents[s.frontier[done]]
        done += 1
        for k in range(agent.links, agent.links_end):
            a = s.lists[k]
            s.scratch.work += 4
            if s.agent_marks[a].priced != stamp and _consider(s, task, a, bounds):
                s.frontier[count], s.agent_marks[a].priced = a, stamp
                count += 1
                if count > 8 * (s.settings.quota + task.slots):
                    return


@step
def gather(s: State, t: int) -> bool:
    """List the positions for a task. Returns False if it is already clear that they are too few."""
    task, scratch = s.tasks[t], s.scratch
    for j in range(task.needs, task.needs_end):
        if s.needs[j].amount > s.supply[s.needs[j].capability] + SLACK:
            return False
    scratch.search, scratch.positions = new_stamp(s), 0
    scratch.opens, after = earliest_start(s, t)
    tail, latest_end, before = latest_finish(s, t)
    scratch.latest, bounds = min(latest_end, scratch.horizon - tail), (after, before, tail)
    for k in range(task.forbid, task.forbid_end):
        s.agent_marks[s.lists[k]].seen, s.agent_marks[s.lists[k]].free = scratch.search, False
    for k in range(task.previous, task.previous_end):
        s.agent_marks[s.lists[k]].previous = scratch.search
    for k in range(task.assign, task.assign_end):
        s.agent_marks[s.lists[k]].assigned = scratch.search
        if not _consider(s, task, s.lists[k], bounds):
            return False
    for k in range(task.previous, task.previous_end):
        _consider(s, task, s.lists[k], bounds)
    for k in range(scratch.nearby):
        if is_open(s, s.nearby[k]) and (s.rules.networked or _helps(s, task, s.nearby[k])):
            _consider(s, task, s.nearby[k], bounds)
    scratch.work += 60 + 6 * scratch.nearby + task.forbid_end - task.forbid
    if not scratch.all_nearby:
        for j in range(task.needs, task.needs_end):
            _sample_holders(s, task, s.needs[j], bounds)
        if s.rules.networked:
            _spread(s, task, bounds)
    return scratch.positions >= task.slots
