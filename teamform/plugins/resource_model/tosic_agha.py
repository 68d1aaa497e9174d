"""Maximal-clique distributed coalition formation, after Tošić and Agha (2005).

Each agent lists the cliques of at most k agents that it is in. A clique is worth the best task
that it covers; larger cliques, and then earlier members, win ties. In each round every undecided
agent proposes its best surviving clique to its neighbours, and a clique that all its members
propose forms. Each group then takes the best unclaimed task that it covers.

Guarantee: the groups partition the agents, and each is fully connected, so it stays connected when
a member fails. There are at most n rounds, and no bound on utility.

Cost: an agent with d neighbours is in O(d^(k-1)) cliques, so it suits sparse networks.

Departures: a shared ranking replaces the paper's flags for who gives way, and binding groups to
tasks is added. k is 5, or more if tasks need it, and at most 32. Without links, everyone is a
neighbour. An agent with too many cliques lists those among its first few neighbours, and one more
clique is then grown for each task.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from teamform.core.api import Outcome, Run
from teamform.core.parts import (
    Bools,
    Floats,
    Ints,
    Inventory,
    covers,
    greedy_cover,
    pool_of,
    usual_size,
)

Clique = tuple[int, ...]
USUAL_SIZE, LARGEST_SIZE = 5, 32
CLIQUES = 40_000  # By default, agents list about this many between them.
SAMPLE = 5_000  # A clique is grown from at most this many agents.


def solve(run: Run, *, k: int | None, candidates: int | None) -> Outcome:
    mission, inventory = run.mission, Inventory(run.mission)
    count = len(mission.agents)
    limit = min(filter(None, (k, mission.max_coalition_size)), default=None)
    k = min(LARGEST_SIZE, limit or max(USUAL_SIZE, usual_size(inventory.left, inventory.needs)))
    candidates = candidates or max(k, int(CLIQUES * run.effort) // max(count, 40))
    network = _Network(run, inventory)
    cliques, crowded = network.cliques(k, candidates)
    if crowded:
        cliques.update(network.grown_cliques(k))
    ranked = network.rank(sorted(cliques))
    groups, decided = _agree(ranked, count)
    idle = network.bind(groups)

    notes = []
    if not mission.networked:
        notes.append("The mission has no links, so every agent is every other's neighbour.")
    if crowded:
        notes.append("Some agents are in too many cliques, and listed only part of them.")
    details = {"k": k, "rounds": max(decided, default=0), "idle_groups": idle}
    return Outcome(inventory.plan(), network.messages(np.array(decided)), tuple(notes), details)


def _agree(ranked: Sequence[Clique], count: int) -> tuple[list[Clique], list[int]]:
    """The cliques that form, and the round in which each agent decides.

    An agent proposes a clique once all its better ones are dead, and only a better one can kill
    it. So one pass in rank order gives what the synchronous rounds would.
    """
    groups, decided, waits_until = [], [0] * count, [0] * count
    for clique in ranked:
        if rounds := [decided[i] for i in clique if decided[i]]:
            dies = min(rounds)
            for i in clique:
                waits_until[i] = max(waits_until[i], dies)
        else:
            groups.append(clique)
            forms = 1 + max(waits_until[i] for i in clique)
            for i in clique:
                decided[i] = forms
    return groups, decided


class _Network:
    def __init__(self, run: Run, inventory: Inventory) -> None:
        self.run, self.mission, self.inventory = run, run.mission, inventory
        self.count = len(run.mission.agents)
        self.links = [set(others) for others in run.mission.neighbours if run.mission.networked]
        utilities = [-task.utility for task in run.mission.tasks]
        order = np.argsort(utilities, kind="stable")
        self.tasks = order[covers(inventory.left.sum(axis=0), inventory.needs[order])].tolist()

    def cliques(self, k: int, most: int) -> tuple[set[Clique], bool]:
        """Each clique, listed by its first member, and whether any agent had more than `most`."""
        few = k - 1  # As many neighbours as keep an agent's cliques within `most`.
        while few < self.count and sum(math.comb(few + 1, size) for size in range(k)) <= most:
            few += 1
        found: set[Clique] = {(i,) for i in range(self.count)}
        crowded = False
        for i in range(self.count):
            if self.run.stop():
                break
            later: Sequence[int] = range(i + 1, self.count)
            if self.links:
                later = [j for j in self.mission.neighbours[i] if j > i]
            own = list(islice(self._extend((i,), later, k), most + 1)) if self.links else []
            if len(own) > most or not own:
                own = list(islice(self._extend((i,), later[:few], k), most))
                crowded |= len(later) > few or len(own) == most
            found.update(own)
        return found, crowded

    def _extend(self, clique: Clique, common: Sequence[int], k: int) -> Iterator[Clique]:
        yield clique
        if len(clique) + 1 == k:
            yield from [(*clique, j) for j in common]
        elif len(clique) < k:
            for place, j in enumerate(common, 1):
                rest = common[place:]
                if self.links:
                    rest = [other for other in rest if other in self.links[j]]
                yield from self._extend((*clique, j), rest, k)

    def grown_cliques(self, k: int) -> Iterator[Clique]:
        """Disjoint cliques that cover tasks, the most valuable task first."""
        left, unused = self.inventory.left, np.ones(self.count, dtype=bool)
        for t in self.tasks:
            if self.run.stop():
                return
            pool = pool_of(self.run, t)
            pool = pool[unused[pool]]
            pool = pool[:: len(pool) // SAMPLE + 1]
            compatible = partial(self._linked, pool) if self.links else None
            cover = greedy_cover(left[pool], self.inventory.needs[t], compatible)
            if cover and len(cover) <= k:
                unused[pool[cover]] = False
                yield tuple(sorted(pool[cover].tolist()))

    def _linked(self, pool: Ints, row: int) -> Bools:
        return self._near(pool[row])[pool]

    def _near(self, agent: int) -> Bools:
        near = np.zeros(self.count + 1, dtype=bool)
        near[[agent, *self.links[agent]]] = True
        return near

    def rank(self, cliques: list[Clique]) -> list[Clique]:
        members, pooled = self._table(cliques)
        values, open_ = np.zeros(len(cliques)), np.arange(len(cliques))
        for t in self.tasks:
            if not len(open_) or self.run.stop():
                break
            if len(able := self._able(t, members, pooled, open_)):
                values[open_[able]] = self.mission.tasks[t].utility
                open_, pooled = np.delete(open_, able), np.delete(pooled, able, axis=1)
        order = np.lexsort((-(members < self.count).sum(axis=1), -values))
        return [cliques[c] for c in order.tolist()]

    def bind(self, groups: list[Clique]) -> int:
        """Give each group, in order, its best unclaimed task, and count those left idle.

        As groups agree on the tasks' order, this is the same as each task taking its first group.
        """
        members, pooled = self._table(groups)
        everyone = np.arange(len(groups))
        for t in self.tasks:
            if len(able := self._able(t, members, pooled, everyone)):
                self.inventory.commit(t, groups[able[0]])
                pooled[:, able[0]] = -np.inf
            if self.run.stop():
                break
        return len(groups) - len(self.inventory.coalitions)

    def _table(self, cliques: list[Clique]) -> tuple[Ints, Floats]:
        """Their members, padded with the agent count, and holdings as [resource, clique]."""
        sizes = np.array([len(clique) for clique in cliques], dtype=np.intp)
        members = np.full((len(cliques), sizes.max(initial=0)), self.count)
        members[np.arange(members.shape[1]) < sizes[:, None]] = [i for c in cliques for i in c]
        held = np.pad(self.inventory.left, ((0, 1), (0, 0)))
        return members, np.ascontiguousarray(held[members].sum(axis=1).T)

    def _able(self, t: int, members: Ints, pooled: Floats, rows: Ints) -> Ints:
        """Which of the cliques in `rows`, whose holdings are `pooled`, may serve the task."""
        able = np.flatnonzero(covers(pooled.T, self.inventory.needs[t]))
        if len(able) and len(pool := pool_of(self.run, t)) < self.count:
            allowed = np.zeros(self.count + 1, dtype=bool)
            allowed[pool] = allowed[-1] = True
            able = able[allowed[members[rows[able]]].all(axis=1)]
        if self.links and (manager := self.mission.tasks[t].manager):
            near = self._near(self.mission.agent_index[manager])
            able = able[near[members[rows[able]]].any(axis=1)]
        return able

    def messages(self, decided: Ints) -> int:
        """A link carries two at setup, two a round while both ends are undecided, and one more
        if one end decides first."""
        if not self.links:
            rounds, counts = np.unique(decided, return_counts=True)
            later = self.count - counts.cumsum()
            within = counts * (counts - 1) * (1 + rounds)
            return int((within + counts * later * (3 + 2 * rounds)).sum())
        ends = [(i, j) for i, others in enumerate(self.links) for j in others if i < j]
        first, second = decided[np.array(ends, dtype=np.intp).reshape(-1, 2)].T
        return int((2 + 2 * np.minimum(first, second) + (first != second)).sum())
