"""Restating services as resources, or resources as services, where that is exact."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from frozendict import frozendict

from teamform.core.model.features import Feature
from teamform.core.model.mission import Agent, Mission, Task
from teamform.core.model.plan import NOTHING, Coalition, Member, Plan
from teamform.core.transforms.transform import Transform, each

_SHARING = {Feature.OVERLAP, Feature.CLAIMS}


class Translation(Transform):
    """The mission without its claims: each slot takes a whole agent that can afford the claim."""

    @cached_property
    def features(self) -> frozenset[Feature]:
        """Those of the translated mission, known without the cost of translating."""
        return self.original.features - {Feature.CLAIMS}

    @cached_property
    def mission(self) -> Mission:
        agents = (a._replace(services=self._affordable(a)) for a in self.original.agents)
        return replace(self.original, agents=tuple(agents), claims=NOTHING)

    def restore(self, plan: Plan) -> Plan:
        return each(plan, lambda coalition: coalition._replace(members=self._members(coalition)))

    def _members(self, coalition: Coalition) -> tuple[Member, ...]:
        return coalition.members

    def _affordable(self, agent: Agent) -> tuple[str, ...]:
        claims, holds = self.original.claims, agent.resources
        return tuple(
            service
            for service in agent.services
            if all(holds.get(name, 0) >= x for name, x in claims.get(service, NOTHING).items())
        )


class ServicesAsResources(Translation):
    """When each agent offers one needed service at most, a slot is one unit of a resource."""

    @cached_property
    def features(self) -> frozenset[Feature]:
        return self.original.features - _SHARING - {Feature.SERVICES} | {Feature.RESOURCES}

    @cached_property
    def mission(self) -> Mission:
        agents = (
            a._replace(
                services=(), resources=_with(a.resources, dict.fromkeys(self._affordable(a), 1))
            )
            for a in self.original.agents
        )
        tasks = (
            task._replace(services=NOTHING, resources=_with(task.resources, task.services))
            for task in self.original.tasks
        )
        return _unshared(self.original, tuple(agents), tuple(tasks))

    def _members(self, coalition: Coalition) -> tuple[Member, ...]:
        vacant = {
            _alias(s): [s] * n for s, n in self.original.task(coalition.task).services.items()
        }
        members = []
        for member in coalition.members:
            slots = [vacant[name] for name, x in member.resources.items() if x and vacant.get(name)]
            gives = {name: x for name, x in member.resources.items() if name not in vacant}
            members.append(
                Member(member.agent, slots[0].pop() if slots else None, frozendict(gives))
            )
        return tuple(members)


class ResourcesAsServices(Translation):
    """When each agent holds one needed resource, in the same amount as its other holders, a need
    is a number of slots."""

    def __init__(self, original: Mission, portions: Mapping[str, float]) -> None:
        super().__init__(original)
        self.portions = portions

    @cached_property
    def features(self) -> frozenset[Feature]:
        return self.original.features - {Feature.RESOURCES} | {Feature.SERVICES}

    @cached_property
    def mission(self) -> Mission:
        agents = (
            a._replace(services=(*a.services, *map(_alias, a.resources)), resources=NOTHING)
            for a in self.original.agents
        )
        tasks = (
            task._replace(
                services=_with(task.services, self._slots(task.resources)), resources=NOTHING
            )
            for task in self.original.tasks
        )
        return _unshared(self.original, tuple(agents), tuple(tasks))

    def _slots(self, needs: Mapping[str, float]) -> dict[str, int]:
        return {
            name: max(1, math.ceil((need - 1e-9) / self.portions.get(name, need)))
            for name, need in needs.items()
        }

    def _members(self, coalition: Coalition) -> tuple[Member, ...]:
        short = dict(self.original.task(coalition.task).resources)
        resources = {_alias(name): name for name in short}
        members = []
        for member in coalition.members:
            if name := resources.get(member.service or ""):
                amount = min(self.portions.get(name, 0.0), short[name])
                short[name] -= amount
                member = Member(member.agent, None, frozendict({name: amount}))
            members.append(member)
        return tuple(members)


def translation_for(mission: Mission, honoured: frozenset[Feature]) -> Translation | None:
    """The translation that an algorithm with these features needs, if there is an exact one."""
    used = mission.features
    lacking = used - honoured
    if Feature.CLAIMS in used and mission.claims_are_contested:
        return None
    if Feature.WORKLOADS not in used:
        if Feature.SERVICES in lacking and Feature.RESOURCES in honoured:
            exact = all(len(services) <= 1 for services in mission.service_types)
            return ServicesAsResources(mission) if exact else None
        if Feature.RESOURCES in lacking and Feature.SERVICES in honoured:
            exact = used.isdisjoint({Feature.OVERLAP, Feature.CONSUMABLES, Feature.PLACEMENT})
            portions = mission.portions if exact else None
            return None if portions is None else ResourcesAsServices(mission, portions)
    return Translation(mission) if Feature.CLAIMS in lacking else None


def _alias(name: str) -> str:
    # Names are stripped of outer spaces when read, so this clashes with none.
    return f"{name} "


def _with(own: Mapping[str, float], other: Mapping[str, float]) -> Mapping[str, Any]:
    return frozendict({**own, **{_alias(name): amount for name, amount in other.items()}})


def _unshared(mission: Mission, agents: tuple[Agent, ...], tasks: tuple[Task, ...]) -> Mission:
    return replace(mission, agents=agents, tasks=tasks, overlap=False, claims=NOTHING)
