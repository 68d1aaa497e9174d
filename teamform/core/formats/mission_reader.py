"""From a mission's data to a Mission: resolving its names, counts and places."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from frozendict import deepfreeze, frozendict

from teamform.core.formats.consistency import is_timed, refuse_cycles, refuse_huge_tables
from teamform.core.formats.mission_schema import (
    MAX_AGENTS,
    AgentSection,
    HistorySection,
    MissionSection,
    TaskSection,
)
from teamform.core.model.construction import parse_schema
from teamform.core.model.mission import (
    Agent,
    AgentState,
    Construction,
    History,
    Mission,
    Position,
    Task,
)
from teamform.core.model.names import Vocabulary
from teamform.core.model.plan import NOTHING
from teamform.errors import FieldError, InputError, Location, fold
from teamform.taxonomy.criteria import parse_criteria

MAX_REFERENCES = 5_000_000


def parse_mission(data: Any, name: str = "mission") -> Mission:
    """Validate a mission given as plain data, in the form of a mission file."""
    source = MissionSection.read(data)
    if "criteria" not in source.model_fields_set:
        for key in ("agents", "tasks"):
            if key not in source.model_fields_set:
                raise FieldError([key], "is missing")
    return _Resolver(source).mission(name)


class _Resolver:
    def __init__(self, source: MissionSection) -> None:
        self.source = source
        self.services, self.resources = Vocabulary("service"), Vocabulary("resource")
        self.agent_ids, self.task_ids = Vocabulary("agent"), Vocabulary("task")
        self.classes = Vocabulary("class", ["default"])
        self.place_names = Vocabulary("place", source.places)
        self.places = {n: _at(point, n) for n, point in source.places.items()}
        self.copies: dict[str, list[str]] = {}
        self.references = 0

    def mission(self, default_name: str) -> Mission:
        source = self.source
        self._declare_ids()
        links = self._links()
        agents = [a for i, entry in enumerate(source.agents) for a in self._agents(i, entry, links)]
        tasks = [self._task(("tasks", t), entry) for t, entry in enumerate(source.tasks)]
        refuse_cycles(agents, tasks, self._entry_of)
        mission = Mission(
            agents=tuple(agents),
            tasks=tuple(tasks),
            name=source.name or default_name,
            objective=source.objective,
            timed=is_timed(source),
            places=frozendict(self.places),
            travel=self._travel(),
            max_coalition_size=source.max_coalition_size,
            overlap=source.overlap,
            claims=self._claims(),
            consumable=frozenset(
                self.resources.find(name, ("consumable", k))
                for k, name in enumerate(source.consumable)
            ),
            networked=bool(links),
            rewire=source.rewire,
            criteria=_criteria(source.criteria),
            extra=_extra(source.extra),
        )
        refuse_huge_tables(mission)
        history = source.history
        return replace(mission, history=self._history(history)) if history else mission

    def _declare_ids(self) -> None:
        if (count := sum(entry.count for entry in self.source.agents)) > MAX_AGENTS:
            raise FieldError(["agents"], f"{count:,} agents are past the limit of {MAX_AGENTS:,}")
        for i, entry in enumerate(self.source.agents):
            at = ("agents", i, "id")
            self.agent_ids.declare(entry.id, at)
            if entry.count != 1:
                names = (f"{entry.id}-{k + 1}" for k in range(entry.count))
                self.copies[entry.id] = [self.agent_ids.declare(name, at) for name in names]
        for t, task in enumerate(self.source.tasks):
            self.task_ids.declare(task.id, ("tasks", t, "id"))

    def _copies_of(self, name: str) -> list[str]:
        return self.copies.get(name, [name])

    def _entry_of(self, agent: str) -> int:
        return [agent in self._copies_of(entry.id) for entry in self.source.agents].index(True)

    def _named(self, names: Sequence[str], at: Location, times: int = 1) -> tuple[str, ...]:
        """The agents that `names` mean. A counted id means all its copies."""
        groups = [self._copies_of(self.agent_ids.find(n, (*at, k))) for k, n in enumerate(names)]
        self.references += times * sum(map(len, groups))
        if self.references > MAX_REFERENCES:
            limit = f"the limit of {MAX_REFERENCES:,}"
            raise FieldError(at, f"links, assign and forbid together name more agents than {limit}")
        return tuple(dict.fromkeys(name for group in groups for name in group))

    def _one_agent(self, name: str | None, at: Location) -> str | None:
        if name is None:
            return None
        if (name := self.agent_ids.find(name, at)) in self.copies:
            raise FieldError(at, f"{name!r} is counted; name one agent, such as '{name}-1'")
        return name

    def _links(self) -> dict[str, tuple[str, ...]]:
        neighbours: dict[str, set[str]] = {}
        for i, entry in enumerate(self.source.agents):
            others = self._named(entry.links, ("agents", i, "links"), times=entry.count)
            for name in self._copies_of(entry.id) if others else ():
                neighbours.setdefault(name, set()).update(others)
                for other in others:
                    neighbours.setdefault(other, set()).add(name)
        names = (name for entry in self.source.agents for name in self._copies_of(entry.id))
        order = {name: i for i, name in enumerate(names)} if neighbours else {}
        return {
            name: tuple(sorted(others - {name}, key=order.__getitem__))
            for name, others in neighbours.items()
        }

    def _position(self, where: list[float] | str | None, at: Location) -> Position | None:
        if isinstance(where, str):
            return self.places[self.place_names.find(where, at)]
        return None if where is None else _at(where)

    def _agents(
        self, i: int, entry: AgentSection, links: Mapping[str, tuple[str, ...]]
    ) -> Iterator[Agent]:
        at = ("agents", i)
        agent = Agent(
            id=entry.id,
            services=tuple(dict.fromkeys(map(self.services.add, entry.services))),
            resources=self.resources.add_amounts(entry.resources),
            cost=entry.cost,
            position=self._position(entry.position, (*at, "position")),
            end_position=self._position(entry.end_position, (*at, "end_position")),
            speed=entry.speed,
            available=entry.available or 0.0,
            until=math.inf if entry.until is None else entry.until,
            rate=entry.rate,
            reports_to=self._one_agent(entry.reports_to, (*at, "reports_to")),
            kind=entry.kind,
            travel_class=self.classes.add(entry.travel_class),
            extra=_extra(entry.extra),
        )
        if agent.until < agent.available:
            raise FieldError((*at, "until"), "the shift ends before it starts")
        for name in self._copies_of(entry.id):
            copy = Agent._make((name, *agent[1:]))
            yield copy._replace(links=links[name]) if name in links else copy

    def _task(self, at: Location, entry: TaskSection) -> Task:
        resources = self.resources.add_amounts(entry.resources)
        after = (self.task_ids.find(n, (*at, "after", k)) for k, n in enumerate(entry.after))
        task = Task(
            id=entry.id,
            utility=entry.utility,
            services=self.services.add_amounts(entry.services),
            resources=resources,
            together=_groups(entry.together, resources, (*at, "together")),
            apart=_groups(entry.apart, resources, (*at, "apart")),
            position=self._position(entry.position, (*at, "position")),
            end_position=self._position(entry.end_position, (*at, "end_position")),
            duration=entry.duration or 0.0,
            workload=entry.workload,
            release=entry.release or 0.0,
            deadline=math.inf if entry.deadline is None else entry.deadline,
            decay=entry.decay or 0.0,
            after=tuple(dict.fromkeys(after)),
            required=entry.required,
            assign=self._named(entry.assign, (*at, "assign")),
            forbid=frozenset(self._named(entry.forbid, (*at, "forbid"))),
            manager=self._one_agent(entry.manager, (*at, "manager")),
            preemptible=entry.preemptible,
            construction=self._construction(entry, (*at, "construction")),
            extra=_extra(entry.extra),
        )
        if task.workload and (task.duration or task.construction):
            other = "duration" if task.duration else "construction"
            raise FieldError((*at, "workload"), f"give either a workload or a {other}, not both")
        if both := [name for name in task.assign if name in task.forbid]:
            raise FieldError((*at, "forbid"), f"{both[0]!r} is both assigned and forbidden")
        return task

    def _construction(self, entry: TaskSection, at: Location) -> Construction | None:
        if (site := entry.construction) is None:
            return None
        if fold(site.service) in map(fold, entry.services):
            raise FieldError(
                at, f"it finds the number of {site.service} slots; drop it from services"
            )
        try:
            schema = parse_schema(site.letters, site.rules)
        except InputError as error:
            raise FieldError((*at, "schema"), str(error)) from None
        return Construction(schema, self.services.add(site.service))

    def _travel(self) -> Mapping[str, Mapping[tuple[str, str], float]]:
        tables = {}
        for name, rows in self.source.travel.items():
            given = {}
            for start, row in rows.items():
                at = ("travel", name, start)
                origin = self.place_names.find(start, at)
                for end, distance in row.items():
                    given[origin, self.place_names.find(end, (*at, end))] = distance
            both_ways = {(end, start): distance for (start, end), distance in given.items()} | given
            if loop := next((a for (a, b), far in given.items() if a == b and far), None):
                raise FieldError(("travel", name, loop), "a place is at distance 0 from itself")
            tables[self.classes.find(name, ("travel", name))] = frozendict(both_ways)
        return frozendict(tables)

    def _claims(self) -> Mapping[str, Mapping[str, float]]:
        if self.source.claims and not self.source.overlap:
            raise FieldError(["claims"], "claims apply only with `overlap: true`")
        claims = {}
        for service, amounts in self.source.claims.items():
            at = ("claims", service)
            for resource in amounts:
                self.resources.find(resource, (*at, resource))
            claims[self.services.find(service, at)] = self.resources.add_amounts(amounts)
        return frozendict(claims)

    def _history(self, history: HistorySection) -> History:
        coalitions = []
        for k, entry in enumerate(history.coalitions):
            at: Location = ("history", "coalitions", k)
            entry.task = self.task_ids.find(entry.task, (*at, "task"))
            for j, member in enumerate(entry.members):
                member.agent = self._one_agent(member.agent, (*at, "members", j)) or ""
            coalitions.append(entry.build())
        states = {}
        for name, state in history.agents.items():
            at = ("history", "agents", name)
            states[self._one_agent(name, at) or ""] = AgentState(
                self._position(state.position, (*at, "position")),
                state.available,
                self.resources.add_amounts(state.resources),
                state.failed,
            )
        cancelled = (self.task_ids.find(n, ("history", "cancelled")) for n in history.cancelled)
        return History(history.now, tuple(coalitions), frozendict(states), tuple(cancelled))


def _at(point: list[float], place: str | None = None) -> Position:
    x, y, z, *_ = *point, 0.0
    return Position(x, y, z, place)


def _groups(
    groups: list[list[str]], needs: Mapping[str, float], at: Location
) -> tuple[tuple[str, ...], ...]:
    needed = Vocabulary("resource of this task", needs if groups else ())
    return tuple(
        tuple(dict.fromkeys(needed.find(n, at) for n in group)) for group in groups if group
    )


def _criteria(stated: Mapping[str, Any]) -> Mapping[str, Any]:
    criteria: dict[str, Any] = {}
    for attribute, value in stated.items():
        try:
            criteria |= parse_criteria({attribute: value})
        except InputError as error:
            raise FieldError(("criteria", attribute), str(error)) from None
    return deepfreeze(criteria)


def _extra(extra: Mapping[str, Any]) -> Mapping[str, Any]:
    return frozendict({fold(name): data for name, data in extra.items()}) if extra else NOTHING
