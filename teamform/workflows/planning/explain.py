"""Reasons for the tasks that any valid plan leaves out."""

from dataclasses import replace

from teamform.core.checker import check, respell
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Plan
from teamform.core.reasons import Explainer
from teamform.core.runtime.stopping import Stop
from teamform.core.transforms.simplified import Simplified
from teamform.errors import InputError


def explain(mission: Mission, plan: Plan) -> Plan:
    """The plan, with the reason for each task that it leaves out in `unassigned`."""
    plan, simplified = valid_plan(mission, plan), Simplified(mission)
    if any(task.construction for task in simplified.mission.tasks):
        raise InputError("only evaluate can explain a plan with construction tasks: it sizes them")
    ahead = simplified.apply(replace(plan, unassigned=()))
    return replace(plan, unassigned=Explainer(simplified, ahead).unassigned(Stop()))


def valid_plan(mission: Mission, plan: Plan) -> Plan:
    """A user's plan in the mission's spelling, or an error if the checker does not pass it."""
    if violations := check(mission, plan).violations:
        raise InputError(f"the plan is not valid for this mission: {violations[0].message}")
    return respell(mission, plan)
