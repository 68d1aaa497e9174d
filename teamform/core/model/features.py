"""The parts of the mission format that a plugin can declare it honours."""

import math
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from teamform.core.model.mission import Mission


class Feature(StrEnum):
    # Rules: a plan that ignores one is invalid.
    UNTIMED = "untimed"
    TIMED = "timed"
    SERVICES = "services"
    RESOURCES = "resources"
    MILESTONES = "milestones"  # Tasks that need nothing, and so no members.
    PLACEMENT = "placement"  # `together` and `apart`.
    SIZE_LIMIT = "size_limit"
    NETWORK = "network"  # `links`, and the `manager`'s part in them.
    PREREQUISITES = "prerequisites"
    ASSIGN = "assign"
    FORBID = "forbid"
    CLAIMS = "claims"
    TRAVEL = "travel"  # Straight lines between positions, and to agents' end positions.
    TRAVEL_TABLES = "travel_tables"
    DELIVERIES = "deliveries"
    WINDOWS = "windows"
    SHIFTS = "shifts"
    CONSUMABLES = "consumables"
    WORKLOADS = "workloads"
    # Freedoms and preferences: a plan that ignores one is valid, but may be poorer.
    OVERLAP = "overlap"
    REWIRE = "rewire"
    COSTS = "costs"
    DECAY = "decay"
    REQUIRED = "required"


OPTIONAL = frozenset(
    {Feature.OVERLAP, Feature.REWIRE, Feature.COSTS, Feature.DECAY, Feature.REQUIRED}
)
# What a plugin honours by keeping its schedule in a `Schedule`.
SCHEDULING = frozenset(
    {
        Feature.TIMED,
        Feature.TRAVEL,
        Feature.TRAVEL_TABLES,
        Feature.DELIVERIES,
        Feature.WINDOWS,
        Feature.SHIFTS,
        Feature.CONSUMABLES,
    }
)


def features_of(mission: "Mission") -> frozenset[Feature]:
    agents, tasks, timed = mission.agents, mission.tasks, mission.timed
    places = any(t.position or t.end_position for t in tasks) or any(a.end_position for a in agents)
    used = {
        Feature.UNTIMED: not timed,
        Feature.TIMED: timed,
        Feature.SERVICES: any(task.services or task.construction for task in tasks),
        Feature.RESOURCES: any(task.resources for task in tasks),
        Feature.MILESTONES: any(task.needs_nothing for task in tasks),
        Feature.PLACEMENT: any(task.together or task.apart for task in tasks),
        Feature.SIZE_LIMIT: mission.max_coalition_size is not None,
        Feature.NETWORK: mission.networked,
        Feature.PREREQUISITES: any(task.after for task in tasks),
        Feature.ASSIGN: any(task.assign for task in tasks),
        Feature.FORBID: any(task.forbid for task in tasks),
        Feature.CLAIMS: bool(mission.claims),
        Feature.TRAVEL: timed and places,
        Feature.TRAVEL_TABLES: timed and places and bool(mission.travel),
        Feature.DELIVERIES: timed and any(task.end_position for task in tasks),
        Feature.WINDOWS: any(task.release or task.deadline < math.inf for task in tasks),
        Feature.SHIFTS: timed and any(a.available or a.until < math.inf for a in agents),
        Feature.CONSUMABLES: timed and not mission.consumable.isdisjoint(mission.resources),
        Feature.WORKLOADS: any(task.workload for task in tasks),
        Feature.OVERLAP: mission.overlap,
        Feature.REWIRE: mission.rewire and mission.networked,
        Feature.COSTS: any(agent.cost for agent in agents),
        Feature.DECAY: any(task.decay for task in tasks),
        Feature.REQUIRED: any(task.required for task in tasks),
    }
    return frozenset(feature for feature, is_used in used.items() if is_used)
