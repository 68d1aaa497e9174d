"""The greedy distributed allocation protocol, after de Weerdt, Zhang and Klos (2007).

In each round every manager asks its neighbours for help with its most efficient task: the one with
the most utility for each unit needed. Each agent offers all it has to the most efficient request
that it heard. A manager takes offers that cover its task, drops a task that all its neighbours
together cannot cover, and otherwise asks again.

Guarantee: the most efficient open task is settled in every round. There is no bound on utility.

Cost: at most m rounds of O((n + links) r).

Departures: agents answer even with nothing to offer, so that rounds cannot stall. Offers are drawn
in order, not at random, or largest first where a size limit calls for it. Task j with no manager
arises at agent j mod n, which must then be a member if the mission has links. Without links,
everyone is a neighbour. Agents serve several tasks only if the mission allows it.
"""

import math
from dataclasses import replace

import numpy as np

from teamform.core.api import Outcome, Plan, Run, Unassigned
from teamform.core.parts import Bools, Ints, Inventory, covers, draw, greedy_cover, pool_of


def solve(run: Run) -> Outcome:
    mission = run.mission
    if not mission.agents:
        return Outcome(Plan())
    protocol = _Protocol(run)
    while protocol.agendas and not run.stop():
        protocol.play_round()
    notes = []
    if not mission.networked:
        notes.append("The mission has no links, so every agent is every other's neighbour.")
    if any(task.manager is None for task in mission.tasks):
        notes.append("Tasks that name no manager were dealt out among the agents.")
    plan = replace(protocol.inventory.plan(), unassigned=tuple(protocol.dropped))
    return Outcome(plan, protocol.messages, tuple(notes), {"rounds": protocol.rounds})


class _Protocol:
    def __init__(self, run: Run) -> None:
        self.run, self.mission = run, run.mission
        self.inventory = Inventory(run.mission, shared=run.mission.overlap)
        self.messages = self.rounds = 0
        self.dropped: list[Unassigned] = []
        tasks, count = self.mission.tasks, len(self.mission.agents)
        sizes = self.inventory.needs.sum(axis=1).tolist()
        efficiency = [t.utility / x if x else math.inf for t, x in zip(tasks, sizes, strict=True)]
        self.ranked = np.argsort(np.negative(efficiency), kind="stable")
        self.managers = np.array([self._manager(t) for t in self.ranked.tolist()], dtype=np.intp)
        # Each manager's open tasks by their rank, the most efficient last.
        self.agendas: dict[int, list[int]] = {}
        self.requests = np.full(count, len(tasks))
        for rank, manager in reversed(list(enumerate(self.managers.tolist()))):
            self.agendas.setdefault(manager, []).append(rank)
            self.requests[manager] = rank
        self.degrees = np.full(count, count - 1)
        if self.mission.networked:
            links = self.mission.neighbours
            self.degrees = np.array([len(others) for others in links])
            self.heard = np.array([j for i, others in enumerate(links) for j in (i, *others)])
            self.first_heard = np.cumsum(self.degrees + 1) - self.degrees - 1

    def _manager(self, t: int) -> int:
        if name := self.mission.tasks[t].manager:
            return self.mission.agent_index[name]
        pool = self.run.pool(t)
        if not pool:
            return 0
        return pool[t % len(pool) if self.run.arrivals is None else 0]

    def play_round(self) -> None:
        no_request = len(self.ranked)
        if self.mission.networked:
            answers = np.minimum.reduceat(self.requests[self.heard], self.first_heard)
        else:
            answers = np.full(len(self.requests), self.requests.min())
        offerers = np.flatnonzero(answers < no_request)
        offerers = offerers[answers[offerers].argsort(kind="stable")]
        firsts = np.flatnonzero(np.diff(answers[offerers], prepend=-1))
        ranks, counts = answers[offerers[firsts]], np.diff(firsts, append=len(offerers))
        offered = np.add.reduceat(self.inventory.left[offerers], firsts)
        enough = covers(offered, self.inventory.needs[self.ranked[ranks]])
        unanimous = counts > self.degrees[self.managers[ranks]]

        self.rounds += 1
        self.messages += int(self.degrees[self.requests < no_request].sum())
        self.messages += 2 * int((self.managers[answers[offerers]] != offerers).sum())
        for k in np.flatnonzero(enough | unanimous).tolist():
            t, manager = int(self.ranked[ranks[k]]), int(self.managers[ranks[k]])
            if not (enough[k] and self._allocate(t, manager, answers == ranks[k])):
                if not unanimous[k]:
                    continue
                reason = f"{self.mission.agents[manager].id} and its neighbours cannot cover it"
                self.dropped.append(Unassigned(self.mission.tasks[t].id, reason))
            self._move_on(manager)

    def _allocate(self, t: int, manager: int, offering: Bools) -> bool:
        """Form the task's coalition from the offers, if the mission's rules allow one."""
        inventory, need = self.inventory, self.inventory.needs[t]
        pool = pool_of(self.run, t)
        pool = pool[inventory.free[pool]]
        # Only a manager that the mission names connects the members without being one of them.
        joins = self.mission.networked and self.mission.tasks[t].manager is None
        offers = pool[offering[pool]]
        if not covers(inventory.left[offers].sum(axis=0), need) or (joins and manager not in pool):
            return False

        def members(givers: Ints) -> list[int]:
            return [*givers.tolist(), *([manager] if joins and manager not in givers else [])]

        chosen = members(offers[draw(inventory.left[offers], need).any(axis=1)])
        limit = self.mission.max_coalition_size or math.inf
        if len(chosen) > limit and (fewer := greedy_cover(inventory.left[offers], need)):
            chosen = members(offers[fewer])
        if len(chosen) <= limit:
            inventory.commit(t, chosen)
        return t in inventory.coalitions

    def _move_on(self, manager: int) -> None:
        agenda = self.agendas[manager]
        agenda.pop()
        self.requests[manager] = agenda[-1] if agenda else len(self.ranked)
        if not agenda:
            del self.agendas[manager]
