"""Finding the agents that could serve a task, and the gaps in their routes where it fits."""

import math
from typing import Any

from teamform.plugins.optimizers.lns.kernels.basics import below, new_stamp, travel, uniform
from teamform.plugins.optimizers.lns.kernels.compiling import inlined, step
from teamform.plugins.optimizers.lns.kernels.routes import site_after
from teamform.plugins.optimizers.lns.kernels.state import (
    IDLE_TIME,
    NONE,
    ROUTE_ENDS,
    SLACK,
    State,
)
from teamform.plugins.optimizers.lns.kernels.timing import (
    arrival,
    closing,
    departure,
    leeway,
    opening,
)


@inlined
def is_open(s: State, a: int) -> bool:
    """Whether an agent may join one more coalition."""
    last = s.routes[a].last
    return bool(s.rules.timed) or last == NONE or not s.stays[last].whole


@inlined
def _holding(s: State, a: int, capability: int) -> float:
    services = s.offers.shape[1]
    if capability < services:
        return 1.0 * s.offers[s.agents[a].kind, capability]
    return s.left[a, capability - services]


@step
def _spare(s: State, gap: Any, r: int) -> float:
    """What the gap's agent has of a resource, less what the visit that it would share is using."""
    capability = s.offers.shape[1] + r
    amount = s.left[gap.agent, r]
    i = gap.prev if gap.shared and not s.capabilities[capability].spent else NONE
    while i != NONE:
        stay = s.stays[i]
        task = s.tasks[stay.task]
        for j in range(task.resources, task.needs_end):
            if s.needs[j].capability == capability:
                amount -= s.gifts[i, j - task.resources]
        if stay.service != NONE:
            amount -= s.claims[stay.service, r]
        i = stay.prev if stay.shared else NONE
    return amount


@step
def _limit_room(s: State, task: Any, g: int) -> bool:
    """Cut what a gap offers to what overlap and claims allow. Returns whether any is left."""
    gap, some = s.gaps[g], False
    for j in range(task.needs_end - task.needs):
        c = s.needs[task.needs + j].capability
        if task.needs + j >= task.resources:
            s.room[g, j] = _spare(s, gap, s.capabilities[c].resource)
        elif not s.capabilities[c].claimed:
            s.room[g, j] *= not gap.shared
        elif not task.workload:
            for r in range(s.left.shape[1]):
                s.room[g, j] *= s.claims[c, r] <= _spare(s, gap, r) + SLACK
        some |= s.room[g, j] > SLACK
    return some


@inlined
def _describe(s: State, task: Any, a: int, prev: int, following: int, shared: bool) -> bool:
    """Begin the next gap's record. Returns whether it is of any use."""
    g = s.scratch.gaps
    gap = s.gaps[g]
    gap.agent, gap.prev, gap.next, gap.shared = a, prev, following, shared
    for j in range(task.needs_end - task.needs):
        s.room[g, j] = _holding(s, a, s.needs[task.needs + j].capability)
    s.scratch.work += 10 + 3 * (task.needs_end - task.needs)
    if s.rules.overlap and not _limit_room(s, task, g):
        return bool(s.rules.networked) or s.agent_marks[a].assigned == s.scratch.search
    return True


@inlined
def _base_price(s: State, a: int, load: float) -> float:
    agent, settings = s.agents[a], s.settings
    price = settings.cost_weight * agent.cost + settings.load_price * agent.value * load
    if s.agent_marks[a].previous != s.scratch.search:
        price += settings.change_price
    return (price + 1e-12) * (1 + s.scratch.noise * uniform(s))


@inlined
def _can_share(s: State, task: Any, prev: int) -> bool:
    if prev == NONE or s.stays[prev].whole or task.workload:
        return False
    other = s.tasks[s.stays[prev].task]
    return task.site == task.end_site == other.site == other.end_site


@inlined
def _fit(s: State, task: Any, a: int, prev: int, following: int, shared: bool) -> float:
    """Time the next gap. Returns the travel that it adds."""
    agent, gap, here = s.agents[a], s.gaps[s.scratch.gaps], site_after(s, s.agents[a], prev)
    trip = travel(s, agent, here, task.site)
    ready = arrival(s, prev) if shared else departure(s, agent, prev) + trip
    here = here if task.end_site == NONE else task.end_site
    if following == NONE:
        onward, tail, due = travel(s, agent, here, agent.end_site), 0.0, agent.until
        saved = 0.0 if prev == NONE else s.routes[a].way_home
        idle_until = math.inf if s.settings.finish_weight == 0 else s.routes[a].finish
    else:
        stay = s.stays[following]
        onward, saved = travel(s, agent, here, s.tasks[stay.task].site), stay.trip
        tail, due = leeway(s, following)
        idle_until = s.coalitions[stay.task].end - stay.length
        if s.settings.reach == IDLE_TIME:
            due = idle_until
    gap.ready, gap.tail = max(ready, s.scratch.opens), onward + tail
    gap.due = min(due - onward, s.scratch.horizon - gap.tail, s.scratch.latest)
    gap.idle_until = idle_until - onward
    return max(0.0, trip + onward - saved)


@step
def _add_timed_gaps(s: State, task: Any, a: int, bounds: tuple[float, float, float]) -> None:
    """Walk a route backward. At any start, the agent's gap is the last that it can come from."""
    after, before, tail = bounds
    scratch = s.scratch
    following, prev, until = NONE, s.routes[a].last, math.inf
    while until > scratch.opens and scratch.gaps < len(s.gaps) - 1:
        scratch.work += 22
        # Whatever waits for a successor has a higher order than it, and a shorter tail.
        earlier = s.coalitions[s.stays[max(prev, 0)].task]
        waits = earlier.order >= before and (earlier.tail <= tail or s.rules.overlap)
        usable = prev == NONE or not (waits or earlier.start > scratch.latest + SLACK)
        if s.rules.overlap and following != NONE and s.stays[following].shared:
            usable = False
        for shared in range(1 + (s.rules.overlap and _can_share(s, task, prev)) if usable else 0):
            detour, gap = _fit(s, task, a, prev, following, shared > 0), s.gaps[scratch.gaps]
            fits = gap.ready < until and gap.ready + task.duration <= gap.due + SLACK
            if fits and _describe(s, task, a, prev, following, shared > 0):
                gap.base = _base_price(
                    s, a, detour + s.settings.duration_share * task.duration + 1e-3
                )
                gap.until, until = until, gap.ready
                scratch.gaps += 1
        if prev == NONE or earlier.order <= after or s.settings.reach == ROUTE_ENDS:
            break
        following, prev = prev, s.stays[prev].prev


@step
def _consider(s: State, task: Any, a: int, bounds: tuple[float, float, float]) -> bool:
    """Add an agent's gaps, unless that is done. Returns whether it has any."""
    mark, scratch = s.agent_marks[a], s.scratch
    if mark.seen != scratch.search:
        mark.seen, count, last = scratch.search, scratch.gaps, s.routes[a].last
        if s.rules.timed:
            _add_timed_gaps(s, task, a, bounds)
        elif (
            count < len(s.gaps)
            and is_open(s, a)
            and _describe(s, task, a, last, NONE, last != NONE)
        ):
            s.gaps[count].base = _base_price(s, a, 1.0)
            scratch.gaps += 1
        mark.free = scratch.gaps > count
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
    if task.manager == NONE and not s.scratch.gaps:
        return
    root = task.manager if task.manager != NONE else s.gaps[below(s, s.scratch.gaps)].agent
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
    """List the gaps for a task. Returns False if it is already clear that they are too few."""
    task, scratch = s.tasks[t], s.scratch
    for j in range(task.needs, task.needs_end):
        if s.needs[j].amount > s.supply[s.needs[j].capability] + SLACK:
            return False
    scratch.search, scratch.gaps = new_stamp(s), 0
    scratch.opens, after = opening(s, t)
    tail, due, before = closing(s, t)
    scratch.latest, bounds = min(due, scratch.horizon - tail), (after, before, tail)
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
    for k in range(scratch.crew):
        if is_open(s, s.crew[k]) and (s.rules.networked or _helps(s, task, s.crew[k])):
            _consider(s, task, s.crew[k], bounds)
    scratch.work += 60 + 6 * scratch.crew + task.forbid_end - task.forbid
    if not scratch.whole_crew:
        for j in range(task.needs, task.needs_end):
            _sample_holders(s, task, s.needs[j], bounds)
        if s.rules.networked:
            _spread(s, task, bounds)
    return scratch.gaps >= task.slots
