"""What has happened by `now`, and the updated mission that holds it."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from frozendict import frozendict

from teamform.core.model.itinerary import Itinerary, itineraries, visits_by_agent
from teamform.core.model.mission import AgentState, History, Mission, Task
from teamform.core.model.network import is_connected
from teamform.core.model.plan import Coalition, Plan
from teamform.core.model.tolerance import TOLERANCE, exceeds
from teamform.core.replanning.events import Events
from teamform.core.replanning.progress import DayProgress
from teamform.errors import FieldError


class Past:
    """A valid plan, split at `now` into the coalitions that have started and those to come."""

    def __init__(self, plan: Plan, events: Events) -> None:
        self.events, self.mission, self.now = events, events.mission, events.now
        self._before = self.mission.history or History(0.0)
        self._due = {coalition.task: coalition.span()[1] for coalition in plan.coalitions}
        self.started = {c.task: c for c in self._started(plan)} if self.mission.timed else {}
        self.future = tuple(c for c in plan.coalitions if c.task not in self.started)
        self.running = {
            task: c for task, c in self.started.items() if c.span()[1] > self.now + TOLERANCE
        }
        # Running tasks that cannot go on, whether or not they may be preempted.
        self.broken = frozenset(t for t, c in self.running.items() if not self.can_go_on(c))
        for task in events.ends.keys() - self.started.keys():
            raise FieldError(["ends", task], f"{task} has not started by {self.now:g}")
        for task in sorted(events.cancelled & self.started.keys() - self.running.keys()):
            raise FieldError(["cancelled"], f"{task} is already done")

    def can_go_on(self, coalition: Coalition) -> bool:
        mission = self.mission
        agents = mission.indices(coalition.agents)
        return (
            coalition.task not in self.events.cancelled
            and self.events.failed.isdisjoint(coalition.agents)
            and is_connected(mission, mission.task_index[coalition.task], agents)
        )

    def updated(self, interrupted: Collection[str] = ()) -> Mission:
        """The mission from now on, if these running tasks stop along with the broken ones."""
        mission, stopped = self.mission, self.broken.union(interrupted)
        kept = {task: c for task, c in self.started.items() if task not in stopped}
        cancelled = self.events.cancelled.union(self._before.cancelled)
        awaited = cancelled & {name for task in mission.tasks for name in task.after}
        tasks = (
            _as_it_went(task, kept[task.id])
            if task.id in kept
            else task._replace(required=task.required and task.id not in cancelled)
            for task in mission.tasks
            if task.id in awaited or task.id not in cancelled
        )
        states = frozendict(self._states(stopped))
        history = History(self.now, tuple(kept.values()), states, tuple(sorted(awaited)))
        return replace(mission, tasks=tuple(tasks), history=history)

    def _started(self, plan: Plan) -> Iterator[Coalition]:
        """Those due before now, with their true ends, but for any that a late one has held up."""
        mission, reported = self.mission, self.events.ends
        due = [c for c in plan.coalitions if c.start is not None and c.start < self.now - TOLERANCE]
        ends = {**self._due, **reported}
        depth = {mission.tasks[t].id: k for k, t in enumerate(mission.topological_order)}
        behind: dict[
            str, list[tuple[Coalition, float]]
        ] = {}  # Each agent's overruns, and their ends.
        kept = {}
        for coalition in sorted(due, key=lambda c: (c.span(), depth[c.task])):
            name, (start, planned_end) = coalition.task, coalition.span()
            waits = [other for other in mission.task(name).after if exceeds(ends[other], start)]
            waits += self._late_members(coalition, behind)
            if waits and (name in mission.started or name in reported):
                cause = (
                    f"{name} started at {start:g}, which it could not have: {waits[0]} ends later"
                )
                raise FieldError(["ends"], cause)
            if ends[name] < start:
                raise FieldError(["ends", name], f"is before the task's start at {start:g}")
            if waits:
                ends[name] = math.inf
            else:
                came = (m for m in coalition.members if not exceeds(m.start or start, ends[name]))
                kept[name] = coalition._replace(members=tuple(came), end=ends[name])
            if ends[name] > planned_end:
                for agent in coalition.agents:
                    behind.setdefault(agent, []).append((coalition, ends[name]))
        return (kept[c.task] for c in due if c.task in kept)

    def _late_members(
        self, coalition: Coalition, behind: Mapping[str, list[tuple[Coalition, float]]]
    ) -> Iterator[str]:
        """The overrunning tasks that have kept a member from being at this one on time."""
        mission, target = self.mission, self.mission.task(coalition.task).position
        for member in coalition.members:
            start, agent = coalition.span(member)[0], mission.agent(member.agent)
            for last, end in behind.get(agent.id, ()):
                task = mission.task(last.task)
                trip = mission.travel_time(agent, task.end_position or task.position, target)
                was_after = not exceeds(last.span()[1], start)
                if start < self.now and was_after and exceeds(end + trip, start):
                    yield last.task

    def _states(self, stopped: Collection[str]) -> dict[str, AgentState]:
        mission = self.mission
        started = visits_by_agent(mission, self.started.values())
        ahead = visits_by_agent(mission, (c for c in self.future if c.start is not None))
        before = itineraries(mission, self._before.coalitions)
        states = {}
        for agent in mission.agents:
            name = agent.id
            if any(
                name in known for known in (started, ahead, self._before.agents, self.events.failed)
            ):
                day = before.get(name) or Itinerary(mission, agent, ())
                progress = DayProgress(day, self.now, stopped, fails=name in self.events.failed)
                states[name] = progress.state(started.get(name, []), ahead.get(name, []), self._due)
        return states


def _as_it_went(task: Task, coalition: Coalition) -> Task:
    start, end = coalition.span()
    if task.workload or abs(start + task.duration - end) <= TOLERANCE:
        return task
    return task._replace(duration=end - start)
