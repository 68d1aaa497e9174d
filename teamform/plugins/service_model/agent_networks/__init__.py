"""A15, agent-organised networks, after Gaston & desJardins (2005).

Tasks are announced one after another. An uncommitted agent may found a team, with a probability
equal to the share of its neighbours that are uncommitted, and others join through their links.
A team that is still short when its task expires breaks up. Agents move their links toward
neighbours' neighbours that do better, or that are better connected.

Guarantee: none on utility. Teams are connected, and the number of links never changes.
Cost: a step polls the neighbours of each open team, and each agent that may rewire.
Departures: links move only in a rehearsal on tasks drawn from the mission, and the moves are kept
unless the mission then goes worse. The most valuable task is announced first, and an expired one
is announced again. Agents take their turns team by team, and members change slots to make room.
A task's manager founds its team. Timed missions and prerequisites go through the dispatcher, on
the network that the rehearsal leaves.
"""

from collections import deque
from dataclasses import replace
from functools import partial

from teamform.core.api import Coalition, Feature, Mission, Outcome, Plan, Rewire, Run
from teamform.core.parts import (
    DISPATCHED,
    by_utility,
    dispatch,
    members_of,
    plan_utility,
    within_limit,
)
from teamform.plugins.service_model.agent_networks.network import AgentNetwork, Links
from teamform.plugins.service_model.limits import ONE_INSTANT

WARMUP = 500
WARMUP_VISITS = 1_000_000  # By default, a rehearsal's steps times its agents and links.
WORKING_STEPS = 10  # How long a rehearsed team stays together.
AGENTS_PER_SLOT = 10  # A rehearsal announces one slot for this many agents, each interval.
ANNOUNCEMENTS = 3_000  # Shared among the tasks by default, within the next two bounds.
FEWEST_ANNOUNCEMENTS, MOST_ANNOUNCEMENTS = 3, 20


def solve(
    run: Run,
    *,
    strategy: str,
    warmup: int | None,
    interval: int,
    patience: int,
    announcements: int | None,
) -> Outcome:
    mission = run.mission
    form = partial(_form_teams, interval=interval, patience=patience, announcements=announcements)
    plan = partial(dispatch, form) if mission.features & DISPATCHED - ONE_INSTANT else form
    outcome = plan(run)
    if Feature.REWIRE not in mission.features or strategy == "none":
        return outcome

    network = AgentNetwork(replace(run, stop=run.stop.share(0.5)), patience)
    _rehearse(network, strategy, warmup, interval)
    messages = outcome.messages + network.messages
    if rewires := _moves(mission, network.links):
        rewired = plan(replace(run, mission=_relinked(mission, network.links)))
        messages += rewired.messages
        if plan_utility(mission, rewired.plan) >= plan_utility(mission, outcome.plan):
            outcome = replace(rewired, plan=replace(rewired.plan, rewires=rewires))
    return replace(outcome, messages=messages, details={"rewirings": network.rewirings})


def _form_teams(run: Run, *, interval: int, patience: int, announcements: int | None) -> Outcome:
    mission, network = run.mission, AgentNetwork(run, patience)
    share = int(ANNOUNCEMENTS * run.effort / (len(mission.tasks) or 1))
    tries = announcements or min(MOST_ANNOUNCEMENTS, max(FEWEST_ANNOUNCEMENTS, share))
    waiting = deque(t for t in by_utility(mission) if within_limit(mission, mission.tasks[t].slots))
    coalitions = []
    while (waiting or network.forming) and not run.stop():
        while waiting and not network.forming and not network.has_enough(waiting[0]):
            waiting.popleft()
        # A task waits while the agents that it needs are held by teams that may yet break up.
        if waiting and network.now % interval == 0 and network.has_enough(waiting[0]):
            network.announce(waiting.popleft())
        formed, expired = network.step()
        waiting.extend(team.task for team in expired if network.announced[team.task] < tries)
        for team in formed:
            members = members_of(mission, team.slots.roles())
            coalitions.append(Coalition(mission.tasks[team.task].id, members))
    return Outcome(Plan(tuple(coalitions)), network.messages)


def _rehearse(network: AgentNetwork, strategy: str, steps: int | None, interval: int) -> None:
    mission = network.run.mission
    tasks = [t for t, task in enumerate(mission.tasks) if task.slots and network.has_enough(t)]
    if not tasks:
        return
    if steps is None:
        size = len(mission.agents) + sum(map(len, mission.neighbours)) // 2
        steps = min(WARMUP, int(WARMUP_VISITS * network.run.effort / size))
    slots = sum(mission.tasks[t].slots for t in tasks) / len(tasks)
    batch = max(1, round(len(mission.agents) / (AGENTS_PER_SLOT * slots)))
    working: deque[list[int]] = deque([] for _ in range(WORKING_STEPS))
    for step in range(steps):
        if network.run.stop():
            return
        if step % interval == 0:
            for task in network.random.choices(tasks, k=batch):
                network.announce(task)
        network.release(working.popleft())
        network.adapt(strategy)
        formed, _ = network.step()
        working.append([agent for team in formed for agent in team.members])


def _moves(mission: Mission, links: Links) -> tuple[Rewire, ...]:
    """The fewest moves that turn the mission's network into this one, before any work starts."""
    old, new = (
        {(a, b) for a, others in enumerate(network) for b in others if a < b}
        for network in (mission.neighbours, links)
    )
    ids, time = [agent.id for agent in mission.agents], min(a.available for a in mission.agents)
    return tuple(
        Rewire(time, (ids[a], ids[b]), (ids[c], ids[d]))
        for (a, b), (c, d) in zip(sorted(old - new), sorted(new - old), strict=True)
    )


def _relinked(mission: Mission, links: Links) -> Mission:
    agents = (
        agent._replace(links=tuple(mission.agents[other].id for other in sorted(others)))
        for agent, others in zip(mission.agents, links, strict=True)
    )
    return replace(mission, agents=tuple(agents))
