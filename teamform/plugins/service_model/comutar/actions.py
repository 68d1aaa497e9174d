"""CoMutaR's actions, and what those that have been awarded leave of each resource."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from pydantic import Field

from teamform.core.parts import (
    NOTHING,
    SLACK,
    Allocation,
    Amount,
    Amounts,
    Name,
    Names,
    Roles,
    Section,
    read_extra,
    respelled,
)
from teamform.errors import fold

Resource = tuple[int | None, str]  # Its owner, or None if it is shared, and its name.


class ActionSection(Section):
    provides: Name
    needs: Names = Field(default_factory=list)
    cost: Amount = 1.0
    claims: Amounts = Field(default_factory=dict)
    places: Names = Field(default_factory=list)


class AgentSection(Section):
    actions: list[ActionSection] = Field(default_factory=list)


class MissionSection(Section):
    shared: Amounts = Field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Action:
    agent: int
    provides: str  # Folded, like the names in `needs` and `places`.
    service: str | None = None  # The slot that it fills, if it does not merely provide data.
    needs: tuple[str, ...] = ()
    cost: float = 1.0
    claims: Mapping[Resource, float] = NOTHING
    places: frozenset[str] = frozenset()  # Where its agent must be; anywhere if there are none.
    exclusive: bool = False  # Its agent can serve no other task.


class Bid(NamedTuple):
    cost: float
    team: Mapping[int, str | None]
    actions: tuple[Action, ...]  # The new ones, without providers that are already running.


class Actions:
    """It keeps the allocation's offers to the services that each agent could still take on."""

    def __init__(self, allocation: Allocation) -> None:
        self.allocation, self.mission = allocation, allocation.mission
        self.declared = "comutar" in self.mission.extras
        common = read_extra(MissionSection, "comutar", self.mission)
        self.shared = common.shared if common else {}
        self.left: dict[Resource, float] = {(None, name): x for name, x in self.shared.items()}
        self.places: dict[int, frozenset[str]] = {}
        self.running: set[Action] = set()
        self.engaged: dict[int, bool] = {}  # For each agent in a coalition, whether it can share.
        self.of_agent: list[list[Action]] = []
        self.providers: dict[str, list[Action]] = defaultdict(list)
        for i, agent in enumerate(self.mission.agents):
            self.left.update({(i, name): x for name, x in agent.resources.items()})
            data = read_extra(AgentSection, "comutar", agent)
            own = [self._declared(i, section) for section in data.actions] if data else []
            described = {action.service for action in own}
            own += [self._action(i, fold(s), s) for s in agent.services if s not in described]
            self.of_agent.append(own)
            for action in own:
                self.providers[action.provides].append(action)
            self._update_offers(i)

    def plain_bid(self, team: Roles) -> Bid:
        """The team's bid, when each member has one action for its slot and that needs no input."""
        actions = (next(a for a in self.of_agent[i] if a.service == team[i]) for i in team)
        return Bid(len(team) + self.allocation.cost(team), team, tuple(actions))

    def is_shared(self, action: Action) -> bool:
        """Whether it is running, and another task may use what it provides."""
        return action in self.running and self.engaged[action.agent]

    def admits(self, action: Action, alongside: Iterable[Action] = ()) -> bool:
        """Whether every resource would hold if the action ran, with these others."""
        if action.agent in self.engaged and (action.exclusive or not self.engaged[action.agent]):
            return False
        claims, places = dict(action.claims), [action.places, self.places.get(action.agent)]
        for other in alongside:
            for resource in claims.keys() & other.claims.keys():
                claims[resource] += other.claims[resource]
            if other.agent == action.agent:
                places.append(other.places)
        if action.places and not action.places.intersection(*filter(None, places)):
            return False
        return all(x <= self.left.get(resource, 0.0) + SLACK for resource, x in claims.items())

    def award(self, bid: Bid) -> None:
        self.engaged |= dict.fromkeys(bid.team, self.mission.overlap)
        for action in bid.actions:
            self.running.add(action)
            self.engaged[action.agent] &= not action.exclusive
            for resource, amount in action.claims.items():
                self.left[resource] = self.left.get(resource, 0.0) - amount
            if action.places:
                self.places[action.agent] = action.places & self.places.get(
                    action.agent, action.places
                )
        for agent in bid.team:
            self._update_offers(agent)

    def _update_offers(self, agent: int) -> None:
        able = {action.service for action in self.of_agent[agent] if self.admits(action)}
        self.allocation.restrict(
            agent, tuple(s for s in self.allocation.offers[agent] if s in able)
        )

    def _action(self, agent: int, provides: str, service: str | None) -> Action:
        claim = self.mission.claims.get(service or "")
        claims: dict[Resource, float] = {(agent, n): x for n, x in (claim or {}).items()}
        return Action(
            agent, provides, service, claims=claims, exclusive=bool(service) and claim is None
        )

    def _declared(self, i: int, section: ActionSection) -> Action:
        """A declared action. Its claims come on top of the mission's for its service."""
        agent, provides = self.mission.agents[i], fold(section.provides)
        plain = self._action(
            i, provides, next((s for s in agent.services if fold(s) == provides), None)
        )
        claims = dict(plain.claims)
        known = [*self.shared, *agent.resources]
        for name, amount in respelled(section.claims, "resource", known, agent).items():
            resource = (i if name in agent.resources else None, name)
            claims[resource] = claims.get(resource, 0.0) + amount
        needs, places = tuple(map(fold, section.needs)), frozenset(map(fold, section.places))
        return replace(plain, needs=needs, cost=section.cost, claims=claims, places=places)
