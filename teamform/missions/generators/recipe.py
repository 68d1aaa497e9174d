"""The named families of generated missions."""

from collections.abc import Iterable

from teamform.core.model.features import Feature
from teamform.core.rules import RULES
from teamform.core.rules.draft import Recipe
from teamform.errors import InputError


def completed(features: Iterable[Feature | str]) -> frozenset[Feature]:
    """These features and those they imply. Unless they say otherwise: untimed, with services."""
    found = set(map(Feature, features))
    implies = {rule.feature: rule.implies for rule in RULES}
    while more := {implied for feature in found for implied in implies[feature]} - found:
        found |= more
    if found >= {Feature.TIMED, Feature.UNTIMED}:
        raise InputError("these features make a mission both timed and untimed")
    if Feature.TIMED not in found:
        found.add(Feature.UNTIMED)
    if found.isdisjoint({Feature.RESOURCES, Feature.WORKLOADS}):
        found.add(Feature.SERVICES)
    return frozenset(found)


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
