"""Restating "one agent of any kind" as one slot of a service that every agent offers."""

import itertools
from dataclasses import replace
from functools import cached_property

from frozendict import frozendict

from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Plan
from teamform.core.transforms.transform import Transform, each


class Attendance(Transform):
    def __init__(self, original: Mission) -> None:
        super().__init__(original)
        self._attended = {task.id for task in original.tasks if task.attended}

    @cached_property
    def _service(self) -> str:
        offered = (name for agent in self.original.agents for name in agent.services)
        taken = {*offered, *self.original.services, *self.original.claims}
        return next(name for k in itertools.count() if (name := "agent" + "'" * k) not in taken)

    @cached_property
    def mission(self) -> Mission:
        mission = self.original
        if not self._attended:
            return mission
        slot = frozendict({self._service: 1})
        agents = (a._replace(services=(*a.services, self._service)) for a in mission.agents)
        tasks = (
            t._replace(attended=False, services=slot) if t.attended else t for t in mission.tasks
        )
        return replace(mission, agents=tuple(agents), tasks=tuple(tasks))

    def apply(self, plan: Plan) -> Plan:
        return each(plan, self._with_slot) if self._attended else plan

    def restore(self, plan: Plan) -> Plan:
        return each(plan, self._without_slot) if self._attended else plan

    def _with_slot(self, coalition: Coalition) -> Coalition:
        if coalition.task not in self._attended or not coalition.members:
            return coalition
        first, *others = coalition.members
        return coalition._replace(members=(first._replace(service=self._service), *others))

    def _without_slot(self, coalition: Coalition) -> Coalition:
        if coalition.task not in self._attended:
            return coalition
        members = sorted(coalition.members, key=lambda member: member.service is None)
        return coalition._replace(members=tuple(m._replace(service=None) for m in members))
