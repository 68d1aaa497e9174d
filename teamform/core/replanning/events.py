"""The events file, and the mission that its events leave. The past is settled in `past.py`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from teamform.core.fields import Amount, Amounts, List, Map, Name, Names, Section, current
from teamform.core.formats.migrations import migrate_tasks
from teamform.core.formats.mission_reader import parse_mission
from teamform.core.formats.mission_schema import AgentSection, TaskSection
from teamform.core.formats.mission_writer import mission_data
from teamform.core.model.mission import Mission
from teamform.core.model.names import Vocabulary
from teamform.core.model.plan import Plan
from teamform.core.model.tolerance import TOLERANCE
from teamform.errors import FieldError, Location, fold

EVENTS_VERSION = 2


class EventsSection(Section):
    version: Annotated[int, current(EVENTS_VERSION)] = EVENTS_VERSION
    now: Amount | None = None
    tasks: List[TaskSection] = Field(default_factory=list)
    agents: List[AgentSection] = Field(default_factory=list)
    cancelled: Names = Field(default_factory=list)
    failed: Names = Field(default_factory=list)
    ends: Amounts = Field(default_factory=dict)
    links: Map[Name, Names | None] = Field(default_factory=dict)


@dataclass(frozen=True)
class Events:
    """Events, with their names resolved."""

    now: float
    mission: Mission  # With the new tasks and agents, and the links as they are now.
    cancelled: frozenset[str]
    failed: frozenset[str]
    ends: Mapping[str, float]


def parse_events(data: Any, mission: Mission, plan: Plan) -> Events:
    """Validate events, given as plain data, against the mission and plan that they overtake."""
    source = EventsSection.read(data)
    migrate_tasks(source.version, source.tasks)
    mission = _extended(mission, source)
    now = _now(source, mission)
    tasks = Vocabulary("task", mission.task_index)
    cancelled = [tasks.find(name, ("cancelled", k)) for k, name in enumerate(source.cancelled)]
    ends = {tasks.find(name, ("ends", name)): end for name, end in source.ends.items()}
    if ends and not mission.timed:
        raise FieldError(["ends"], "the mission is untimed, so its tasks have no ends")
    agents = _AgentNames(mission)
    failed = agents.find(source.failed, ("failed",))
    links = {
        agent: agents.find(others or [], ("links", name))
        for name, others in source.links.items()
        for agent in agents.find([name], ("links", name))
    }
    mission = _relinked(mission, plan, now, links, failed)
    return Events(now, mission, frozenset(cancelled), failed, ends)


def _now(source: EventsSection, mission: Mission) -> float:
    if not mission.timed:
        return 0.0
    if source.now is None:
        raise FieldError(["now"], "is missing")
    if mission.history and source.now < (last := mission.history.now):
        raise FieldError(["now"], f"is before the last replanning, which was at {last:g}")
    return source.now


def _extended(mission: Mission, source: EventsSection) -> Mission:
    """The mission with the new tasks and agents, validated as any mission is."""
    if not source.tasks and not source.agents:
        return mission
    data = mission_data(mission)
    known = {part: len(data[part]) for part in ("agents", "tasks")}
    for part in known:
        data[part] += [
            e.model_dump(by_alias=True, exclude_unset=True) for e in getattr(source, part)
        ]
    try:
        return parse_mission(data)
    except FieldError as error:
        section, *inside = error.location
        if section in known and inside and isinstance(inside[0], int):
            inside[0] -= known[str(section)]
        raise FieldError([section, *inside], error.cause) from None


class _AgentNames:
    def __init__(self, mission: Mission) -> None:
        self._copies: dict[str, list[str]] = {}
        for agent in mission.agents:
            stem, _, number = agent.id.rpartition("-")
            if number.isdigit():
                self._copies.setdefault(fold(stem), []).append(agent.id)
        self._ids = Vocabulary("agent", mission.agent_index)
        self._known = mission.agent_index

    def find(self, names: list[str], at: Location) -> frozenset[str]:
        """The agents that `names` mean. A counted id means all its copies."""
        found: set[str] = set()
        for k, name in enumerate(names):
            counted = self._ids.respell(name) not in self._known and self._copies.get(fold(name))
            found.update(counted or [self._ids.find(name, (*at, k))])
        return frozenset(found)


def _relinked(
    mission: Mission,
    plan: Plan,
    now: float,
    replaced: Mapping[str, frozenset[str]],
    failed: frozenset[str],
) -> Mission:
    """The network after the plan's moves so far and the events. A failed agent relays nothing."""
    if not mission.networked and not any(replaced.values()):
        return mission
    edges = {frozenset((agent.id, other)) for agent in mission.agents for other in agent.links}
    for move in sorted(plan.rewires, key=lambda move: move.time):
        if move.time < now - TOLERANCE or not mission.timed:
            edges.discard(frozenset(move.drop))
            edges.add(frozenset(move.add))
    edges = {edge for edge in edges if edge.isdisjoint(replaced)}
    edges |= {frozenset((name, other)) for name, others in replaced.items() for other in others}
    failed |= mission.failed
    return mission.linked(edge for edge in edges if len(edge) == 2 and edge.isdisjoint(failed))
