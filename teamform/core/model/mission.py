"""A validated, read-only mission. Each name in it has one spelling, so `==` compares them."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any, Literal, NamedTuple

from frozendict import frozendict

from teamform.core.model.construction import Schema
from teamform.core.model.features import Feature, features_of
from teamform.core.model.plan import NOTHING, Coalition

TOLERANCE = 1e-6
Objective = Literal["utility", "tasks", "cost", "makespan"]


class Position(NamedTuple):
    x: float
    y: float
    z: float = 0.0
    place: str | None = None  # Travel tables apply only between named places.


class Agent(NamedTuple):
    id: str
    services: tuple[str, ...] = ()
    resources: Mapping[str, float] = NOTHING
    cost: float = 0.0
    position: Position | None = None
    end_position: Position | None = None
    speed: float = 1.0
    available: float = 0.0
    until: float = math.inf  # Its tasks end, and it is at its end position, by then.
    rate: float = 1.0
    links: tuple[str, ...] = ()  # Symmetric, in the mission's order.
    reports_to: str | None = None
    kind: str = "robot"
    travel_class: str = "default"
    extra: Mapping[str, Any] = NOTHING


class Construction(NamedTuple):
    schema: Schema
    service: str


class Task(NamedTuple):
    id: str
    utility: float = 1.0
    services: Mapping[str, int] = NOTHING  # Counts and amounts are above zero.
    resources: Mapping[str, float] = NOTHING
    together: tuple[tuple[str, ...], ...] = ()  # One member gives all that is needed of a group.
    apart: tuple[tuple[str, ...], ...] = ()  # No member gives two resources of a group.
    position: Position | None = None
    end_position: Position | None = None
    duration: float = 0.0
    workload: float | None = None  # With it, an agent is eligible if it offers any of `services`.
    release: float = 0.0
    deadline: float = math.inf
    decay: float = 0.0
    after: tuple[str, ...] = ()
    required: bool = False
    assign: tuple[str, ...] = ()
    forbid: frozenset[str] = frozenset()
    manager: str | None = None
    preemptible: bool = True
    construction: Construction | None = None  # Sized before any algorithm sees the task.
    extra: Mapping[str, Any] = NOTHING

    @property
    def slots(self) -> int:
        return sum(self.services.values())

    @property
    def needs_nothing(self) -> bool:
        return not (self.services or self.resources or self.workload or self.construction)

    def earns(self, end: float) -> float:
        """Its utility when it ends at that time."""
        return max(0.0, self.utility - self.decay * end)


class AgentState(NamedTuple):
    """Where an agent's past leaves it."""

    position: Position | None
    available: float
    resources: Mapping[str, float]
    failed: bool = False


class History(NamedTuple):
    """What replanning has fixed: nothing new starts before `now`."""

    now: float
    coalitions: tuple[Coalition, ...] = ()  # Finished or running.
    agents: Mapping[str, AgentState] = NOTHING
    cancelled: tuple[str, ...] = ()  # Kept in the mission only because other tasks come after them.


@dataclass(frozen=True)
class Mission:
    """Agents, tasks and the rules between them. Get one from `load_mission` or `parse_mission`."""

    agents: tuple[Agent, ...] = field(default=(), repr=False)
    tasks: tuple[Task, ...] = field(default=(), repr=False)
    name: str = "mission"
    objective: Objective = "utility"
    timed: bool = False
    places: Mapping[str, Position] = field(default=NOTHING, repr=False)
    # For each class, the distance from place to place, with both directions filled in.
    travel: Mapping[str, Mapping[tuple[str, str], float]] = field(default=NOTHING, repr=False)
    max_coalition_size: int | None = None
    overlap: bool = False
    claims: Mapping[str, Mapping[str, float]] = NOTHING
    consumable: frozenset[str] = frozenset()
    networked: bool = False
    rewire: bool = False
    criteria: Mapping[str, Any] = NOTHING
    extra: Mapping[str, Any] = NOTHING
    history: History | None = field(default=None, repr=False)  # Plugins never see one.

    @cached_property
    def agent_index(self) -> Mapping[str, int]:
        return frozendict({agent.id: i for i, agent in enumerate(self.agents)})

    @cached_property
    def task_index(self) -> Mapping[str, int]:
        return frozendict({task.id: t for t, task in enumerate(self.tasks)})

    def agent(self, name: str) -> Agent:
        return self.agents[self.agent_index[name]]

    def task(self, name: str) -> Task:
        return self.tasks[self.task_index[name]]

    @cached_property
    def features(self) -> frozenset[Feature]:
        """The parts of the format that this mission uses."""
        return features_of(self)

    @cached_property
    def services(self) -> tuple[str, ...]:
        """The services that some task needs."""
        return tuple(dict.fromkeys(name for task in self.tasks for name in task.services))

    @cached_property
    def resources(self) -> tuple[str, ...]:
        """The resources that some task needs or some service claims."""
        amounts = [*(task.resources for task in self.tasks), *self.claims.values()]
        return tuple(dict.fromkeys(name for amount in amounts for name in amount))

    @cached_property
    def service_types(self) -> Mapping[frozenset[str], int]:
        """How many agents offer each combination of the needed services."""
        needed = frozenset(self.services)
        types: Counter[frozenset[str]] = Counter()
        for services, count in Counter(agent.services for agent in self.agents).items():
            types[needed.intersection(services)] += count
        return frozendict(types)

    @cached_property
    def demand(self) -> Mapping[str, int]:
        """How many slots of each service all the tasks have together."""
        demand: Counter[str] = Counter()
        for task in self.tasks:
            demand.update(task.services)
        return frozendict(demand)

    @cached_property
    def portions(self) -> Mapping[str, float] | None:
        """How much of each needed resource its holders have, if they all have the same amount and
        nothing else that is needed. Then resources come in whole agents, as services do."""
        services, resources = frozenset(self.services), frozenset(self.resources)
        portions: dict[str, float] = {}
        for agent in self.agents:
            for k, name in enumerate(resources.intersection(agent.resources)):
                amount = agent.resources[name]
                if k or portions.setdefault(name, amount) != amount or services & {*agent.services}:
                    return None
        return frozendict(portions)

    @cached_property
    def claims_are_contested(self) -> bool:
        """Whether a claimed resource is also one that tasks need, or one that is used up."""
        claimed = {name for claim in self.claims.values() for name in claim}
        return not claimed.isdisjoint(self.consumable.union(*(t.resources for t in self.tasks)))

    @cached_property
    def neighbours(self) -> tuple[tuple[int, ...], ...]:
        """For each agent, the indices of those it is linked to."""
        return tuple(tuple(self.agent_index[name] for name in a.links) for a in self.agents)

    @cached_property
    def prerequisites(self) -> tuple[tuple[int, ...], ...]:
        """For each task, the indices of those that it comes directly after."""
        return tuple(tuple(self.task_index[name] for name in task.after) for task in self.tasks)

    @cached_property
    def successors(self) -> tuple[tuple[int, ...], ...]:
        """For each task, the indices of those that come directly after it."""
        successors: list[list[int]] = [[] for _ in self.tasks]
        for t, prerequisites in enumerate(self.prerequisites):
            for earlier in prerequisites:
                successors[earlier].append(t)
        return tuple(map(tuple, successors))

    @cached_property
    def topological_order(self) -> tuple[int, ...]:
        """The task indices, each after its prerequisites."""
        return tuple(TopologicalSorter(dict(enumerate(self.prerequisites))).static_order())

    @cached_property
    def extras(self) -> frozenset[str]:
        """The plugins for which the mission holds `extra` data. Their names are in lower case."""
        return frozenset(self.extra).union(
            (name for agent in self.agents for name in agent.extra),
            (name for task in self.tasks for name in task.extra),
        )
