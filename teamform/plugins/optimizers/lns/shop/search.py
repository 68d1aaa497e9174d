"""Tabu search in episodes. Annealing decides from which episode's best plan the next sets out."""

import math

from teamform.core.parts import by_reference, kernel, step
from teamform.plugins.optimizers.lns.common.basics import below
from teamform.plugins.optimizers.lns.common.records import SLACK
from teamform.plugins.optimizers.lns.common.terms import draw_allowance
from teamform.plugins.optimizers.lns.shop.graph import load, move, save
from teamform.plugins.optimizers.lns.shop.moves import choose_move
from teamform.plugins.optimizers.lns.shop.state import BASE, BEST, EPISODE, State

KICKS = 6  # At most, the moves by chance with which an episode begins.


@step
def _forbid_return(s: State, t: int, prev: int) -> None:
    """Make it tabu to restore what the move is about to change."""
    node, count, tenure = s.nodes[t], len(s.tasks), s.settings.tenure
    until = s.scratch.iterations + tenure + below(s, tenure + 1)
    if s.nodes[prev].machine != node.machine:
        s.tabu[t, count + node.machine] = until + tenure
    elif prev < count and s.nodes[prev].rank > node.rank:
        while prev != t:
            s.tabu[t, prev], prev = until, s.nodes[prev].prev
    else:
        other = node.prev
        while other != prev:
            s.tabu[other, t], other = until, s.nodes[other].prev


@step
def _next_episode(s: State) -> None:
    if s.makespans[EPISODE] <= s.makespans[BASE] + draw_allowance(s):
        load(s, EPISODE)
        save(s, BASE)
    else:
        load(s, BASE)
    s.scratch.patience, s.makespans[EPISODE] = -1 - below(s, KICKS), math.inf
    s.scratch.iterations += 4 * s.settings.tenure  # Nothing is tabu any more.


@kernel
def advance(state: State, resumes: bool, work: int) -> bool:
    """Search for about that much work. Returns whether the best plan has met the target."""
    s: State = by_reference(state)  # type: ignore[call-arg]
    scratch, until, depth = s.scratch, s.scratch.work + work, s.settings.depth
    if resumes:
        load(s, BEST)
        for copy in range(len(s.makespans)):
            save(s, copy)
        scratch.patience = s.settings.patience
    while scratch.work < until and -s.makespans[BEST] < s.target[depth] - SLACK:
        scratch.iterations += 1
        scratch.work += 60
        if choose_move(s):
            _forbid_return(s, scratch.task, scratch.prev)
            move(s, scratch.task, scratch.prev)
        if scratch.makespan < s.makespans[BEST]:
            save(s, BEST)
        if scratch.patience < 0:
            scratch.patience = scratch.patience + 1 or s.settings.patience
        elif scratch.makespan < s.makespans[EPISODE]:
            save(s, EPISODE)
            scratch.patience = s.settings.patience
        elif scratch.patience:
            scratch.patience -= 1
        else:
            _next_episode(s)
    s.best[depth] = -s.makespans[BEST]
    return s.best[depth] >= s.target[depth] - SLACK
