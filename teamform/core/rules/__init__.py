"""The rules of the mission format. docs/architecture.md walks through adding one."""

from teamform.core.model.mission import Mission, Task
from teamform.core.rules import (
    attendance,
    calendar,
    consumables,
    deliveries,
    membership,
    needs,
    network,
    overlap,
    placement,
    prerequisites,
    rewards,
    time,
    travel,
    travel_tables,
    workloads,
)
from teamform.core.rules.rule import Rule

# Fields are read, and missions completed and generated, in this order. Add to its end, so that a
# seed goes on giving the same mission.
RULES: list[Rule] = [
    needs.SERVICES,
    needs.RESOURCES,
    time.UNTIMED,
    time.TIMED,
    workloads.WORKLOADS,
    placement.PLACEMENT,
    prerequisites.PREREQUISITES,
    network.NETWORK,
    network.REWIRE,
    needs.MILESTONES,
    attendance.ATTENDANCE,
    membership.ASSIGN,
    membership.FORBID,
    membership.SIZE_LIMIT,
    overlap.OVERLAP,
    overlap.CLAIMS,
    consumables.CONSUMABLES,
    travel.TRAVEL,
    deliveries.DELIVERIES,
    deliveries.DELIVERY_SPEED,
    travel_tables.TRAVEL_TABLES,
    travel_tables.CLOSED_TRIPS,
    calendar.WINDOWS,
    calendar.SHIFTS,
    rewards.COSTS,
    rewards.DECAY,
    rewards.REQUIRED,
]


def barred(mission: Mission, task: Task) -> dict[str, frozenset[str]]:
    """The agents that may not join a task, under the cause: a phrase that follows "which"."""
    causes = {"has failed" if len(mission.failed) == 1 else "have failed": mission.failed}
    for rule in RULES:
        if rule.bars:
            causes |= rule.bars(mission, task)
    return {cause: agents for cause, agents in causes.items() if agents}
