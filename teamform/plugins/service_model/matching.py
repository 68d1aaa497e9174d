"""A11, the matching greedy, after Service & Adams (2011).

Each task, from the most valuable down, takes the first free agents that can be matched to its
slots, and keeps them.

Guarantee: at least 1/(k+1) of the optimum for tasks of up to k slots, if agents have no costs.
Cost: one matching for each task; no coalitions are enumerated.
Departures: the cheapest agents are taken first, and a task that would lose money is left out.
"""

import math

from teamform.core.api import Outcome, Plan, Run, Unassigned
from teamform.core.parts import Allocation, by_utility, central_messages


def solve(run: Run, *, max_size: int | None) -> Outcome:
    allocation = Allocation(run)
    cap = max_size or math.inf
    assign_greedily(allocation, cap)
    set_aside = (task for task in run.mission.tasks if task.slots > cap)
    reasons = (Unassigned(t.id, f"has {t.slots} slots; max_size is {max_size}") for t in set_aside)
    plan = Plan(allocation.plan().coalitions, tuple(reasons))
    return Outcome(plan, central_messages(run.mission, plan))


def assign_greedily(allocation: Allocation, max_size: float = math.inf) -> None:
    """Give the free agents to the tasks that have no team yet."""
    for task in by_utility(allocation.mission):
        if allocation.run.stop():
            return
        if task not in allocation.coalitions and allocation.mission.tasks[task].slots <= max_size:
            allocation.assign(task)
