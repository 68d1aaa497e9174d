"""The `lns` optimizer: large neighbourhood search."""

from teamform.core.api import Feature, Optimizer, Option

LNS = Optimizer(
    name="lns",
    summary="Improves a plan for any mission, or makes one, by large neighbourhood search.",
    run="teamform.plugins.optimizers.lns.optimizer:improve",
    reference="Schrimpf et al. (2000), ruin and recreate",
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
            Feature.WORKLOADS,
            Feature.OVERLAP,
            Feature.REWIRE,
            Feature.COSTS,
            Feature.DECAY,
            Feature.REQUIRED,
        }
    ),
    replans=True,
    breaks_ties=True,
    options=[
        Option("effort", float, 1.0, "Scales the work done without a time limit.", minimum=0),
    ],
)
