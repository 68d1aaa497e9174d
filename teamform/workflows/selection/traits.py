"""Cheap numbers that describe a mission, scaled so that near missions are planned alike."""

import math
from collections.abc import Sequence
from typing import TypeVar

from teamform.core.model.features import Feature
from teamform.core.model.mission import Agent, Mission, Task
from teamform.core.model.objective import Term

SAMPLE = 40  # Agents and tasks looked at, so that the cost does not grow with the mission.

# How far apart two missions are when only one of them has the feature. These and the other
# scales were checked by leaving each family out of the training missions in turn.
_FEATURE_GAPS = {
    Feature.TIMED: 2.0,
    Feature.SERVICES: 1.0,
    Feature.RESOURCES: 1.5,
    Feature.NETWORK: 2.5,
    Feature.OVERLAP: 1.5,
    Feature.WORKLOADS: 1.5,
    Feature.PREREQUISITES: 0.7,
    Feature.TRAVEL: 0.7,
    Feature.WINDOWS: 0.7,
    Feature.CLAIMS: 0.7,
    Feature.PLACEMENT: 0.5,
    Feature.SIZE_LIMIT: 0.5,
    Feature.CONSUMABLES: 0.5,
    Feature.COSTS: 0.5,
    Feature.DECAY: 0.5,
    Feature.REWIRE: 0.5,
}
_OBJECTIVE_GAPS = {Term.UTILITY: 0.5, Term.TASKS: 0.5, Term.COST: 1.2, Term.MAKESPAN: 0.8}

Item = TypeVar("Item")


def traits_of(mission: Mission) -> dict[str, float]:
    """The traits of a mission that has agents and tasks. Those that are 0 are left out."""
    agents, tasks = _sample(mission.agents), _sample(mission.tasks)
    holdings = _typical_holdings(agents)
    members = _mean([_members_needed(task, holdings) for task in tasks])
    utilities = [task.utility for task in tasks]
    usual = _mean(utilities)
    spread = _mean([abs(utility - usual) for utility in utilities]) / (abs(usual) or 1.0)
    traits = {
        "agents": 0.3 * math.log(len(mission.agents)),
        "load": 0.4 * math.log(members * len(mission.tasks) / len(mission.agents)),
        "members": 0.7 * math.log(members),
        "skills": 0.5 * math.log1p(_mean([len(a.services) + len(a.resources) for a in agents])),
        "spread": min(spread, 1.0),
        f"objective_{mission.objective.preset}": _OBJECTIVE_GAPS[mission.objective.preset],
    }
    traits |= {f.value: gap for f, gap in _FEATURE_GAPS.items() if f in mission.features}
    return {name: round(value, 3) for name, value in traits.items() if value}


def _sample(items: Sequence[Item]) -> Sequence[Item]:
    if len(items) <= SAMPLE:
        return items
    return [items[place * len(items) // SAMPLE] for place in range(SAMPLE)]


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def _typical_holdings(agents: Sequence[Agent]) -> dict[str, float]:
    """The mean amount of each resource, among the agents that have some."""
    amounts: dict[str, list[float]] = {}
    for agent in agents:
        for resource, amount in agent.resources.items():
            if amount:
                amounts.setdefault(resource, []).append(amount)
    return {resource: _mean(held) for resource, held in amounts.items()}


def _members_needed(task: Task, holdings: dict[str, float]) -> float:
    pooled = [amount / holdings.get(name, amount) for name, amount in task.resources.items()]
    return max(1, task.slots, *pooled)
