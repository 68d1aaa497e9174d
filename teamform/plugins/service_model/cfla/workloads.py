"""The smallest coalition that finishes a workload in time, found without listing coalitions."""

import numpy as np

from teamform.core.api import Coalition, Member
from teamform.core.parts import SLACK, Bools, Floats, Ints, Schedule, within_limit, work_end


def smallest_coalition(
    schedule: Schedule, t: int, agents: Ints, starts: Floats, rates: Floats
) -> Coalition | None:
    """Of the smallest coalitions that are in time, the one that ends first.

    `starts` is infinite for an agent that may not join, and `rates` is 0 for one that cannot help.
    """
    mission, task = schedule.mission, schedule.mission.tasks[t]
    assigned = np.isin(agents, mission.indices(task.assign))
    latest = schedule.latest_ends(t, agents)
    usable = np.isfinite(starts) & (assigned | (rates > 0))
    while (usable & assigned).sum() == len(task.assign):
        pool = np.flatnonzero(usable)
        found = _fewest(
            task.workload or 0.0, starts[pool], rates[pool], latest[pool], assigned[pool]
        )
        if found is None or not within_limit(mission, len(found[0])):
            return None
        chosen, end = np.sort(pool[found[0]]), found[1]
        if (leaving := latest[chosen] + SLACK < end).any():  # Members stay to the end.
            usable[chosen[leaving]] = False
            continue
        members = []
        for i, start in zip(agents[chosen].tolist(), starts[chosen].tolist(), strict=True):
            agent = mission.agents[i]
            service = next((name for name in agent.services if name in task.services), None)
            members.append(Member(agent.id, service, start=start))
        return Coalition(task.id, tuple(members), float(starts[chosen].min()), end)
    return None


def _fewest(
    workload: float, starts: Floats, rates: Floats, latest: Floats, assigned: Bools
) -> tuple[Ints, float] | None:
    def ranked(end: Floats | float) -> tuple[Ints, Floats]:
        """The assigned agents, and then the others by the work that they can do by then."""
        work = rates * np.maximum(end - starts, 0.0)
        return np.lexsort((-work, ~assigned)), work

    def finish(chosen: Ints) -> float:
        chosen = chosen[starts[chosen].argsort()]
        return max(
            work_end(workload, starts[chosen], rates[chosen]), starts[assigned].max(initial=0.0)
        )

    # Without a deadline, some time at which any one agent would have finished stands in for it.
    ample = starts.max(initial=0.0) + 2 * workload / rates[rates > 0].min(initial=np.inf)
    order, work = ranked(np.minimum(latest + SLACK, ample))
    size = max(assigned.sum(), np.searchsorted(work[order].cumsum(), workload) + 1)
    if size > len(order):
        return None
    # The most work that so many can do is convex in time, so this descent reaches the first end.
    chosen, end = order[:size], finish(order[:size])
    while (sooner := finish(rival := ranked(end)[0][:size])) < end:
        chosen, end = rival, sooner
    return chosen, float(end)
