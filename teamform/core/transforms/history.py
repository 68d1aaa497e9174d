"""Splitting a replanned mission into its fixed past and the ordinary mission that remains."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from frozendict import frozendict

from teamform.core.model.itinerary import Itinerary, Visit, itineraries, takings
from teamform.core.model.mission import Agent, History, Mission, Prior, Task
from teamform.core.model.plan import Coalition, Member, Plan
from teamform.core.transforms.transform import Transform


class Remainder(Transform):
    """The tasks that may still start, and the agents as the past leaves them.

    A visit to a started task that still lies ahead of its agent is a commitment: a required task
    of its own, at fixed times. A failed agent stays, as other agents and tasks may name it.
    """

    def __init__(self, original: Mission) -> None:
        super().__init__(original)
        self._days: dict[str, Itinerary] = {}
        if original.history and original.timed:
            self._days = itineraries(original, original.history.coalitions)
        ahead = [(day, leg.visit) for day in self._days.values() for leg in day.legs if leg.visit]
        self._commitments = [_commitment(*pair, k) for k, pair in enumerate(ahead)]

    @cached_property
    def mission(self) -> Mission:
        mission, history = self.original, self.original.history
        if history is None:
            return mission
        tasks = [self._opened(t, history.now) for t in mission.tasks if t.id not in mission.started]
        rest = replace(
            mission,
            agents=tuple(_resumed(agent, history) for agent in mission.agents),
            tasks=(*tasks, *(task for task, _ in self._commitments)),
            history=None,
            prior=self._prior(tasks),
        )
        return _without(rest, history.cancelled)

    def apply(self, plan: Plan) -> Plan:
        ahead = [c for c in plan.coalitions if c.task in self.mission.task_index]
        return replace(plan, coalitions=(*ahead, *(kept for _, kept in self._commitments)))

    def restore(self, plan: Plan) -> Plan:
        original = self.original
        if not original.history:
            return plan
        ahead = (c for c in plan.coalitions if c.task in original.task_index)
        unassigned = (entry for entry in plan.unassigned if entry.task in original.task_index)
        return Plan((*original.started.values(), *ahead), tuple(unassigned), plan.rewires)

    def _opened(self, task: Task, now: float) -> Task:
        started = self.original.started
        ends = [started[name].span()[1] for name in task.after if name in started]
        after = tuple(name for name in task.after if name not in started)
        return task._replace(release=max(task.release, now, *ends), after=after)

    def _prior(self, tasks: list[Task]) -> Prior:
        mission, days = self.original, self._days
        spans = {name: coalition.span() for name, coalition in mission.started.items()}
        at_home = [day.finish for day in days.values() if not day.legs[-1].distance]
        return Prior(
            tasks=len(spans) - len(self._commitments),
            wait=sum(start - mission.task(name).release for name, (start, _) in spans.items()),
            makespan=max([0.0, *(end for _, end in spans.values()), *at_home]),
            busy=frozendict({name: _busy_so_far(day) for name, day in days.items()}),
            waited=frozendict({t.id: t.release - mission.task(t.id).release for t in tasks}),
        )


def _commitment(day: Itinerary, visit: Visit, k: int) -> tuple[Task, Coalition]:
    mission, name, start = day.mission, day.agent.id, max(visit.start, day.resumes)
    held: dict[str, float] = {}
    for resource, amount in takings(mission, visit.member):
        if resource not in mission.consumable and amount and not visit.whole:
            held[resource] = held.get(resource, 0.0) + amount
    task = Task(
        visit.task.id + " " * (k + 1),  # Names are stripped when read, so this clashes with none.
        utility=0.0,
        resources=frozendict(held),
        position=visit.task.position,
        end_position=visit.task.end_position,
        conveyed=visit.task.end_position is not None,
        attended=visit.whole,
        duration=visit.end - start,
        release=start,
        deadline=visit.end,
        required=True,
        assign=(name,),
        forbid=frozenset(mission.agent_index.keys() - {name}),
    )
    return task, Coalition(task.id, (Member(name, None, task.resources),), start, visit.end)


def _busy_so_far(day: Itinerary) -> float:
    """Up to when the agent resumes: without its commitments, and the way home."""
    visits = [
        visit
        if visit.end <= day.resumes
        else visit._replace(end=day.resumes, task=visit.task._replace(end_position=None))
        for visit in day.visits
        if visit.start <= day.resumes
    ]
    return Itinerary(day.mission, day.agent._replace(end_position=None), visits).busy


def _without(mission: Mission, names: Collection[str]) -> Mission:
    """The mission without these tasks, and so without those that come after them."""
    if not names:
        return mission
    gone = set(names)
    for t in mission.topological_order:
        if not gone.isdisjoint(mission.tasks[t].after):
            gone.add(mission.tasks[t].id)
    return replace(mission, tasks=tuple(task for task in mission.tasks if task.id not in gone))


def _resumed(agent: Agent, history: History) -> Agent:
    available = max(agent.available, history.now)
    if (state := history.agents.get(agent.id)) is None:
        return agent._replace(available=available)
    if state.failed:
        agent = agent._replace(services=(), end_position=None)
    return agent._replace(
        position=state.position,
        available=max(available, state.available),
        resources=state.resources,
    )
