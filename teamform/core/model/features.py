"""The parts of the mission format that a plugin can declare it honours."""

from enum import StrEnum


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
    CLOSED_TRIPS = "closed_trips"  # Trips whose distance is infinite.
    # Rules that are rewritten into those above before any plugin sees the mission.
    ATTENDANCE = "attendance"  # Tasks that take one agent of any kind.
    DELIVERY_SPEED = "delivery_speed"  # Agents that are too slow for a delivery.
    # Freedoms and preferences: a plan that ignores one is valid, but may be poorer.
    OVERLAP = "overlap"
    REWIRE = "rewire"
    COSTS = "costs"
    DECAY = "decay"
    REQUIRED = "required"


OPTIONAL = frozenset(
    {Feature.OVERLAP, Feature.REWIRE, Feature.COSTS, Feature.DECAY, Feature.REQUIRED}
)
REWRITTEN = frozenset({Feature.ATTENDANCE, Feature.DELIVERY_SPEED})
# With these, a place may be reached sooner by way of another task than directly.
SHORTCUTS = frozenset({Feature.TRAVEL_TABLES, Feature.DELIVERIES})
# What a plugin honours by building its plan in a `Schedule`.
SCHEDULING = frozenset(
    {
        Feature.TIMED,
        Feature.TRAVEL,
        Feature.TRAVEL_TABLES,
        Feature.CLOSED_TRIPS,
        Feature.DELIVERIES,
        Feature.WINDOWS,
        Feature.SHIFTS,
        Feature.CONSUMABLES,
    }
)
