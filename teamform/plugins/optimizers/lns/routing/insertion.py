"""Inserting a task where it is cheapest: by its neighbours, in new gaps, or at a route's ends."""

import math

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.common.basics import below, new_stamp, uniform
from teamform.plugins.optimizers.lns.common.records import NONE, SLACK
from teamform.plugins.optimizers.lns.common.terms import (
    AGENTS,
    BUSIEST,
    COST,
    DISTANCE,
    TASKS,
    TRAVEL_TIME,
    UTILITY,
)
from teamform.plugins.optimizers.lns.routing.routes import finish_of, gap, link, retime
from teamform.plugins.optimizers.lns.routing.state import State

# Where to look: at the likely positions, then anywhere if need be, or first at an empty route.
LIKELY, ANYWHERE, NEW_ROUTE = range(3)
BLINKING = 0.01  # The chance that a position is overlooked, so that the same ruin may mend anew.
MAX_SCAN = 3_000  # Positions, where none of the likely ones will do.


@step
def make_offer(s: State, t: int, a: int) -> None:
    offer, agent, route, stop, settings = (
        s.offers[a],
        s.agents[a],
        s.routes[a],
        s.stops[t],
        s.settings,
    )
    offer.stamp, offer.base = s.scratch.search, math.inf
    s.scratch.work += 10
    if not s.may_serve[stop.kind, s.kinds[a]]:
        return
    for r in range(s.left.shape[1]):
        if s.demands[t, r] > s.left[a, r] + SLACK:
            return
    load = settings.load_price * agent.value
    offer.slope = (load + settings.travel_price) * agent.pace + settings.distance_price + 1e-9
    offer.base = settings.cost_price * agent.cost + load * settings.duration_share * stop.duration
    if not (route.size or agent.used):
        offer.base += settings.agent_price
    if stop.previous != a:
        offer.base += settings.change_price
    offer.finish = finish_of(s, a)
    offer.busy = agent.prior_busy + route.work + route.distance * agent.pace


@inlined
def _try(s: State, t: int, prev: int) -> None:
    """Price the position after a node, and keep it if it is the cheapest so far."""
    scratch, settings, node, stop = s.scratch, s.settings, s.nodes[prev], s.stops[t]
    a, following = node.route, s.nodes[node.next]
    scratch.work += 4
    if s.marks[prev].tried == scratch.search:
        return
    s.marks[prev].tried = scratch.search
    if s.rules.windows and max(node.end, stop.release) + stop.duration > min(
        following.latest_start, stop.latest_start + stop.duration
    ):
        return
    offer, agent = s.offers[a], s.agents[a]
    if offer.stamp != scratch.search:
        make_offer(s, t, a)
    if offer.base >= scratch.price:
        return
    scratch.work += 9
    way_in, way_on = gap(s, a, prev, t), gap(s, a, t, node.next)
    detour = way_in + way_on - following.trip
    price = offer.base + offer.slope * detour
    if price >= scratch.price:
        return
    added = detour * agent.pace + stop.duration
    finish = offer.finish + added
    if s.rules.windows:
        start = max(stop.release, node.end + way_in * agent.pace)
        arrival = start + stop.duration + way_on * agent.pace
        if start > stop.latest_start or arrival > following.latest_start:
            return
        finish = max(offer.finish, arrival + following.tail)
        delay = arrival - following.end + s.stops[node.next].duration
        price += settings.push_price * max(0.0, delay)
    elif finish > agent.until + SLACK:
        price += scratch.penalty * (finish - max(offer.finish, agent.until))
    price += settings.overrun_price * max(0.0, finish - scratch.goal)
    price += settings.busy_price * max(0.0, offer.busy + added + settings.margin - s.sums[BUSIEST])
    if price < scratch.price and uniform(s) >= scratch.blinking:
        scratch.price, scratch.position, scratch.added = price, prev, detour


@step
def _try_all(s: State, t: int, count: int) -> None:
    """The positions after the first nodes of `State.candidates`."""
    for k in range(count):
        _try(s, t, s.candidates[k])


@step
def _try_likely(s: State, t: int) -> int:
    """Returns how many of its neighbours are done."""
    candidates, count, found = s.candidates, 0, 0
    for k in range(s.neighbours.shape[1]):
        node = s.nodes[s.neighbours[t, k]]
        if node.route != NONE:
            candidates[count], candidates[count + 1] = s.neighbours[t, k], node.prev
            count, found = count + 2, found + 1
            if found == s.settings.nearest:
                break
    s.scratch.work += 20 + 2 * k
    for k in range(s.scratch.gaps):
        candidates[count] = s.gaps[k]
        count += s.nodes[s.gaps[k]].route != NONE
    for k in range(s.homes.shape[1] + 2):
        a = s.homes[t, k] if k < s.homes.shape[1] else below(s, len(s.routes))
        if k == 0 and s.stops[t].previous != NONE:
            a = s.stops[t].previous
        candidates[count], candidates[count + 1] = s.rules.tasks + a, s.nodes[s.rules.ends + a].prev
        count += 2
    _try_all(s, t, count)
    return found


@step
def _scan(s: State, t: int) -> None:
    """Try whole routes, from a random one on."""
    a, count = below(s, len(s.routes)), 0
    for _ in range(min(len(s.routes), MAX_SCAN)):
        a = a + 1 if a + 1 < len(s.routes) else 0
        make_offer(s, t, a)
        v = s.rules.tasks + a
        while v < s.rules.ends and count < MAX_SCAN and s.offers[a].base < math.inf:
            s.candidates[count], v, count = v, s.nodes[v].next, count + 1
    _try_all(s, t, count)


@inlined
def _pays(s: State, t: int) -> bool:
    """Whether the cheapest position gains on the first level. Later tasks may share its trips."""
    level, stop, a = s.levels[1], s.stops[t], s.nodes[s.scratch.position].route
    agent, offer = s.agents[a], s.offers[a]
    worth = level[UTILITY] * (stop.utility - agent.cost) + level[TASKS] + level[COST] * agent.cost
    shared = -(level[DISTANCE] + level[TRAVEL_TIME] * agent.pace) * s.scratch.added
    if not (s.routes[a].size or agent.used):
        shared -= level[AGENTS]
    finish = offer.finish + s.scratch.added * agent.pace + stop.duration
    if finish > agent.until + SLACK and not s.rules.windows:
        worth -= s.scratch.penalty * (finish - max(offer.finish, agent.until))
    return stop.required or worth >= shared / s.scratch.boldness


@inlined
def note_gap(s: State, v: int) -> None:
    if s.scratch.gaps < len(s.gaps):
        s.gaps[s.scratch.gaps] = v
        s.scratch.gaps += 1


@step
def find_position(s: State, t: int, where: int) -> bool:
    """Leave the cheapest position in the scratch record. Returns whether one fits and pays."""
    scratch = s.scratch
    scratch.search, scratch.price = new_stamp(s), math.inf
    if where == NEW_ROUTE:
        a = below(s, len(s.routes))
        if not s.routes[a].size:
            s.candidates[0] = s.rules.tasks + a
            _try_all(s, t, 1)
    if scratch.price == math.inf:
        found = _try_likely(s, t)
        if where == ANYWHERE and (scratch.price == math.inf or found < 2):
            _scan(s, t)
    return scratch.price < math.inf and _pays(s, t)


@step
def insert(s: State, t: int) -> None:
    """At the position that was found."""
    link(s, t, s.scratch.position)
    retime(s, s.scratch.position, s.nodes[t].next)
    note_gap(s, t)
