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
from teamform.core.model.features import OPTIONAL, SCHEDULING, SHORTCUTS, Feature
from teamform.core.model.mission import Agent, Mission, Task
from teamform.core.model.objective import Level, Objective, Score, Term
from teamform.core.model.plan import Coalition, Member, Plan, Rewire, Unassigned
from teamform.core.model.tolerance import TOLERANCE
from teamform.core.model.travel import Position
from teamform.core.runtime.options import Option
from teamform.core.runtime.stopping import Stop

__all__ = [
    "OPTIONAL",
    "SCHEDULING",
    "SHORTCUTS",
    "TOLERANCE",
    "Agent",
    "Algorithm",
    "Bound",
    "Coalition",
    "Feature",
    "Guarantee",
    "Improvement",
    "Level",
    "Member",
    "Mission",
    "Objective",
    "Optimizer",
    "OptimizerRun",
    "Option",
    "Outcome",
    "Plan",
    "Position",
    "Rewire",
    "Run",
    "Score",
    "Stop",
    "Task",
    "TeamSizeMethod",
    "Term",
    "Unassigned",
    "check",
    "hookimpl",
]
