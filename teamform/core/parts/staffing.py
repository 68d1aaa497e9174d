"""Filling a task's service slots: one matching, and the roster of agents that are still free.

roster = Roster(run)
for task in by_utility(run.mission):
    roster.hire(task)
return Outcome(roster.plan())
"""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from teamform.core.contract import Run
from teamform.core.mission import Mission
from teamform.core.plan import Coalition, Member, Plan

Offers = tuple[str, ...]  # The services of one agent.
Team = dict[int, str]  # The slot that each member fills, by the agent's index.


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
                for other in kind if holders else ():
                    if other in self._open and other not in moves:
                        moves[other] = service, kind
                        queue.append(other)
        self._open.difference_update(queue)
        return False

    def team(self) -> Team:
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
) -> Team | None:
    """The first agents of the pool that fill the slots, or None if none do.

    The sets of agents that can be matched to slots form a matroid, so from a pool in order of
    price this is the cheapest team.
    """
    slots = Slots(needed)
    for agent in pool if slots.short else ():
        if slots.admit(agent, offers[agent]) and not slots.short:
            break
    return None if slots.short else slots.team()


def by_utility(mission: Mission) -> list[int]:
    """The tasks' indices, the most valuable first, and in the mission's order among equals."""
    return sorted(range(len(mission.tasks)), key=lambda t: -mission.tasks[t].utility)


def members_of(mission: Mission, team: Mapping[int, str | None]) -> tuple[Member, ...]:
    return tuple(Member(mission.agents[i].id, team[i]) for i in sorted(team))


def within_limit(mission: Mission, size: int) -> bool:
    return size <= (mission.max_coalition_size or size)


def running_teams(run: Run) -> dict[int, Team]:
    """The coalitions at work now, by their task's index."""
    mission, teams = run.mission, {}
    offers = [agent.services for agent in mission.agents] if run.running else []
    for coalition in run.running:
        task = mission.task_index[coalition.task]
        needed = mission.tasks[task].services
        team = {mission.agent_index[m.agent]: m.service for m in coalition.members if m.service}
        if Counter(team.values()) != Counter(needed):  # It gives resources that stand for slots.
            team = (
                staff(needed, map(mission.agent_index.__getitem__, coalition.agents), offers) or {}
            )
        if team:
            teams[task] = team
    return teams


class Roster:
    """The teams of one instant, and what each agent can still offer.

    Agents are taken in order of `reluctance`, then of cost, then as `run.pool` lists them. It
    keeps `forbid` and the mission's size limit.
    """

    def __init__(self, run: Run, reluctance: Sequence[float] | None = None) -> None:
        self.run, self.mission = run, run.mission
        self.offers: list[Offers] = [agent.services for agent in run.mission.agents]
        self.costs = [agent.cost for agent in run.mission.agents]
        self.teams: dict[int, Team] = {}
        self._rank = list(zip(reluctance or [0.0] * len(self.costs), self.costs, strict=True))
        # Unlike a dict, an OrderedDict finds its first key at once however many were deleted.
        self._free: dict[str, OrderedDict[int, None]] = {
            service: OrderedDict() for service in run.mission.services
        }
        for agent in sorted(range(len(self.costs)), key=self._rank.__getitem__):
            for service in self.offers[agent]:
                if service in self._free:
                    self._free[service][agent] = None

    def supply(self, service: str) -> int:
        """How many free agents offer the service."""
        return len(self._free[service])

    def may_staff(self, task: int) -> bool:
        """A quick test that every task with a team passes."""
        needed = self.mission.tasks[task].services
        enough = all(len(self._free[service]) >= count for service, count in needed.items())
        return enough and within_limit(self.mission, sum(needed.values()))

    def is_open_to_all(self, task: int) -> bool:
        """Whether the task's pool is every agent, in the mission's order."""
        return self.run.arrivals is None and not self.mission.tasks[task].forbid

    def pool(self, task: int) -> list[int]:
        """The free agents that could be chosen for the task, in order of preference."""
        if self.is_open_to_all(task):
            # With k slots in all, nobody behind the first k of a service can be chosen.
            needed, k = self.mission.tasks[task].services, self.mission.tasks[task].slots
            agents = sorted({agent for name in needed for agent in islice(self._free[name], k)})
        else:
            agents = list(filter(self.offers.__getitem__, self.run.pool(task)))
        return sorted(agents, key=self._rank.__getitem__)

    def staff(self, task: int, pool: Iterable[int] | None = None) -> Team | None:
        """A team of free agents for the task, from its own pool unless another is given."""
        if not self.may_staff(task):
            return None
        pool = self.pool(task) if pool is None else pool
        return staff(self.mission.tasks[task].services, pool, self.offers)

    def cost(self, agents: Iterable[int]) -> float:
        return sum(map(self.costs.__getitem__, agents))

    def hire(self, task: int) -> Team | None:
        """Commit the task's preferred team, if it has one that costs no more than it earns."""
        team = self.staff(task)
        if team is None or self.cost(team) > self.mission.tasks[task].utility:
            return None
        self.commit(task, team)
        return team

    def commit(self, task: int, team: Team) -> None:
        self.teams[task] = team
        for agent in team:
            self.restrict(agent, ())

    def restrict(self, agent: int, offers: Offers) -> None:
        """Leave the agent only these of its services."""
        for service in self.offers[agent]:
            if service in self._free and service not in offers:
                self._free[service].pop(agent, None)
        self.offers[agent] = offers

    def utility(self) -> float:
        """What the teams earn, net of costs."""
        tasks = self.mission.tasks
        return sum(tasks[task].utility - self.cost(team) for task, team in self.teams.items())

    def plan(self) -> Plan:
        mission = self.mission
        return Plan(
            tuple(
                Coalition(mission.tasks[task].id, members_of(mission, team))
                for task, team in self.teams.items()
            )
        )


def central_messages(mission: Mission, plan: Plan) -> int:
    """What a centralised algorithm sends: each agent's report, and an order to each member."""
    return len(mission.agents) + sum(len(coalition.members) for coalition in plan.coalitions)
