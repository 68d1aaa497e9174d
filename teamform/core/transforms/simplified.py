"""The transforms that come before any plugin, proof or reason."""

from dataclasses import replace
from functools import cache, cached_property

from teamform.core.model.features import REWRITTEN
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Plan
from teamform.core.rules import barred
from teamform.core.transforms.attendance import Attendance
from teamform.core.transforms.history import Remainder
from teamform.core.transforms.transform import Transform


class Barring(Transform):
    """Every agent that a rule keeps out of a task is simply forbidden there."""

    @cached_property
    def mission(self) -> Mission:
        mission = self.original
        if not mission.failed and mission.features.isdisjoint(REWRITTEN):
            return mission
        union = cache(frozenset[str]().union)  # Many tasks bar the same agents.
        tasks = (t._replace(forbid=union(*barred(mission, t).values())) for t in mission.tasks)
        return replace(mission, tasks=tuple(tasks))


class Simplified(Transform):
    """A sized mission without a history, and without the rules that are `REWRITTEN`."""

    def __init__(self, original: Mission) -> None:
        super().__init__(original)
        self._steps: list[Transform] = [Barring(original)]
        for step in (Remainder, Attendance):
            self._steps.append(step(self._steps[-1].mission))

    @cached_property
    def mission(self) -> Mission:
        return self._steps[-1].mission

    def apply(self, plan: Plan) -> Plan:
        for step in self._steps:
            plan = step.apply(plan)
        return plan

    def restore(self, plan: Plan) -> Plan:
        for step in reversed(self._steps):
            plan = step.restore(plan)
        return plan
