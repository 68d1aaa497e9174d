"""A13, the dynamic programme over agent types, after Service & Adams (2011).

Agents that offer the same services are interchangeable, so the best plan depends only on how many
of each type there are. Task by task, a table holds the most utility for each vector of counts.

Guarantee: optimal, net of costs.
Cost: O(k j P) for each task of k slots, with j types and P count vectors.
Departures: teams are built slot by slot, not listed. Costs do not split a type, because a plan
always uses its cheapest agents. Agents that are left over are matched greedily, which adds tasks
that earn nothing.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from teamform.core.api import Outcome, Run
from teamform.core.parts import Allocation, central_messages
from teamform.plugins.service_model.count_tables import Counts, Groups, best_cell
from teamform.plugins.service_model.limits import fits_table

FEWEST_CELLS = 500_000  # However small the effort, types may be split up to this size of table.
MERGED = "agents that can join different tasks were counted as one type, to keep the table small"

Types = list[tuple[frozenset[str], list[int]]]


def solve(run: Run, *, max_cells: int) -> Outcome:
    allocation = Allocation(run)
    types, notes = _types(allocation, [None] * len(allocation.offers)), []
    if run.arrivals is not None and not (welcome := np.isfinite(run.arrivals)).all():
        finer = _types(allocation, [column.tobytes() for column in welcome.T])
        sizes = [(services, len(agents)) for services, agents in finer]
        if fits_table(run.mission, sizes, max(FEWEST_CELLS, max_cells * run.effort)):
            types = finer
        elif len(finer) > len(types):
            notes.append(MERGED)
    if types:
        demand = run.mission.demand
        useful = (min(len(agents), sum(demand[s] for s in services)) for services, agents in types)
        groups = Groups(allocation, [agents for _, agents in types], tuple(useful))
        groups.assign(_best_shares(groups))
    plan = allocation.plan()
    return Outcome(plan, central_messages(run.mission, plan), tuple(notes), {"types": len(types)})


def _types(allocation: Allocation, marks: Sequence[Hashable]) -> Types:
    """The useful agents, cheapest first, grouped by their services and their marks."""
    needed = frozenset(allocation.mission.services)
    types = defaultdict(list)
    for agent in sorted(range(len(marks)), key=allocation.costs.__getitem__):
        if services := needed.intersection(allocation.offers[agent]):
            types[services, marks[agent]].append(agent)
    return [(services, agents) for (services, _), agents in types.items()]


def _best_shares(groups: Groups) -> dict[int, Counts]:
    allocation, table, layers = groups.allocation, np.zeros(groups.shape), []
    for t, task in enumerate(allocation.mission.tasks):
        if allocation.run.stop():
            break
        if allocation.may_staff(t):
            done = groups.after(t, table) + task.utility
            layers.append((t, table, table := np.maximum(table, done, out=done)))
    return groups.trace(layers, best_cell(table - groups.total(allocation.costs)))
