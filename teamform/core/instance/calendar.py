"""When agents work and tasks may be done, as arrays."""

from functools import cached_property

import numpy as np

from teamform.core.instance.arrays import Arrays, Floats, Ints
from teamform.core.instance.sites import Sites
from teamform.core.model.mission import Mission
from teamform.core.model.travel import CLOSED


class Calendar:
    """Get it as `mission.derived(Calendar)`. It is shared, so copy an array before changing it."""

    def __init__(self, mission: Mission) -> None:
        self.mission, arrays = mission, mission.derived(Arrays)
        self.available, self.until = map(arrays.of_agents, ("available", "until"))
        self.release, self.deadline = map(arrays.of_tasks, ("release", "deadline"))
        self.duration, self.workload = map(arrays.of_tasks, ("duration", "workload"))

    @cached_property
    def horizon(self) -> float:
        """A plan that starts each task as early as it can is over by then."""
        mission = self.mission
        opens = np.concatenate([self.release, self.available]).max(initial=mission.prior.makespan)
        slowest = min((agent.rate for agent in mission.agents if agent.rate), default=1.0)
        work = self.duration.sum() + self.workload.sum() / slowest
        return float(opens + work + (len(mission.tasks) + 1) * mission.derived(Sites).longest_trip)

    def latest_ends(self, tasks: Ints | int, agents: Ints, way_home: Floats) -> Floats:
        """By when tasks must end for agents to be home in time. The arguments broadcast."""
        return np.minimum(self.deadline[tasks], leave_by(self.until[agents], way_home))

    def hours(self, first: float, last: float) -> Floats:
        """How long each agent works within a period."""
        return np.maximum(0.0, np.minimum(self.until, last) - np.maximum(self.available, first))


def leave_by(arrivals: Floats, trips: Floats) -> Floats:
    """The latest departures. No time is early enough for a trip that is closed."""
    closed = trips == CLOSED
    return np.where(closed, -np.inf, arrivals - np.where(closed, 0.0, trips))


def work_end(workload: float, starts: Floats, rates: Floats) -> float:
    """When the work is done if each agent works on it from its start. The starts are in order."""
    starts, rates = starts[rates > 0], rates[rates > 0]
    ends = (workload + np.cumsum(rates * starts)) / np.cumsum(rates)
    return float(ends.min(initial=np.inf))
