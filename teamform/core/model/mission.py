"""A validated, read-only mission. Each name in it has one spelling, so `==` compares them."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any, NamedTuple, TypeVar

from frozendict import frozendict

from teamform.core.model.construction import Schema
from teamform.core.model.features import Feature
from teamform.core.model.objective import Level, Objective, Score, Term, tie_break
from teamform.core.model.plan import NOTHING, Coalition
from teamform.core.model.travel import DEFAULT_CLASS, Position, Travel

Built = TypeVar("Built")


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
    travel_class: str = DEFAULT_CLASS
    extra: Mapping[str, Any] = NOTHING

    def can_work(self, task: "Task") -> bool:
        """Whether its time counts toward the task's workload."""
        return not task.services or any(service in task.services for service in self.services)

    def is_of_use(self, task: "Task") -> bool:
        """Whether it has anything that the task needs."""
        serves = bool(task.services or task.workload or task.attended) and self.can_work(task)
        builds = task.construction is not None and task.construction.service in self.services
        gives = any(name in self.resources for name in task.resources)
        return serves or builds or gives or self.id in task.assign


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
    conveyed: bool = False  # Something else moves its members to the end position.
    attended: bool = False  # It states no needs, and takes one agent of any kind.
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
        needs = self.services or self.resources or self.workload or self.construction
        return not (needs or self.attended)

    def earns(self, end: float) -> float:
        """Its utility when it ends at that time."""
        return max(0.0, self.utility - self.decay * end)


class AgentState(NamedTuple):
    """Where an agent's past leaves it."""

    position: Position | None
    available: float
    resources: Mapping[str, float]
    failed: bool = False
    distance: float | None = None  # Travelled so far. Without it, the way through its tasks.


class History(NamedTuple):
    """What replanning has fixed: nothing new starts before `now`."""

    now: float
    coalitions: tuple[Coalition, ...] = ()  # Finished or running.
    agents: Mapping[str, AgentState] = NOTHING
    cancelled: tuple[str, ...] = ()  # Kept in the mission only because other tasks come after them.


class Prior(NamedTuple):
    """What a past that is set aside brings to the terms that are not sums."""

    tasks: int = 0
    wait: float = 0.0  # Of those tasks, in total.
    makespan: float = 0.0
    busy: Mapping[str, float] = NOTHING  # By agent. These count as used, and go home.
    waited: Mapping[str, float] = NOTHING  # By task: the wait before the release that it now has.


@dataclass(frozen=True)
class Mission:
    """Agents, tasks and the rules between them. Get one from `load_mission` or `parse_mission`."""

    agents: tuple[Agent, ...] = field(default=(), repr=False)
    tasks: tuple[Task, ...] = field(default=(), repr=False)
    name: str = "mission"
    objective: Objective = Objective(Term.UTILITY)  # noqa: RUF009
    timed: bool = False
    timed_is_stated: bool = field(default=False, repr=False, compare=False)
    places: Mapping[str, Position] = field(default=NOTHING, repr=False)
    travel: Travel = field(default_factory=Travel, repr=False)
    max_coalition_size: int | None = None
    overlap: bool = False
    claims: Mapping[str, Mapping[str, float]] = NOTHING
    consumable: frozenset[str] = frozenset()
    networked: bool = False
    rewire: bool = False
    criteria: Mapping[str, Any] = NOTHING
    extra: Mapping[str, Any] = NOTHING
    history: History | None = field(default=None, repr=False)  # Plugins never see one.
    prior: Prior = field(default=Prior(), repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "objective", Objective(self.objective))

    def __getstate__(self) -> dict[str, Any]:
        """What is derived is quicker to derive again than to send to another process."""
        return {own.name: getattr(self, own.name) for own in fields(self)}

    def to_data(self) -> dict[str, Any]:
        """The mission in the form of a mission file."""
        from teamform.core.formats.mission_writer import mission_data

        return mission_data(self)

    def derived(self, build: Callable[["Mission"], Built]) -> Built:
        """`build(self)`, made once for this mission."""
        built = vars(self).setdefault("_derived", {})
        if build not in built:
            built[build] = build(self)
        return built[build]

    @cached_property
    def tie_break(self) -> Level:
        """The level that follows the objective's. Without time it has no terms."""
        if not self.timed:
            return Level(NOTHING)
        return tie_break(min(len(self.agents), len(self.tasks) + self.prior.tasks))

    @cached_property
    def opening(self) -> float:
        """When its day begins: the time at which an agent is available and a task released."""
        available = min((agent.available for agent in self.agents), default=0.0)
        return max(available, min((task.release for task in self.tasks), default=0.0))

    def rank(self, score: Score) -> tuple[float, ...]:
        """Orders scores from worst to best: by the objective, and then by the tie-break."""
        return *score.key(self.objective), self.tie_break.gain(score)

    def distance(self, agent: Agent, origin: Position | None, target: Position | None) -> float:
        return self.travel.distance(agent.travel_class, origin, target)

    def travel_time(self, agent: Agent, origin: Position | None, target: Position | None) -> float:
        return self.distance(agent, origin, target) / agent.speed

    def linked(self, links: Iterable[Iterable[str]]) -> "Mission":
        """The same mission on a network of these pairs."""
        neighbours: list[set[int]] = [set() for _ in self.agents]
        for a, b in map(self.indices, links):
            neighbours[a].add(b)
            neighbours[b].add(a)
        agents = (
            agent._replace(links=tuple(self.agents[j].id for j in sorted(neighbours[i] - {i})))
            for i, agent in enumerate(self.agents)
        )
        return replace(self, agents=tuple(agents), networked=True)

    def indices(self, agents: Iterable[str]) -> list[int]:
        return [self.agent_index[name] for name in agents]

    def cost(self, agents: Iterable[str]) -> float:
        """What a coalition of these agents is paid."""
        return sum(self.agent(name).cost for name in agents)

    @cached_property
    def tabled_places(self) -> list[str]:
        """The places that a travel table names, and at which an agent or a task is."""
        if not self.travel:
            return []
        tables = list(map(self.travel.table, self.travel.trips))
        places = (position.place for position in positions_of([*self.agents, *self.tasks]))
        return [name for name in places if name and any(name in t.places for t in tables)]

    @cached_property
    def started(self) -> Mapping[str, Coalition]:
        """The coalitions of its history, by task."""
        return frozendict({c.task: c for c in self.history.coalitions}) if self.history else NOTHING

    @cached_property
    def failed(self) -> frozenset[str]:
        states = self.history.agents if self.history else NOTHING
        return frozenset(name for name, state in states.items() if state.failed)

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
        from teamform.core.rules import RULES  # The rules are written in terms of this class.

        return frozenset(rule.feature for rule in RULES if rule.is_used(self))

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


def positions_of(entries: Iterable[Agent | Task]) -> list[Position]:
    """Their distinct positions and end positions."""
    return list(dict.fromkeys(p for e in entries for p in (e.position, e.end_position) if p))
