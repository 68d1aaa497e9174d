"""Finding members for one task, as a witness that the task can be done."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from frozendict import frozendict

from teamform.core.model.mission import Mission, Task
from teamform.core.model.network import anchors_of, component, is_connected
from teamform.core.model.plan import Member
from teamform.core.model.tolerance import SLACK, TOLERANCE
from teamform.core.scheduling.candidates import LARGE_TEAM, ROOTS
from teamform.core.scheduling.matching import staff

# Up to this many useful agents, every subset is tried before giving up.
MAX_EXHAUSTIVE = 9


class Recruiter:
    """Draws a task's members from agents with the given offers and holdings, by index."""

    def __init__(
        self,
        mission: Mission,
        t: int,
        offers: Mapping[int, tuple[str, ...]],
        holdings: Mapping[int, Mapping[str, float]],
    ) -> None:
        self.mission, self.t, self.task = mission, t, mission.tasks[t]
        self.offers, self.holdings = offers, holdings
        self.assigned = mission.indices(self.task.assign)

    def candidates(self, pool: Sequence[int]) -> Iterator[tuple[Member, ...]]:
        """Coalitions that meet the task's needs, the size limit and the network rule."""
        if not set(pool) >= set(self.assigned):
            return
        for group in self._groups(pool):
            members = self._members(group)
            if members is not None and self._fits(members):
                yield tuple(members.values())

    def _groups(self, pool: Sequence[int]) -> Iterator[list[int]]:
        """Orders in which to take agents: cheapest first, then strongest, then by the network."""
        mission, assigned = self.mission, self.assigned
        others = sorted(
            (i for i in pool if i not in assigned), key=lambda i: mission.agents[i].cost
        )
        yield [*assigned, *others]
        strongest = sorted(others, key=lambda i: -self._strength(i))
        yield [*assigned, *strongest]
        if mission.networked:
            allowed, count = set(pool), 20 if len(mission.agents) <= LARGE_TEAM else ROOTS
            roots = dict.fromkeys([*strongest[:ROOTS], *others[:count]])
            for root in anchors_of(mission, self.task)[:1] or roots:
                yield [i for i in component(mission, root, pool) if i in allowed]
        if len(others) <= MAX_EXHAUSTIVE:
            for size in range(1, min(len(others), mission.max_coalition_size or len(others)) + 1):
                yield from ([*assigned, *subset] for subset in combinations(others, size))

    def _strength(self, i: int) -> float:
        needs, held = self.task.resources, self.holdings[i]
        share = sum(min(1.0, held.get(name, 0) / need) for name, need in needs.items())
        share += sum(name in self.task.services for name in self.offers[i])
        return share + self.mission.agents[i].rate if self.task.workload else share

    def _members(self, group: list[int]) -> dict[int, Member] | None:
        task = self.task
        slots = self._workers(group) if task.workload else staff(task.services, group, self.offers)
        if slots is None or (contributions := self._contributions(group, slots)) is None:
            return None
        chosen = {*self.assigned, *slots, *contributions}
        if not is_connected(self.mission, self.t, chosen):
            chosen = self._with_relays(chosen, group)
        agents = self.mission.agents
        return {
            i: Member(agents[i].id, slots.get(i), frozendict(contributions.get(i, {})))
            for i in sorted(chosen)
        }

    def _workers(self, group: list[int]) -> Mapping[int, str | None] | None:
        services = self.task.services
        eligible = [
            i
            for i in group
            if self.mission.agents[i].rate and (not services or services.keys() & self.offers[i])
        ]
        return dict.fromkeys(eligible[: self.mission.max_coalition_size]) or None

    def _contributions(
        self, group: list[int], slots: Mapping[int, str | None]
    ) -> dict[int, dict[str, float]] | None:
        """What each giver gives, those that are members already first."""
        task, short = self.task, dict(self.task.resources)
        contributions: dict[int, dict[str, float]] = {}

        def spare(i: int, name: str) -> float:
            given = contributions.get(i, {})
            if any(name in g and any(n != name and n in given for n in g) for g in task.apart):
                return 0.0
            claim = self.mission.claims.get(slots.get(i) or "", {})
            return self.holdings[i].get(name, 0) - claim.get(name, 0) - given.get(name, 0)

        def give(i: int, name: str, amount: float) -> None:
            contributions.setdefault(i, {})[name] = contributions.get(i, {}).get(name, 0) + amount
            short[name] -= amount

        givers = (
            sorted(group, key=lambda i: i not in slots and i not in self.assigned) if short else []
        )
        for names in _merged(task):
            able = (i for i in givers if all(spare(i, n) + SLACK >= short[n] for n in names))
            if (i := next(able, None)) is None:
                return None
            for name in names:
                give(i, name, short[name])
        for name in short:
            holders = (i for i in givers if name in self.holdings[i])
            while short[name] > 0 and (i := next(holders, None)) is not None:
                if (amount := min(short[name], spare(i, name))) > 0:
                    give(i, name, amount)
            if short[name] > TOLERANCE / 2:
                return None
        return contributions

    def _with_relays(self, chosen: set[int], group: list[int]) -> set[int]:
        """The chosen, and as few others of the group as keep them connected."""
        members = chosen.union(group[: 1 + max(map(group.index, chosen & {*group}), default=0)])
        if not is_connected(self.mission, self.t, members):
            return (
                chosen.union(group) if len(group) <= MAX_EXHAUSTIVE + len(self.assigned) else chosen
            )
        for i in reversed(group):
            if i in members - chosen and is_connected(self.mission, self.t, members - {i}):
                members.remove(i)
        return members

    def _fits(self, members: Mapping[int, Member]) -> bool:
        limit = self.mission.max_coalition_size or len(members)
        return len(members) <= limit and is_connected(self.mission, self.t, members)


def _merged(task: Task) -> list[list[str]]:
    """The `together` groups, with those that share a resource as one."""
    groups: list[list[str]] = []
    for group in task.together:
        touching = [other for other in groups if set(other) & set(group)]
        groups = [other for other in groups if other not in touching]
        groups.append(
            list(dict.fromkeys([*group, *(name for other in touching for name in other)]))
        )
    return groups
