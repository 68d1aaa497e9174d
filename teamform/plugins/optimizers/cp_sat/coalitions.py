"""Which tasks are done, how many agents of each kind join them, and which slots they fill."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from teamform.core.api import SHORTCUTS, Feature, Member, Mission, Plan, Task
from teamform.plugins.optimizers.cp_sat.kinds import Kind
from teamform.plugins.optimizers.cp_sat.size import shares_coalition
from teamform.plugins.optimizers.cp_sat.solver import IntVar, LinearExprT, Model, Values, total

# On an untimed mission, all the tasks that only have slots draw on one coalition with this number.
SHARED = -1
# An agent that gives nothing may still connect a coalition, or ride along on a shortcut.
GUESTS = frozenset({Feature.NETWORK, *SHORTCUTS})


class Coalitions:
    def __init__(
        self, model: Model, mission: Mission, kinds: Sequence[Kind], doable: Sequence[bool]
    ) -> None:
        self.model, self.mission, self.kinds = model, mission, kinds
        self.done = [model.flag() for _ in mission.tasks]
        # For each coalition: its members by kind, and its filled slots by kind and service.
        self.members: dict[int, dict[int, IntVar]] = {}
        self.fills: dict[int, dict[tuple[int, str], IntVar]] = {}
        limit = mission.max_coalition_size or math.inf
        shared: dict[str, list[LinearExprT]] = defaultdict(list)
        for t, (task, done) in enumerate(zip(mission.tasks, self.done, strict=True)):
            model.keep_time()
            for earlier in mission.prerequisites[t]:
                model.add_implication(done, self.done[earlier])
            if not doable[t] or task.slots > limit:
                model.add(done == 0)
            elif shares_coalition(mission, task):
                for name, slots in task.services.items():
                    shared[name].append(slots * done)
            else:
                self._add_coalition(t, task)
        if shared:
            self._fill(SHARED, {name: total(slots) for name, slots in shared.items()}, {})
            for k, filled in self._filled(SHARED).items():
                self.members[SHARED][k] = members = model.count(kinds[k].size)
                model.add(members == total(filled))
        if not mission.timed:
            self._join_once()

    def _fill(
        self, coalition: int, wanted: Mapping[str, LinearExprT], most: Mapping[str, int]
    ) -> None:
        forbidden = () if coalition == SHARED else self.mission.tasks[coalition].forbid
        self.members[coalition], self.fills[coalition] = {}, {}
        offers: dict[str, list[IntVar]] = {name: [] for name in wanted}
        for k, kind in enumerate(self.kinds):
            for name in kind.agent.services:
                if name in wanted and kind.agent.id not in forbidden:
                    filled = self.model.count(min(kind.size, most.get(name, kind.size)))
                    self.fills[coalition][k, name] = filled
                    offers[name].append(filled)
        for name, slots in wanted.items():
            self.model.add(total(offers[name]) == slots)

    def _filled(self, coalition: int) -> dict[int, list[IntVar]]:
        by_kind = defaultdict(list)
        for (k, _), filled in self.fills[coalition].items():
            by_kind[k].append(filled)
        return dict(by_kind)

    def _add_coalition(self, t: int, task: Task) -> None:
        model, done = self.model, self.done[t]
        self._fill(t, {name: slots * done for name, slots in task.services.items()}, task.services)
        filled, guests = self._filled(t), bool(self.mission.features & GUESTS)
        for k, (agent, indices) in enumerate(self.kinds):
            held = agent.resources
            givers = [need / held[r] for r, need in task.resources.items() if r in held]
            slots = sum(task.services.get(name, 0) for name in agent.services)
            is_guest = guests or agent.id in task.assign
            most = len(indices) if is_guest else math.ceil(min(len(indices), max([slots, *givers])))
            if not most or agent.id in task.forbid:
                continue
            self.members[t][k] = members = model.count(most)
            model.add(members <= most * done)
            model.add(members >= total(filled.get(k, [])))
            if agent.id in task.assign:
                model.add(members == most * done)
            elif not (is_guest or givers):
                model.add(members <= total(filled[k]))
        if not task.forbid.isdisjoint(task.assign):  # Replanning forbids a failed agent everywhere.
            model.add(done == 0)
        if limit := self.mission.max_coalition_size:
            model.add(total(list(self.members[t].values())) <= limit * done)

    def joined(self) -> list[dict[int, IntVar]]:
        """For each kind, its members by coalition."""
        joined: list[dict[int, IntVar]] = [{} for _ in self.kinds]
        for coalition, by_kind in self.members.items():
            for k, members in by_kind.items():
                joined[k][coalition] = members
        return joined

    def _join_once(self) -> None:
        """Without time an agent is in one coalition, unless it overlaps by claims alone."""
        model, mission = self.model, self.mission
        for k, (kind, coalitions) in enumerate(zip(self.kinds, self.joined(), strict=True)):
            model.keep_time()
            if not mission.overlap:
                model.add(total(list(coalitions.values())) <= kind.size)
            elif services := [name for name in kind.agent.services if name not in mission.claims]:
                whole = {
                    t: total([self.fills[t].get((k, name), 0) for name in services])
                    for t in coalitions
                }
                taken = model.flag()
                model.add(taken == total(list(whole.values())))
                for t, member in coalitions.items():
                    model.add(member - whole[t] + taken <= 1)

    def hints(self, plan: Plan) -> Iterator[tuple[IntVar, int]]:
        mission = self.mission
        kind_of = {mission.agents[i].id: k for k, kind in enumerate(self.kinds) for i in kind[1]}
        done = {mission.task_index[coalition.task]: coalition for coalition in plan.coalitions}
        joined: Counter[tuple[int, int]] = Counter()
        filled: Counter[tuple[int, int, str | None]] = Counter()
        for task, coalition in done.items():
            t = task if task in self.members else SHARED
            joined.update((t, kind_of[m.agent]) for m in coalition.members)
            filled.update((t, kind_of[m.agent], m.service) for m in coalition.members)
        yield from ((flag, int(t in done)) for t, flag in enumerate(self.done))
        for t, by_kind in self.members.items():
            yield from ((members, joined[t, k]) for k, members in by_kind.items())
            yield from ((slots, filled[t, *key]) for key, slots in self.fills[t].items())

    def roles(
        self, values: Values, coalition: int, agents: Mapping[int, Sequence[int]]
    ) -> list[Member]:
        """The coalition's members with their slots, given which agents of each kind are in it."""
        services: dict[int, list[str | None]] = defaultdict(list)
        for (k, name), filled in self.fills[coalition].items():
            services[k] += [name] * values(filled)
        return [
            Member(self.mission.agents[i].id, service)
            for k, chosen in agents.items()
            for i, service in zip(chosen, services[k] + [None] * len(chosen), strict=False)
        ]

    def untimed(self, values: Values) -> dict[int, list[Member]]:
        """The members of each task that is done, on an untimed mission."""
        idle = [iter(kind.indices) for kind in self.kinds]
        coalitions = {}
        for coalition, by_kind in self.members.items():
            if self.mission.overlap:
                idle = [iter(kind.indices) for kind in self.kinds]
            agents = {k: list(islice(idle[k], values(members))) for k, members in by_kind.items()}
            coalitions[coalition] = self.roles(values, coalition, agents)
        waiting: dict[str | None, list[Member]] = defaultdict(list)
        for member in reversed(coalitions.get(SHARED, [])):
            waiting[member.service].append(member)
        return {
            t: coalitions[t]
            if t in coalitions
            else [
                waiting[name].pop() for name, slots in task.services.items() for _ in range(slots)
            ]
            for t, task in enumerate(self.mission.tasks)
            if values(self.done[t])
        }
