"""Listing what a move changes, so that keeping it or undoing it takes no longer than making it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.coalitions.state import ACCEPTED, BEST, WORKING, State
from teamform.plugins.optimizers.lns.common.terms import TERMS, compare, remember


@inlined
def touch_task(s: State, item: int) -> None:
    if not s.item_marks[item].changed:
        s.item_marks[item].changed, s.changed[s.scratch.changed] = True, item
        s.scratch.changed += 1


@inlined
def touch_route(s: State, a: int) -> None:
    touch_task(s, len(s.tasks) + a)


@inlined
def touch_visit(s: State, i: int) -> None:
    touch_task(s, len(s.tasks) + len(s.agents) + i)


@step
def _copy(s: State, items: NDArray[Any], count: int, source: int, target: int) -> None:
    s.tallies[target] = s.tallies[source]
    for k in range(TERMS):
        s.all_sums[target, k] = s.all_sums[source, k]
    for k in range(count):
        t = np.int64(items[k])
        a, i = t - len(s.tasks), t - len(s.tasks) - len(s.agents)
        if i >= 0:
            s.all_visits[target, i] = s.all_visits[source, i]
            for j in range(s.contributions.shape[1]):
                s.all_contributions[target, i, j] = s.all_contributions[source, i, j]
        elif a >= 0:
            s.all_routes[target, a] = s.all_routes[source, a]
            for r in range(s.left.shape[1]):
                s.all_left[target, a, r] = s.all_left[source, a, r]
        else:
            s.all_coalitions[target, t] = s.all_coalitions[source, t]
    s.scratch.work += 30 + 8 * count


@step
def settle(s: State, accepted: bool) -> None:
    """End a move: the working plan becomes the accepted one, or goes back to it."""
    scratch = s.scratch
    _copy(
        s,
        s.changed,
        scratch.changed,
        WORKING if accepted else ACCEPTED,
        ACCEPTED if accepted else WORKING,
    )
    for k in range(scratch.changed):
        mark = s.item_marks[s.changed[k]]
        mark.changed = False
        if not mark.unsaved:
            mark.unsaved, s.unsaved[scratch.unsaved] = True, s.changed[k]
            scratch.unsaved += 1
    scratch.changed = 0


@step
def keep_if_best(s: State) -> None:
    scratch = s.scratch
    if not s.tally.late and compare(s.standing, s.best, len(s.best)) > 0:
        remember(s, s.best)
        _copy(s, s.unsaved, scratch.unsaved, WORKING, BEST)
        _copy(s, s.changed, scratch.changed, WORKING, BEST)
        for k in range(scratch.unsaved):
            s.item_marks[s.unsaved[k]].unsaved = False
        scratch.unsaved = 0
