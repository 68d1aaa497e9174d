"""Coalition formation for robots, after Vig and Adams (2006).

A robot cannot lend its sensors, so a coalition counts only if the task's `together` and `apart`
groups can be placed on its members. Each round commits the pair with the highest V x FTC x |C|.
The fault tolerance coefficient is FTC = w BC + (1 - w)(1 - exp(-rate |C|)), and the balance
coefficient BC, the product of |C| times each member's share, is 1 when all give alike.

Guarantee: every coalition has a valid placement. There is no bound on utility.

Cost: O(n^k m) constraint problems a round as published. Here one backtracking search chooses the
members and their placement at once, and a task is searched only when it could be the best.

Departures: the form of FTC and its place in the score may differ from the paper's. Coalitions are
minimal. A `together` group goes to the first member that can hold it. Searches are bounded, and
keep the best cover found. Agents are tried cheapest first.
"""

from itertools import islice, product

import numpy as np

from teamform.core.api import Outcome, Run, Task
from teamform.core.parts import DEEPEST, Floats, Greedy, Ints, Inventory, Pair, covers

MOST_ROLES = 64  # The ways tried for one robot to keep a task's resources apart.


def solve(
    run: Run,
    *,
    k: int | None,
    search_nodes: int | None,
    use_ftc: bool,
    balance_weight: float,
    size_rate: float,
) -> Outcome:
    greedy = _Balanced(run, k, search_nodes, (balance_weight, size_rate) if use_ftc else None)
    greedy.allocate(greedy.inventory, range(len(run.mission.tasks)))
    return greedy.outcome()


class _Balanced(Greedy):
    def __init__(
        self, run: Run, k: int | None, nodes: int | None, ftc: tuple[float, float] | None
    ) -> None:
        self.ftc = ftc
        inventory = Inventory(run.mission)
        super().__init__(
            run, inventory, lambda sizes: sizes * self._tolerance(1.0, sizes), k, nodes
        )

    def _tolerance(self, balance: Floats | float, size: Ints | int) -> Floats:
        if self.ftc is None:
            return np.ones_like(balance * size)
        weight, rate = self.ftc
        return weight * balance - (1 - weight) * np.expm1(-rate * size)

    def search(self, inventory: Inventory, t: int, agents: Ints, floor: float) -> Pair | None:
        task, wanted = self.mission.tasks[t], np.flatnonzero(inventory.needs[t])
        names = [self.mission.resources[k] for k in wanted]
        placement = _Placement(
            task, names, inventory.left[agents][:, wanted], inventory.needs[t, wanted]
        )
        owners = agents[placement.owners]

        def discount(teams: Ints) -> Floats:
            size = teams.shape[1]
            shares = placement.fractions(teams).mean(axis=2)
            balance = np.exp(np.log(np.maximum(size * shares, 1e-300)).sum(axis=1))
            # Rounded, so that equal shares tie whatever their amounts.
            return self._tolerance(balance.round(12), size) / self._tolerance(1.0, size)

        search = self.cover_search(t, owners, placement.held, placement.need, floor)
        search.discount = discount
        if task.apart:
            search.compatible = lambda role: owners != owners[role]
        if not covers(search.held.sum(axis=0), search.need):
            return None
        if not (found := self.run_search(t, search)):
            return None
        members = owners[found[1]]
        # A member may be spare once the others take different roles.
        if task.apart and 2 < len(members) <= DEEPEST:
            for spare in members:
                if smaller := self.search(inventory, t, members[members != spare], floor):
                    return smaller
        gives = np.zeros((len(members), inventory.needs.shape[1]))
        amounts = placement.fractions(np.array([found[1]]))[0] * inventory.needs[t, wanted]
        gives[:, wanted] = np.minimum(amounts, placement.held[found[1], : len(wanted)])
        return Pair(found[0], members.tolist(), inventory.left[members], gives)


class _Placement:
    """A task's placement rules, restated as covering.

    A role is a robot with at most one resource of each `apart` group. Each `together` group is one
    more resource, which a role has if it can supply the whole group.
    """

    def __init__(self, task: Task, names: list[str], held: Floats, need: Floats) -> None:
        self.groups = [[names.index(name) for name in group] for group in task.together]
        self.owners: Ints = np.arange(len(held))
        if task.apart:
            apart = [[names.index(name) for name in group] for group in task.apart]
            roles = [_roles(own, apart) for own in held.tolist()]
            self.owners = self.owners.repeat([len(own) for own in roles])
            held = np.array([role for own in roles for role in own])
        whole = [covers(held[:, group], need[group]) for group in self.groups]
        self.held: Floats = np.column_stack([held, *whole])
        self.need: Floats = np.append(need, np.ones(len(whole)))

    def fractions(self, teams: Ints) -> Floats:
        """The part of each need that each member supplies, as [team, member, resource]."""
        count = len(self.need) - len(self.groups)
        held = self.held[teams]
        fractions = held[..., :count] / held[..., :count].sum(axis=1, keepdims=True).clip(1e-300)
        for group in self.groups:
            fractions[..., group] = 0.0
        for k, group in enumerate(self.groups):
            holders = held[..., count + k].argmax(axis=1)
            fractions[np.arange(len(teams))[:, None], holders[:, None], group] = 1.0
        return fractions


def _roles(own: list[float], apart: list[list[int]]) -> list[tuple[float, ...]]:
    """What a robot could give, for each choice of one resource from every group."""
    clashes = [held for group in apart if len(held := [k for k in group if own[k]]) > 1]
    roles = []
    for choice in islice(product(*clashes), MOST_ROLES):
        barred = {
            k for clash, kept in zip(clashes, choice, strict=True) for k in clash if k != kept
        }
        roles.append(tuple(0.0 if k in barred else x for k, x in enumerate(own)))
    return list(dict.fromkeys(roles))
