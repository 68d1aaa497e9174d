"""Putting a plan into a lane, and reading one out."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from teamform.core.mission import TOLERANCE, Mission, Task
from teamform.core.plan import NOTHING, Coalition, Member, Plan, Score
from teamform.plugins.optimizers.lns.appraisal import ranked
from teamform.plugins.optimizers.lns.kernels.state import DONE, NONE, SLACK
from teamform.plugins.optimizers.lns.lane import Lane


@dataclass
class _Visit:
    """An agent's latest run of overlapping stays."""

    task: Task
    end: float = 0.0
    taken: Counter[str] = field(default_factory=Counter)


def write_plan(lane: Lane, plan: Plan) -> None:
    """Make a valid plan the working one, at its earliest times.

    Stays that overlap in a way that routes cannot hold come one after another. If that makes the
    plan late, or it relies on moved links, the working plan is left empty.
    """
    problem, s = lane.problem, lane.state
    mission = problem.mission
    given = {mission.task_index[c.task]: c for c in plan.coalitions if not plan.rewires}
    keys = np.full((3, len(mission.tasks)), np.inf)
    for k, (t, coalition) in enumerate(given.items()):
        keys[:, t] = *coalition.span()[::-1], k
    s.sequence[:] = ranked(problem, *keys)
    visits: dict[str, _Visit] = {}
    rows: list[tuple[int, int, int, bool]] = []
    for t in s.sequence[: len(given)].tolist():
        task, coalition = mission.tasks[t], given[t]
        for member in coalition.members:
            if task.workload:
                member = member._replace(service=None)
            for k, name in enumerate(task.resources):
                s.gifts[len(rows), k] = min(member.resources.get(name, 0.0), task.resources[name])
            shared = mission.overlap and _shares(mission, visits, task, coalition, member)
            service = problem.service_index.get(member.service or "", NONE)
            rows.append((t, mission.agent_index[member.agent], service, shared))
    for name, column in zip(("task", "agent", "service", "shared"), np.array(rows).T, strict=False):
        s.stays[name][: len(rows)] = column
    s.tally["stays"] = len(rows)
    lane.load(len(given))
    if s.tally["late"]:
        lane.clear()


def _shares(
    mission: Mission, visits: dict[str, _Visit], task: Task, coalition: Coalition, member: Member
) -> bool:
    """Whether a stay joins its agent's latest visit, which is brought up to date."""
    visit = visits.pop(member.agent, None)
    if task.workload or (member.service is not None and member.service not in mission.claims):
        return False
    takes = Counter(member.resources)
    takes.update(mission.claims.get(member.service or "", NOTHING))
    if visit and mission.timed:
        held = mission.agent(member.agent).resources
        places = {task.position, visit.task.position}
        if (
            coalition.span()[0] > visit.end - TOLERANCE
            or len(places) > 1
            or not places >= {t.end_position or t.position for t in (task, visit.task)}
            or any(visit.taken[name] + x > held.get(name, 0) + SLACK for name, x in takes.items())
        ):
            visit = None
    latest = visits[member.agent] = visit or _Visit(task)
    latest.end = max(latest.end, coalition.span()[1])
    latest.taken.update(takes)
    return visit is not None


def read_score(lane: Lane) -> Score:
    tally = lane.state.tally
    fields = ("utility", "tasks", "cost", "makespan", "required")
    return Score(*(tally[name].item() for name in fields))


def read_plan(lane: Lane) -> Plan:
    """The working plan, with its coalitions in the order in which they happen."""
    mission, s = lane.problem.mission, lane.state
    used = int(s.tally["stays"])
    stays = s.stays[:used][["agent", "peer", "service", "start"]].tolist()
    gifts, services = s.gifts[:used], [*mission.services, None]
    done = np.flatnonzero(s.coalitions["status"] == DONE)
    done = done[np.argsort(s.coalitions["order"][done], kind="stable")]
    rows = s.coalitions[["first", "start", "end"]][done].tolist()
    coalitions = []
    for t, (i, start, end) in zip(done.tolist(), rows, strict=True):
        task, members = mission.tasks[t], {}
        while i != NONE:
            a, peer, service, joins = stays[i]
            gives = NOTHING
            if task.resources:
                amounts = zip(task.resources, gifts[i].tolist(), strict=False)
                gives = {name: amount for name, amount in amounts if amount > 0}
            own_start = joins if task.workload else None
            members[a], i = Member(mission.agents[a].id, services[service], gives, own_start), peer
        times = (start, end) if mission.timed else (None, None)
        coalitions.append(Coalition(task.id, tuple(members[a] for a in sorted(members)), *times))
    return Plan(tuple(coalitions))
