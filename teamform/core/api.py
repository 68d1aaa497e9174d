"""All that a simple plugin needs, in one light import."""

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
from teamform.core.features import Feature
from teamform.core.mission import Agent, Mission, Task
from teamform.core.options import Option
from teamform.core.plan import Coalition, Member, Plan, Unassigned

__all__ = [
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
    "Run",
    "Task",
    "TeamSizeMethod",
    "Unassigned",
    "hookimpl",
]
