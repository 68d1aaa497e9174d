"""Counting time from the first shift, so that clock times plan as well as small numbers do."""

from dataclasses import replace
from functools import cached_property

from frozendict import frozendict

from teamform.core.model.mission import Mission
from teamform.core.model.objective import Term
from teamform.core.model.plan import Coalition, Plan
from teamform.core.transforms.transform import Transform, each


class Shifted(Transform):
    def __init__(self, original: Mission) -> None:
        super().__init__(original)
        times = [agent.available for agent in original.agents]
        times += [task.release for task in original.tasks if task.needs_nothing and not task.assign]
        self.zero = min(times, default=0.0) if original.timed else 0.0
        # A plugin's own data may hold times, and a weighed makespan competes with doing nothing.
        if original.extras or original.objective.levels[0].weight(Term.MAKESPAN):
            self.zero = 0.0

    @cached_property
    def mission(self) -> Mission:
        mission, zero, prior = self.original, self.zero, self.original.prior
        if not zero:
            return mission
        agents = (
            agent._replace(available=agent.available - zero, until=agent.until - zero)
            for agent in mission.agents
        )
        tasks = (
            task._replace(
                release=max(0.0, task.release - zero),
                deadline=task.deadline - zero,
                utility=task.earns(zero),
            )
            for task in mission.tasks
        )
        prior = prior._replace(makespan=max(0.0, prior.makespan - zero))
        if Term.WAIT in mission.objective.terms:
            waits = {
                t.id: prior.waited.get(t.id, 0) + max(0, zero - t.release) for t in mission.tasks
            }
            prior = prior._replace(waited=frozendict(waits))
        return replace(mission, agents=tuple(agents), tasks=tuple(tasks), prior=prior)

    def apply(self, plan: Plan) -> Plan:
        return _later(plan, -self.zero) if self.zero else plan

    def restore(self, plan: Plan) -> Plan:
        return _later(plan, self.zero) if self.zero else plan


def _later(plan: Plan, delay: float) -> Plan:
    def moved(coalition: Coalition) -> Coalition:
        members = (
            member if member.start is None else member._replace(start=member.start + delay)
            for member in coalition.members
        )
        start, end = coalition.span()
        return coalition._replace(members=tuple(members), start=start + delay, end=end + delay)

    rewires = (rewire._replace(time=rewire.time + delay) for rewire in plan.rewires)
    return replace(each(plan, moved), rewires=tuple(rewires))
