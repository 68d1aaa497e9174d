"""A mission's needs and holdings as numpy arrays."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from teamform.core.model.mission import Mission

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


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
    """Get it as `mission.derived(Arrays)`. Columns follow `mission.services` and `.resources`."""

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
