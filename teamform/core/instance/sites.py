"""A mission's positions, numbered, and the travel between them as arrays."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from teamform.core.instance.arrays import Floats, Ints
from teamform.core.model.mission import Mission, positions_of
from teamform.core.model.travel import DEFAULT_CLASS, Position

NOWHERE = -1  # The site of no position. It is no distance from any other.


class Sites:
    """Get it as `mission.derived(Sites)`. A closed trip is infinitely long."""

    def __init__(self, mission: Mission) -> None:
        # Places in a travel table come first, so that a site's number is its row in `tables`.
        tabled = mission.tabled_places if mission.timed else []
        named = {p.place: p for p in positions_of([*mission.agents, *mission.tasks]) if tabled}
        self._numbers = {named[name]: k for k, name in enumerate(tabled)}
        self.agent_start = self._number(agent.position for agent in mission.agents)
        self.agent_end = self._number(agent.end_position for agent in mission.agents)
        self.task_start = self._number(task.position for task in mission.tasks)
        self.task_end = self._number(task.end_position or task.position for task in mission.tasks)
        self.positions: list[Position] = list(self._numbers)
        # [site, axis], with a last row for NOWHERE to index.
        self.points: Floats = np.array([*(p[:3] for p in self.positions), (0.0, 0.0, 0.0)])
        self.speed: Floats = np.array([agent.speed for agent in mission.agents], dtype=float)

        classes = list(dict.fromkeys([DEFAULT_CLASS, *mission.travel.trips]))
        numbers = {name: k for k, name in enumerate(classes)}
        self.agent_class: Ints = np.array(
            [numbers.get(agent.travel_class, 0) for agent in mission.agents], dtype=np.intp
        )
        # [class, site, site]: distances that replace straight lines, and NaN where none does.
        self.tables: Floats = np.empty((len(classes), len(tabled), len(tabled)))
        if tabled:
            self.tables[:] = [mission.travel.table(name).matrix(tabled) for name in classes]

    def distance(self, agents: Ints | int, origins: Ints | int, targets: Ints | int) -> Floats:
        """How far agents go from sites to sites. The three arguments broadcast."""
        x, y, z = self.points.T
        squares = (x[origins] - x[targets]) ** 2 + (y[origins] - y[targets]) ** 2
        distance = np.sqrt(squares + (z[origins] - z[targets]) ** 2)
        if size := self.tables.shape[1]:
            tabled = self.tables[self.agent_class[agents], origins % size, targets % size]
            listed = (origins < size) & (targets < size) & ~np.isnan(tabled)
            distance = np.where(listed, tabled, distance)
        return np.where((origins != NOWHERE) & (targets != NOWHERE), distance, 0.0)

    def travel(self, agents: Ints | int, origins: Ints | int, targets: Ints | int) -> Floats:
        """The time that they take."""
        return self.distance(agents, origins, targets) / self.speed[agents]

    @cached_property
    def longest_trip(self) -> float:
        """No trip that is open takes longer."""
        across = math.hypot(*np.ptp(self.points[:-1], axis=0)) if self.positions else 0.0
        longest = self.tables.max(initial=across, where=np.isfinite(self.tables))
        return float(longest / self.speed.min(initial=math.inf))

    def _number(self, positions: Iterable[Position | None]) -> Ints:
        numbers = self._numbers
        sites = [NOWHERE if p is None else numbers.setdefault(p, len(numbers)) for p in positions]
        return np.array(sites, dtype=np.intp)
