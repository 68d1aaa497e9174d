"""The `cp-sat` optimizer: proofs and bounds from OR-Tools."""

from teamform.core.contract import Optimizer
from teamform.core.features import Feature
from teamform.core.mission import Mission


def share(mission: Mission) -> float:
    return 0.0


CP_SAT = Optimizer(
    name="cp-sat",
    summary="Proves small missions optimal and bounds larger ones, with constraint programming.",
    run="teamform.plugins.optimizers.cp_sat.optimizer:optimize",
    features=frozenset({Feature.UNTIMED}),
    share=share,
)
