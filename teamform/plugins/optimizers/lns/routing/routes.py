"""Changing routes. Every change is logged, so that a move is undone in the time that it took."""

import math

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.common.basics import new_stamp, trip_length
from teamform.plugins.optimizers.lns.common.records import NONE
from teamform.plugins.optimizers.lns.routing.state import State


@inlined
def log_node(s: State, v: int) -> None:
    scratch = s.scratch
    if s.marks[v].logged != scratch.move:
        s.marks[v].logged = scratch.move
        s.logged_nodes[scratch.nodes], s.old_nodes[scratch.nodes] = v, s.nodes[v]
        scratch.nodes += 1


@inlined
def log_route(s: State, a: int) -> None:
    scratch = s.scratch
    if s.route_marks[a].logged != scratch.move:
        s.route_marks[a].logged = scratch.move
        s.logged_routes[scratch.routes], s.old_routes[scratch.routes] = a, s.routes[a]
        for r in range(s.left.shape[1]):
            s.old_left[scratch.routes, r] = s.left[a, r]
        scratch.routes += 1


@inlined
def begin_move(s: State) -> None:
    scratch = s.scratch
    scratch.move, scratch.nodes, scratch.routes = new_stamp(s), 0, 0
    scratch.gaps, scratch.detour = 0, 0.0


@step
def undo(s: State) -> None:
    for k in range(s.scratch.nodes):
        s.nodes[s.logged_nodes[k]] = s.old_nodes[k]
    for k in range(s.scratch.routes):
        s.routes[s.logged_routes[k]] = s.old_routes[k]
        for r in range(s.left.shape[1]):
            s.left[s.logged_routes[k], r] = s.old_left[k, r]
    s.scratch.work += 4 * s.scratch.nodes


@inlined
def gap(s: State, a: int, u: int, v: int) -> float:
    """The distance from one node to another, for an agent."""
    return trip_length(s, s.agents[a].table, s.stops[u].end_site, s.stops[v].site)


@inlined
def _join(s: State, a: int, u: int, v: int) -> None:
    log_node(s, u)
    log_node(s, v)
    node, agent = s.nodes[v], s.agents[a]
    s.nodes[u].next, node.prev = v, u
    trip = gap(s, a, u, v) if s.routes[a].size else agent.way_home / agent.pace
    s.routes[a].distance += trip - node.trip
    s.scratch.detour += trip - node.trip
    node.trip = trip


@inlined
def _count(s: State, a: int, t: int, sign: int) -> None:
    """Add a task to a route's totals, or with a sign of -1 take it away."""
    route, stop = s.routes[a], s.stops[t]
    log_route(s, a)
    route.size += sign
    route.required += sign * stop.required
    route.work += sign * stop.duration
    route.utility += sign * stop.utility
    if not s.may_serve[stop.kind, s.kinds[a]]:
        route.misfits += sign
    if stop.previous != NONE:
        route.changes += -sign if stop.previous == a else sign
    if stop.driven:
        route.carried += sign * trip_length(s, s.agents[a].table, stop.site, stop.end_site)
    for r in range(s.left.shape[1]):
        s.left[a, r] -= sign * s.demands[t, r]
    s.scratch.work += 25


@step
def link(s: State, t: int, prev: int) -> None:
    """Put a task after a node. Times are stale until `retime`."""
    a, following = s.nodes[prev].route, s.nodes[prev].next
    _count(s, a, t, 1)
    _join(s, a, prev, t)
    _join(s, a, t, following)
    s.nodes[t].route, s.nodes[t].end, s.nodes[t].latest_start = a, math.nan, math.nan


@step
def unlink(s: State, t: int) -> None:
    node = s.nodes[t]
    log_node(s, t)
    _count(s, node.route, t, -1)
    _join(s, node.route, node.prev, node.next)
    s.routes[node.route].distance -= node.trip
    s.scratch.detour -= node.trip
    node.route, node.trip = NONE, 0.0


@step
def retime(s: State, first: int, last: int) -> None:
    """Update times from the nodes on both sides of a change, for as far as they differ."""
    if not s.rules.windows:
        return
    pace, paces, count = s.agents[s.nodes[first].route].pace, s.settings.margin > 0, 0
    v, time, within = s.nodes[first].next, s.nodes[first].end, True
    while True:
        node, stop = s.nodes[v], s.stops[v]
        time, within = (
            max(stop.release, time + node.trip * pace) + stop.duration,
            within and v != last,
        )
        if time == node.end and not within:
            break
        log_node(s, v)
        node.end, count = time, count + 1
        if v >= s.rules.tasks:
            break
        v = node.next
    later, within = s.nodes[last], True
    while True:
        v = later.prev
        node, stop = s.nodes[v], s.stops[v]
        lead, within = stop.duration + later.trip * pace, within and v != first
        latest = min(stop.latest_start, later.latest_start - lead)
        latest, tail = (
            latest if latest >= stop.release else -math.inf,
            later.tail + lead if paces else 0.0,
        )
        if latest == node.latest_start and tail == node.tail and not within:
            break
        log_node(s, v)
        node.latest_start, node.tail, later, count = latest, tail, node, count + 1
        if v >= s.rules.tasks:
            break
    s.scratch.work += 10 + 6 * count


@inlined
def retime_route(s: State, a: int) -> None:
    retime(s, s.rules.tasks + a, s.rules.ends + a)


@inlined
def finish_of(s: State, a: int) -> float:
    """When the agent would be done, whether or not it is used."""
    if s.rules.windows:
        return s.nodes[s.rules.ends + a].end
    return s.agents[a].available + s.routes[a].distance * s.agents[a].pace + s.routes[a].work
