"""One instant of a mission, as the dispatcher offers it to an algorithm."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from frozendict import frozendict

from teamform.core.instance.arrays import Floats, Ints
from teamform.core.instance.sites import NOWHERE
from teamform.core.model.features import Feature
from teamform.core.model.mission import Agent, Mission, Prior, Task
from teamform.core.model.plan import NOTHING
from teamform.core.model.travel import Position
from teamform.core.scheduling.schedule import Schedule


def instant(
    schedule: Schedule, tasks: Ints, agents: Ints, arrivals: Floats, utilities: Sequence[float]
) -> tuple[Mission, Floats]:
    """The untimed mission of these tasks and agents, and the arrivals that go with it.

    A busy manager is there for its links, with nothing to offer and an arrival of infinity.
    """
    mission = schedule.mission
    free = [_agent(schedule, i) for i in agents.tolist()]
    offered = [_task(mission.tasks[t], u) for t, u in zip(tasks.tolist(), utilities, strict=True)]
    names = {agent.id for agent in free}
    managers = dict.fromkeys(t.manager for t in offered if t.manager and t.manager not in names)
    busy = [Agent(name, links=mission.agent(name).links) for name in managers]
    names.update(managers)
    present = tuple(_among(agent, names) for agent in (*free, *busy))
    overlap = mission.overlap and _can_share(schedule, tasks)
    offer = replace(
        mission,
        agents=present,
        tasks=tuple(offered),
        timed=False,
        overlap=overlap,
        rewire=False,
        prior=Prior(),
    )
    return offer, np.hstack([arrivals, np.full((len(tasks), len(busy)), np.inf)])


def _agent(schedule: Schedule, i: int) -> Agent:
    mission = schedule.mission
    agent = mission.agents[i]
    if agent.available or agent.until < math.inf:
        agent = agent._replace(available=0.0, until=math.inf)
    if not schedule.used[i]:
        return agent
    position: Position | None = None
    if schedule.site[i] != NOWHERE:
        position = schedule.sites.positions[schedule.site[i]]
    if mission.timed and Feature.CONSUMABLES not in mission.features:
        return agent._replace(position=position)
    left = {
        name: x for name, x in zip(mission.resources, schedule.left[i].tolist(), strict=True) if x
    }
    # Without time it is still in its earlier coalitions, so no service may take the whole of it.
    services = tuple(s for s in agent.services if mission.timed or s in mission.claims)
    return agent._replace(
        position=position, services=services, resources=frozendict(left) or NOTHING
    )


def _task(task: Task, utility: float) -> Task:
    return task._replace(
        utility=utility,
        duration=0.0,
        release=0.0,
        deadline=math.inf,
        decay=0.0,
        after=(),
        assign=(),
        forbid=frozenset(),
    )


def _among(agent: Agent, names: set[str]) -> Agent:
    if not agent.links and agent.reports_to is None:
        return agent
    return agent._replace(
        links=tuple(name for name in agent.links if name in names),
        reports_to=agent.reports_to if agent.reports_to in names else None,
    )


def _can_share(schedule: Schedule, tasks: Ints) -> bool:
    """An agent's simultaneous tasks must be at one place."""
    sites = np.concatenate([schedule.sites.task_start[tasks], schedule.sites.task_end[tasks]])
    return not schedule.mission.timed or bool((sites == sites[0]).all())
