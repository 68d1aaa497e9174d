"""The clock of an online algorithm, which meets each task only when it arrives."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from teamform.core.contract import Run
from teamform.core.instance.arrays import Bools, Floats, Ints
from teamform.core.model.plan import Coalition
from teamform.core.model.tolerance import SLACK
from teamform.core.parts.inventory import as_members, draw
from teamform.core.scheduling.schedule import Schedule

_NO_TASK = -1


class Timeline:
    """Iterate over it for each instant at which something happens, and the tasks that arrive then.

    A task arrives at its release, or when its prerequisites end. One that needs no members is done
    at once. On an untimed mission every instant is 0, and an agent joins one task at most.
    """

    def __init__(self, run: Run) -> None:
        self.run, self.mission = run, run.mission
        self.schedule = Schedule(run.mission)
        self.needs: Floats = self.schedule.arrays.needs
        self.now = 0.0
        arrivals = [(task.release, t) for t, task in enumerate(run.mission.tasks) if not task.after]
        shifts = [(agent.available, _NO_TASK) for agent in run.mission.agents]
        self._events = sorted({*arrivals, *shifts})

    def __iter__(self) -> Iterator[list[int]]:
        while self._events and not self.run.stop():
            self.now, arrived = self._events[0][0], []
            while self._events and self._events[0][0] == self.now:
                if (t := heapq.heappop(self._events)[1]) == _NO_TASK:
                    continue
                if not self.mission.tasks[t].needs_nothing:
                    arrived.append(t)
                elif milestone := self.earliest(t, [], self.now):
                    self.commit(milestone)
            yield sorted(arrived)

    @property
    def ending(self) -> bool:
        """Whether this is the last instant, unless something more is committed."""
        return not self._events

    def wake(self, time: float, task: int = _NO_TASK) -> None:
        """Make an instant of that time, at which the task, if one is given, arrives again."""
        heapq.heappush(self._events, (time, task))

    def idle(self) -> Bools:
        return self.schedule.free_at <= self.now

    def unexpired(self, tasks: Ints) -> Ints:
        """Those that are not done, and could still start now."""
        schedule = self.schedule
        in_time = (
            self.now + schedule.calendar.duration[tasks]
            <= schedule.calendar.deadline[tasks] + SLACK
        )
        return tasks[in_time & ~schedule.done[tasks]]

    def arrivals(self, task: int, agents: Ints) -> Floats:
        """When each agent could be at the task, or infinity if it may not join or would be late."""
        if self.run.arrivals is not None:
            return self.run.arrivals[task, agents]
        return self.schedule.arrivals(np.array([task]), agents)[0]

    def distances(self, task: int, agents: Ints) -> Floats:
        sites = self.schedule.sites
        times = sites.travel(agents, self.schedule.site[agents], sites.task_start[task])
        return times * sites.speed[agents]

    def earliest(
        self, task: int, agents: Sequence[int], start: float, gives: Floats | None = None
    ) -> Coalition | None:
        """The coalition from `start` on, or None if late. By default, members give in order."""
        if gives is None:
            gives = draw(self.schedule.left[list(agents)], self.needs[task])
        return self.schedule.earliest(task, as_members(self.mission, agents, gives), start)

    def commit(self, coalition: Coalition) -> None:
        schedule, mission = self.schedule, self.mission
        schedule.commit(coalition)
        if mission.timed:
            self.wake(coalition.span()[1])
        else:
            schedule.free_at[[mission.agent_index[name] for name in coalition.agents]] = np.inf
        for later in mission.successors[mission.task_index[coalition.task]]:
            if schedule.opens[later] < np.inf:
                self.wake(float(schedule.opens[later]), later)
