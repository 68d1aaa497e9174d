"""A true reason for every task that a plan leaves out, from the mission and the plan alone."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, cycle
from typing import NamedTuple

import numpy as np

from teamform.core.analysis.feasibility import Feasibility
from teamform.core.analysis.shortfalls import Shortfalls
from teamform.core.model.itinerary import takings
from teamform.core.model.mission import Task
from teamform.core.model.network import is_connected
from teamform.core.model.objective import Term
from teamform.core.model.plan import NOTHING, Coalition, Plan, Unassigned
from teamform.core.model.tolerance import exceeds
from teamform.core.rules import barred
from teamform.core.runtime.stopping import Stop
from teamform.core.scheduling.insertion import Openings
from teamform.core.scheduling.members import MAX_EXHAUSTIVE
from teamform.core.transforms.transform import Transform
from teamform.core.wording import listed, number


class Reason(NamedTuple):
    kind: str
    text: str
    opening: Coalition | None = None  # For a missed task: one that would make the plan better.


class Explainer:
    """`plan` is a valid one for `simplified.mission`, and the reasons speak of its original."""

    def __init__(self, simplified: Transform, plan: Plan) -> None:
        self.original, self.mission = simplified.original, simplified.mission
        self.feasibility = self.mission.derived(Feasibility)
        self.alone = Openings(self.mission, Plan())  # As if nothing else were planned.
        self._adopt(plan)

    def _adopt(self, plan: Plan) -> None:
        self.plan, self.openings = plan, Openings(self.mission, plan)
        self.ends = {coalition.task: coalition.span()[1] for coalition in plan.coalitions}
        self._known: dict[Task, Reason] = {}

    def add_missed(self, stop: Stop) -> bool:
        """Add to the plan every task that would be called missed. Returns whether there was any."""
        tasks, before = self.mission.tasks, self.plan
        # Asking every task again since the last addition leaves their reasons known, and true.
        order, unchanged = self.mission.topological_order, 0
        for t in cycle(order):
            if unchanged == len(order) or stop():
                break
            unchanged += 1
            if tasks[t].id not in self.ends and (opening := self._reason(t).opening):
                self._adopt(self.openings.extended(opening))
                unchanged = 0
        return self.plan is not before

    def unassigned(self, stop: Stop) -> tuple[Unassigned, ...]:
        """An entry for each task that is left out. The most valuable are examined first."""
        original, index = self.original, self.mission.task_index
        cancelled = original.history.cancelled if original.history else ()
        done = self.ends.keys() | original.started.keys()
        own = {entry.task: entry.reason for entry in self.plan.unassigned}
        undone, entries = [task for task in original.tasks if task.id not in done], {}
        for task in sorted(undone, key=lambda task: (not task.required, -task.utility)):
            if task.id in index:
                kind, text, _ = self._reason(index[task.id], hurried=stop())
            elif task.id in cancelled:
                kind, text = "cancelled", "cancelled"
            else:
                kind, text, _ = _blocked([name for name in task.after if name not in done])
            if kind == "missed" and own.get(task.id):
                text += f" (the algorithm says: {own[task.id]})"
            entries[task.id] = Unassigned(task.id, text, kind)
        return tuple(entries[task.id] for task in undone)

    def _reason(self, t: int, *, hurried: bool = False) -> Reason:
        task = self.mission.tasks[t]
        question = task._replace(id="", extra=NOTHING)
        if question not in self._known and hurried:
            return Reason("unexamined", "not examined: explaining stopped at the time limit")
        if question not in self._known:
            self._known[question] = self._examine(t)
        known = self._known[question]
        return known._replace(opening=known.opening and known.opening._replace(task=task.id))

    def _examine(self, t: int) -> Reason:
        task = self.mission.tasks[t]
        if obstacle := self.feasibility.obstacle(t):
            return Reason("impossible", f"impossible{self._without(task)}: {obstacle}")
        if undone := [name for name in task.after if name not in self.ends]:
            return _blocked(undone)
        opens = max([task.release, *(self.ends[name] for name in task.after)])
        if opens > task.release and (obstacle := self.feasibility.examine(t, opens)[0]):
            ends = f"{max(task.after, key=self.ends.__getitem__)} ends at {number(opens)}"
            return Reason("blocked", f"blocked: its prerequisite {ends}, so it {obstacle}")
        if (opening := self.openings.best(t, opens)) and self.openings.pays(opening):
            return _missed(opening)
        if not self.feasibility.proves:
            return Reason("unresolved", "no place was found for it; none is proved not to exist")
        if not (alone := self.alone.best(t, opens) or opening):
            return self._unstaffed(t)
        fits = self.openings.has_room(alone)
        if fits and self.openings.pays(alone):
            return _missed(alone)
        if fits or not self.alone.pays(alone):
            return Reason("unprofitable", self._loss(task, alone))
        return Reason("crowded", self._shortage(alone) or self._crowding(task, opens, alone))

    def _without(self, task: Task) -> str:
        """The agents that are kept out of a task and would make up what it lacks, and why."""
        original, shortfalls = self.original, self.feasibility.shortfalls
        if task.id not in original.task_index or not task.forbid:
            return ""
        stated, everyone = original.task(task.id), np.arange(len(original.agents))
        lacks = shortfalls.shortfall(task, self.feasibility.allowed(task))
        if not (lacks or task.forbid.intersection(task.assign)):
            return ""
        if original.derived(Shortfalls).shortfall(stated, everyone):
            return ""
        parts = []
        for cause, agents in barred(original, stated).items():
            if useful := [a.id for a in original.agents if a.id in agents and a.is_of_use(stated)]:
                parts.append(f" without {listed(useful)}, which {cause}")
        return ", and".join(parts)

    def _loss(self, task: Task, coalition: Coalition) -> str:
        level, end = self.mission.objective.levels[0], coalition.span()[1]
        if level.term is not Term.UTILITY:
            return f"not worth its cost: the best coalition found does not improve {level.name}"
        when = f" if it ends at {number(end)}" if task.decay else ""
        return (
            f"not worth its cost: it earns {number(task.earns(end))}{when}, "
            f"and the best coalition found costs {number(self.mission.cost(coalition.agents))}"
        )

    def _shortage(self, alone: Coalition) -> str | None:
        """The consumable that the plan has spent, and that this coalition would need."""
        mission = self.mission
        for member in alone.members:
            left = self.openings.holdings(mission.agent(member.agent))
            for name, amount in takings(mission, member):
                spenders = [
                    visit.task.id
                    for visit in self.openings.visits.get(member.agent, ())
                    if name in dict(takings(mission, visit.member))
                ]
                if name in mission.consumable and spenders and exceeds(amount, left.get(name, 0)):
                    return (
                        f"crowded out by {listed(spenders)}, over {name}: {member.agent} has "
                        f"{number(max(0, left.get(name, 0)))} left, and would need {number(amount)}"
                    )
        return None

    def _crowding(self, task: Task, opens: float, alone: Coalition) -> str:
        """Who could do it if they were free, and what they do instead."""
        rivals: Counter[str] = Counter()
        taken = [name for name in alone.agents if name in self.openings.visits]
        for visits in map(self.openings.visits.__getitem__, taken):
            during = [
                visit for visit in visits if visit.end > opens and visit.start < task.deadline
            ]
            rivals.update(visit.task.id.strip() for visit in during or visits)
        names = [name for name, _ in rivals.most_common()]
        return f"crowded out by {listed(names)}, over {listed(taken)}"

    def _unstaffed(self, t: int) -> Reason:
        """No coalition was found, even with nothing else planned."""
        mission = self.mission
        pool = self.feasibility.allowed(mission.tasks[t]).tolist()
        if len(pool) > MAX_EXHAUSTIVE or any(self._viable(t, pool)):
            return Reason(
                "unresolved",
                "no coalition was found that meets all its needs at once, even with every agent "
                "free; none is proved not to exist",
            )
        which = "coalition"
        if mission.max_coalition_size:
            which += f" of at most {mission.max_coalition_size} members"
        if mission.networked:
            which += " that is connected"
        return Reason("impossible", f"impossible: no {which} meets all its needs at once")

    def _viable(self, t: int, pool: list[int]) -> Iterator[bool]:
        """For each coalition that could be formed, whether it passes the necessary conditions."""
        mission, task = self.mission, self.mission.tasks[t]
        assigned = set(mission.indices(task.assign))
        for size in range(min(len(pool), mission.max_coalition_size or len(pool)) + 1):
            for group in combinations(pool, size):
                if assigned <= set(group) and (mission.rewire or is_connected(mission, t, group)):
                    yield not self.feasibility.shortfalls.shortfall(
                        task, np.array(group, dtype=int)
                    )


def _blocked(undone: list[str]) -> Reason:
    text = f"blocked: its prerequisite {listed(undone)} must be done first, and is not"
    return Reason("blocked", text)


def _missed(coalition: Coalition) -> Reason:
    when = "" if coalition.start is None else f" at {number(coalition.start)}"
    who = f"{listed(coalition.agents)} could do it" if coalition.members else "it could be done"
    return Reason("missed", f"possible, but missed by the algorithm: {who}{when}", coalition)
