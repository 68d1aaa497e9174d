"""The plugin contract and the values that it speaks of, in one light import."""

from teamform.core.checker import check
from teamform.core.contract import (
    Algorithm,
    Bound,
    Guarantee,
    Improvement,
    Optimizer,
    OptimizerRun,
    Outcome,
    Run,
    TeamSizeMethod,
    hookimpl,
)
from teamform.core.model.features import OPTIONAL, SCHEDULING, Feature
from teamform.core.model.mission import Agent, Mission, Task
from teamform.core.model.plan import Coalition, Member, Plan, Rewire, Score, Unassigned
from teamform.core.runtime.options import Option
from teamform.core.runtime.stopping import Stop

__all__ = [
    "OPTIONAL",
    "SCHEDULING",
    "Agent",
    "Algorithm",
    "Bound",
    "Coalition",
    "Feature",
    "Guarantee",
    "Improvement",
    "Member",
    "Mission",
    "Optimizer",
    "OptimizerRun",
    "Option",
    "Outcome",
    "Plan",
    "Rewire",
    "Run",
    "Score",
    "Stop",
    "Task",
    "TeamSizeMethod",
    "Unassigned",
    "check",
    "hookimpl",
]
