"""Greedy set covering, after Shehory and Kraus (1998).

Each round commits the pair of a task and a coalition C with the lowest cost per member. Cost is
1/V for a net value V, so that is the highest V x |C|. The disjoint variant retires the members;
the overlapping one subtracts only what they gave; the precedence one commits each task together
with its open ancestors, the bundle of highest value first.

Guarantee: anytime. The paper's logarithmic bound is on cost, and says nothing of utility.

Cost: O(n^k m r) a round as published, and up to m^2 times that with precedence. Here a task is
searched only when it could be the best.

Departures: coalitions are minimal unless `pad` is set, as the weight would otherwise reward
useless members. Searches are bounded, and keep the best cover found. Agents are tried cheapest
first, and shared only if the mission allows it. When bundles take too many searches, the tasks
that remain are taken one at a time.
"""

import math

from teamform.core.api import Feature, Outcome, Run
from teamform.core.parts import (
    SMALL,
    Greedy,
    Inventory,
    LazyQueue,
    Rank,
    covers,
    negotiation_messages,
)

Bundle = tuple[
    Inventory, int
]  # The inventory once it is committed, and how many coalitions came before.


def solve(
    run: Run, *, k: int | None, search_nodes: int | None, variant: str | None, pad: bool
) -> Outcome:
    mission, notes = run.mission, []
    if variant is None:
        variant = "precedence" if Feature.PREREQUISITES in mission.features else "overlapping"
    elif variant == "overlapping" and not mission.overlap:
        notes.append("The mission does not allow overlap, so coalitions are disjoint.")
    inventory = Inventory(mission, shared=mission.overlap and variant != "disjoint")
    greedy = Greedy(run, inventory, lambda sizes: sizes.astype(float), k, search_nodes)
    greedy.minimal = not pad
    finished = variant == "precedence" and _Bundles(greedy).commit_all()
    if not finished:
        if variant == "precedence":
            notes.append("Bundles took too many searches: the last tasks were taken one at a time.")
        open_tasks = set(range(len(mission.tasks))) - greedy.inventory.coalitions.keys()
        greedy.allocate(greedy.inventory, open_tasks)
    return greedy.outcome(negotiation_messages(len(mission.agents)), tuple(notes))


class _Bundles:
    """The precedence variant, in which a task and its open ancestors stand or fall together."""

    def __init__(self, greedy: Greedy) -> None:
        self.greedy, self.mission = greedy, greedy.mission
        self.allowance = 1000.0 + 2 * len(self.mission.tasks)  # In searches.

    def commit_all(self) -> bool:
        """Commit the best bundle while one pays, and say whether the allowance lasted."""
        greedy, tasks = self.greedy, self.mission.tasks
        queue = LazyQueue(greedy, self._try, self._is_current)
        bounds = [0.0] * len(tasks)
        total = sum(task.utility for task in tasks)
        for t in self.mission.topological_order:
            inherited = sum(bounds[earlier] for earlier in self.mission.prerequisites[t])
            bounds[t] = min(total, tasks[t].utility + inherited)
            queue.push(t, bounds[t])
        for _, bundle in queue:
            greedy.announce()
            greedy.inventory = bundle[0]
            # A bundle gains when another pays for an ancestor that runs at a loss.
            if len(queue.waiting) <= SMALL:
                for t in list(queue.waiting):
                    queue.push(t, bounds[t])
        return greedy.searches <= self.allowance

    def _is_current(self, bundle: Bundle) -> bool:
        return bundle[1] == len(self.greedy.inventory.coalitions)

    def _try(self, last: int) -> tuple[Rank, Bundle] | None:
        """Place a task's bundle on scratch holdings, letting its tasks run at a loss."""
        inventory = self.greedy.inventory
        if last in inventory.coalitions or self.greedy.searches > self.allowance:
            return None
        tasks = self._with_open_ancestors(last)
        self.allowance -= len(tasks) / 500  # Long chains cost time even where they need no search.
        if not covers(inventory.left.sum(axis=0), inventory.needs[tasks].sum(axis=0)):
            return None
        scratch = inventory.scratch()
        self.greedy.allocate(scratch, tasks, floor=-math.inf)
        if last not in scratch.coalitions:
            return None
        members = [name for t in tasks for name in scratch.coalitions[t].agents]
        value = sum(self.mission.tasks[t].utility for t in tasks)
        value -= sum(self.mission.agent(name).cost for name in members)
        return ((-value, 0), (scratch, len(inventory.coalitions))) if value > 0 else None

    def _with_open_ancestors(self, last: int) -> list[int]:
        tasks, seen, done = [last], {last}, self.greedy.inventory.coalitions
        for t in tasks:
            found = [p for p in self.mission.prerequisites[t] if p not in seen and p not in done]
            seen.update(found)
            tasks += found
        return tasks
