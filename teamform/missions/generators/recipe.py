"""What a generated mission is made from, and the named families."""

from collections.abc import Iterable
from dataclasses import dataclass

from teamform.core.model.features import Feature
from teamform.core.model.mission import Objective
from teamform.errors import InputError

# What a mission cannot use without also using something else. Chains come in order.
_IMPLIES = {
    Feature.TRAVEL_TABLES: {Feature.TRAVEL},
    Feature.DELIVERIES: {Feature.TRAVEL},
    Feature.TRAVEL: {Feature.TIMED},
    Feature.WINDOWS: {Feature.TIMED},
    Feature.SHIFTS: {Feature.TIMED},
    Feature.DECAY: {Feature.TIMED},
    Feature.WORKLOADS: {Feature.TIMED},
    Feature.CONSUMABLES: {Feature.TIMED, Feature.RESOURCES},
    Feature.PLACEMENT: {Feature.RESOURCES},
    Feature.CLAIMS: {Feature.OVERLAP, Feature.SERVICES},
    Feature.REWIRE: {Feature.NETWORK},
}


def completed(features: Iterable[Feature | str]) -> frozenset[Feature]:
    """These features and those they imply. Unless they say otherwise: untimed, with services."""
    found = set(map(Feature, features))
    for feature, implied in _IMPLIES.items():
        if feature in found:
            found |= implied
    if found >= {Feature.TIMED, Feature.UNTIMED}:
        raise InputError("these features make a mission both timed and untimed")
    if Feature.TIMED not in found:
        found.add(Feature.UNTIMED)
    if found.isdisjoint({Feature.RESOURCES, Feature.WORKLOADS}):
        found.add(Feature.SERVICES)
    return frozenset(found)


@dataclass(frozen=True)
class Recipe:
    """A range holds both of its ends. A share above 0 comes to at least one agent or task."""

    summary: str
    features: frozenset[Feature]
    objective: Objective = "utility"
    services: int = 5  # How many kinds there are.
    resources: int = 3
    offered: tuple[int, int] = (1, 2)  # Services of one agent.
    held: tuple[int, int] = (2, 3)  # Kinds of resource of one agent.
    members: tuple[int, int] = (1, 4)  # The crew from which a task's needs are drawn.
    durations: tuple[int, int] = (5, 20)
    slack: tuple[int, int] = (15, 50)  # How much longer than its task a window is.
    load: float = 1.5  # The work that arrives, over the time that the agents have for it.
    degree: int = 6  # The mean number of links.
    hierarchy: bool = False
    ordered: float = 0.3  # The share of tasks with prerequisites.
    managed: float = 0.5  # ... with a manager.
    laborious: float = 0.3  # ... with a workload.
    stretched: float = 0.0  # ... that need more than their crew has, and may be impossible.
    homing: float = 0.0  # The share of agents with an end position.
    unplaced: float = 0.0  # The chance that an agent or a task has no position.


def _uses(names: str) -> frozenset[Feature]:
    return completed(names.split())


FAMILIES = {
    "services": Recipe("Slots for specialists, one service each", _uses(""), offered=(1, 1)),
    "types": Recipe(
        "Large teams from two types of robot", _uses(""), services=2, offered=(1, 1), members=(1, 6)
    ),
    "skills": Recipe(
        "Slots for agents that offer several services", _uses(""), services=8, offered=(1, 3)
    ),
    "resources": Recipe("Amounts that members pool", _uses("resources")),
    "overlap": Recipe("Agents divide their resources between tasks", _uses("resources overlap")),
    "claims": Recipe("Services share an agent's processor", _uses("claims"), offered=(2, 3)),
    "placement": Recipe(
        "Resources that must be together or apart", _uses("placement"), resources=4, members=(1, 3)
    ),
    "prerequisites": Recipe(
        "Pooled resources, and tasks that unlock others", _uses("resources prerequisites")
    ),
    "social": Recipe(
        "Managers ask their neighbours for resources", _uses("resources network overlap"), managed=1
    ),
    "rewiring": Recipe(
        "Connected teams, on a network whose links may move",
        _uses("rewire"),
        offered=(1, 1),
        degree=4,
        managed=0,
    ),
    "hierarchy": Recipe("Resources in an organisation tree", _uses("resources"), hierarchy=True),
    "arrivals": Recipe(
        "Single-robot tasks, lost unless taken as they arrive",
        _uses("resources windows size_limit"),
        members=(1, 1),
        slack=(0, 3),
        load=2.5,
    ),
    "consumables": Recipe("Vehicles spend their loads at targets", _uses("consumables travel")),
    "windows": Recipe(
        "More work than time, with travel, windows and prerequisites",
        _uses("travel windows prerequisites"),
        load=2.5,
    ),
    "decay": Recipe("Rewards that shrink while teams travel", _uses("travel decay")),
    "workloads": Recipe(
        "Work that goes faster with more members, against deadlines",
        _uses("workloads services travel windows"),
        "tasks",
        services=3,
        laborious=1,
        load=3,
    ),
    "routing": Recipe(
        "Do every task and get home soonest", _uses("travel"), "makespan", homing=1, members=(1, 3)
    ),
    "projects": Recipe(
        "Project scheduling with skills and milestones",
        _uses("timed prerequisites milestones"),
        "makespan",
        offered=(1, 3),
        ordered=0.8,
    ),
    "logistics": Recipe(
        "Deliveries in shifts, over travel tables",
        _uses("deliveries travel_tables shifts windows"),
        services=3,
        members=(1, 2),
        homing=0.5,
    ),
    "costs": Recipe("Most tasks at least cost", _uses("resources costs size_limit"), "cost"),
    "everything": Recipe(
        "Every timed feature at once", frozenset(Feature) - {Feature.UNTIMED}, homing=0.3
    ),
}
