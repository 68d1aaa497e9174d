"""Greedy covering by value, after Service and Adams (2011), for the resource model.

Each round commits the pair of an open task and a coalition of at most k free agents with the
highest net value. Ties go to the smaller coalition, the earlier task and the earlier agents.

Guarantee: at least 1/(k+1) of the best utility of disjoint coalitions of at most k members, since
a pick rules out at most k + 1 of the best plan's pairs, and none is worth more than it. It holds
while no search is cut short, which `searches_cut_short` reports.

Cost: O(n^k m r) a round as published. Here a task is searched only when it could be the best.

Departures: searches are bounded, and keep the best cover found. Agents are tried cheapest first.
Without a stated k, no task is left out for its size.
"""

import numpy as np

from teamform.core.api import Outcome, Run
from teamform.core.parts import Greedy, Inventory, negotiation_messages


def solve(run: Run, *, k: int | None, search_nodes: int | None) -> Outcome:
    greedy = Greedy(run, Inventory(run.mission), lambda sizes: np.ones(len(sizes)), k, search_nodes)
    greedy.allocate(greedy.inventory, range(len(run.mission.tasks)))
    return greedy.outcome(negotiation_messages(len(run.mission.agents)))
