"""A mission's needs, holdings and distances as numpy arrays."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from teamform.core.model.mission import Mission, Position

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
NOWHERE = -1


def matrix(rows: Sequence[Mapping[str, float]], columns: Sequence[str]) -> Floats:
    """Amounts by name as [row, column], leaving out names that have no column."""
    index = {name: k for k, name in enumerate(columns)}
    table = np.zeros((len(rows), len(columns)))
    for i, row in enumerate(rows):
        for name, amount in row.items():
            if name in index:
                table[i, index[name]] = amount
    return table


class Arrays:
    """Columns follow `mission.services` and `mission.resources`. Each array is made on demand."""

    def __init__(self, mission: Mission) -> None:
        self.mission = mission

    @cached_property
    def offers(self) -> Bools:
        """[agent, service]"""
        kinds: dict[tuple[str, ...], int] = {}
        rows = [kinds.setdefault(agent.services, len(kinds)) for agent in self.mission.agents]
        return (matrix([dict.fromkeys(kind, 1) for kind in kinds], self.mission.services) > 0)[rows]

    @cached_property
    def slots(self) -> Ints:
        """[task, service]"""
        needed = [task.services for task in self.mission.tasks]
        return matrix(needed, self.mission.services).astype(np.intp)

    @cached_property
    def holdings(self) -> Floats:
        """[agent, resource]"""
        return matrix([agent.resources for agent in self.mission.agents], self.mission.resources)

    @cached_property
    def needs(self) -> Floats:
        """[task, resource]"""
        return matrix([task.resources for task in self.mission.tasks], self.mission.resources)

    def of_agents(self, field: str) -> Floats:
        return np.array([getattr(agent, field) or 0 for agent in self.mission.agents], dtype=float)

    def of_tasks(self, field: str) -> Floats:
        return np.array([getattr(task, field) or 0 for task in self.mission.tasks], dtype=float)


class Sites:
    """The mission's distinct positions, numbered, and the travel between them.

    The site NOWHERE stands for no position: it is no distance from any other.
    """

    def __init__(self, mission: Mission) -> None:
        # Places in a travel table come first, so that a site's number is its row in `tables`.
        tabled = dict.fromkeys(a for table in mission.travel.values() for a, _ in table)
        self._numbers = {mission.places[name]: k for k, name in enumerate(tabled)}
        self.agent_start = self._number(agent.position for agent in mission.agents)
        self.agent_end = self._number(agent.end_position for agent in mission.agents)
        self.task_start = self._number(task.position for task in mission.tasks)
        self.task_end = self._number(task.end_position or task.position for task in mission.tasks)
        self.positions: list[Position] = list(self._numbers)
        # [site, axis], with a last row for NOWHERE to index.
        self.points: Floats = np.array([*(p[:3] for p in self.positions), (0.0, 0.0, 0.0)])
        self.speed: Floats = np.array([agent.speed for agent in mission.agents], dtype=float)

        classes = {name: k for k, name in enumerate(dict.fromkeys(["default", *mission.travel]))}
        self.agent_class: Ints = np.array(
            [classes.get(agent.travel_class, 0) for agent in mission.agents], dtype=np.intp
        )
        # [class, site, site]: distances that replace straight lines, and NaN where none does.
        self.tables: Floats = np.full((len(classes), len(tabled), len(tabled)), np.nan)
        row = {name: k for k, name in enumerate(tabled)}
        for name, k in classes.items():
            self.tables[k] = self.tables[0]
            for (a, b), distance in mission.travel.get(name, {}).items():
                self.tables[k, row[a], row[b]] = distance

    def _number(self, positions: Iterable[Position | None]) -> Ints:
        numbers = self._numbers
        sites = [NOWHERE if p is None else numbers.setdefault(p, len(numbers)) for p in positions]
        return np.array(sites, dtype=np.intp)

    def travel(self, agents: Ints | int, origins: Ints | int, targets: Ints | int) -> Floats:
        """The time that agents take from sites to sites. The three arguments broadcast."""
        x, y, z = self.points.T
        squares = (x[origins] - x[targets]) ** 2 + (y[origins] - y[targets]) ** 2
        distance = np.sqrt(squares + (z[origins] - z[targets]) ** 2)
        if size := self.tables.shape[1]:
            tabled = self.tables[self.agent_class[agents], origins % size, targets % size]
            listed = (origins < size) & (targets < size) & ~np.isnan(tabled)
            distance = np.where(listed, tabled, distance)
        somewhere = (origins != NOWHERE) & (targets != NOWHERE)
        return distance * somewhere / self.speed[agents]
