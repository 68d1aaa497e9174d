"""Optimizers, which improve or bound any plan."""

from teamform.core.api import Optimizer, hookimpl
from teamform.plugins.optimizers.cp_sat import CP_SAT
from teamform.plugins.optimizers.lns import LNS


@hookimpl
def teamform_register() -> list[Optimizer]:
    return [LNS, CP_SAT]
