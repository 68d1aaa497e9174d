"""A3, RACHNA, after Vig & Adams (2006).

Tasks bid for agents, with their utility as the budget. A task wins the cheapest team that it can
afford, by raising its members' salaries, and a task that loses a member is dissolved and bids
again. Running coalitions start as winners, and those that may not be preempted are off the
market. An agent's `extra: {rachna: {salary: 3}}` carries its salary over from an earlier run.

Guarantee: none on utility. With n agents, m tasks and a top utility of U, there are at most
m + nU/increment wins.
Cost: a matching for each bid.
Departures: an agent's price includes its cost. The default increment is a tenth of the least
utility for one slot. Where that could mean a long bidding war, each bidder's increment is a share
of its own budget instead, and a closing round hires the agents that such steps have priced out.
"""

import heapq
from bisect import bisect_left, insort
from collections.abc import Iterable

from teamform.core.api import Outcome, Run
from teamform.core.parts import (
    Allocation,
    Amount,
    Roles,
    Section,
    by_utility,
    read_extra,
    running_coalitions,
)
from teamform.plugins.service_model.limits import default_step
from teamform.plugins.service_model.matching import assign_greedily

FINE_WINS = 20_000
MOST_RAISES, FEWEST_RAISES = 10, 3  # How many default increments make up a budget.
SLOT_BIDS = 200_000  # The default length of a bidding war, in slots that are bid for.
BIDS_PER_RAISE = 10  # Allowed to each task for each increment in its budget.


class Employment(Section):
    salary: Amount = 0.0


def solve(run: Run, *, increment: float | None, max_bids: int | None) -> Outcome:
    tasks, increment = run.mission.tasks, increment or _fine_increment(run)
    slots = sum(min(task.slots, len(run.mission.agents)) for task in tasks) or 1
    affordable = run.effort * SLOT_BIDS / slots / BIDS_PER_RAISE
    raises = max(FEWEST_RAISES, min(MOST_RAISES, int(affordable)))
    market = _Market(run, [increment or task.utility / task.slots / raises for task in tasks])
    settled = market.trade(max_bids or len(tasks) * (FEWEST_RAISES + SLOT_BIDS // slots))
    allocation = market.allocation
    for task, team in market.teams.items():
        allocation.commit(task, team)
    if increment is None or not settled:
        market.close()
    notes = () if settled else ("the bidding was cut short, by max_bids or the time limit",)
    salaries = {a.id: x for a, x in zip(run.mission.agents, market.salary, strict=True) if x}
    details = {"rounds": market.rounds, "wins": market.wins, "salaries": salaries}
    return Outcome(allocation.plan(), market.messages, notes, details)


def _fine_increment(run: Run) -> float | None:
    """The usual increment, unless it allows too many wins, or some task has no budget for it."""
    step, budgets = default_step(run.mission), [task.utility for task in run.mission.tasks]
    salaries = len(run.mission.agents) * max(budgets, default=0.0)
    return step if all(budgets) and 0 < salaries <= step * run.effort * FINE_WINS else None


class _Market:
    def __init__(self, run: Run, increments: list[float]) -> None:
        self.run, self.tasks, self.increments = run, run.mission.tasks, increments
        self.allocation = allocation = Allocation(run)
        carried = (read_extra(Employment, "rachna", agent) for agent in run.mission.agents)
        self.salary = [employment.salary if employment else 0.0 for employment in carried]
        self.teams: dict[int, Roles] = {}
        self.employer: dict[int, int] = {}  # Each agent's latest, even if that was dissolved.
        self.former: dict[int, Roles] = {}  # Each task's latest team.
        self.employed = [False] * len(self.salary)
        self.messages = self.wins = self.rounds = 0
        for task, team in running_coalitions(run).items():
            if self.tasks[task].preemptible:
                self.teams[task] = self.former[task] = team
                for agent in team:
                    self.employer[agent], self.employed[agent] = task, True
            else:
                allocation.commit(task, team)
        # Each service agent's list of its agents, cheapest first.
        self.lists: dict[str, list[tuple[float, bool, int]]] = {s: [] for s in run.mission.services}
        self.listed = [[self.lists[s] for s in own if s in self.lists] for own in allocation.offers]
        for entry in sorted(map(self._entry, range(len(self.salary)))):
            for entries in self.listed[entry[2]]:
                entries.append(entry)

    def trade(self, max_bids: int) -> bool:
        """Hold rounds until one has no win, and say whether it came to that."""
        order = [t for t in by_utility(self.run.mission) if t not in self.allocation.coalitions]
        turn = {task: k for k, task in enumerate(order)}
        waiting = [(1, turn[task]) for task in order if task not in self.teams]
        priced_out, self.rounds = [], 1
        stop = self.run.stop.share(0.8)  # The rest is for the closing round.
        for _ in range(max_bids):
            if not waiting or stop():
                break
            now, k = heapq.heappop(waiting)
            self.messages += 2 * len(self.tasks[order[k]].services)
            if team := self._bid(order[k]):
                self.rounds = now + 1
                for loser in self._award(order[k], team):
                    heapq.heappush(waiting, (now + (turn[loser] < k), turn[loser]))
            else:
                priced_out.append((now, self.tasks[order[k]]))
        # Prices never fall, so these tasks' later queries need counting but no answers.
        self.messages += sum(2 * len(t.services) * (self.rounds - since) for since, t in priced_out)
        return not waiting

    def close(self) -> None:
        """Let the tasks without a team recruit idle agents, whatever salaries those last had."""
        staffed = len(self.allocation.coalitions)
        assign_greedily(self.allocation)
        for task, team in list(self.allocation.coalitions.items())[staffed:]:
            self.messages += 3 * len(self.tasks[task].services) + 2 * len(team)

    def _bid(self, task: int) -> Roles | None:
        """The task's cheapest team, if it can afford that."""
        if not self.increments[task] or not self.allocation.may_staff(task):
            return None
        costs, employed = self.allocation.costs, self.employed
        prices = {agent: self._offer(task, agent) + costs[agent] for agent in self._quoted(task)}
        team = self.allocation.staff(task, sorted(prices, key=lambda i: (prices[i], employed[i])))
        budget = self.tasks[task].utility * (1 + 1e-12)  # Sums of increments are rounded.
        return team if team and sum(prices[agent] for agent in team) <= budget else None

    def _quoted(self, task: int) -> Iterable[int]:
        if not self.allocation.is_open_to_all(task):
            return self.run.pool(task)
        needed, k = self.tasks[task].services, self.tasks[task].slots
        cheapest = {entry[2] for service in needed for entry in self.lists[service][:k]}
        return sorted(cheapest.union(self.former.get(task, ())))

    def _offer(self, task: int, agent: int) -> float:
        """The salary that wins the agent: its latest employer need not raise it."""
        loyal = self.employer.get(agent) == task
        return self.salary[agent] + (0.0 if loyal else self.increments[task])

    def _award(self, task: int, team: Roles) -> set[int]:
        """Hire the team, and return the tasks that are dissolved for it."""
        losers = {self.employer[agent] for agent in team if self.employed[agent]}
        released = [i for loser in losers for i in self.teams.pop(loser) if i not in team]
        for agent in released:
            self._relist(agent, self.salary[agent], employed=False)
        for agent in team:
            self._relist(agent, self._offer(task, agent), employed=True)
            self.employer[agent] = task
            self.messages += 2 + len(self.listed[agent])
        self.teams[task] = self.former[task] = team
        self.wins += 1
        self.messages += len(self.tasks[task].services) + len(losers) + len(released)
        return losers

    def _entry(self, agent: int) -> tuple[float, bool, int]:
        return self.salary[agent] + self.allocation.costs[agent], self.employed[agent], agent

    def _relist(self, agent: int, salary: float, *, employed: bool) -> None:
        old = self._entry(agent)
        self.salary[agent], self.employed[agent] = salary, employed
        new = self._entry(agent)
        for entries in self.listed[agent]:
            del entries[bisect_left(entries, old)]
            insort(entries, new)
