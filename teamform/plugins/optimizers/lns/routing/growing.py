"""Nearest neighbour: agents take turns to add the task that comes soonest for its worth.

On long routes this is far quicker than inserting, and where not all fit it finds the dense parts.
"""

import math

from teamform.core.parts import step
from teamform.plugins.optimizers.lns.common.basics import pop, push
from teamform.plugins.optimizers.lns.common.records import NONE, SLACK
from teamform.plugins.optimizers.lns.routing.insertion import make_offer
from teamform.plugins.optimizers.lns.routing.routes import gap, link, retime_route
from teamform.plugins.optimizers.lns.routing.state import State


@step
def _consider(s: State, t: int, last: int) -> None:
    scratch, stop, a = s.scratch, s.stops[t], s.nodes[last].route
    agent, free = s.agents[a], s.nodes[last].end
    start = max(stop.release, free + gap(s, a, last, t) * agent.pace)
    # An optional task is measured against a typical one, whose priority is 1.
    price = (start - free + (0.0 if stop.required else stop.duration)) / stop.priority
    scratch.work += 8
    if price < scratch.price and start <= stop.latest_start:
        home = start + stop.duration + gap(s, a, t, s.rules.ends + a) * agent.pace
        make_offer(s, t, a)
        if home <= agent.until + SLACK and s.offers[a].base < math.inf:
            scratch.price, scratch.position, scratch.added = price, t, start + stop.duration


@step
def _extend(s: State, a: int) -> bool:
    """Returns whether any task was left that the agent could add."""
    scratch, last = s.scratch, s.nodes[s.rules.ends + a].prev
    scratch.price = math.inf
    if last < s.rules.tasks:
        for t in s.neighbours[last]:
            if s.nodes[t].route == NONE:
                _consider(s, t, last)
    if scratch.price == math.inf:
        for t in range(s.rules.tasks):
            if s.nodes[t].route == NONE:
                _consider(s, t, last)
    if scratch.price == math.inf:
        return False
    link(s, scratch.position, last)
    s.nodes[scratch.position].end = scratch.added
    return True


@step
def grow(s: State) -> None:
    """From empty routes. The agent that is free first has the next turn."""
    s.queue[0].item = 0
    for a in range(len(s.routes)):
        push(s.queue, s.agents[a].available, a)
    while s.queue[0].item:
        a = pop(s.queue)
        if _extend(s, a):
            push(s.queue, s.scratch.added, a)
        else:
            retime_route(s, a)
