"""Proofs that no coalition drawn from a pool of agents can meet a task's needs."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from teamform.core.instance.arrays import Arrays, Bools, Floats, Ints, matrix
from teamform.core.model.mission import Mission, Task
from teamform.core.model.network import anchors_of, spread
from teamform.core.model.tolerance import TOLERANCE
from teamform.core.wording import counted, listed, number

# Hall's condition is tried on every subset of a task's services, up to this many services.
MAX_HALL_SERVICES = 12


class Shortfalls:
    def __init__(self, mission: Mission) -> None:
        self.mission = mission
        self.arrays = mission.derived(Arrays)
        self.service_column = {name: k for k, name in enumerate(mission.services)}
        self.resource_column = {name: k for k, name in enumerate(mission.resources)}
        self.offers = np.asfortranarray(self.able(self.arrays.holdings))
        self.versatile = bool((self.offers.sum(axis=1) > 1).any())
        # The last agents that were split into parts, as most tasks ask about the same ones.
        self._split: tuple[Ints, Ints] = np.empty(0, np.intp), np.empty(0, np.intp)

    def able(self, holdings: Floats) -> Bools:
        """Which services each agent offers and can afford the claim of, as [agent, service]."""
        offers = self.arrays.offers.copy()
        for name, claim in self.mission.claims.items():
            if name in self.service_column:
                price = matrix([claim], self.mission.resources)
                offers[:, self.service_column[name]] &= (holdings + TOLERANCE >= price).all(axis=1)
        return offers

    def shares(
        self, task: Task, pool: Ints, left: tuple[Bools, Floats] | None = None
    ) -> Iterator[tuple[str, float, Floats]]:
        """Each need of the task: its name, its size, and what each agent of the pool has of it.

        `left` gives the offers and holdings that a plan leaves, in place of the mission's own.
        """
        offers, holdings = left or (self.offers, self.arrays.holdings)
        if not task.workload:
            for name, slots in task.services.items():
                yield f"x {name}", slots, offers[:, self.service_column[name]][pool].astype(float)
        for name, amount in task.resources.items():
            yield name, amount, holdings[pool, self.resource_column[name]]

    def gives_whole(
        self, task: Task, group: tuple[str, ...], pool: Ints, holdings: Floats
    ) -> Bools:
        """Which agents of the pool hold all that the task needs of a `together` group."""
        held = holdings[:, [self.resource_column[name] for name in group]][pool]
        return np.asarray((held + TOLERANCE >= [task.resources[n] for n in group]).all(axis=1))

    def workers(self, task: Task, pool: Ints) -> Bools:
        """Which agents of the pool are eligible for the task's workload."""
        columns = [self.service_column[name] for name in task.services]
        eligible = self.arrays.offers[:, columns][pool].any(axis=1) | (not columns)
        return eligible & (self.rates[pool] > 0)

    @cached_property
    def rates(self) -> Floats:
        return self.arrays.of_agents("rate")

    def shortfall(self, task: Task, pool: Ints, who: str = "the team") -> str | None:
        """What the pool lacks, and by how much. None proves nothing."""
        for name, need, has in self.shares(task, pool):
            if has.sum() < need - TOLERANCE:
                return f"needs {number(need)} {name}; {who} has {number(has.sum())}"
        if task.workload and not self.workers(task, pool).any():
            return f"needs an agent that can work on it; {who} has none"
        checks = (
            self._slots(task, pool, who),
            self._placement(task, pool, who),
            self._size(task, pool),
        )
        return next((found for check in checks for found in check), None)

    def disconnection(self, task: Task, pool: Ints) -> str | None:
        """What the best-placed linked part of the pool lacks. None proves nothing."""
        mission = self.mission
        if not mission.networked or mission.rewire or (task.needs_nothing and not task.assign):
            return None
        anchors = anchors_of(mission, task)
        parts, lacks = self._parts(np.union1d(pool, anchors).astype(np.intp)), []
        for root in anchors[:1] or np.unique(parts[pool]).tolist():
            if apart := [mission.agents[i].id for i in anchors if parts[i] != parts[root]]:
                return f"no links join {mission.agents[root].id} to {listed(apart)}"
            who = f"the part of the network around {mission.agents[root].id}"
            part = pool[parts[pool] == parts[root]]
            if not (lack := self.shortfall(task, part, who)):
                return None
            lacks.append((len(part), lack))
        return max(lacks)[1] if lacks else None

    def _parts(self, agents: Ints) -> Ints:
        """For each of these agents, the first that it reaches through them."""
        if not np.array_equal(agents, self._split[0]):
            parts, unreached = np.full(len(self.mission.agents), -1), set(agents.tolist())
            for root in agents.tolist():
                if root in unreached:
                    parts[list(spread(self.mission, root, unreached))] = root
            self._split = agents, parts
        return self._split[1]

    def _slots(self, task: Task, pool: Ints, who: str) -> Iterator[str]:
        """Hall's condition: a member fills one slot, however many services it offers."""
        names = list(task.services)
        if task.workload or not self.versatile or not 1 < len(names) <= MAX_HALL_SERVICES:
            return
        bits = 1 << np.arange(len(names))
        offered = self.offers[:, [self.service_column[name] for name in names]][pool] @ bits
        kinds, counts = np.unique(offered, return_counts=True)
        subsets = np.arange(1, 2 * bits[-1])[:, None]
        wanted = (subsets & bits > 0) @ np.array(list(task.services.values()))
        found = (subsets & kinds > 0) @ counts
        if (wanted > found).any():
            worst = int((wanted - found).argmax())
            services = listed(
                [name for name, bit in zip(names, bits, strict=True) if worst + 1 & bit]
            )
            yield f"needs {wanted[worst]} different agents for {services}; {who} has {found[worst]}"

    def _placement(self, task: Task, pool: Ints, who: str) -> Iterator[str]:
        holdings = self.arrays.holdings
        for group in task.together:
            if not self.gives_whole(task, group, pool, holdings).any():
                yield f"needs all its {listed(group)} from one member; {who} has none with enough"
        for group in task.apart:
            group = tuple(name for name in group if task.resources[name] > TOLERANCE)
            held = holdings[:, [self.resource_column[name] for name in group]][pool]
            if (holders := (held > 0).any(axis=1).sum()) < len(group):
                have = counted(holders, "agent")
                yield f"needs {listed(group)} from different members; {who} has {have} with any"

    def _size(self, task: Task, pool: Ints) -> Iterator[str]:
        if (limit := self.mission.max_coalition_size) is None:
            return
        least = max(len(task.assign), 0 if task.workload else task.slots)
        for _, need, has in self.shares(task, pool):
            sums = np.cumsum(np.sort(has)[::-1])
            least = max(least, int(np.searchsorted(sums, need - TOLERANCE)) + 1)
        if least > limit:
            yield f"needs at least {least} members; max_coalition_size is {limit}"
