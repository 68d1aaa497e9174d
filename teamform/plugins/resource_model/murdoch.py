"""MURDOCH, the auctioneer of Gerkey and Matarić (2002).

Tasks are auctioned one at a time as they arrive. Each is announced to the robots that hold all it
needs; the idle ones bid, and the fittest wins a contract. The contract is renewed each period
while the robot answers. If it lapses, the task is auctioned again from scratch. An unsold task is
announced again whenever a robot becomes idle, until its latest start.

Guarantee: each award is the best on offer at that moment, and a failure is noticed within one
contract length. There is no bound on utility.

Cost: O(n r) an auction.

Departures: fitness is always 1/(1 + distance), with ties to the earlier robot. A robot that would
be late does not bid. The plan holds only the contracts that were completed, and the details list
the lapses.

A task's `extra` may list `roles`, each the resources that one robot must give. They are auctioned
in turn, and all are released if one goes unsold. An agent's `extra` may hold `fails_at`, a time.
"""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from teamform.core.api import Coalition, Mission, Outcome, Plan, Run, Task, Unassigned
from teamform.core.parts import (
    SLACK,
    Amount,
    Amounts,
    Bools,
    Floats,
    Ints,
    Section,
    Timeline,
    covers,
    matrix,
    read_extra,
    respelled,
)
from teamform.errors import InputError


class TaskExtra(Section):
    roles: Annotated[list[Amounts], Field(min_length=1)]


class AgentExtra(Section):
    fails_at: Amount


def solve(run: Run, *, renewal_period: float, contract_length: float) -> Outcome:
    if contract_length < renewal_period:
        raise InputError("option contract_length must be at least renewal_period")
    auctioneer = _Auctioneer(run, renewal_period, contract_length)
    for arrived in auctioneer.timeline:
        auctioneer.announce_again()
        for t in arrived:
            if not run.stop():
                auctioneer.receive(t)
    plan = Plan(auctioneer.schedule.plan().coalitions, tuple(auctioneer.unsellable))
    return Outcome(plan, auctioneer.messages, details={"lapses": auctioneer.lapses})


def _roles(mission: Mission, task: Task, need: Floats) -> Floats:
    """What each of the task's robots must give, as [role, resource]."""
    if (extra := read_extra(TaskExtra, "murdoch", task)) is None:
        return need[None]
    named = [respelled(role, "resource", task.resources, task) for role in extra.roles]
    roles = matrix(named, mission.resources)
    if not covers(roles.sum(axis=0), need):
        raise InputError(f"task {task.id}: extra.murdoch.roles add up to less than it needs")
    return roles


def _failure_times(run: Run) -> Floats:
    extras = (read_extra(AgentExtra, "murdoch", agent) for agent in run.mission.agents)
    stated = [extra.fails_at if extra else math.inf for extra in extras]
    return np.minimum(stated, [run.failures.get(a.id, math.inf) for a in run.mission.agents])


class _Auctioneer:
    def __init__(self, run: Run, period: float, length: float) -> None:
        self.run, self.mission, self.period, self.length = run, run.mission, period, length
        self.timeline = Timeline(run)
        self.schedule = self.timeline.schedule
        tasks = zip(run.mission.tasks, self.timeline.needs, strict=True)
        self.roles = [_roles(run.mission, task, need) for task, need in tasks]
        # A robot that lacks this much can take none of the task's roles.
        self.least = np.array([roles.min(axis=0) for roles in self.roles])
        self.fails = _failure_times(run)
        self.subscribers = np.zeros(len(self.roles), dtype=np.intp)
        self.unsold: list[int] = []
        self.lapsed: set[int] = set()
        self.was_idle: Bools = np.zeros(len(self.fails), dtype=bool)
        self.messages = 0
        self.lapses: list[dict[str, str | float]] = []
        self.unsellable: list[Unassigned] = []

    def receive(self, t: int) -> None:
        roles, left = self.roles[t], self.schedule.left
        fits = len(roles) <= (self.mission.max_coalition_size or len(roles))
        if not (fits and all(covers(left, role).any() for role in roles)):
            reason = "no one robot covers it" if len(roles) == 1 else "its roles cannot be filled"
            self.unsellable.append(Unassigned(self.mission.tasks[t].id, reason))
        elif not self._auction(t):
            self.unsold.append(t)

    def announce_again(self) -> None:
        """Offer the unsold tasks if a robot has become idle. Only it can change the result."""
        idle = self._idle()
        freed, self.was_idle = np.flatnonzero(idle & ~self.was_idle), idle
        if not len(freed) or not self.unsold:
            return
        unsold = self.timeline.unexpired(np.array(self.unsold))
        hopeful = covers(self.schedule.left[freed].max(axis=0), self.least[unsold])
        if len(freed) <= 8 and hopeful.any():
            reach = np.isfinite(self.schedule.arrivals(unsold[hopeful], freed))
            able = covers(self.schedule.left[freed], self.least[unsold[hopeful], None])
            hopeful[hopeful] = (reach & able).any(axis=1)
        held, sold = np.zeros(len(unsold), dtype=bool), np.zeros(len(unsold), dtype=bool)
        for k in np.flatnonzero(hopeful):
            if not len(freed := freed[self._idle()[freed]]) or self.run.stop():
                break
            if covers(self.schedule.left[freed], self.least[unsold[k]]).any():
                held[k], sold[k] = True, self._auction(int(unsold[k]))
        self.messages += int(self.subscribers[unsold[~held]].sum())
        self.unsold = unsold[~sold].tolist()

    def _idle(self) -> Bools:
        return self.timeline.idle() & (self.timeline.now < self.fails)

    def _auction(self, t: int) -> bool:
        """Announce each role, take the bids and close. Say whether the task was awarded."""
        timeline, idle, winners = self.timeline, self._idle(), []
        for role in self.roles[t]:
            subscribed = covers(self.schedule.left, role) & (timeline.now < self.fails)
            self.subscribers[t] = np.count_nonzero(subscribed)
            bidders = np.flatnonzero(subscribed & idle)
            bidders = bidders[np.isfinite(timeline.arrivals(t, bidders))]
            self.messages += int(self.subscribers[t]) + 2 * len(bidders)
            if not len(bidders):
                return False
            winners.append(int(bidders[timeline.distances(t, bidders).argmin()]))
            idle[winners[-1]] = False
        if t in self.lapsed:  # Nobody could have set out for it sooner.
            self.schedule.free_at[winners] = timeline.now
        if coalition := timeline.earliest(t, winners, timeline.now, self.roles[t]):
            self._monitor(t, np.array(winners), coalition)
        return coalition is not None

    def _monitor(self, t: int, robots: Ints, coalition: Coalition) -> None:
        """Renew the contract until the task ends or one of its robots falls silent."""
        now, end, silent = self.timeline.now, coalition.span()[1], float(self.fails[robots].min())
        self.was_idle[robots] = False
        if silent >= end:
            self.messages += 2 * len(robots) * self._renewals(end - now)
            self.timeline.commit(coalition)
            return
        answered = math.floor((silent - now) / self.period + SLACK)
        lapse = now + answered * self.period + self.length
        failed = robots[self.fails[robots] < lapse]
        unanswered = self._renewals(self.length)
        self.messages += 2 * len(robots) * (answered + unanswered) - len(failed) * unanswered
        task, agents = coalition.task, self.mission.agents
        self.lapses += [{"task": task, "agent": agents[i].id, "time": lapse} for i in failed]
        self.lapsed.add(t)
        self.schedule.free_at[robots] = lapse
        self.timeline.wake(lapse, t)

    def _renewals(self, span: float) -> int:
        return max(0, math.ceil(span / self.period - SLACK) - 1)
