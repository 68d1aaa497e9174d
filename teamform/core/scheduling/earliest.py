"""The coalition that could do a task soonest, after all that a schedule already holds."""

import numpy as np

from teamform.core.instance.arrays import Floats, Ints
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Plan
from teamform.core.model.tolerance import SLACK
from teamform.core.scheduling.matching import Offers, members_of, staff, within_limit
from teamform.core.scheduling.schedule import Schedule

CROWD = 200  # Past this many agents, it pays to thin them out with numpy first.


def earliest_coalition(
    schedule: Schedule, t: int, agents: Ints, arrivals: Floats
) -> Coalition | None:
    """Fill a task's slots with the agents that arrive first, keeping `assign` and the size limit.

    `arrivals` is the agents' row of `Schedule.arrivals`. None if no coalition is in time.
    """
    mission, task = schedule.mission, schedule.mission.tasks[t]
    order = arrivals.argsort(kind="stable")[: np.isfinite(arrivals).sum()]
    if len(order) > CROWD and not task.assign and not schedule.minds_home:
        # With k slots in all, nobody behind the first k of a service can be chosen.
        offers = schedule.arrays.offers[:, schedule.arrays.slots[t] > 0][agents[order]]
        order = order[(offers & (offers.cumsum(axis=0) <= task.slots)).any(axis=1)]
    arrival = dict(zip(agents[order].tolist(), arrivals[order].tolist(), strict=True))
    assigned = dict.fromkeys(mission.indices(task.assign))
    while assigned.keys() <= arrival.keys():
        pool = assigned | arrival if assigned else arrival
        roles = staff(task.services, pool, mission.derived(_offers))
        if roles is None or not within_limit(mission, len(members := assigned | roles)):
            return None
        start = max([float(schedule.opens[t]), *(arrival[agent] for agent in members)])
        if (end := start + task.duration) > task.deadline + SLACK or end == np.inf:
            return None
        indices = np.array(list(members), dtype=np.intp)
        leaving = indices[schedule.latest_ends(t, indices) + SLACK < end].tolist()
        if not leaving:
            times = (start, end) if mission.timed else (None, None)
            return Coalition(task.id, members_of(mission, members), *times)
        for agent in leaving:  # Its shift would end while it waited for the others.
            del arrival[agent]
    return None


def _offers(mission: Mission) -> list[Offers]:
    return [agent.services for agent in mission.agents]


def net_utility(mission: Mission, coalition: Coalition) -> float:
    """What a coalition earns, less its members' costs."""
    return mission.task(coalition.task).earns(coalition.span()[1]) - mission.cost(coalition.agents)


def plan_utility(mission: Mission, plan: Plan) -> float:
    """Rounded, so that plans that earn the same compare as equal."""
    return round(sum(net_utility(mission, coalition) for coalition in plan.coalitions), 9)
