"""Putting a plan into a worker, and reading one out."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from teamform.core.api import TOLERANCE, Coalition, Member, Mission, Plan, Task
from teamform.core.parts import NOTHING
from teamform.plugins.optimizers.lns.coalitions.state import DONE, State
from teamform.plugins.optimizers.lns.common.records import NONE, SLACK
from teamform.plugins.optimizers.lns.heuristics import ranked
from teamform.plugins.optimizers.lns.problem import Problem


@dataclass
class _Stop:
    """An agent's latest run of overlapping visits."""

    task: Task
    end: float = 0.0
    taken: Counter[str] = field(default_factory=Counter)


def write_visits(problem: Problem, s: State, plan: Plan) -> int:
    """Write a plan's visits, and its tasks into the sequence. Returns how many tasks they are.

    Visits that overlap in a way that routes cannot hold come one after another. A plan that relies
    on moved links is not written.
    """
    mission = problem.mission
    given = {mission.task_index[c.task]: c for c in plan.coalitions if not plan.rewires}
    keys = np.full((3, len(mission.tasks)), np.inf)
    for k, (t, coalition) in enumerate(given.items()):
        keys[:, t] = *coalition.span()[::-1], k
    s.sequence[:] = ranked(problem, *keys)
    stops: dict[str, _Stop] = {}
    rows: list[tuple[int, int, int, bool]] = []
    for t in s.sequence[: len(given)].tolist():
        task, coalition = mission.tasks[t], given[t]
        for member in coalition.members:
            if task.workload:
                member = member._replace(service=None)
            for k, name in enumerate(task.resources):
                s.contributions[len(rows), k] = min(
                    member.resources.get(name, 0.0), task.resources[name]
                )
            shared = mission.overlap and _shares(mission, stops, task, coalition, member)
            service = problem.service_index.get(member.service or "", NONE)
            rows.append((t, mission.agent_index[member.agent], service, shared))
    for name, column in zip(("task", "agent", "service", "shared"), np.array(rows).T, strict=False):
        s.visits[name][: len(rows)] = column
    s.tally["visits"] = len(rows)
    return len(given)


def _shares(
    mission: Mission, stops: dict[str, _Stop], task: Task, coalition: Coalition, member: Member
) -> bool:
    """Whether a visit joins its agent's latest stop, which is brought up to date."""
    stop = stops.pop(member.agent, None)
    if task.workload or (member.service is not None and member.service not in mission.claims):
        return False
    takes = Counter(member.resources)
    takes.update(mission.claims.get(member.service or "", NOTHING))
    if stop and mission.timed:
        held = mission.agent(member.agent).resources
        places = {task.position, stop.task.position}
        if (
            coalition.span()[0] > stop.end - TOLERANCE
            or len(places) > 1
            or not places >= {t.end_position or t.position for t in (task, stop.task)}
            or any(stop.taken[name] + x > held.get(name, 0) + SLACK for name, x in takes.items())
        ):
            stop = None
    latest = stops[member.agent] = stop or _Stop(task)
    latest.end = max(latest.end, coalition.span()[1])
    latest.taken.update(takes)
    return stop is not None


def read_plan(problem: Problem, s: State) -> Plan:
    """The working plan, with its coalitions in the order in which they happen."""
    mission = problem.mission
    used = int(s.tally["visits"])
    visits = s.visits[:used][["agent", "peer", "service", "start"]].tolist()
    contributions, services = s.contributions[:used], [*mission.services, None]
    done = np.flatnonzero(s.coalitions["status"] == DONE)
    done = done[np.argsort(s.coalitions["order"][done], kind="stable")]
    rows = s.coalitions[["first", "start", "end"]][done].tolist()
    coalitions = []
    for t, (i, start, end) in zip(done.tolist(), rows, strict=True):
        task, members = mission.tasks[t], {}
        while i != NONE:
            a, peer, service, joins = visits[i]
            gives = NOTHING
            if task.resources:
                amounts = zip(task.resources, contributions[i].tolist(), strict=False)
                gives = {name: amount for name, amount in amounts if amount > 0}
            own_start = joins if task.workload else None
            members[a], i = Member(mission.agents[a].id, services[service], gives, own_start), peer
        times = (start, end) if mission.timed else (None, None)
        coalitions.append(Coalition(task.id, tuple(members[a] for a in sorted(members)), *times))
    return Plan(tuple(coalitions))
