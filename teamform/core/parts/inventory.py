"""Drawing pooled resources from agents, at one instant."""

import copy
from collections.abc import Iterable, Sequence

import numpy as np
from frozendict import frozendict

from teamform.core.contract import Run
from teamform.core.instance.arrays import Arrays, Bools, Floats, Ints
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Member, Plan
from teamform.core.model.tolerance import SLACK


def pool_of(run: Run, task: int) -> Ints:
    """`run.pool(task)` as an array."""
    pool = run.pool(task)
    return np.arange(len(pool)) if isinstance(pool, range) else np.array(pool, dtype=np.intp)


def covers(held: Floats, need: Floats) -> Bools:
    """Whether holdings reach needs in every resource, which is the last axis of both."""
    return np.logical_and.reduce(held + SLACK >= need, axis=-1)


def draw(held: Floats, need: Floats) -> Floats:
    """What each gives, as [..., member, resource]: in turn, all it can of what is still needed."""
    earlier = np.zeros_like(held)
    np.cumsum(held[..., :-1, :], axis=-2, out=earlier[..., 1:, :])
    short = need[..., None, :] - earlier
    return np.minimum(held, short) * (short > SLACK)


def as_members(mission: Mission, agents: Iterable[int], gives: Floats) -> tuple[Member, ...]:
    """The agents as members, each giving its row of `gives`."""
    amounts = (zip(mission.resources, row, strict=True) for row in gives.tolist())
    return tuple(
        Member(mission.agents[i].id, None, frozendict({name: x for name, x in row if x}))
        for i, row in zip(agents, amounts, strict=True)
    )


class Inventory:
    """What agents have left as an untimed plan grows. Unless they are shared, they join once."""

    def __init__(self, mission: Mission, *, shared: bool = False) -> None:
        arrays = mission.derived(Arrays)
        self.mission, self.shared = mission, shared
        self.needs: Floats = arrays.needs
        self.left: Floats = arrays.holdings.copy()  # [agent, resource]
        self.costs: Floats = arrays.of_agents("cost")
        self.free: Bools = np.ones(len(mission.agents), dtype=bool)
        self.coalitions: dict[int, Coalition] = {}  # By task.

    def commit(self, task: int, agents: Sequence[int], gives: Floats | None = None) -> None:
        """Form a coalition. Without `gives`, its members are drawn on in the order given."""
        rows = list(agents)
        if gives is None:
            gives = draw(self.left[rows], self.needs[task])
        self.left[rows] = self.left[rows] - gives if self.shared else 0.0
        self.free[rows] = self.shared
        members = as_members(self.mission, rows, gives)
        self.coalitions[task] = Coalition(self.mission.tasks[task].id, members)

    def scratch(self) -> "Inventory":
        """A copy on which to try commits."""
        other = copy.copy(self)
        other.left, other.free = self.left.copy(), self.free.copy()
        other.coalitions = dict(self.coalitions)
        return other

    def plan(self) -> Plan:
        return Plan(tuple(self.coalitions.values()))
