"""The loop of the greedy covering algorithms: commit the best pair of a task and a coalition."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from teamform.core.contract import Outcome, Run
from teamform.core.instance.arrays import Floats, Ints
from teamform.core.model.plan import Unassigned
from teamform.core.parts.covering import DEEPEST, CoverSearch, greedy_cover, may_cover, usual_size
from teamform.core.parts.inventory import Inventory, covers, pool_of

WINDOW = 200  # A search looks at this many agents, and at more only if they cannot cover its task.
SMALL = 12  # With no more tasks than this, sharing agents makes every task be searched again.
Choice = TypeVar("Choice")
Rank = tuple[float, int]  # Lowest first: minus the score, then the size.


class LazyQueue(Generic[Choice]):
    """Yields tasks with their choices, best first, where a choice can only get worse.

    A task is evaluated only when its bound, or its outdated choice, comes to the top. A round that
    uses up the patience of its `greedy` is cut short, and takes the best that it has evaluated.
    """

    def __init__(
        self,
        greedy: "Greedy",
        evaluate: Callable[[int], tuple[Rank, Choice] | None],
        is_current: Callable[[Choice], bool],
    ) -> None:
        self.greedy, self.evaluate, self.is_current = greedy, evaluate, is_current
        self.waiting: dict[int, Choice | None] = {}
        self._heap: list[tuple[Rank, int]] = []

    def push(self, task: int, bound: float) -> None:
        """Add a task whose score is at most `bound`, or forget the choice of one that waits."""
        if task in self.waiting:
            self._heap = sorted(entry for entry in self._heap if entry[1] != task)
        self.waiting[task] = None
        heapq.heappush(self._heap, ((-bound, 0), task))

    def __iter__(self) -> Iterator[tuple[int, Choice]]:
        greedy = self.greedy
        renewed: list[tuple[Rank, int]] = []
        while self._heap and not greedy.run.stop():
            if len(renewed) > greedy.patience:
                task = min(renewed)[1]
                greedy.cut_short += 1
            else:
                task = heapq.heappop(self._heap)[1]
            if task not in self.waiting:
                continue
            choice = self.waiting.pop(task)
            if choice is not None and self.is_current(choice):
                renewed = []
                yield task, choice
            elif found := self.evaluate(task):
                rank, self.waiting[task] = found
                heapq.heappush(self._heap, (rank, task))
                if choice is not None or greedy.run.effort < 1:  # A whole run looks at every task.
                    renewed.append((rank, task))


class Pair(NamedTuple):
    """A coalition for a task, and what its members had left when it was found."""

    score: float
    agents: list[int]
    held: Floats
    gives: Floats | None = None


class Greedy:
    """Rounds that each commit the pair with the highest net value times `weight(size)`.

    The size bound is `k` or the mission's. With neither it is fitted to the largest tasks, and a
    task that the remaining agents cannot cover within it may take more.
    """

    minimal = True

    def __init__(
        self,
        run: Run,
        inventory: Inventory,
        weight: Callable[[Ints], Floats],
        k: int | None,
        search_nodes: int | None,
    ) -> None:
        self.run, self.mission, self.inventory = run, run.mission, inventory
        agents, tasks = len(run.mission.agents), len(run.mission.tasks)
        self.limit = min(filter(None, (k, run.mission.max_coalition_size)), default=None)
        self.k = min(agents, self.limit or usual_size(inventory.left, inventory.needs))
        self.weights = weight(np.arange(agents + 1))
        self.nodes = search_nodes or max(min(self.k, DEEPEST) + 2, 4000 * run.effort // (tasks + 1))
        self.patience = max(2, int(4000 * run.effort) // (tasks + 1))
        self.announcements = self.searches = self.cut_short = 0
        self._too_large: set[int] = set()
        self._priced = bool(inventory.costs.any())

    def allocate(self, inventory: Inventory, tasks: Iterable[int], floor: float = 0.0) -> None:
        """Commit to `inventory` the tasks that score above `floor`, prerequisites first."""
        mission, wanted = self.mission, set(tasks)
        top_weight = float(self.weights[: self.k + 1].max())

        def evaluate(t: int) -> tuple[Rank, Pair] | None:
            pair = self.best_pair(inventory, t, floor)
            return pair and ((-pair.score, len(pair.agents)), pair)

        def is_current(pair: Pair) -> bool:
            unchanged = np.array_equal(inventory.left[pair.agents], pair.held)
            return unchanged and bool(inventory.free[pair.agents].all())

        def enqueue(candidates: Iterable[int]) -> None:
            for t in candidates:
                if t in wanted and all(p in inventory.coalitions for p in mission.prerequisites[t]):
                    queue.push(t, mission.tasks[t].utility * top_weight)

        queue = LazyQueue(self, evaluate, is_current)
        enqueue(wanted)
        for t, pair in queue:
            if inventory is self.inventory:
                self.announce()
            inventory.commit(t, pair.agents, pair.gives)
            if inventory.shared and len(queue.waiting) <= SMALL and self.run.effort == 1:
                enqueue(list(queue.waiting))  # Depletion makes larger coalitions minimal.
            enqueue(mission.successors[t])

    def announce(self) -> None:
        """Count a round's messages: each available agent tells the others its best pair."""
        available = int(np.count_nonzero(self.inventory.free))
        self.announcements += available * (available - 1)

    def best_pair(self, inventory: Inventory, t: int, floor: float) -> Pair | None:
        """The task's best coalition among the free agents, taken cheapest first."""
        task, wanted = self.mission.tasks[t], inventory.needs[t] > 0
        if covers(np.zeros(len(wanted)), inventory.needs[t]):
            return Pair(task.utility, [], inventory.left[:0])
        pool = pool_of(self.run, t)
        pool = pool[inventory.free[pool]]
        if self._priced:
            pool = pool[inventory.costs[pool].argsort(kind="stable")]
        width = WINDOW
        while True:
            agents = pool[:width]
            if self.minimal:
                agents = agents[inventory.left[agents] @ wanted > 0]
            enough = covers(inventory.left[agents].sum(axis=0), inventory.needs[t])
            pair = self.search(inventory, t, agents, floor) if enough else None
            if pair or width >= len(pool):
                return pair
            width *= 8

    def search(self, inventory: Inventory, t: int, agents: Ints, floor: float) -> Pair | None:
        """The task's best coalition among agents that together have enough."""
        wanted = inventory.needs[t] > 0
        held, need = inventory.left[agents][:, wanted], inventory.needs[t, wanted]
        if found := self.run_search(t, self.cover_search(t, agents, held, need, floor)):
            members = agents[found[1]].tolist()
            return Pair(found[0], members, inventory.left[members])
        return None

    def cover_search(
        self, t: int, agents: Ints, held: Floats, need: Floats, floor: float
    ) -> CoverSearch:
        weights, utility = self.weights[: self.k + 1], self.mission.tasks[t].utility
        costs, stop = self.inventory.costs[agents], self.run.stop
        return CoverSearch(
            held, need, weights, self.nodes, stop, costs, utility, floor, self.minimal
        )

    def run_search(self, t: int, search: CoverSearch) -> tuple[float, list[int]] | None:
        """Run a search from a greedy cover, whose size stretches a bound that nobody set."""
        self.searches += 1
        if self.limit and not may_cover(search.held, search.need, self.limit):
            self._too_large.add(t)
            return None
        known = greedy_cover(search.held, search.need, search.compatible)
        size = math.inf if known is None else len(known)
        if size > self.k and self.limit is None:
            search.weights = self.weights[: int(min(size, len(search.held))) + 1]
        elif known and size > self.k:
            self._too_large.add(t)
        found = search.best(known)
        self.cut_short += search.nodes < 0
        return found

    def outcome(self, setup_messages: int = 0, notes: tuple[str, ...] = ()) -> Outcome:
        reason = f"found no coalition of at most {self.k} members that covers it"
        left_out = sorted(self._too_large - self.inventory.coalitions.keys())
        unassigned = tuple(Unassigned(self.mission.tasks[t].id, reason) for t in left_out)
        details = {"k": self.k, "searches": self.searches, "searches_cut_short": self.cut_short}
        if self.cut_short:
            notes += ("Some searches were cut short, and kept the best coalition found.",)
        plan = replace(self.inventory.plan(), unassigned=unassigned)
        return Outcome(plan, setup_messages + self.announcements, notes, details)


def negotiation_messages(agents: int) -> int:
    """What it takes for agents to swap capabilities and divide the calculations among them."""
    return 3 * agents * (agents - 1) // 2
