"""The coalition that could do a task soonest, after all that a schedule already holds."""

import numpy as np

from teamform.core.instance.arrays import Floats, Ints
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Plan
from teamform.core.scheduling.matching import members_of, staff, within_limit
from teamform.core.scheduling.schedule import SLACK, Schedule

CROWD = 200  # Past this many agents, it pays to thin them out with numpy first.


class Muster:
    """Fills slots with the agents that arrive first. It keeps `assign` and the size limit."""

    def __init__(self, schedule: Schedule) -> None:
        self.schedule, self.mission = schedule, schedule.mission
        self.offers = [agent.services for agent in schedule.mission.agents]

    def assigned(self, task: int) -> list[int]:
        return [self.mission.agent_index[name] for name in self.mission.tasks[task].assign]

    def soonest(self, t: int, agents: Ints, arrivals: Floats) -> Coalition | None:
        """A coalition of these agents, given their row of `Schedule.arrivals`, if one is in time."""
        schedule, mission, task = self.schedule, self.mission, self.mission.tasks[t]
        order = arrivals.argsort(kind="stable")[: np.isfinite(arrivals).sum()]
        if len(order) > CROWD and not task.assign and np.isinf(schedule.until).all():
            # With k slots in all, nobody behind the first k of a service can be chosen.
            offers = schedule.arrays.offers[:, schedule.arrays.slots[t] > 0][agents[order]]
            order = order[(offers & (offers.cumsum(axis=0) <= task.slots)).any(axis=1)]
        arrival = dict(zip(agents[order].tolist(), arrivals[order].tolist(), strict=True))
        assigned = dict.fromkeys(self.assigned(t))
        while assigned.keys() <= arrival.keys():
            team = staff(task.services, assigned | arrival if assigned else arrival, self.offers)
            if team is None or not within_limit(mission, len(members := assigned | team)):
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


def net_utility(mission: Mission, coalition: Coalition) -> float:
    """What a coalition earns, less its members' costs."""
    costs = sum(mission.agent(member.agent).cost for member in coalition.members)
    return mission.task(coalition.task).earns(coalition.span()[1]) - costs


def plan_utility(mission: Mission, plan: Plan) -> float:
    """Rounded, so that plans that earn the same compare as equal."""
    return round(sum(net_utility(mission, coalition) for coalition in plan.coalitions), 9)
