"""What is known while a mission is read: the names that its fields may refer to."""

from collections.abc import Callable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from teamform.core.model.names import Vocabulary
from teamform.core.model.travel import DEFAULT_CLASS, Position
from teamform.errors import FieldError, Location

MAX_AGENTS = 250_000
MAX_TASKS = 100_000
MAX_REFERENCES = 5_000_000


class Reading:
    """`source` is the file's data, with each field validated alone and no name resolved."""

    def __init__(self, source: Any) -> None:
        self.source = source
        self.services, self.resources = Vocabulary("service"), Vocabulary("resource")
        self.agents, self.tasks = Vocabulary("agent"), Vocabulary("task")
        self.classes = Vocabulary("class", [DEFAULT_CLASS])
        self.place_names = Vocabulary("place")
        self.places: dict[str, Position] = {}
        self.implies_time = False
        self.needs_time: Location | None = None  # The first field that is meaningless without it.
        self._copies: dict[str, list[str]] = {}
        self._references = 0
        self._declare_ids()
        self._declare_places()

    def copies_of(self, name: str) -> list[str]:
        return self._copies.get(name, [name])

    def entry_of(self, agent: str) -> int:
        """The agent's place in the file, where one entry may stand for many."""
        return [agent in self.copies_of(entry.id) for entry in self.source.agents].index(True)

    def many_agents(self, names: Sequence[str], at: Location, times: int = 1) -> tuple[str, ...]:
        """The agents that `names` mean. A counted id means all its copies."""
        groups = [self.copies_of(self.agents.find(n, (*at, k))) for k, n in enumerate(names)]
        self._references += times * sum(map(len, groups))
        if self._references > MAX_REFERENCES:
            limit = f"the limit of {MAX_REFERENCES:,}"
            raise FieldError(at, f"links, assign and forbid together name more agents than {limit}")
        return tuple(dict.fromkeys(name for group in groups for name in group))

    def one_agent(self, name: str, at: Location) -> str:
        if (name := self.agents.find(name, at)) in self._copies:
            raise FieldError(at, f"{name!r} is counted; name one agent, such as '{name}-1'")
        return name

    def position(self, where: list[float] | str, at: Location) -> Position:
        if isinstance(where, str):
            return self.places[self.place_names.find(where, at)]
        return _position(where)

    def in_use(self, names: Vocabulary, name: str, at: Location) -> str:
        """A name that some agent or task has. In a replanned mission, it may only have had it."""
        return names.add(name) if self.source.history else names.find(name, at)

    def _declare_ids(self) -> None:
        if (count := sum(entry.count for entry in self.source.agents)) > MAX_AGENTS:
            raise FieldError(["agents"], f"{count:,} agents are past the limit of {MAX_AGENTS:,}")
        for i, entry in enumerate(self.source.agents):
            at = ("agents", i, "id")
            self.agents.declare(entry.id, at)
            if entry.count != 1:
                names = (f"{entry.id}-{k + 1}" for k in range(entry.count))
                self._copies[entry.id] = [self.agents.declare(name, at) for name in names]
        for t, task in enumerate(self.source.tasks):
            self.tasks.declare(task.id, ("tasks", t, "id"))

    def _declare_places(self) -> None:
        for name, point in (self.source.places or {}).items():
            self.places[self.place_names.add(name)] = _position(point, name)
        tabled: dict[str, Any] = {}
        for rows in (self.source.travel or {}).values():
            for origin, row in rows.items():
                tabled |= {origin: None} | row
        for name in map(self.place_names.add, tabled):
            self.places.setdefault(name, Position(0.0, 0.0, place=name, located=False))


def refuse_cycle(graph: Mapping[str, Sequence[str]], locate: Callable[[str], Location]) -> None:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise FieldError(locate(cycle[0]), f"a cycle: {' -> '.join(cycle)}") from None


def _position(point: list[float], place: str | None = None) -> Position:
    x, y, z, *_ = *point, 0.0
    return Position(x, y, z, place)
