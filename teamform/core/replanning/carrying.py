"""Carrying what is left of a plan over to a changed mission, as the start of a search."""

from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Plan
from teamform.core.scheduling.schedule import Schedule, pruned


def carried_over(mission: Mission, plan: Plan) -> list[Plan]:
    """Valid plans with the same members: one at the same times, and one as early as can be."""
    coalitions = sorted(
        (
            coalition
            for coalition in plan.coalitions
            if coalition.task in mission.task_index
            and mission.task(coalition.task).forbid.isdisjoint(coalition.agents)
        ),
        key=_last_join,
    )
    versions = [tuple(coalitions)]
    if mission.timed:
        versions.append(Schedule(mission).replay(coalitions).coalitions)
    return [pruned(mission, Plan(version, (), plan.rewires)) for version in versions]


def _last_join(coalition: Coalition) -> tuple[float, float]:
    """Orders coalitions as each of their members meets them, also one that joins late."""
    start, end = coalition.span()
    return max([start, *(coalition.span(member)[0] for member in coalition.members)]), end
