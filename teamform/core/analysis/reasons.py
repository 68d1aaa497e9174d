"""A true reason for every task that a plan leaves out, from the mission and the plan alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from teamform.core.analysis.feasibility import Feasibility
from teamform.core.model.mission import TOLERANCE, Mission, Task
from teamform.core.model.plan import NOTHING, Coalition, Plan, Unassigned
from teamform.core.scheduling.insertion import Openings
from teamform.core.scheduling.members import MAX_EXHAUSTIVE
from teamform.core.scheduling.network import is_connected
from teamform.core.wording import listed, number

Reason = tuple[str, str]  # Its kind, and the sentence.


def with_reasons(original: Mission, feasibility: Feasibility, plan: Plan) -> Plan:
    """The plan, with an entry in `unassigned` for each task that it leaves out.

    The plan is a valid one for `feasibility.mission`, which is what remains of `original`.
    """
    mission, explainer = feasibility.mission, _Explainer(feasibility, plan)
    past = original.history.coalitions if original.history else ()
    cancelled = original.history.cancelled if original.history else ()
    done = {coalition.task for coalition in (*past, *plan.coalitions)}
    own = {entry.task: entry.reason for entry in plan.unassigned}
    entries = []
    for task in (task for task in original.tasks if task.id not in done):
        if task.id in mission.task_index:
            kind, reason = explainer.reason(mission.task_index[task.id])
        elif task.id in cancelled:
            kind, reason = "cancelled", "cancelled"
        else:
            kind, reason = _blocked([name for name in task.after if name not in done])
        if kind == "missed" and own.get(task.id):
            reason += f" (the algorithm says: {own[task.id]})"
        entries.append(Unassigned(task.id, reason, kind))
    return replace(plan, unassigned=tuple(entries))


def _blocked(undone: list[str]) -> Reason:
    return "blocked", f"blocked: its prerequisite {listed(undone)} must be done first, and is not"


class _Explainer:
    def __init__(self, feasibility: Feasibility, plan: Plan) -> None:
        self.feasibility, self.mission, self.plan = feasibility, feasibility.mission, plan
        self.ends = {coalition.task: coalition.span()[1] for coalition in plan.coalitions}
        self._known: dict[Task, Reason] = {}

    @cached_property
    def openings(self) -> Openings:
        return Openings(self.feasibility, self.plan)

    @cached_property
    def alone(self) -> Openings:
        """The openings that there would be if nothing else were planned."""
        return Openings(self.feasibility, Plan())

    def reason(self, t: int) -> Reason:
        question = self.mission.tasks[t]._replace(id="", extra=NOTHING)
        if question not in self._known:
            self._known[question] = self._reason(t)
        return self._known[question]

    def _reason(self, t: int) -> Reason:
        task = self.mission.tasks[t]
        if obstacle := self.feasibility.own_obstacle(t):
            return "impossible", f"impossible: {obstacle}"
        if undone := [name for name in task.after if name not in self.ends]:
            return _blocked(undone)
        opens = max([task.release, *(self.ends[name] for name in task.after)])
        if opens > task.release and (obstacle := self.feasibility.examine(t, opens)[0]):
            last = max(task.after, key=self.ends.__getitem__)
            return (
                "blocked",
                f"blocked: its prerequisite {last} ends at {number(opens)}, so it {obstacle}",
            )
        if (opening := self.openings.best(t, opens)) and self._pays(task, opening):
            return _missed(opening)
        if not (alone := self.alone.best(t, opens) or opening):
            return self._unstaffed(t)
        if not self._pays(task, alone):
            return "unprofitable", self._loss(task, alone)
        if self.openings.has_room(alone):
            return _missed(alone)
        return "crowded", self._crowding(t, opens, alone)

    def _pays(self, task: Task, coalition: Coalition) -> bool:
        counts = task.required or self.mission.objective != "utility"
        return counts or self.openings.gain(coalition) > TOLERANCE

    def _loss(self, task: Task, coalition: Coalition) -> str:
        earns = task.earns(coalition.span()[1])
        cost = earns - self.openings.gain(coalition)
        when = f" if it ends at {number(coalition.span()[1])}" if task.decay else ""
        return (
            f"not worth its cost: it earns {number(earns)}{when}, "
            f"and the best coalition found costs {number(cost)}"
        )

    def _crowding(self, t: int, opens: float, alone: Coalition) -> str:
        """Who could do it if they were free, and what they do instead."""
        mission, task = self.mission, self.mission.tasks[t]
        rivals: Counter[str] = Counter()
        taken = []
        for name in alone.agents:
            stays = self.openings.stays[mission.agent_index[name]]
            during = [s for s in stays if s.end > opens and s.start < task.deadline]
            spending = [
                s
                for s in stays
                if mission.consumable & s.member.resources.keys() & task.resources.keys()
            ]
            rivals.update(stay.task.id for stay in [*spending, *during] or stays)
            taken += [name] * bool(stays)
        names = [name for name, _ in rivals.most_common()]
        return f"crowded out by {listed(names)}, over {listed(taken)}"

    def _unstaffed(self, t: int) -> Reason:
        """No coalition was found, even with nothing else planned."""
        mission, task = self.mission, self.mission.tasks[t]
        pool = self.feasibility.allowed(task).tolist()
        if len(pool) <= MAX_EXHAUSTIVE and not any(self._viable(t, pool)):
            size = mission.max_coalition_size
            rules = [f"of at most {size} members"] * bool(size) + [
                "that is connected"
            ] * mission.networked
            return (
                "impossible",
                f"impossible: no coalition {' '.join([*rules, 'meets'])} all its needs at once",
            )
        return "unresolved", (
            "no coalition was found that meets all its needs at once, even with every agent free; "
            "none is proved not to exist"
        )

    def _viable(self, t: int, pool: list[int]) -> Iterator[bool]:
        """For each coalition that could be formed, whether it passes the necessary conditions."""
        mission, task = self.mission, self.mission.tasks[t]
        assigned = {mission.agent_index[name] for name in task.assign}
        for size in range(min(len(pool), mission.max_coalition_size or len(pool)) + 1):
            for group in combinations(pool, size):
                if assigned <= set(group) and (mission.rewire or is_connected(mission, t, group)):
                    yield not self.feasibility.shortfalls.shortfall(
                        task, np.array(group, dtype=int)
                    )


def _missed(coalition: Coalition) -> Reason:
    when = "" if coalition.start is None else f" at {number(coalition.start)}"
    who = f"{listed(coalition.agents)} could do it" if coalition.members else "it could be done"
    return "missed", f"possible, but missed by the algorithm: {who}{when}"
