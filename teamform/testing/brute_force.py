"""Exact answers for tiny missions, by trying every staffing for every task in every order.

It shares no code with any algorithm or optimizer, and the checker judges each plan that it keeps.
Every task starts as early as its order allows: no rule or score rewards waiting.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from teamform.core.checker import check
from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission, Prior
from teamform.core.model.objective import Objective, Score, Term
from teamform.core.model.plan import Coalition, Plan
from teamform.core.model.tolerance import TOLERANCE
from teamform.core.model.travel import Position
from teamform.core.wording import listed
from teamform.errors import TeamformError
from teamform.testing.staffings import Staffing, has_shortcuts, shares, staffings_for, supply

MAX_AGENTS = MAX_TASKS = 10
MAX_STEPS = 2_000_000
# The rules that it tries every use of. It refuses a mission with any other.
UNDERSTOOD = frozenset(
    {
        Feature.UNTIMED,
        Feature.TIMED,
        Feature.SERVICES,
        Feature.RESOURCES,
        Feature.MILESTONES,
        Feature.ATTENDANCE,
        Feature.PLACEMENT,
        Feature.SIZE_LIMIT,
        Feature.NETWORK,
        Feature.PREREQUISITES,
        Feature.ASSIGN,
        Feature.FORBID,
        Feature.CLAIMS,
        Feature.TRAVEL,
        Feature.TRAVEL_TABLES,
        Feature.CLOSED_TRIPS,
        Feature.DELIVERIES,
        Feature.DELIVERY_SPEED,
        Feature.WINDOWS,
        Feature.SHIFTS,
        Feature.CONSUMABLES,
        Feature.WORKLOADS,
        Feature.OVERLAP,
        Feature.COSTS,
        Feature.DECAY,
        Feature.REQUIRED,
    }
)
ROUTED = frozenset({Term.DISTANCE, Term.TRAVEL_TIME, Term.BUSIEST})


class OutOfReach(TeamformError):  # noqa: N818
    """Brute force cannot answer exactly for this mission."""


class Optimum(NamedTuple):
    plan: Plan
    score: Score


def optimum(mission: Mission, *, steps: int = MAX_STEPS) -> Optimum:
    """A best plan, by `Score.key`. Raises OutOfReach rather than give a doubtful answer."""
    return _Search(mission, _staffings(mission), steps).best


def doable(mission: Mission, *, steps: int = MAX_STEPS) -> frozenset[str]:
    """The tasks that some valid plan does. Raises OutOfReach as `optimum` does."""
    agents = tuple(agent._replace(cost=0.0) for agent in mission.agents)
    free = replace(mission, agents=agents, objective=Objective(Term.UTILITY))
    staffings, done = _staffings(free), set[str]()
    for goal in reversed(mission.tasks):
        if goal.id not in done:
            tasks = tuple(t._replace(utility=0.0, required=t is goal) for t in mission.tasks)
            plan = _Search(replace(free, tasks=tasks), staffings, steps).best.plan
            done.update(coalition.task for coalition in plan.coalitions)
    return frozenset(done)


def out_of_reach(mission: Mission) -> str | None:
    """Why brute force would refuse the mission at once, or None."""
    tasks = mission.tasks
    # A member that need not work can join two workloads as both end, in no order.
    guests = any(
        t.workload and (t.resources or t.assign or mission.networked or has_shortcuts(mission))
        for t in tasks
    )
    # Joining a workload later than one could may then be the better.
    paced = not {Term.BUSIEST, Term.WAIT}.isdisjoint(mission.objective.terms)
    refusals = {
        f"more than {MAX_AGENTS} agents": len(mission.agents) > MAX_AGENTS,
        f"more than {MAX_TASKS} tasks": len(tasks) > MAX_TASKS,
        "overlap in time": mission.timed and mission.overlap,
        listed(sorted(mission.features - UNDERSTOOD)): not mission.features <= UNDERSTOOD,
        "`busiest` or `wait` with workloads": Feature.WORKLOADS in mission.features and paced,
        "workloads with members that need not work": guests,
        "a history": mission.history or mission.prior != Prior(),
        "construction": any(task.construction for task in tasks),
        "a plugin's own rules": mission.extras,
    }
    return next((f"brute force cannot do {what}" for what, met in refusals.items() if met), None)


def _staffings(mission: Mission) -> list[list[Staffing]]:
    if reason := out_of_reach(mission):
        raise OutOfReach(reason)
    return [staffings_for(mission, task) for task in mission.tasks]


class _Step(NamedTuple):
    task: int
    staffing: Staffing
    joins: Mapping[str, float]  # When each member starts.
    start: float
    end: float


Whereabouts = dict[str, tuple[Position | None, float]]  # Where each agent is, and from when.


class _Search:
    def __init__(self, mission: Mission, staffings: list[list[Staffing]], steps: int) -> None:
        self.mission, self.staffings, self.steps_left = mission, staffings, steps
        self.rank = {t: k for k, t in enumerate(mission.topological_order)}
        self.shortcuts = has_shortcuts(mission)
        self.routes_matter = not ROUTED.isdisjoint(mission.objective.terms)
        self.seen: set[object] = set()
        self.best = Optimum(Plan(), Score())
        self._extend([], {agent.id: (agent.position, agent.available) for agent in mission.agents})

    def _beats_best(self, score: Score) -> bool:
        objective = self.mission.objective
        return score.key(objective) > self.best.score.key(objective)

    def _extend(self, steps: list[_Step], whereabouts: Whereabouts) -> None:
        done = {step.task: (step.end, step.staffing.cost) for step in steps}
        if self._beats_best(self._hope(done, {})):
            plan = self._plan(steps)
            if (score := check(self.mission, plan).score) and self._beats_best(score):
                self.best = Optimum(plan, score)
        moves, open_tasks = self._moves(steps, whereabouts)
        for step in moves:
            others = {t: least for t, least in open_tasks.items() if t != step.task}
            if not self._beats_best(
                self._hope(done | {step.task: (step.end, step.staffing.cost)}, others)
            ):
                continue
            task, further = step.staffing.task, [*steps, step]
            after = whereabouts | {
                name: (task.end_position or task.position or whereabouts[name][0], step.end)
                for name in step.joins
            }
            state: object = frozenset((id(s.staffing), s.end) for s in further), *after.values()
            if self.routes_matter:  # The same times may come of different orders.
                state = (
                    state,
                    *(tuple(s.task for s in further if name in s.joins) for name in after),
                )
            if state not in self.seen:
                self.seen.add(state)
                self._extend(further, after)

    def _moves(
        self, steps: list[_Step], whereabouts: Whereabouts
    ) -> tuple[list[_Step], dict[int, tuple[float, float]]]:
        """What can come next, and the least end and cost of each task that might still be done."""
        mission, ends = self.mission, {step.task: step.end for step in steps}
        # Without time, order means nothing, so only one order is tried.
        first = self.rank[steps[-1].task] + 1 if steps and not mission.timed else 0
        moves: list[_Step] = []
        open_tasks = {}
        for t in mission.topological_order[first:]:
            before, task = mission.prerequisites[t], mission.tasks[t]
            if t in ends or any(p not in ends and p not in open_tasks for p in before):
                continue
            opens = max([task.release, *(ends[p] for p in before if p in ends)])
            own = list(self._steps(t, opens, steps, whereabouts))
            if all(p in ends for p in before):
                moves += own
            if self.shortcuts and self.staffings[t]:
                open_tasks[t] = (opens + task.duration, 0.0)
            elif own:
                open_tasks[t] = (min(s.end for s in own), min(s.staffing.cost for s in own))
        return sorted(moves, key=lambda step: step.end), open_tasks

    def _hope(
        self, done: dict[int, tuple[float, float]], others: dict[int, tuple[float, float]]
    ) -> Score:
        """No plan that has done these tasks, and may do the others, scores better."""
        tasks, both = self.mission.tasks, done | others
        gains = {t: tasks[t].earns(end) - cost for t, (end, cost) in both.items()}
        # Where the count is first, a better plan than the best may have to do them all.
        sure = both if self.mission.objective.counts_first else done
        return Score(
            utility=sum(gain for t, gain in gains.items() if t in done or gain > 0),
            tasks=len(both),
            cost=sum(cost for _, cost in sure.values()),
            makespan=max((end for end, _ in sure.values()), default=0.0),
            required=sum(tasks[t].required for t in both),
        )

    def _steps(
        self, t: int, opens: float, steps: list[_Step], whereabouts: Whereabouts
    ) -> Iterator[_Step]:
        mission, task = self.mission, self.mission.tasks[t]
        self.steps_left -= len(self.staffings[t]) * (20 if mission.overlap else 1)
        if self.steps_left < 0:
            raise OutOfReach("brute force ran out of steps")
        ready = {
            name: max(opens, free + mission.travel_time(mission.agent(name), at, task.position))
            for name, (at, free) in whereabouts.items()
        }
        for staffing in self.staffings[t]:
            step = self._timed(t, staffing, {name: ready[name] for name in staffing.roles}, opens)
            limit = min([task.deadline, *(mission.agent(name).until for name in staffing.roles)])
            if step.end < math.inf and step.end <= limit + TOLERANCE and self._fits(steps, step):
                yield step

    def _timed(self, t: int, staffing: Staffing, ready: dict[str, float], opens: float) -> _Step:
        task, last = staffing.task, max(ready.values(), default=opens)
        if not task.workload:
            return _Step(t, staffing, dict.fromkeys(ready, last), last, last + task.duration)
        end, rate, missed = math.inf, 0.0, 0.0
        for name in sorted(ready, key=ready.__getitem__):
            if (agent := self.mission.agent(name)).can_work(task) and agent.rate:
                rate, missed = rate + agent.rate, missed + agent.rate * ready[name]
                end = (task.workload + missed) / rate
        return _Step(t, staffing, ready, min(ready.values(), default=opens), max(end, last))

    def _fits(self, steps: list[_Step], step: _Step) -> bool:
        mission = self.mission
        if not mission.timed and not mission.overlap:
            return all(old.joins.keys().isdisjoint(step.joins) for old in steps)
        contested = mission.overlap or any(shares(mission, r) for r in step.staffing.task.resources)
        if contested and supply(mission, [s.staffing for s in (*steps, step)]) is None:
            return False
        if not (mission.overlap and Feature.SERVICES in mission.features):
            return True
        # The step may be one that is only hoped for, whose prerequisites are yet to come.
        return all(v.rule == "after" for v in check(mission, self._plan([*steps, step])).violations)

    def _plan(self, steps: list[_Step]) -> Plan:
        coalitions = []
        staff = supply(self.mission, [step.staffing for step in steps]) or []
        for step, members in zip(steps, staff, strict=True):
            if step.staffing.task.workload:
                members = tuple(m._replace(start=step.joins[m.agent]) for m in members)
            times = (step.start, step.end) if self.mission.timed else (None, None)
            coalitions.append(Coalition(step.staffing.task.id, members, *times))
        return Plan(tuple(coalitions))
