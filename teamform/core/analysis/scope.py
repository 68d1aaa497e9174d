"""The rules that bounds, proofs and reasons know of. Under any other, they prove nothing."""

from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission
from teamform.core.rules import RULES

# Those that widen what a plan may do, or change its score. The proofs here allow for each.
UNDERSTOOD = frozenset(
    {
        Feature.UNTIMED,
        Feature.TIMED,
        Feature.SERVICES,
        Feature.RESOURCES,
        Feature.MILESTONES,
        Feature.WORKLOADS,
        Feature.WINDOWS,
        Feature.TRAVEL,
        Feature.TRAVEL_TABLES,
        Feature.DELIVERIES,
        Feature.OVERLAP,
        Feature.CLAIMS,
        Feature.REWIRE,
        Feature.COSTS,
        Feature.DECAY,
        Feature.REQUIRED,
    }
)


def is_understood(mission: Mission) -> bool:
    harmless = {rule.feature for rule in RULES if rule.only_restricts}
    return mission.features <= UNDERSTOOD | harmless
