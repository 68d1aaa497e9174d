"""A14, the simultaneous descending auction, after Service, Sen & Adams (2014).

All unsold agents share one price, which falls round by round. A task buys a whole team as soon as
it can afford one, and sales are final. With coalitions running, one auction keeps them and another
reopens those that may be preempted; the second is adopted only if it earns strictly more.

Guarantee: at least (optimum - n x decrement)/(k+1) for n agents without costs and tasks of up to k
slots, if all may be preempted. No agent is moved unless utility rises.
Cost: a matching for each task, since the rounds in which nobody can buy are skipped.
Departures: a task pays its members' costs besides the price. The rule for preemption is ours.
"""

import heapq
import math
from collections.abc import Mapping
from itertools import chain

from teamform.core.api import Outcome, Run
from teamform.core.parts import Allocation, Roles, by_utility, running_coalitions
from teamform.plugins.service_model.limits import default_step

MOST_ROUNDS = 1e15  # A finer decrement would be lost in rounding.


def solve(run: Run, *, decrement: float | None) -> Outcome:
    mission, running = run.mission, running_coalitions(run)
    top = max((task.utility for task in mission.tasks), default=0.0)
    decrement = max(decrement or default_step(mission), top / MOST_ROUNDS) or 1.0
    fixed = {task: team for task, team in running.items() if not mission.tasks[task].preemptible}

    best = _Auction(run, decrement, kept=running, running=running)
    messages = best.messages
    if len(fixed) < len(running):
        reopened = _Auction(run, decrement, kept=fixed, running=running)
        messages += reopened.messages
        if reopened.allocation.utility() > best.allocation.utility() + 1e-9:
            best = reopened
    preempted = [
        task for task, team in running.items() if best.allocation.coalitions.get(task) != team
    ]
    messages += sum(1 + len(running[task]) for task in preempted)
    details = {
        "rounds": best.rounds,
        "prices": best.prices,
        "preempted": [mission.tasks[task].id for task in preempted],
    }
    return Outcome(best.allocation.plan(), messages, details=details)


class _Auction:
    """One auction of the agents outside the `kept` teams. Prices are counted in decrements."""

    def __init__(
        self, run: Run, decrement: float, kept: Mapping[int, Roles], running: Mapping[int, Roles]
    ) -> None:
        self.run, self.tasks, self.decrement = run, run.mission.tasks, decrement
        self.running = running
        # Idle agents go first, then those whose task is worth least.
        reluctance = [-1.0] * len(run.mission.agents)
        for task, team in running.items():
            for agent in team:
                reluctance[agent] = self.tasks[task].utility
        self.allocation = Allocation(run, reluctance)
        for task, team in kept.items():
            self.allocation.commit(task, team)
        self.prices: dict[str, float] = {}
        self.messages = self.rounds = 0
        self._sell([task for task in by_utility(run.mission) if task not in kept])

    def _sell(self, bidders: list[int]) -> None:
        if not bidders:
            return
        opening = closing = self._level(self.tasks[bidders[0]].utility)
        clock = [(-self._limit(task, {}), turn, task) for turn, task in enumerate(bidders)]
        heapq.heapify(clock)
        bought = {}
        while clock and not self.run.stop():
            due, turn, task = heapq.heappop(clock)
            team = self._bundle(task)
            if team is None or (limit := self._limit(task, team)) < 0:
                continue
            if limit < -due:  # Its members' costs make it wait for a lower price.
                heapq.heappush(clock, (-limit, turn, task))
                continue
            bought[task] = closing = -due
            self._buy(task, team, closing)
        if len(bought) < len(bidders) and any(self.allocation.offers):
            closing = 0
        self.rounds = opening - closing + 1
        for task in bidders:
            notices = opening - bought.get(task, closing) + 1
            self.messages += notices * len(self.tasks[task].services)

    def _bundle(self, task: int) -> Roles | None:
        allocation, own = self.allocation, self.running.get(task)
        if own is None:
            return allocation.staff(task)
        if all(allocation.offers[agent] for agent in own):
            return own
        return allocation.staff(task, dict.fromkeys(chain(own, allocation.pool(task))))

    def _buy(self, task: int, team: Roles, level: int) -> None:
        listings = sum(len(self.allocation.offers[agent]) for agent in team)
        self.messages += 2 * len(self.tasks[task].services) + len(team) + listings
        self.prices[self.tasks[task].id] = level * self.decrement
        self.allocation.commit(task, team)

    def _limit(self, task: int, team: Roles) -> int:
        """The highest price at which the task can afford the team."""
        budget = self.tasks[task].utility - self.allocation.cost(team)
        return self._level(budget / self.tasks[task].slots)

    def _level(self, price: float) -> int:
        return math.floor(max(-1.0, price / self.decrement + 1e-9))
