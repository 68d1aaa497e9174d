"""What the members of a coalition give. Needs are rounded down and holdings up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from teamform.core.api import Member, Task
from teamform.core.parts import SLACK
from teamform.plugins.optimizers.cp_sat.coalitions import GUESTS, SHARED, Coalitions
from teamform.plugins.optimizers.cp_sat.scale import Scale
from teamform.plugins.optimizers.cp_sat.solver import IntVar, LinearExprT, Values, total

MAX_SUM = 1e15


class Resources:
    def __init__(self, coalitions: Coalitions) -> None:
        self.coalitions, self.model, self.mission = coalitions, coalitions.model, coalitions.mission
        self.scales = {name: self._scale(name) for name in self.mission.resources}
        # By task and resource, then by agent: only where a member cannot simply give all it holds.
        self.contributions: dict[tuple[int, str], dict[int, IntVar]] = {}
        for t in coalitions.members:
            self.model.keep_time()
            if t != SHARED:
                task = self.mission.tasks[t]
                for name in task.resources:
                    self._cover(t, task, name)
                self._place(t, task)
        self._spend()

    def _scale(self, name: str) -> Scale:
        held = [kind.agent.resources.get(name, 0.0) for kind in self.coalitions.kinds]
        needs = [task.resources.get(name, 0.0) for task in self.mission.tasks]
        amounts = [*held, *needs, *(claim.get(name, 0.0) for claim in self.mission.claims.values())]
        return Scale(amounts, MAX_SUM / (1 + sum(amounts)))

    def _held(self, k: int, name: str) -> int:
        return self.scales[name].up(self.coalitions.kinds[k].agent.resources.get(name, 0.0))

    def _is_spent(self, name: str) -> bool:
        return self.mission.overlap or (self.mission.timed and name in self.mission.consumable)

    def _cover(self, t: int, task: Task, name: str) -> None:
        need, members = self.scales[name].need(task.resources[name]), self.coalitions.members[t]
        most = {k: min(held, need) for k in members if (held := self._held(k, name))}
        self.model.add(
            total([most[k] * members[k] for k in most]) >= need * self.coalitions.done[t]
        )
        if need:
            # Implied, but not in the linear relaxation: a part of an agent cannot join.
            fewest = _fewest(need, [(most[k], members[k].domain.max()) for k in most])
            self.model.add(total([members[k] for k in most]) >= fewest * self.coalitions.done[t])
        if self._is_spent(name) or task.together or task.apart:
            self.contributions[t, name] = contributions = {
                k: self.model.count(most[k]) for k in most
            }
            for k, contribution in contributions.items():
                self.model.add(contribution <= most[k] * members[k])
            self.model.add(total(list(contributions.values())) == need * self.coalitions.done[t])

    def _place(self, t: int, task: Task) -> None:
        model = self.model
        for group in task.together:
            sources = {k: model.flag() for k in self.coalitions.members[t]}
            model.add_bool_or([*sources.values(), ~self.coalitions.done[t]])
            for name in group:
                need = self.scales[name].need(task.resources[name])
                for k, source in sources.items():
                    model.add(need * source <= self.contributions[t, name].get(k, 0))
        for group in task.apart:
            for k in self.coalitions.members[t]:
                contributions = [
                    self.contributions[t, name][k]
                    for name in group
                    if k in self.contributions[t, name]
                ]
                model.add_at_most_one(map(model.is_positive, contributions))

    def _spend(self) -> None:
        spent: dict[tuple[int, str], list[LinearExprT]] = defaultdict(list)
        for k, name, amount in self._takings():
            if self._is_spent(name):
                spent[k, name].append(amount)
        for (k, name), amounts in spent.items():
            self.model.add(total(amounts) <= self._held(k, name))

    def _takings(self) -> Iterator[tuple[int, str, LinearExprT]]:
        for (_, name), contributions in self.contributions.items():
            yield from ((k, name, contribution) for k, contribution in contributions.items())
        for fills in self.coalitions.fills.values():
            for (k, service), filled in fills.items():
                for name, claim in self.mission.claims.get(service, {}).items():
                    yield k, name, self.scales[name].need(claim) * filled

    def supply(self, values: Values, t: int, members: Sequence[Member]) -> tuple[Member, ...]:
        """The members with what they give, without those that turn out to have no part."""
        mission, task = self.mission, self.mission.tasks[t]
        if not task.resources:
            return tuple(members)
        left, supplied = dict(task.resources), []
        for member in members:
            i, gives = mission.agent_index[member.agent], {}
            for name in task.resources:
                if (contributions := self.contributions.get((t, name))) is not None:
                    amount = (
                        values(contributions[i]) / self.scales[name].factor
                        if i in contributions
                        else 0.0
                    )
                else:
                    held = mission.agents[i].resources.get(name, 0.0)
                    amount = min(left[name], held) if left[name] > SLACK else 0.0
                if amount:
                    gives[name] = amount
                    left[name] -= amount
            if gives or member.service or member.agent in task.assign or mission.features & GUESTS:
                supplied.append(member._replace(resources=gives))
        return tuple(supplied)


def _fewest(need: int, holders: list[tuple[int, int]]) -> int:
    """How many agents it takes to meet a need, given each kind's amount and number."""
    taken = 0
    for amount, count in sorted(holders, reverse=True):
        joins = min(count, max(0, -(-need // amount)))
        taken, need = taken + joins, need - joins * amount
    return taken
