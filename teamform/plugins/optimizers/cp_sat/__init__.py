"""The `cp-sat` optimizer: proofs and bounds from OR-Tools."""

from teamform.core.api import Feature, Mission, Optimizer
from teamform.plugins.optimizers.cp_sat.kinds import kinds_of
from teamform.plugins.optimizers.cp_sat.size import is_compact, is_routed, is_within_reach


def share(mission: Mission) -> float:
    """It leads where the model is compact. Elsewhere it follows the search, to prove or bound."""
    if mission.tasks and is_compact(mission):
        return 3.0
    tasks, kinds = len(mission.tasks), len(kinds_of(mission))
    if not is_within_reach(mission, kinds):
        return 0.0
    if Feature.TRAVEL in mission.features:
        # Without windows to cut the routes short, larger missions get no more than cheap bounds.
        provable = 30 if Feature.WINDOWS in mission.features else 15
        return 0.3 if is_routed(mission, kinds) and tasks <= provable else 0.0
    if mission.timed:
        return 0.5 if tasks <= 60 else 0.1
    return 0.3 if tasks * kinds <= 600 else 0.1


CP_SAT = Optimizer(
    name="cp-sat",
    summary="Proves small missions optimal and bounds larger ones, with constraint programming.",
    run="teamform.plugins.optimizers.cp_sat.optimizer:optimize",
    reference="OR-Tools CP-SAT",
    features=frozenset(
        {
            Feature.UNTIMED,
            Feature.TIMED,
            Feature.SERVICES,
            Feature.RESOURCES,
            Feature.MILESTONES,
            Feature.PLACEMENT,
            Feature.SIZE_LIMIT,
            Feature.NETWORK,
            Feature.PREREQUISITES,
            Feature.ASSIGN,
            Feature.FORBID,
            Feature.CLAIMS,
            Feature.TRAVEL,
            Feature.TRAVEL_TABLES,
            Feature.CLOSED_TRIPS,
            Feature.DELIVERIES,
            Feature.WINDOWS,
            Feature.SHIFTS,
            Feature.CONSUMABLES,
            Feature.OVERLAP,
            Feature.COSTS,
            Feature.DECAY,
            Feature.REQUIRED,
        }
    ),
    share=share,
)
