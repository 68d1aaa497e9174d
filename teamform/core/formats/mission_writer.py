"""From a Mission to the data of its file."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from teamform.core.formats.mission_schema import (
    AGENT_FIELDS,
    MISSION_FIELDS,
    MISSION_VERSION,
    TASK_FIELDS,
)
from teamform.core.model.data import to_data
from teamform.core.model.mission import Agent, Mission
from teamform.core.rules import RULES
from teamform.core.rules.rule import Field
from teamform.core.wording import as_typed
from teamform.errors import fold

_DEFAULTS = vars(Mission())


def mission_data(mission: Mission) -> dict[str, Any]:
    """The mission in the form of a mission file, without the fields that have their defaults."""
    data: dict[str, Any] = {"version": MISSION_VERSION, "name": mission.name}
    data["objective"] = mission.objective.to_data()
    data |= _written(mission, MISSION_FIELDS, _DEFAULTS)
    data["agents"] = list(_counted(mission))
    data["tasks"] = [
        {"id": t.id} | _written(t, TASK_FIELDS, t._field_defaults) for t in mission.tasks
    ]
    if mission.history:
        data["history"] = to_data(mission.history)
    else:
        _declare_unheld(mission, data)
    for rule in RULES:
        if rule.amend:
            rule.amend(mission, data)
    return data


def digest(mission: Mission) -> str:
    """A key for the mission's content. Its name is no part of that."""
    content = json.dumps(mission.derived(mission_data) | {"name": None})
    return hashlib.sha256(content.encode()).hexdigest()


def _written(entry: object, known: Sequence[Field], defaults: Mapping[str, Any]) -> dict[str, Any]:
    data = {}
    for field in known:
        name = field.attribute or field.key
        if name in defaults and (value := getattr(entry, name)) != defaults[name]:
            data[field.key] = as_typed(value) if isinstance(value, float) else field.write(value)
    return data


def _declare_unheld(mission: Mission, data: dict[str, Any]) -> None:
    """Amounts of 0 are not kept, so state one for each name that nothing else would declare."""
    entries = [*data["agents"], *data["tasks"]]
    named = {name for entry in entries for name in entry.get("resources", ())}
    for name in sorted(mission.consumable.union(*mission.claims.values()) - named):
        entries[0].setdefault("resources", {})[name] = 0
    named = {name for entry in entries for name in entry.get("services", ())}
    if (
        unused := mission.claims.keys()
        - named
        - {t.construction.service for t in mission.tasks if t.construction}
    ):
        data["claims"] = {name: c for name, c in data["claims"].items() if name not in unused}


def _counted(mission: Mission) -> Iterator[dict[str, Any]]:
    """The agents, with each run of copies `id-1`, `id-2`, ... as one entry."""
    agents, i = mission.agents, 0
    taken = {fold(agent.id) for agent in agents if not agent.id[-1].isdigit()}
    while i < len(agents):
        stem = agents[i].id.removesuffix("-1")
        count = _copies(agents, i, stem)
        entry = _written(agents[i], AGENT_FIELDS, Agent._field_defaults)
        is_free = stem == stem.strip() and fold(stem) not in taken
        if count > 1 and is_free and stem not in mission.agent_index:
            yield {"id": stem, "count": count} | entry
            i += count
        else:
            yield {"id": agents[i].id} | entry
            i += 1


def _copies(agents: Sequence[Agent], first: int, stem: str) -> int:
    if not stem or stem == agents[first].id:
        return 1
    count, rest = 1, agents[first][1:]
    while first + count < len(agents) and agents[first + count] == (f"{stem}-{count + 1}", *rest):
        count += 1
    return count
