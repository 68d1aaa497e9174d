"""From a mission's data to a Mission: each rule reads its own fields, and then completes them."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from frozendict import frozendict

from teamform.core.formats.migrations import migrate_mission
from teamform.core.formats.mission_schema import (
    AGENT_FIELDS,
    MISSION_FIELDS,
    TASK_FIELDS,
    HistorySection,
    MissionSection,
)
from teamform.core.model.mission import Agent, AgentState, History, Mission, Task
from teamform.core.rules import RULES
from teamform.core.rules.reading import Reading
from teamform.core.rules.rule import Field
from teamform.errors import FieldError, Location

MAX_HOLDINGS = 50_000_000  # Cells in the tables of needs and holdings.


def parse_mission(data: Any, name: str = "mission") -> Mission:
    """Validate a mission given as plain data, in the form of a mission file."""
    source = MissionSection.read(data)
    for key in ("agents", "tasks"):
        if source.model_fields_set.isdisjoint({key, "criteria"}):
            raise FieldError([key], "is missing")
    migrate_mission(source)
    reading, agents = Reading(source), []
    for i, entry in enumerate(source.agents):
        agent = _entry(Agent, AGENT_FIELDS, entry, reading, ("agents", i))
        agents += [Agent._make((copy, *agent[1:])) for copy in reading.copies_of(entry.id)]
    tasks = [
        _entry(Task, TASK_FIELDS, e, reading, ("tasks", t)) for t, e in enumerate(source.tasks)
    ]
    stated = {
        field.key: field.read(value, reading, (field.key,))
        for field in MISSION_FIELDS
        if (value := getattr(source, field.key)) is not None and field.key in _ATTRIBUTES
    }
    history = _history(source.history, reading) if source.history else None
    mission = Mission(tuple(agents), tuple(tasks), source.name or name, history=history, **stated)
    _refuse_huge_tables(mission)
    for rule in RULES:
        if rule.complete:
            mission = rule.complete(mission, reading)
    return mission


_ATTRIBUTES = {attribute.name for attribute in fields(Mission)}


def _entry(kind: Any, known: Sequence[Field], entry: Any, reading: Reading, at: Location) -> Any:
    """An agent or a task."""
    keys = entry.model_fields_set
    given = [field for field in known if field.key in keys]
    values = {}
    for field in given:
        name, location = field.attribute or field.key, (*at, field.key)
        values[name] = field.read(getattr(entry, field.key), reading, location)
        if field.needs_time:
            reading.implies_time = True
            if not reading.needs_time and values[name] != kind._field_defaults[name]:
                reading.needs_time = location
    built = kind(entry.id, **values)
    for field in given:
        if field.fault and (cause := field.fault(built)):
            raise FieldError((*at, field.key), cause)
    return built


def _history(history: HistorySection, reading: Reading) -> History:
    for k, entry in enumerate(history.coalitions):
        at: Location = ("history", "coalitions", k)
        entry.task = reading.tasks.find(entry.task, (*at, "task"))
        for j, member in enumerate(entry.members):
            member.agent = reading.one_agent(member.agent, (*at, "members", j))
    states = {}
    for name, state in history.agents.items():
        at = ("history", "agents", name)
        states[reading.one_agent(name, at)] = AgentState(
            reading.position(state.position, (*at, "position")) if state.position else None,
            state.available,
            reading.resources.add_amounts(state.resources),
            state.failed,
            state.distance,
        )
    coalitions = tuple(entry.build() for entry in history.coalitions)
    cancelled = (reading.tasks.find(name, ("history", "cancelled")) for name in history.cancelled)
    return History(history.now, coalitions, frozendict(states), tuple(cancelled))


def _refuse_huge_tables(mission: Mission) -> None:
    rows = len(mission.agents) + len(mission.tasks)
    kinds = len(mission.services) + len(mission.resources)
    if rows * kinds > MAX_HOLDINGS:
        size = f"{rows:,} agents and tasks times {kinds:,} services and resources"
        raise FieldError(["tasks"], f"{size} is past the limit of {MAX_HOLDINGS:,}")
