"""Splitting a replanned mission into its fixed past and the ordinary mission that remains."""

from collections.abc import Collection
from dataclasses import replace

from teamform.core.model.mission import Agent, History, Mission


def remainder(mission: Mission) -> Mission:
    """The tasks that may still start, and the agents as the past leaves them.

    A failed agent stays, as other agents and tasks may name it, but may join nothing.
    """
    if (history := mission.history) is None:
        return mission
    ends = {coalition.task: coalition.span()[1] for coalition in history.coalitions}
    failed = frozenset(name for name, state in history.agents.items() if state.failed)
    tasks = (
        task._replace(
            release=max(task.release, history.now, *(ends.get(name, 0.0) for name in task.after)),
            after=tuple(name for name in task.after if name not in ends),
            forbid=task.forbid | failed if task.forbid else failed,
        )
        for task in mission.tasks
        if task.id not in ends
    )
    agents = (_resumed(agent, history) for agent in mission.agents)
    rest = replace(mission, agents=tuple(agents), tasks=tuple(tasks), history=None)
    return without(rest, history.cancelled)


def without(mission: Mission, names: Collection[str]) -> Mission:
    """The mission without these tasks, and so without those that come after them."""
    if not names:
        return mission
    gone = set(names)
    for t in mission.topological_order:
        if not gone.isdisjoint(mission.tasks[t].after):
            gone.add(mission.tasks[t].id)
    return replace(mission, tasks=tuple(task for task in mission.tasks if task.id not in gone))


def _resumed(agent: Agent, history: History) -> Agent:
    available = max(agent.available, history.now)
    if (state := history.agents.get(agent.id)) is None:
        return agent._replace(available=available)
    return agent._replace(
        position=state.position,
        available=max(available, state.available),
        resources=state.resources,
        services=() if state.failed else agent.services,
    )
