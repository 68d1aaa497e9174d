"""The agents of A15: how they found and join teams, and how they move their links."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from random import Random
from typing import TypeVar

from teamform.core.api import Run
from teamform.core.parts import Slots

Item = TypeVar("Item")
Links = list[set[int]]
VALID_AFTER = 10  # The teams that an agent must have joined to judge its performance.


@dataclass
class Forming:
    """A team that is still short."""

    task: int
    slots: Slots
    budget: float  # The task's utility, less its members' costs.
    expires: int
    # Each agent's place in the task's pool, unless that is everyone in the mission's order.
    pool: dict[int, int] | None
    founded: bool = False
    members: list[int] = field(default_factory=list)
    contacts: set[int] = field(default_factory=set)  # Those who could join through a link.
    refused: set[int] = field(default_factory=set)


class AgentNetwork:
    """On a mission without links, every agent is every other's neighbour."""

    def __init__(self, run: Run, patience: int) -> None:
        self.run, self.mission, self.patience = run, run.mission, patience
        self.random = Random(int(run.rng.integers(2**63)))
        self.links: Links = [set(others) for others in run.mission.neighbours]
        self.offers = [agent.services for agent in run.mission.agents]
        self.providers: dict[str, list[int]] = {name: [] for name in run.mission.services}
        for agent, offers in enumerate(self.offers):
            for service in offers:
                self.providers.setdefault(service, []).append(agent)
        self.spare = {service: len(agents) for service, agents in self.providers.items()}
        self.committed = [False] * len(self.offers)
        self.joined = [0] * len(self.offers)
        self.succeeded = [0] * len(self.offers)
        self.performance = [0.0] * len(self.offers)
        self.forming: list[Forming] = []
        self.announced = [0] * len(run.mission.tasks)
        self.now = self.messages = self.rewirings = 0

    def has_enough(self, task: int) -> bool:
        """Whether enough agents of each service are uncommitted."""
        return all(self.spare[s] >= n for s, n in self.mission.tasks[task].services.items())

    def announce(self, t: int) -> None:
        task, pool = self.mission.tasks[t], None
        if self.run.arrivals is not None or task.forbid:
            pool = {agent: k for k, agent in enumerate(self.run.pool(t))}
        team = Forming(t, Slots(task.services), task.utility, self.now + self.patience, pool)
        if task.manager and self.mission.networked:
            manager = self.mission.agent_index[task.manager]
            team.founded, team.contacts = True, {manager, *self.links[manager]}
        self.forming.append(team)
        self.announced[t] += 1
        self.messages += len(self.offers)

    def step(self) -> tuple[list[Forming], list[Forming]]:
        """Let agents join the open teams. Return those that are now full, and those that expire."""
        self.now += 1
        teams, self.forming, formed, expired = self.forming, [], [], []
        self.random.shuffle(teams)
        for team in teams:
            size = len(team.members)
            self._recruit(team)
            if not team.slots.short:
                formed.append(team)
            elif self.now >= team.expires and len(team.members) == size:
                expired.append(team)
                self.release(team.members)
            else:
                self.forming.append(team)
        for team in (*formed, *expired):
            for agent in team.members:
                self.joined[agent] += 1
                self.succeeded[agent] += not team.slots.short
                self.performance[agent] = self.succeeded[agent] / self.joined[agent]
                self.messages += self._degree(agent)
        return formed, expired

    def release(self, agents: Iterable[int]) -> None:
        for agent in agents:
            self._commit(agent, False)

    def adapt(self, strategy: str) -> None:
        """Give each uncommitted agent its chance to move a link."""
        count, links = len(self.links), self.links
        if strategy == "structure":
            movers = self.run.rng.choice(count, self.run.rng.binomial(count, 1 / count)).tolist()
        else:
            movers = [i for i, joined in enumerate(self.joined) if joined >= VALID_AFTER]
            self.random.shuffle(movers)
        for agent in movers:
            if self.committed[agent] or not links[agent]:
                continue
            if strategy == "structure":
                move = structural_move(links, agent, self.random)
            else:
                move = performance_move(links, agent, self.performance)
            if move:
                self._rewire(agent, *move, referrals=len(links[agent]) * (strategy == "structure"))

    def _rewire(self, agent: int, drop: int, add: int, referrals: int) -> None:
        self.links[agent].remove(drop)
        self.links[drop].remove(agent)
        self.links[agent].add(add)
        self.links[add].add(agent)
        self.joined[agent] = self.succeeded[agent] = 0
        self.performance[agent] = 0.0
        self.rewirings += 1
        self.messages += 2 * max(1, referrals) + 2

    def _recruit(self, team: Forming) -> None:
        if not team.founded:
            founders = (i for i in self._volunteers(team) if self._dares(i, team))
            team.founded = any(self._join(agent, team) for agent in founders)
        if team.founded and team.slots.short:
            for agent in self._contacts(team) if self.mission.networked else self._volunteers(team):
                if self._join(agent, team) and not team.slots.short:
                    return

    def _volunteers(self, team: Forming) -> Iterator[int]:
        """Uncommitted agents, from a random one on, or from the nearest under the dispatcher."""
        if team.pool is not None:
            fresh = (i for i in team.pool if not self.committed[i])
            if team.founded or self.announced[team.task] == 1:
                yield from fresh
            else:  # The nearest founder may have led to a dead end.
                yield from self._shuffled(fresh)
            return
        task = self.mission.tasks[team.task]
        for service in self._shuffled(task.services):
            agents = self.providers[service]
            first = int(self.random.random() * len(agents))
            turns = (agents[k] for k in range(first - len(agents), first))
            fresh = (i for i in turns if not self.committed[i] and i not in team.refused)
            yield from islice(fresh, task.slots if self.spare[service] else 0)

    def _contacts(self, team: Forming) -> list[int]:
        contacts = [i for i in team.contacts - team.refused if not self.committed[i]]
        if team.pool is None:
            return self._shuffled(contacts)
        return sorted(team.pool.keys() & contacts, key=team.pool.__getitem__)

    def _dares(self, agent: int, team: Forming) -> bool:
        """Whether the agent would found the team."""
        if not self.mission.networked or team.slots.short == 1:
            return True
        neighbours = self.links[agent]
        free = len(neighbours) - sum(map(self.committed.__getitem__, neighbours))
        return self.random.random() * len(neighbours) < free

    def _join(self, agent: int, team: Forming) -> bool:
        cost = self.mission.agents[agent].cost
        if cost > team.budget or not team.slots.admit(agent, self.offers[agent]):
            team.refused.add(agent)
            return False
        team.budget -= cost
        team.members.append(agent)
        team.contacts |= self.links[agent]
        self._commit(agent, True)
        return True

    def _commit(self, agent: int, committed: bool) -> None:
        self.committed[agent] = committed
        for service in self.offers[agent]:
            self.spare[service] += -1 if committed else 1
        self.messages += self._degree(agent)

    def _degree(self, agent: int) -> int:
        return len(self.links[agent]) if self.mission.networked else len(self.links) - 1

    def _shuffled(self, items: Iterable[Item]) -> list[Item]:
        self.random.shuffle(order := list(items))
        return order


def performance_move(
    links: Links, agent: int, performance: Sequence[float]
) -> tuple[int, int] | None:
    """An agent that lags swaps its worst neighbour for its best neighbour's best neighbour."""
    neighbours = links[agent]
    mean = sum(map(performance.__getitem__, neighbours)) / len(neighbours)
    if performance[agent] >= mean - 1e-12:
        return None
    best = max(sorted(neighbours), key=performance.__getitem__)
    if referred := sorted(links[best] - neighbours - {agent}):
        worst = min(sorted(neighbours), key=performance.__getitem__)
        return worst, max(referred, key=performance.__getitem__)
    return None


def structural_move(links: Links, agent: int, random: Random) -> tuple[int, int] | None:
    """Swap a random neighbour for an agent two links away, drawn in proportion to its degree."""
    neighbours = links[agent]
    if beyond := sorted({i for other in neighbours for i in links[other]} - neighbours - {agent}):
        [new] = random.choices(beyond, [len(links[i]) for i in beyond])
        return random.choice(sorted(neighbours)), new
    return None
