"""What has happened by `now`, and the updated mission that holds it."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from frozendict import frozendict

from teamform.core.checker.agents import Stay, itineraries, travel_time
from teamform.core.model.mission import (
    TOLERANCE,
    Agent,
    AgentState,
    History,
    Mission,
    Position,
    Task,
)
from teamform.core.model.plan import Coalition, Plan
from teamform.core.replanning.events import Events
from teamform.core.scheduling.network import is_connected
from teamform.errors import FieldError


class Past:
    """A valid plan, split at `now` into the coalitions that have started and those to come."""

    def __init__(self, plan: Plan, events: Events) -> None:
        self.events, self.mission, self.now = events, events.mission, events.now
        self._before = self.mission.history or History(0.0)
        self._fixed = {coalition.task for coalition in self._before.coalitions}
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
        agents = [mission.agent_index[name] for name in coalition.agents]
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
        held_up: set[str] = set()
        ends: dict[str, float] = {}
        behind: dict[str, tuple[Coalition, float]] = {}  # Each agent's last, and how late it ends.
        for coalition in sorted(plan.coalitions, key=Coalition.span):
            name, (start, planned_end) = coalition.task, coalition.span()
            if start >= self.now - TOLERANCE:
                break
            task, end = self.mission.task(name), self.events.ends.get(name, planned_end)
            waits = [n for n in task.after if n in held_up or ends[n] > start + TOLERANCE]
            waits += self._late_members(coalition, behind)
            if waits and (name in self._fixed or name in self.events.ends):
                cause = (
                    f"{name} started at {start:g}, which it could not have: {waits[0]} ends later"
                )
                raise FieldError(["ends"], cause)
            if end < start:
                raise FieldError(["ends", name], f"is before the task's start at {start:g}")
            ends[name] = math.inf if waits else end
            behind |= dict.fromkeys(coalition.agents, (coalition, ends[name]))
            if waits:
                held_up.add(name)
            else:
                yield coalition._replace(end=end)

    def _late_members(
        self, coalition: Coalition, behind: Mapping[str, tuple[Coalition, float]]
    ) -> Iterator[str]:
        """The overrunning tasks that keep a member from being at this one on time."""
        target = self.mission.task(coalition.task).position
        for member in coalition.members:
            last, end = behind.get(member.agent, (coalition, 0.0))
            start, planned_end = coalition.span(member)[0], last.span()[1]
            if planned_end < end and planned_end <= start + TOLERANCE:
                task, agent = self.mission.task(last.task), self.mission.agent(member.agent)
                trip = travel_time(self.mission, agent, task.end_position or task.position, target)
                if end + trip > start + TOLERANCE:
                    yield last.task

    def _states(self, stopped: Collection[str]) -> dict[str, AgentState]:
        before = self._before
        # What had ended by the last replanning is already in the states that it wrote.
        recent = [
            c
            for c in self.started.values()
            if c.task not in self._fixed or c.task in self.events.ends or c.span()[1] > before.now
        ]
        stays = itineraries(self.mission, recent)
        ahead = itineraries(self.mission, self.future) if self.mission.timed else {}
        states = {}
        for agent in self.mission.agents:
            name = agent.id
            if (
                name in stays
                or name in ahead
                or name in before.agents
                or name in self.events.failed
            ):
                start = AgentState(agent.position, agent.available, agent.resources)
                state = self._worked(before.agents.get(name, start), stays.get(name, []), stopped)
                used = name in stays or name in self._used
                state = self._travelled(agent, state, ahead.get(name, []), used=used)
                states[name] = state._replace(failed=state.failed or name in self.events.failed)
        return states

    @cached_property
    def _used(self) -> set[str]:
        return {name for coalition in self._before.coalitions for name in coalition.agents}

    def _worked(
        self, state: AgentState, stays: Sequence[Stay], stopped: Collection[str]
    ) -> AgentState:
        """The agent once its started tasks have ended or been stopped."""
        position, left, ends = state.position, dict(state.resources), []
        for start, end, task, member in stays:
            if task.id in stopped and start > self.now:
                continue  # It had yet to join the workload.
            if task.id not in self._fixed:
                claim = self.mission.claims.get(member.service or "", {})
                for name, amount in (*member.resources.items(), *claim.items()):
                    if name in self.mission.consumable and name in left:
                        left[name] = max(0.0, left[name] - amount)
            position = task.position or position
            if task.id not in stopped:
                position = task.end_position or position
            elif not self.mission.travel:
                position = _between(position, task.end_position, (self.now - start) / (end - start))
            ends.append(self.now if task.id in stopped else end)
        resources = frozendict({name: amount for name, amount in left.items() if amount})
        return AgentState(position, max(ends, default=state.available), resources, state.failed)

    def _travelled(
        self, agent: Agent, state: AgentState, ahead: Sequence[Stay], *, used: bool
    ) -> AgentState:
        """The agent at `now`, having left for its next task or for home as soon as it could."""
        target = ahead[0].task.position if ahead else agent.end_position if used else None
        departure = max(state.available, self._before.now)
        if state.failed or departure >= self.now or (not ahead and state.position == target):
            return state
        if state.position is None or target is None:
            return state._replace(available=self.now)
        trip = travel_time(self.mission, agent, state.position, target)
        if departure + trip > self.now and not self.mission.travel:
            position = _between(state.position, target, (self.now - departure) / trip)
            return state._replace(position=position, available=self.now)
        # A travel table knows no points between its places, so there a trip is finished first.
        arrival = max(departure + trip, self.now if ahead else 0.0)
        return state._replace(position=target, available=arrival)


def _between(start: Position | None, end: Position | None, share: float) -> Position | None:
    if start is None or end is None:
        return start
    x, y, z = (a + share * (b - a) for a, b in zip(start[:3], end[:3], strict=True))
    return Position(x, y, z)


def _as_it_went(task: Task, coalition: Coalition) -> Task:
    start, end = coalition.span()
    if task.workload or abs(start + task.duration - end) <= TOLERANCE:
        return task
    return task._replace(duration=end - start)
