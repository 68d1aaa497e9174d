"""Organisation-based coalition formation, after Abdallah and Lesser (2004).

Agents are the leaves of a tree of managers, given by `reports_to`. Tasks enter at the root in
order. A manager knows only each child's total free resources, and asks one child after another
until its need is met. It learns whom to ask by Q-learning, over episodes that replay the task
list, and so comes to save an agent for a later task.

Guarantee: coalitions are valid. They need not be minimal, and there is no bound on utility.

Cost: O(nodes x branching x r) a task, in each episode.

Departures: a table of quantised states replaces the paper's neural networks. Agents that report to
nobody are grouped in order, four to a manager, and so are the reports of a manager with over 32.
A manager that is an agent is also one of its own leaves. If the trained policy earns less than the
untrained one, as it may after few episodes, the untrained one's plan is returned. A coalition that
passes the mission's size limit is released, and earns nothing.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from teamform.core.api import Mission, Outcome, Run
from teamform.core.parts import SLACK, Inventory

BRANCHING, WIDEST, TALLEST = 4, 32, 32
LEVELS = 8  # Amounts in a state are quantised to this many levels above zero.
EPISODES, TRAINING_ASKS = 500, 50_000  # Default training ends at whichever comes first.
MESSAGES_PER_ASK = 3  # The request, the reply with new totals, and the commitment.


def solve(
    run: Run,
    *,
    episodes: int | None,
    learning_rate: float,
    discount: float,
    exploration: float,
    ask_cost: float,
) -> Outcome:
    inventory = Inventory(run.mission)
    organisation = _Organisation(run, inventory, discount, ask_cost)
    untrained = organisation.play()
    if episodes is None:
        asks = untrained.asks + len(run.mission.tasks) // 4 + len(run.mission.agents) // 4
        episodes = int(run.effort * min(EPISODES, TRAINING_ASKS / max(1, asks)))
    trained_for = training_asks = 0
    while trained_for < episodes and not run.stop():
        training_asks += organisation.play(exploration, learning_rate).asks
        trained_for += 1
    final = organisation.play() if trained_for else untrained
    notes = []
    if final.utility < untrained.utility:
        final = untrained
        notes.append("Training found no better policy, so this is the untrained one's plan.")
    if not any(agent.reports_to for agent in run.mission.agents):
        notes.append("No agent has `reports_to`, so they were grouped four to a manager.")
    for t, recruits in final.teams.items():
        inventory.commit(t, sorted(recruits))
    details = {"episodes": trained_for, "training_messages": MESSAGES_PER_ASK * training_asks}
    return Outcome(inventory.plan(), MESSAGES_PER_ASK * final.asks, tuple(notes), details)


class _Unit:
    """A manager with the units under it, or one agent."""

    def __init__(self, totals: list[float], children: list["_Unit"], agent: int = -1) -> None:
        self.initial = self.free = totals
        self.children, self.agent = children, agent
        self.height: int = 1 + max((child.height for child in children), default=0)
        self.scale = [LEVELS / total if total else 0.0 for total in totals]
        self.values: dict[tuple[object, ...], list[float]] = {}  # Q, by state and then child.
        self.seen: list[tuple[int, ...]] = []  # Its children's free totals, quantised.
        self.last: _Decision | None = None  # It waits for the value of the next one.

    @classmethod
    def over(cls, children: list["_Unit"], widest: int) -> "_Unit":
        """A manager of the units, through new ones if they are more than `widest`."""
        while len(children) > widest:
            firsts = range(0, len(children), BRANCHING)
            children = [cls.over(children[k : k + BRANCHING], BRANCHING) for k in firsts]
        return cls(_total(children), children)

    def levels(self, amounts: list[float]) -> tuple[int, ...]:
        return tuple([math.ceil(x * k - SLACK) for x, k in zip(amounts, self.scale, strict=True)])


def _total(units: list[_Unit]) -> list[float]:
    return [sum(amounts) for amounts in zip(*[unit.free for unit in units], strict=True)]


def _tree(mission: Mission, holdings: list[list[float]]) -> _Unit:
    reports: dict[str | None, list[int]] = {}
    for i, agent in enumerate(mission.agents):
        reports.setdefault(agent.reports_to, []).append(i)
    order = list(reports.get(None, ()))
    for i in order:
        order += reports.get(mission.agents[i].id, ())
    units = [_Unit(own, [], i) for i, own in enumerate(holdings)]
    roots = list(reports.get(None, ()))
    for i in reversed(order):
        below = reports.get(mission.agents[i].id, ())
        roots += [j for j in below if units[j].height >= TALLEST]  # Keeps the recursion shallow.
        if kept := [j for j in below if units[j].height < TALLEST]:
            units[i] = _Unit.over([units[j] for j in sorted([i, *kept])], WIDEST)
    tops = [units[i] for i in roots]
    return tops[0] if len(tops) == 1 and tops[0].children else _Unit.over(tops, BRANCHING)


class _Decision(NamedTuple):
    values: list[float]
    child: int
    reward: float


@dataclass
class _Episode:
    exploration: float
    learning_rate: float
    utility: float = 0.0
    asks: int = 0
    teams: dict[int, list[int]] = field(default_factory=dict)
    asked: list[tuple[_Unit, list[float]]] = field(default_factory=list)  # With what was free.


class _Organisation:
    def __init__(self, run: Run, inventory: Inventory, discount: float, ask_cost: float) -> None:
        self.run, self.discount = run, discount
        self.holdings = (inventory.left * (inventory.left > SLACK)).tolist()
        self.needs = inventory.needs.tolist()
        self.limit = run.mission.max_coalition_size or math.inf
        self.root = _tree(run.mission, self.holdings)
        self.top_utility = max((task.utility for task in run.mission.tasks), default=0) or 1.0
        self.ask_cost = ask_cost * self.top_utility

    def play(self, exploration: float = 0.0, learning_rate: float = 0.0) -> _Episode:
        """Meet the tasks in order, and then free the agents again."""
        episode = _Episode(exploration, learning_rate)
        if not self.holdings:
            return episode
        for t, task in enumerate(self.run.mission.tasks):
            need = self.needs[t]
            if all(x <= free + SLACK for x, free in zip(need, self.root.free, strict=True)):
                if self.run.stop():
                    break
                recruits: list[int] = []
                first = len(episode.asked)
                met = self._recruit(self.root, need, task.utility, recruits, episode)
                if met and len(recruits) <= self.limit:
                    episode.teams[t] = recruits
                    episode.utility += task.utility
                else:
                    self._release(episode.asked[first:])
        for unit, _ in episode.asked:
            self._learn(unit, 0.0, learning_rate)
            unit.free, unit.seen = unit.initial, []
        return episode

    def _recruit(
        self, unit: _Unit, need: list[float], utility: float, recruits: list[int], episode: _Episode
    ) -> bool:
        """Add agents from under the unit to `recruits`, and say whether they met the need."""
        episode.asked.append((unit, unit.free))
        if not unit.children:
            recruits.append(unit.agent)
            unit.free = [0.0] * len(need)
            return True
        unit.seen = unit.seen or [unit.levels(child.free) for child in unit.children]
        size, worth = sum(need), math.ceil(LEVELS * utility / self.top_utility)
        while max(need, default=0.0) > SLACK:
            helps = [sum(map(min, child.free, need)) for child in unit.children]
            if not (able := [k for k, help_ in enumerate(helps) if help_ > 0]):
                return False
            state = (unit.levels(need), worth, *unit.seen)
            values = unit.values.setdefault(state, [0.0] * len(helps))
            k = max(able, key=lambda k: (values[k], helps[k]))
            self._learn(unit, values[k], episode.learning_rate)
            if episode.exploration and (roll := self.run.rng.random()) < episode.exploration:
                k = able[int(roll / episode.exploration * len(able))]

            child, first = unit.children[k], len(recruits)
            part = list(map(min, child.free, need))
            self._recruit(child, part, utility * helps[k] / size, recruits, episode)
            episode.asks += 1
            if len(recruits) == first:
                return False
            for i in recruits[first:]:
                rest = zip(need, self.holdings[i], strict=True)
                need = [x - own if x - own > SLACK else 0.0 for x, own in rest]
            unit.seen[k], unit.free = unit.levels(child.free), _total(unit.children)
            unit.last = _Decision(values, k, (0.0 if any(need) else utility) - self.ask_cost)
        return True

    def _release(self, asked: list[tuple[_Unit, list[float]]]) -> None:
        """Undo a task's asks, and take back the reward of those that completed it."""
        for unit, free in reversed(asked):
            unit.free, unit.seen = free, []
            unit.last = unit.last and unit.last._replace(reward=-self.ask_cost)

    def _learn(self, unit: _Unit, future: float, rate: float) -> None:
        """Update the manager's last decision, now that the value of its next one is known."""
        if unit.last:
            values, k, reward = unit.last
            values[k] += rate * (reward + self.discount * future - values[k])
            unit.last = None
