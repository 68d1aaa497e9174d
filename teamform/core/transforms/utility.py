"""Restating any objective, and required tasks, as the utilities that algorithms seek."""

from dataclasses import replace

from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission


def as_utility(mission: Mission) -> Mission:
    """A mission with the same valid plans, on which more utility means a better plan."""
    if mission.objective == "utility" and Feature.REQUIRED not in mission.features:
        return mission
    agents, tasks = mission.agents, list(mission.tasks)
    if mission.objective in ("tasks", "makespan") and Feature.COSTS in mission.features:
        agents = tuple(agent._replace(cost=0.0) for agent in agents)
    fleet_cost = sum(agent.cost for agent in agents)  # No coalition costs more.
    if mission.objective != "utility":
        tasks = [task._replace(utility=fleet_cost + 1.0, decay=0.0) for task in tasks]
    if not all(needed := needed_for_required(mission)):
        bonus = sum(task.utility for task in tasks) + fleet_cost + 1.0
    else:
        bonus = fleet_cost + 1.0 if mission.objective == "utility" else 0.0
    tasks = [t._replace(utility=t.utility + bonus * n) for t, n in zip(tasks, needed, strict=True)]
    tasks = [task._replace(required=False) for task in tasks]
    return replace(mission, agents=agents, tasks=tuple(tasks), objective="utility")


def needed_for_required(mission: Mission) -> list[bool]:
    """For each task, whether it is required or comes before one that is."""
    needed = [task.required for task in mission.tasks]
    for t in reversed(mission.topological_order):
        needed[t] = needed[t] or any(needed[later] for later in mission.successors[t])
    return needed


def downstream_utility(mission: Mission) -> list[float]:
    """For each task, the most utility along one chain of the tasks that it unlocks."""
    ahead = [0.0] * len(mission.tasks)
    for t in reversed(mission.topological_order):
        chains = (mission.tasks[later].utility + ahead[later] for later in mission.successors[t])
        ahead[t] = max(chains, default=0.0)
    return ahead
