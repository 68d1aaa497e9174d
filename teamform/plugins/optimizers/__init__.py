"""Optimizers, which improve or bound any plan."""

from teamform.core.api import Feature, Optimizer, Option, hookimpl
from teamform.plugins.optimizers.cp_sat import CP_SAT

LNS = Optimizer(
    name="lns",
    summary="Improves a plan for any mission, or makes one, by large neighbourhood search.",
    run="teamform.plugins.optimizers.lns.optimizer:improve",
    reference="Schrimpf et al. (2000), ruin and recreate",
    features=frozenset(Feature),
    replans=True,
    options=[
        Option("effort", float, 1.0, "Scales the work done without a time limit.", minimum=0),
    ],
)


@hookimpl
def teamform_register() -> list[Optimizer]:
    return [LNS, CP_SAT]
