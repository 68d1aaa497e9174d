"""Which tasks are done, how many agents of each kind join them, and which slots they fill."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from teamform.core.features import Feature
from teamform.core.mission import Mission, Task
from teamform.core.plan import Member, Plan
from teamform.plugins.optimizers.cp_sat.kinds import Kind
from teamform.plugins.optimizers.cp_sat.size import shares_team
from teamform.plugins.optimizers.cp_sat.solver import IntVar, LinearExprT, Model, Values, total

# On an untimed mission, all the tasks that only have slots draw on one team with this number.
SHARED = -1
# An agent that gives nothing may still connect a team, or ride along on a shortcut.
GUESTS = frozenset({Feature.NETWORK, Feature.TRAVEL_TABLES, Feature.DELIVERIES})


class Teams:
    def __init__(
        self, model: Model, mission: Mission, kinds: Sequence[Kind], doable: Sequence[bool]
    ) -> None:
        self.model, self.mission, self.kinds = model, mission, kinds
        self.done = [model.flag() for _ in mission.tasks]
        # For each team: its members by kind, and its filled slots by kind and service.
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
            elif shares_team(mission, task):
                for name, slots in task.services.items():
                    shared[name].append(slots * done)
            else:
                self._add_team(t, task)
        if shared:
            self._fill(SHARED, {name: total(slots) for name, slots in shared.items()}, {})
            for k, filled in self._filled(SHARED).items():
                self.members[SHARED][k] = members = model.count(kinds[k].size)
                model.add(members == total(filled))
        if not mission.timed:
            self._join_once()

    def _fill(self, team: int, wanted: Mapping[str, LinearExprT], most: Mapping[str, int]) -> None:
        forbidden = () if team == SHARED else self.mission.tasks[team].forbid
        self.members[team], self.fills[team] = {}, {}
        offers: dict[str, list[IntVar]] = {name: [] for name in wanted}
        for k, kind in enumerate(self.kinds):
            for name in kind.agent.services:
                if name in wanted and kind.agent.id not in forbidden:
                    filled = self.model.count(min(kind.size, most.get(name, kind.size)))
                    self.fills[team][k, name] = filled
                    offers[name].append(filled)
        for name, slots in wanted.items():
            self.model.add(total(offers[name]) == slots)

    def _filled(self, team: int) -> dict[int, list[IntVar]]:
        by_kind = defaultdict(list)
        for (k, _), filled in self.fills[team].items():
            by_kind[k].append(filled)
        return dict(by_kind)

    def _add_team(self, t: int, task: Task) -> None:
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
        """For each kind, its members by team."""
        joined: list[dict[int, IntVar]] = [{} for _ in self.kinds]
        for team, by_kind in self.members.items():
            for k, members in by_kind.items():
                joined[k][team] = members
        return joined

    def _join_once(self) -> None:
        """Without time an agent is in one team, unless it may overlap and no slot takes it all."""
        model, mission = self.model, self.mission
        for k, (kind, teams) in enumerate(zip(self.kinds, self.joined(), strict=True)):
            model.keep_time()
            if not mission.overlap:
                model.add(total(list(teams.values())) <= kind.size)
            elif services := [name for name in kind.agent.services if name not in mission.claims]:
                whole = {
                    t: total([self.fills[t].get((k, name), 0) for name in services]) for t in teams
                }
                taken = model.flag()
                model.add(taken == total(list(whole.values())))
                for t, member in teams.items():
                    model.add(member - whole[t] + taken <= 1)

    def hints(self, plan: Plan) -> Iterator[tuple[IntVar, int]]:
        mission = self.mission
        kind_of = {mission.agents[i].id: k for k, kind in enumerate(self.kinds) for i in kind[1]}
        done = {mission.task_index[coalition.task]: coalition for coalition in plan.coalitions}
        counts: Counter[tuple[int, int, str | None]] = Counter()
        for t, coalition in done.items():
            team = t if t in self.members else SHARED
            counts.update((team, kind_of[m.agent], m.service) for m in coalition.members)
        yield from ((flag, int(t in done)) for t, flag in enumerate(self.done))
        joined: Counter[tuple[int, int]] = Counter()
        for (team, k, _), count in counts.items():
            joined[team, k] += count
        for team, by_kind in self.members.items():
            yield from ((members, joined[team, k]) for k, members in by_kind.items())
            yield from ((filled, counts[team, *key]) for key, filled in self.fills[team].items())

    def roles(self, values: Values, team: int, agents: Mapping[int, Sequence[int]]) -> list[Member]:
        """The team's members with their slots, given which agents of each kind are in it."""
        services: dict[int, list[str | None]] = defaultdict(list)
        for (k, name), filled in self.fills[team].items():
            services[k] += [name] * values(filled)
        return [
            Member(self.mission.agents[i].id, service)
            for k, chosen in agents.items()
            for i, service in zip(chosen, services[k] + [None] * len(chosen), strict=False)
        ]

    def untimed(self, values: Values) -> dict[int, list[Member]]:
        """The members of each task that is done, on an untimed mission."""
        idle = [iter(kind.indices) for kind in self.kinds]
        teams = {}
        for team, by_kind in self.members.items():
            if self.mission.overlap:
                idle = [iter(kind.indices) for kind in self.kinds]
            agents = {k: list(islice(idle[k], values(members))) for k, members in by_kind.items()}
            teams[team] = self.roles(values, team, agents)
        waiting: dict[str | None, list[Member]] = defaultdict(list)
        for member in reversed(teams.get(SHARED, [])):
            waiting[member.service].append(member)
        return {
            t: teams[t]
            if t in teams
            else [
                waiting[name].pop() for name, slots in task.services.items() for _ in range(slots)
            ]
            for t, task in enumerate(self.mission.tasks)
            if values(self.done[t])
        }
