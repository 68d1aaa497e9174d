"""A12, constant-factor coalition structure generation, after Service & Adams (2011).

A dynamic programme finds the best plan for each set of at most n/r agents. The answer is the best
of those plans together with one more coalition, of any size.

Guarantee: at least 1/r of the optimum, net of costs; r = 1 is exact.
Cost: O(k n 2^n) for each task of k slots.
Departures: coalitions are tied to tasks, so that no task pays twice. A coalition's value is its
task's utility less its members' costs, so it is built slot by slot, and a larger r saves no time.
Agents and tasks that are left over are matched greedily.
"""

import numpy as np

from teamform.core.api import Outcome, Run
from teamform.core.parts import Allocation, Floats, central_messages
from teamform.plugins.service_model.count_tables import Counts, Groups, best_cell


def solve(run: Run, *, r: int, **_limits: int) -> Outcome:
    allocation, needed = Allocation(run), set(run.mission.services)
    agents = [[i] for i, offers in enumerate(allocation.offers) if not needed.isdisjoint(offers)]
    if agents:
        sets = Groups(allocation, agents, (1,) * len(agents))
        sets.assign(_best_candidate(sets, len(agents) // r))
    plan = allocation.plan()
    return Outcome(plan, central_messages(run.mission, plan))


def _best_candidate(sets: Groups, largest: int) -> dict[int, Counts]:
    allocation = sets.allocation
    costs = sets.total(allocation.costs)
    barred = np.where(sets.total([1.0] * len(allocation.costs)) <= largest, 0.0, -np.inf)
    table, record, best = barred, 0.0, None
    layers: list[tuple[int, Floats, Floats]] = []
    for t, task in enumerate(allocation.mission.tasks):
        if allocation.run.stop():
            break
        if not allocation.may_staff(t):
            continue
        extended = sets.after(t, table) + task.utility
        net = extended - costs
        if net[cell := best_cell(net)] > record:
            # Its last coalition may take it past the small sets.
            record, best = net[cell], (len(layers), t, table, cell)
        layers.append((t, table, table := np.maximum(table, extended + barred)))
    if best is None:
        return {}
    depth, t, table, cell = best
    last = sets.share(t, table, cell)
    rest = tuple(count - taken for count, taken in zip(cell, last, strict=True))
    return {t: last} | sets.trace(layers[:depth], rest)
