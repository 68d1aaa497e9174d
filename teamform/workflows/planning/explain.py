"""Reasons for the tasks that any valid plan leaves out."""

from dataclasses import replace

from teamform.core.analysis.feasibility import Feasibility
from teamform.core.analysis.reasons import with_reasons
from teamform.core.checker import check, respell
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Plan
from teamform.core.transforms.history import remainder
from teamform.errors import InputError


def explain(mission: Mission, plan: Plan) -> Plan:
    """The plan, with the reason for each task that it leaves out in `unassigned`."""
    plan, rest = valid_plan(mission, plan), remainder(mission)
    if any(task.construction for task in rest.tasks):
        raise InputError("only evaluate can explain a plan with construction tasks: it sizes them")
    ahead = Plan(tuple(c for c in plan.coalitions if c.task in rest.task_index), (), plan.rewires)
    return replace(plan, unassigned=with_reasons(mission, Feasibility(rest), ahead).unassigned)


def valid_plan(mission: Mission, plan: Plan) -> Plan:
    """A user's plan in the mission's spelling, or an error if the checker does not pass it."""
    if violations := check(mission, plan).violations:
        raise InputError(f"the plan is not valid for this mission: {violations[0].message}")
    return respell(mission, plan)
