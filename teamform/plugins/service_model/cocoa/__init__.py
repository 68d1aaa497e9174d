"""A16, COCOA, after Koes, Nourbakhsh & Sycara (2005).

A greedy schedule comes first. A mixed-integer linear programme then improves it over a growing
horizon: the number of tasks that each agent may take on. It can be stopped at any time, and its
details give a bound on the utility of any plan.

Guarantee: never worse than the greedy schedule. Optimal if the last horizon is solved, on a mission
with no overlap, travel tables or deliveries, where every task has a position or none does.
Cost: exponential in the worst case, so the number of nodes is limited.
Departures: rewards follow the mission's utilities, `decay` and costs. Tasks are ordered pair by
pair, not by their places in a schedule, and one agent fills one slot. The horizon goes from 1 to 2
and then to every task. Besides taking the richest task first, two more greedy schedules take the
quickest and the most urgent, and the best of the three is the start.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from teamform.core.api import TOLERANCE, Coalition, Outcome, Plan, Run, Task
from teamform.core.parts import (
    Feasibility,
    Schedule,
    central_messages,
    clock,
    downstream_utility,
    earliest_coalition,
    net_utility,
    plan_utility,
    pruned,
)

NODE_ROWS = 75_000  # By default, a horizon's nodes times the programme's rows.


def solve(run: Run, *, nodes: int | None, **_limits: int) -> Outcome:
    mission, feasibility = run.mission, run.mission.derived(Feasibility)
    ends = feasibility.earliest_end.tolist()
    bound = sum(
        task.earns(end) for task, end in zip(mission.tasks, ends, strict=True) if end < np.inf
    )
    utility = partial(plan_utility, mission)
    starts = [_greedy(run, merit) for merit in (_richest, _quickest, _most_urgent)]
    best = max(*starts, Plan(), key=utility)

    if utility(best) < bound - TOLERANCE and not run.stop():
        with clock.paused():  # This loads the solver.
            from teamform.plugins.service_model.cocoa.programme import Programme

        programme = Programme(feasibility)
        nodes = nodes or max(1, int(NODE_ROWS * run.effort / programme.rows))
        full = len(mission.tasks) if mission.timed else 1
        for horizon in sorted({1, min(2, full), full}):
            if run.stop() or utility(best) >= bound - TOLERANCE:
                break
            stop = run.stop.share(1.0 if horizon == full else 0.25)
            ordered, proved = programme.solve(horizon, best, nodes, stop)
            exact = pruned(mission, Schedule(mission).replay(ordered))  # Free of rounding.
            best = max(best, exact, key=utility)
            if horizon == full and programme.is_exact:
                bound = min(bound, proved)
    details = {"greedy": utility(starts[0]), "bound": max(bound, utility(best))}
    return Outcome(best, central_messages(mission, best), details=details)


def _greedy(run: Run, merit: Callable[[Task, float, float], tuple[float, float]]) -> Plan:
    """Append the task of most merit, with the agents that arrive first, until none fits."""
    mission, schedule = run.mission, Schedule(run.mission)
    ahead, agents = downstream_utility(mission), np.arange(len(mission.agents))

    def rank(option: Coalition) -> tuple[float, float]:
        return merit(mission.task(option.task), net_utility(mission, option), option.span()[1])

    while not run.stop():
        tasks = np.flatnonzero(~schedule.done & np.isfinite(schedule.opens))
        options = [
            coalition
            for t, arrivals in zip(tasks.tolist(), schedule.arrivals(tasks, agents), strict=True)
            if (coalition := earliest_coalition(schedule, t, agents, arrivals))
            and net_utility(mission, coalition) + ahead[t] >= 0
        ]
        if not options:
            break
        schedule.commit(max(options, key=rank))
    return schedule.plan()


def _richest(_: Task, reward: float, end: float) -> tuple[float, float]:
    return reward, -end


def _quickest(_: Task, reward: float, end: float) -> tuple[float, float]:
    return -end, reward


def _most_urgent(task: Task, reward: float, end: float) -> tuple[float, float]:
    return -task.deadline, reward / (1 + end) / (task.slots or 1)
