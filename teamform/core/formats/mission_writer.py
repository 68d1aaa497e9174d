"""From a Mission, or any result, to plain data."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from os import PathLike, fspath
from typing import Any

from teamform.core.model.mission import Agent, Construction, History, Mission, Position, Task
from teamform.errors import fold

MISSION_VERSION = 1


def to_data(value: Any) -> Any:
    """JSON data for a result: its `to_data()` if it has one, or else its fields."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mission):
        return mission_data(value)
    if hasattr(value, "to_data"):
        return value.to_data()
    if is_dataclass(value):
        return {f.name: to_data(getattr(value, f.name)) for f in fields(value) if _is_shown(f)}
    if hasattr(value, "_asdict"):
        return to_data(value._asdict())
    if isinstance(value, Mapping):
        return {str(key): to_data(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        return to_data(value.tolist())
    if isinstance(value, PathLike):
        return fspath(value)
    return [
        to_data(item) for item in (sorted(value) if isinstance(value, frozenset | set) else value)
    ]


def _is_shown(field: Any) -> bool:
    """A field declared with `metadata={"json": False}` stays out of the data."""
    return field.metadata.get("json", True)


def to_json(value: Any, indent: int | None = None) -> str:
    # `default` meets only the numpy scalars that a plugin may have left in its plan.
    return json.dumps(to_data(value), indent=indent, ensure_ascii=False, default=to_data)


def mission_data(mission: Mission) -> dict[str, Any]:
    """The mission in the form of a mission file, without the fields that have their defaults."""
    # What only cancelled tasks or spent holdings named would not be known when read again.
    holders: list[Agent | Task] = [*mission.agents, *mission.tasks]
    resources = {name for holder in holders for name in holder.resources}
    services = {name for holder in holders for name in holder.services}
    optional = {
        "max_coalition_size": mission.max_coalition_size,
        "overlap": mission.overlap,
        "claims": {s: dict(claim) for s, claim in mission.claims.items() if s in services},
        "consumable": sorted(mission.consumable & resources),
        "rewire": mission.rewire,
        "places": {name: _point(position) for name, position in mission.places.items()},
        "travel": {name: _table(table) for name, table in mission.travel.items()},
        "criteria": to_data(mission.criteria),
        "extra": to_data(mission.extra),
    }
    return {
        "version": MISSION_VERSION,
        "name": mission.name,
        "objective": mission.objective,
        "timed": mission.timed,
        **{key: value for key, value in optional.items() if value},
        "agents": list(_counted(mission)),
        "tasks": [_entry(task) for task in mission.tasks],
        **({"history": _history(mission.history)} if mission.history else {}),
    }


def digest(mission: Mission) -> str:
    """A key for the mission's content. Its name is no part of that."""
    content = json.dumps(mission_data(mission) | {"name": None})
    return hashlib.sha256(content.encode()).hexdigest()


def _counted(mission: Mission) -> Iterator[dict[str, Any]]:
    """The agents, with each run of copies `id-1`, `id-2`, ... as one entry."""
    agents, i = mission.agents, 0
    if mission.networked and agents and not any(agent.links for agent in agents):
        # A link to itself joins nothing, and says that the network rule still holds.
        agents = (agents[0]._replace(links=(agents[0].id,)), *agents[1:])
    taken = {fold(agent.id) for agent in agents if not agent.id[-1].isdigit()}
    while i < len(agents):
        stem = agents[i].id.removesuffix("-1")
        count = _copies(agents, i, stem)
        if (
            count > 1
            and stem == stem.strip()
            and fold(stem) not in taken
            and stem not in mission.agent_index
        ):
            yield {"id": None, "count": count} | _entry(agents[i]) | {"id": stem}
        else:
            yield from map(_entry, agents[i : i + count])
        i += count


def _copies(agents: Sequence[Agent], first: int, stem: str) -> int:
    count, rest = 1, agents[first][1:]
    if stem and stem != agents[first].id:
        while first + count < len(agents) and agents[first + count] == (
            f"{stem}-{count + 1}",
            *rest,
        ):
            count += 1
    return count


def _entry(item: Agent | Task) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for key, value in zip(item._fields, item, strict=True):
        if key != "id" and value == item._field_defaults[key]:
            continue
        if isinstance(value, Position):
            entry[key] = _where(value)
        elif isinstance(value, Construction):
            rules = {"rules": dict(value.schema.rules)} if value.schema.rules else {}
            entry[key] = {"schema": value.schema.letters, "service": value.service} | rules
        else:
            entry["class" if key == "travel_class" else key] = _tidy(to_data(value), key)
    return entry


def _tidy(value: Any, key: str = "") -> Any:
    """Whole numbers without their decimal point, as people write them."""
    if key == "resources":
        return {name: _tidy(amount) for name, amount in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _point(position: Position) -> list[float]:
    return [_tidy(x) for x in position[: 3 if position.z else 2]]


def _where(position: Position | None) -> str | list[float] | None:
    return position and (position.place or _point(position))


def _table(table: Mapping[tuple[str, str], float]) -> dict[str, dict[str, float]]:
    rows: dict[str, dict[str, float]] = {}
    for (start, end), distance in sorted(table.items()):
        if start <= end or table[end, start] != distance:
            rows.setdefault(start, {})[end] = _tidy(distance)
    return rows


def _history(history: History) -> dict[str, Any]:
    return {
        "now": history.now,
        "coalitions": to_data(history.coalitions),
        "cancelled": list(history.cancelled),
        "agents": {
            name: to_data(state) | {"position": _where(state.position)}
            for name, state in history.agents.items()
        },
    }
