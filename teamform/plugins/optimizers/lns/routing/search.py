"""The kernel of plain routing, which runs a slice of any of its passes."""

from teamform.core.parts import by_reference, inlined, kernel, step
from teamform.plugins.optimizers.lns.common.records import NONE
from teamform.plugins.optimizers.lns.common.terms import draw_allowance, is_on_target
from teamform.plugins.optimizers.lns.routing.exchanges import exchange
from teamform.plugins.optimizers.lns.routing.growing import grow
from teamform.plugins.optimizers.lns.routing.insertion import (
    ANYWHERE,
    BLINKING,
    find_position,
    insert,
)
from teamform.plugins.optimizers.lns.routing.routes import (
    begin_move,
    link,
    log_node,
    retime_route,
    undo,
    unlink,
)
from teamform.plugins.optimizers.lns.routing.scoring import has_overtime, judge, score_afresh
from teamform.plugins.optimizers.lns.routing.state import OVERTIME, State
from teamform.plugins.optimizers.lns.routing.strings import recreate, ruin

RELINK, GROW, FILL, ANNEAL = range(4)
PENALTY_STEP, PENALTY_PERIOD = 1.05, 50  # The penalty changes by that factor, every so many moves.


@step
def _load(s: State) -> None:
    """Make the plan whose successors are in `sequence` the working one."""
    begin_move(s)
    for t in range(s.rules.tasks):
        if s.nodes[t].route != NONE:
            unlink(s, t)
    for a in range(len(s.routes)):
        prev, route = s.rules.tasks + a, s.routes[a]
        route.work = route.utility = route.carried = 0.0  # Free of the rounding that has gathered.
        route.distance = s.nodes[s.rules.ends + a].trip
        while s.sequence[prev] < s.rules.tasks:
            link(s, s.sequence[prev], prev)
            prev = s.sequence[prev]
        retime_route(s, a)
    for v in range(s.rules.ends):  # The best plan may be another worker's.
        log_node(s, v)
    score_afresh(s)


@step
def _fill(s: State, until: int) -> bool:
    scratch = s.scratch
    scratch.blinking, scratch.boldness, scratch.goal = 0.0, 1.0, 0.0
    begin_move(s)
    while scratch.cursor < s.rules.tasks and scratch.work < until:
        t, scratch.gaps = s.sequence[scratch.cursor], 0
        scratch.cursor += 1
        if s.nodes[t].route == NONE and find_position(s, t, ANYWHERE):
            insert(s, t)
    score_afresh(s)
    return scratch.cursor == s.rules.tasks


@inlined
def _adapt_penalty(s: State) -> None:
    """Keep the search on the edge of the shifts: raise the penalty beyond, and lower it within."""
    scratch = s.scratch
    if has_overtime(s):
        scratch.energy += (PENALTY_STEP - 1) * scratch.penalty * s.sums[OVERTIME]
        scratch.penalty *= PENALTY_STEP
    else:
        scratch.penalty = max(1e-9, scratch.penalty / PENALTY_STEP)


@step
def _anneal(s: State, until: int) -> bool:
    scratch, settings = s.scratch, s.settings
    scratch.blinking = BLINKING
    begin_move(s)
    score_afresh(s)  # High powers gather rounding.
    while scratch.work < until and not is_on_target(s):
        scratch.iterations += 1
        allowance = draw_allowance(s)
        begin_move(s)
        ruin(s)
        if recreate(s, allowance):
            judge(s, allowance)
        else:
            undo(s)
        allowance = draw_allowance(s)
        for _ in range(settings.exchanges):
            begin_move(s)
            if exchange(s, allowance * settings.reach_per_energy):
                judge(s, allowance)
                allowance = draw_allowance(s)
        if scratch.iterations % PENALTY_PERIOD == 0 and scratch.penalty < 1e100:
            _adapt_penalty(s)
    return is_on_target(s)


@kernel
def advance(state: State, action: int, work: int) -> bool:
    """Do about that much work of a pass, and return whether the pass is over."""
    s: State = by_reference(state)  # type: ignore[call-arg]
    if action == RELINK:
        _load(s)
        return True
    if action == GROW:
        begin_move(s)
        grow(s)
        score_afresh(s)
        return True
    until = s.scratch.work + work
    return _fill(s, until) if action == FILL else _anneal(s, until)
