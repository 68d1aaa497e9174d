"""Filling one task's service slots, by bipartite matching."""

from collections.abc import Iterable, Mapping, Sequence

from teamform.core.model.mission import Mission
from teamform.core.model.plan import Member

Offers = tuple[str, ...]  # The services of one agent.
Roles = dict[int, str]  # The slot that each member fills, by the agent's index.


class Slots:
    """One task's slots, as agents are admitted to them. Members change slots to make room."""

    def __init__(self, needed: Mapping[str, int]) -> None:
        self.short = sum(needed.values())
        self._vacant = dict(needed)
        # Members that offer the same are interchangeable, so paths run over services, not agents.
        self._holders: dict[str, dict[Offers, list[int]]] = {service: {} for service in needed}
        self._open = set(needed)  # From the others, no path will ever lead to a vacancy.

    def admit(self, agent: int, offers: Offers) -> bool:
        """Add the agent if an augmenting path makes room for it."""
        if self._open.isdisjoint(offers):
            return False
        queue = [service for service in offers if service in self._open]
        moves: dict[str, tuple[str, Offers] | None] = dict.fromkeys(queue)
        for service in queue:
            if self._vacant[service]:
                self._augment(service, moves, agent, offers)
                return True
            for kind, holders in self._holders[service].items():
                if holders:
                    for other in kind:
                        if other in self._open and other not in moves:
                            moves[other] = service, kind
                            queue.append(other)
        self._open.difference_update(queue)
        return False

    def roles(self) -> Roles:
        return {
            agent: service
            for service, kinds in self._holders.items()
            for holders in kinds.values()
            for agent in holders
        }

    def _augment(
        self,
        service: str,
        moves: Mapping[str, tuple[str, Offers] | None],
        agent: int,
        offers: Offers,
    ) -> None:
        self._vacant[service] -= 1
        self.short -= 1
        while move := moves[service]:
            source, kind = move
            self._holders[service].setdefault(kind, []).append(self._holders[source][kind].pop())
            service = source
        self._holders[service].setdefault(offers, []).append(agent)


def staff(
    needed: Mapping[str, int], pool: Iterable[int], offers: Sequence[Offers] | Mapping[int, Offers]
) -> Roles | None:
    """The first agents of the pool that fill the slots, or None if none do.

    The sets of agents that can be matched to slots form a matroid, so from a pool in order of
    price this is the cheapest coalition.
    """
    slots = Slots(needed)
    if not slots.short:
        return {}
    for agent in pool:
        if slots.admit(agent, offers[agent]) and not slots.short:
            break
    return None if slots.short else slots.roles()


def members_of(mission: Mission, coalition: Mapping[int, str | None]) -> tuple[Member, ...]:
    return tuple(Member(mission.agents[i].id, coalition[i]) for i in sorted(coalition))


def within_limit(mission: Mission, size: int) -> bool:
    return size <= (mission.max_coalition_size or size)
