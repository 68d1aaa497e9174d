"""Tables of the utility that can be earned with so many agents of each group.

Axis g of a table counts the agents of group g, so with groups of one its cells are sets of agents.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from teamform.core.parts import Allocation, Floats, Roles
from teamform.plugins.service_model.matching import assign_greedily

Counts = tuple[int, ...]


class Groups:
    """Groups of interchangeable agents, each from its cheapest up."""

    def __init__(
        self, allocation: Allocation, groups: Sequence[Sequence[int]], sizes: Counts
    ) -> None:
        self.allocation, self.groups = allocation, groups
        self.shape = tuple(size + 1 for size in sizes)

    def total(self, amounts: Sequence[float]) -> Floats:
        """The table of what the first agents of each group amount to."""
        table = np.zeros(())
        for group, size in zip(self.groups, self.shape, strict=True):
            table = np.add.outer(table, np.cumsum([0.0, *(amounts[i] for i in group[: size - 1])]))
        return table

    def after(self, task: int, table: Floats) -> Floats:
        """For each cell, the best of the table over what is left when a team leaves for the task.

        Slots are filled one at a time, which spares listing the teams.
        """
        allocation = self.allocation
        pool = None if allocation.is_open_to_all(task) else set(allocation.run.pool(task))
        welcome = [pool is None or not pool.isdisjoint(group) for group in self.groups]
        for service, count in allocation.mission.tasks[task].services.items():
            axes = [
                axis
                for axis, group in enumerate(self.groups)
                if welcome[axis] and service in allocation.offers[group[0]]
            ]
            steps = [count] if len(axes) < 2 else [1] * count
            for step in steps:
                table = _shifted(table, axes, step)
        return table

    def share(self, task: int, before: Floats, cell: Counts) -> Counts:
        """How many of each group the task took from the cell, given the table before it."""
        slots = self.allocation.mission.tasks[task].slots
        nobody = np.full([min(count, slots) + 1 for count in cell], -np.inf)
        nobody.flat[0] = 0.0
        teams = self.after(task, nobody)
        rest = before[tuple(slice(count, None, -1) for count in cell)]
        values = teams + rest[tuple(map(slice, teams.shape))]
        return tuple(map(int, np.unravel_index(values.argmax(), values.shape)))

    def trace(
        self, layers: Sequence[tuple[int, Floats, Floats]], cell: Counts
    ) -> dict[int, Counts]:
        """The tasks behind a cell, and their shares, from each task's tables before and after."""
        shares = {}
        for task, before, after in reversed(layers):
            if after[cell] > before[cell]:
                shares[task] = share = self.share(task, before, cell)
                cell = tuple(count - taken for count, taken in zip(cell, share, strict=True))
        return shares

    def assign(self, shares: Mapping[int, Counts]) -> None:
        """Commit a team for each share, and give the agents that are left to other tasks."""
        allocation = self.allocation
        teams = self._teams(shares)
        held = {agent for team in teams.values() for agent in team}
        for task, team in teams.items():
            if (
                allocation.run.arrivals is not None
            ):  # Tables know no distances: swap in nearer agents.
                held.difference_update(team)
                team = (
                    allocation.staff(task, (i for i in allocation.pool(task) if i not in held))
                    or team
                )
            allocation.commit(task, team)
        assign_greedily(allocation)

    def _teams(self, shares: Mapping[int, Counts]) -> dict[int, Roles]:
        allocation, teams = self.allocation, {}
        unused = [list(group) for group in self.groups]
        for task in sorted(shares):
            if not allocation.is_open_to_all(task):
                rank = {agent: k for k, agent in enumerate(allocation.pool(task))}
                choices = [sorted(rank.keys() & group, key=rank.__getitem__) for group in unused]
            else:
                choices = unused
            chosen = [i for group, n in zip(choices, shares[task], strict=True) for i in group[:n]]
            if team := allocation.staff(task, chosen):
                teams[task] = team
                unused = [
                    group[n:] if choices is unused else [i for i in group if i not in team]
                    for group, n in zip(unused, shares[task], strict=True)
                ]
        return teams


def best_cell(table: Floats) -> Counts:
    return tuple(map(int, np.unravel_index(table.argmax(), table.shape)))


def _shifted(table: Floats, axes: Sequence[int], step: int) -> Floats:
    """For each cell, the best of those that lie `step` lower on one of the axes."""
    result = np.full(table.shape, -np.inf)
    for axis in axes:
        lead = (slice(None),) * axis
        upper = result[(*lead, slice(step, None))]
        np.maximum(upper, table[(*lead, slice(None, -step))], out=upper)
    return result
