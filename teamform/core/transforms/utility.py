"""Restating any objective, and required tasks, as the utilities that algorithms seek."""

from dataclasses import replace

from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Objective, Term


def as_utility(mission: Mission) -> Mission:
    """A mission with the same valid plans, on which more utility means a better plan.

    Only the terms that each coalition adds by itself can be put so. The others are left out.
    """
    objective, plain = mission.objective, Objective(Term.UTILITY)
    if objective == plain and Feature.REQUIRED not in mission.features:
        return mission
    level = next(level for level in objective.levels if level.sign > 0)
    earning, counting = level.weight(Term.UTILITY), level.weight(Term.TASKS)
    paying = earning + level.weight(Term.COST)
    if level.term is Term.TASKS:  # Any task is then worth more than its members can cost.
        paying = objective.measure.weight(Term.COST) + objective.measure.weight(Term.UTILITY)
    agents = mission.agents
    if paying != 1 and Feature.COSTS in mission.features:
        agents = tuple(agent._replace(cost=paying * agent.cost) for agent in agents)
    fleet_cost = sum(agent.cost for agent in agents)  # No coalition costs more.
    if level.term is Term.TASKS:
        counting = fleet_cost + 1.0
    utilities = [earning * task.utility + counting for task in mission.tasks]
    if not all(needed := needed_for_required(mission)):
        bonus = sum(utilities) + fleet_cost + 1.0
    else:
        bonus = 0.0 if level.term is Term.TASKS else fleet_cost + 1.0
    tasks = (
        task._replace(
            utility=utility + bonus if is_needed else utility,
            decay=earning * task.decay,
            required=False,
        )
        for task, utility, is_needed in zip(mission.tasks, utilities, needed, strict=True)
    )
    return replace(mission, agents=agents, tasks=tuple(tasks), objective=plain)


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
