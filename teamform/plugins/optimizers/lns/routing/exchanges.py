"""The classic exchanges of arcs. Each makes a task follow one of its neighbours.

Its change of distance is known at once, so most are refused without being made.
"""

import math

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.common.basics import below, uniform
from teamform.plugins.optimizers.lns.common.records import NONE
from teamform.plugins.optimizers.lns.routing.routes import gap, link, retime_route, unlink
from teamform.plugins.optimizers.lns.routing.state import State

MAX_MOVED = 400  # Tasks, so that a move's cost does not grow with the routes.
LONGEST = 25  # Of a relocated string.


@step
def move_string(s: State, first: int, last: int, prev: int, backward: bool) -> None:
    """Put the tasks from `first` to `last` after a node that is not among them."""
    while True:
        following = s.nodes[first].next
        unlink(s, first)
        link(s, first, prev)
        if first == last:
            return
        prev, first = prev if backward else first, following


@inlined
def _leads_to(s: State, u: int, v: int) -> bool:
    """Whether `v` comes soon after `u` on its route."""
    for _ in range(MAX_MOVED):
        u = s.nodes[u].next
        s.scratch.work += 2
        if u == v or u >= s.rules.ends:
            break
    return u == v


@inlined
def _in_time(s: State, u: int, v: int, trip: float) -> bool:
    """Whether `v` and the rest of its route could follow `u`."""
    pace = s.agents[s.nodes[u].route].pace
    return not s.rules.windows or s.nodes[u].end + trip * pace <= s.nodes[v].latest_start


@step
def two_opt(s: State, u: int, v: int, limit: float) -> bool:
    """Reverse the stops between two nodes of a route, so that they and their successors meet."""
    a, after_u, after_v = s.nodes[u].route, s.nodes[u].next, s.nodes[v].next
    added = gap(s, a, u, v) + gap(s, a, after_u, after_v)
    if (
        after_u == v
        or after_v == u
        or added - s.nodes[after_u].trip - s.nodes[after_v].trip > limit
    ):
        return False
    if not _leads_to(s, u, v):
        u, v = v, u
        if not _leads_to(s, u, v):
            return False
    if s.rules.windows and s.stops[v].release > s.stops[s.nodes[u].next].latest_start:
        return False
    move_string(s, s.nodes[u].next, v, u, True)
    retime_route(s, a)
    return True


@step
def exchange_tails(s: State, u: int, v: int, limit: float) -> bool:
    """Give each of two routes what follows the other's node. Also known as 2-opt*."""
    a, b, after_u, after_v = s.nodes[u].route, s.nodes[v].route, s.nodes[u].next, s.nodes[v].next
    one, other = gap(s, a, u, after_v), gap(s, b, v, after_u)
    if one + other - s.nodes[after_u].trip - s.nodes[after_v].trip > limit:
        return False
    end_a, end_b = s.rules.ends + a, s.rules.ends + b
    if not (_in_time(s, u, after_v, one) and _in_time(s, v, after_u, other)):
        return False
    if not (_leads_to(s, u, end_a) and _leads_to(s, v, end_b)):
        return False
    last_a, last_b = s.nodes[end_a].prev, s.nodes[end_b].prev
    if last_a != u:
        move_string(s, after_u, last_a, v, False)
    if last_b != v:
        move_string(s, after_v, last_b, u, False)
    retime_route(s, a)
    retime_route(s, b)
    return True


@step
def join_heads(s: State, u: int, v: int, limit: float) -> bool:
    """The other 2-opt*: one route takes both heads, and the other both tails, each turning one."""
    a, b, after_u, after_v = s.nodes[u].route, s.nodes[v].route, s.nodes[u].next, s.nodes[v].next
    added = gap(s, a, u, v) + gap(s, b, after_u, after_v)
    if added - s.nodes[after_u].trip - s.nodes[after_v].trip > limit:
        return False
    first_b, last_a = s.nodes[s.rules.tasks + b].next, s.nodes[s.rules.ends + a].prev
    if not (_leads_to(s, u, s.rules.ends + a) and _leads_to(s, s.rules.tasks + b, v)):
        return False
    if last_a != u:
        move_string(s, after_u, last_a, v, True)
    move_string(s, first_b, v, u, True)
    retime_route(s, a)
    retime_route(s, b)
    return True


@step
def relocate(s: State, first: int, prev: int, length: int, limit: float) -> bool:
    """Move a string of up to that length after a node, either way round. Also known as Or-opt."""
    a, b, last = s.nodes[first].route, s.nodes[prev].route, first
    for _ in range(length - 1):
        if s.nodes[last].next >= s.rules.tasks or s.nodes[last].next == prev:
            break
        last = s.nodes[last].next
    before, after, following = s.nodes[first].prev, s.nodes[last].next, s.nodes[prev].next
    if following == first:
        return False
    s.scratch.work += 2 * length
    saved = s.nodes[first].trip + s.nodes[after].trip + s.nodes[following].trip
    forward = gap(s, b, prev, first) + gap(s, b, last, following)
    backward = gap(s, b, prev, last) + gap(s, b, first, following)
    if gap(s, a, before, after) + min(forward, backward) - saved > limit:
        return False
    if s.rules.windows and s.nodes[prev].end > s.stops[first].latest_start:
        return False
    move_string(s, first, last, prev, backward < forward)
    retime_route(s, a)
    retime_route(s, b)
    return True


@step
def swap(s: State, u: int, v: int, limit: float) -> bool:
    """Let two tasks of different routes take each other's places."""
    one, other = s.nodes[u], s.nodes[v]
    a, b, before_u, before_v = one.route, other.route, one.prev, other.prev
    added = gap(s, a, before_u, v) + gap(s, a, v, one.next)
    added += gap(s, b, before_v, u) + gap(s, b, u, other.next)
    if added - one.trip - other.trip - s.nodes[one.next].trip - s.nodes[other.next].trip > limit:
        return False
    move_string(s, u, u, before_v, False)
    move_string(s, v, v, before_u, False)
    retime_route(s, a)
    retime_route(s, b)
    return True


@step
def exchange(s: State, limit: float) -> bool:
    """Draw an exchange, and make it unless it would add more distance than the limit."""
    t, draw = below(s, s.rules.tasks), uniform(s)
    s.scratch.work += 45
    if draw < 0.03 or not s.neighbours.shape[1]:  # Where the route begins, or which agent has it.
        other = s.rules.tasks + below(s, len(s.routes))
        if s.nodes[t].route != NONE and uniform(s) < 0.5:
            other = s.rules.tasks + s.nodes[t].route
        limit = math.inf if draw < 0.002 else limit
    else:
        other = s.neighbours[t, below(s, min(8, s.neighbours.shape[1]))]
    a, b, kind = s.nodes[t].route, s.nodes[other].route, uniform(s)
    if a == NONE or b == NONE:
        return False
    if kind < 0.4:
        return relocate(s, t, other, 1 + int(LONGEST * uniform(s) ** 2), limit)
    if a == b:
        if kind < 0.7 and other < s.rules.tasks:
            t, other = s.nodes[t].prev, s.nodes[other].prev
        return two_opt(s, other, t, limit)
    if kind < 0.5 and s.nodes[other].next < s.rules.tasks:
        return swap(s, t, s.nodes[other].next, limit)
    if kind > 0.75 and not s.rules.windows:
        return join_heads(s, other, t, limit)
    return exchange_tails(s, other, s.nodes[t].prev, limit)
