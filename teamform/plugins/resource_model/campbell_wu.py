"""Learning when to say no, after Campbell, Wu and Shumaker (2008).

Each task takes one agent, and is lost unless it is taken when it arrives. An agent's fit is the
largest part of a holding that the task would use. Idle agents meet the task in order, and the
first whose fit reaches its own threshold takes it. A busy agent that sees a better task go
unserved raises its threshold. One that refused a task that nobody took, and then stood idle for
as long as it would have lasted, lowers it. No message is ever sent.

Guarantee: none on utility. With a step of 0, the first able agent takes each task.

Cost: O(r) for an agent's decision, whatever the team's size, and O(n m r) in all.

Departures: this is a reconstruction from the paper's abstract, and the learning rule is not the
authors'. Times are the mission's own, so on an untimed mission an agent does one task.

An agent's `extra` may hold a `threshold`, such as one from an earlier run's details.
"""

import heapq
from typing import Annotated

import numpy as np
from pydantic import Field

from teamform.core.api import Outcome, Plan, Run, Unassigned
from teamform.core.parts import SLACK, Amount, Floats, Ints, Section, Timeline, covers, read_extra


class AgentExtra(Section):
    threshold: Annotated[Amount, Field(le=1)] = 0.0


def solve(run: Run, *, step: float, warm_up: int) -> Outcome:
    agents = run.mission.agents
    extras = (read_extra(AgentExtra, "campbell-wu", agent) for agent in agents)
    thresholds = np.array([extra.threshold if extra else 0.0 for extra in extras])
    plan = Plan()
    for _ in range(warm_up + 1):
        latest = _Pass(run, thresholds, step).play()
        if run.stop() and len(latest.coalitions) < len(plan.coalitions):
            break
        plan = latest
    learned = {agent.id: x for agent, x in zip(agents, thresholds.tolist(), strict=True) if x}
    return Outcome(plan, details={"thresholds": learned})


class _Pass:
    """One pass over the mission, which updates `thresholds` in place."""

    def __init__(self, run: Run, thresholds: Floats, step: float) -> None:
        self.run, self.thresholds, self.step = run, thresholds, step
        self.timeline = Timeline(run)
        self.earning = np.zeros(len(thresholds))  # The utility of each agent's latest task.
        self.starts = np.zeros(len(thresholds), dtype=np.intp)
        # When a refused task would have ended, the task, who refused it, and their starts by then.
        self.refusals: list[tuple[float, int, Ints, Ints]] = []
        self.lost: list[Unassigned] = []

    def play(self) -> Plan:
        for arrived in self.timeline:
            self._regret_refusals(self.timeline.now)
            for t in arrived:
                if not self.run.stop():
                    self._present(t)
        self._regret_refusals(np.inf)
        return Plan(self.timeline.schedule.plan().coalitions, tuple(self.lost))

    def _present(self, t: int) -> None:
        timeline, schedule, task = self.timeline, self.timeline.schedule, self.run.mission.tasks[t]
        need = timeline.needs[t]
        able = np.flatnonzero(covers(schedule.left, need))
        is_busy = (schedule.used & ~timeline.idle())[able]  # One yet to start its shift may accept.
        busy, idle = able[is_busy], able[~is_busy]
        idle = idle[np.isfinite(timeline.arrivals(t, idle))]
        fits = (need / schedule.left[idle].clip(SLACK)).max(axis=1, initial=0.0)
        for i in idle[fits + SLACK >= self.thresholds[idle]]:
            if coalition := timeline.earliest(t, [i], timeline.now):
                timeline.commit(coalition)
                self.earning[i] = task.utility
                self.starts[i] += 1
                return
        too_eager = busy[self.earning[busy] < task.utility]
        self.thresholds[too_eager] = np.minimum(1.0, self.thresholds[too_eager] + self.step)
        if len(idle):
            heapq.heappush(
                self.refusals, (timeline.now + task.duration, t, idle, self.starts[idle])
            )
        reason = "no agent took it when it arrived" if len(able) else "no one agent covers it"
        self.lost.append(Unassigned(task.id, reason))

    def _regret_refusals(self, now: float) -> None:
        while self.refusals and self.refusals[0][0] <= now:
            _, _, agents, starts = heapq.heappop(self.refusals)
            too_fussy = agents[self.starts[agents] == starts]
            self.thresholds[too_fussy] = np.maximum(0.0, self.thresholds[too_fussy] - self.step)
