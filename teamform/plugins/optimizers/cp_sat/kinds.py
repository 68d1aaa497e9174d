"""Agents that no rule tells apart. The model counts them, and does not name them."""

from collections import defaultdict
from typing import NamedTuple

from teamform.core.api import Agent, Feature, Mission

# Under these rules it matters what each single agent gives, or whom it knows.
PERSONAL = frozenset({Feature.OVERLAP, Feature.CONSUMABLES, Feature.PLACEMENT, Feature.NETWORK})


class Kind(NamedTuple):
    agent: Agent  # Any of them.
    indices: list[int]

    @property
    def size(self) -> int:
        return len(self.indices)


def kinds_of(mission: Mission) -> list[Kind]:
    if mission.features & PERSONAL:
        return [Kind(agent, [i]) for i, agent in enumerate(mission.agents)]
    named: dict[str, list[tuple[int, bool]]] = defaultdict(list)
    for t, task in enumerate(mission.tasks):
        for name in (*task.assign, *task.forbid):
            named[name].append((t, name in task.forbid))
    services, resources = frozenset(mission.services), frozenset(mission.resources)
    travels = Feature.TRAVEL in mission.features
    kinds: dict[object, Kind] = {}
    previous = None
    for i, agent in enumerate(mission.agents):
        # Copies follow each other, and comparing them is much quicker than describing them.
        if (fields := (agent[1:], named.get(agent.id))) != previous:
            key = (
                services.intersection(agent.services),
                frozenset(item for item in agent.resources.items() if item[0] in resources),
                (agent.cost, agent.available, agent.until),
                travels and (agent.position, agent.end_position, agent.speed, agent.travel_class),
                tuple(named.get(agent.id, ())),
            )
            kind, previous = kinds.setdefault(key, Kind(agent, [])), fields
        kind.indices.append(i)
    return list(kinds.values())
