"""Carrying what is left of a plan over to a changed mission, as the start of a search."""

from collections.abc import Iterable, Sequence

import numpy as np

from teamform.core.checker import check
from teamform.core.model.mission import TOLERANCE, Mission
from teamform.core.model.plan import Coalition, Plan, Rewire, Score
from teamform.core.scheduling.schedule import Schedule


def carried_over(
    mission: Mission, coalitions: Iterable[Coalition], rewires: Sequence[Rewire] = ()
) -> list[tuple[Plan, Score]]:
    """Valid plans with the same members: one at the same times, and one delayed as needed."""
    coalitions = sorted(
        (
            coalition
            for coalition in coalitions
            if coalition.task in mission.task_index
            and mission.task(coalition.task).forbid.isdisjoint(coalition.agents)
        ),
        key=Coalition.span,
    )
    delayed = _delayed(mission, coalitions) if mission.timed else coalitions
    versions = [coalitions] if delayed == coalitions else [coalitions, delayed]
    return [_pruned(mission, Plan(tuple(version), (), tuple(rewires))) for version in versions]


def _delayed(mission: Mission, coalitions: Sequence[Coalition]) -> list[Coalition]:
    schedule = Schedule(mission)
    for coalition in coalitions:
        t = mission.task_index[coalition.task]
        agents = np.array([mission.agent_index[name] for name in coalition.agents], dtype=np.intp)
        joins = np.array([coalition.span(member)[0] for member in coalition.members])
        start, end = coalition.span()
        lateness = schedule.arrivals(np.array([t]), agents)[0] - joins
        delay = float(lateness.max(initial=schedule.opens[t] - start))
        delay = delay if delay > TOLERANCE / 2 else 0.0
        duration = end - start if mission.tasks[t].workload else mission.tasks[t].duration
        end = (
            end
            if not delay and abs(start + duration - end) < TOLERANCE
            else start + delay + duration
        )
        if end < np.inf and end <= schedule.latest_ends(t, agents).min(
            initial=schedule.deadline[t]
        ):
            members = (
                member if member.start is None else member._replace(start=member.start + delay)
                for member in coalition.members
            )
            schedule.commit(
                coalition._replace(members=tuple(members), start=start + delay, end=end)
            )
    return schedule.coalitions


def _pruned(mission: Mission, plan: Plan) -> tuple[Plan, Score]:
    """The plan without the coalitions that break a rule."""
    while (verdict := check(mission, plan)).score is None:
        last = {name: coalition.task for coalition in plan.coalitions for name in coalition.agents}
        faulty = {v.task or last.get(v.agent or "") for v in verdict.violations}
        kept = tuple(coalition for coalition in plan.coalitions if coalition.task not in faulty)
        plan = Plan(kept, (), () if None in faulty else plan.rewires)
    return plan, verdict.score
