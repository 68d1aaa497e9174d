"""The criteria that a mission's own data shows."""

from teamform.core.model.construction import Schema
from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Term
from teamform.taxonomy.criteria import Criteria

_CRITERION = {Term.UTILITY: "max_utility", Term.COST: "min_cost"}


def mission_criteria(mission: Mission) -> Criteria:
    """Data cannot show communication, technique, implementation or preemption."""
    if not mission.tasks:
        return {}
    uses = mission.features
    hierarchy = any(agent.reports_to for agent in mission.agents)
    limit = mission.max_coalition_size
    models = {"service": Feature.SERVICES in uses, "resource": Feature.RESOURCES in uses}
    shown = {
        "capability_model": models,
        "requirement_model": models,
        "structure": {
            "social": mission.networked,
            "hierarchy": hierarchy,
            "none": not (mission.networked or hierarchy),
        },
        "inter_task": {"prerequisite" if Feature.PREREQUISITES in uses else "no": True},
        "intra_task": {"yes" if uses & {Feature.PLACEMENT, Feature.WINDOWS} else "no": True},
        "criterion": {_CRITERION.get(mission.objective.preset, "max_tasks"): True},
        "allocation": {"time_extended" if mission.timed else "instantaneous": True},
        "spatial": {"yes" if Feature.TRAVEL in uses else "no": True},
        "overlap": {"yes" if mission.overlap else "no": True},
        "coalition_size": {
            "single": limit == 1,
            "bounded": (limit or 0) > 1,
            "unbounded": not limit,
        },
    }
    return {
        attribute: {value: 1 / count for value, holds in values.items() if holds}
        for attribute, values in shown.items()
        if (count := sum(values.values()))
    }


def schema_criteria(schema: Schema) -> Criteria:
    """Cooperation is high with a probability equal to the share of joints that take several."""
    joints = schema.joints[1:] or (1,)
    return {"cooperation": {"high": sum(robots > 1 for robots in joints) / len(joints)}}
