"""What a plan scores, and which of two scores is better."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, Self

from frozendict import frozendict


class Term(StrEnum):
    """The fields of a `Score` that an objective can weigh."""

    UTILITY = "utility"
    TASKS = "tasks"
    COST = "cost"
    MAKESPAN = "makespan"
    DISTANCE = "distance"
    TRAVEL_TIME = "travel_time"
    AGENTS = "agents"
    BUSIEST = "busiest"
    WAIT = "wait"

    @property
    def sign(self) -> int:
        """1 if more is better, and -1 if less is."""
        return 1 if self in (Term.UTILITY, Term.TASKS) else -1

    @property
    def needs_time(self) -> bool:
        return self not in (Term.UTILITY, Term.TASKS, Term.COST, Term.AGENTS)


# What a better plan does, to follow "No plan".
_BETTER = {
    Term.UTILITY: "earns more utility",
    Term.TASKS: "does more tasks",
    Term.COST: "costs less",
    Term.MAKESPAN: "finishes sooner",
    Term.DISTANCE: "travels less far",
    Term.TRAVEL_TIME: "spends less time travelling",
    Term.AGENTS: "uses fewer agents",
    Term.BUSIEST: "asks less of its busiest agent",
    Term.WAIT: "keeps tasks waiting less",
}


@dataclass(frozen=True)
class Score:
    utility: float = 0.0  # Net of the members' costs.
    tasks: int = 0
    cost: float = 0.0
    makespan: float = 0.0
    required: int = 0  # How many required tasks are done.
    distance: float = 0.0
    travel_time: float = 0.0
    agents: int = 0
    busiest: float = 0.0  # The most time that one agent spends travelling and working.
    wait: float = 0.0  # The mean time from a task's release to its start.

    def value(self, objective: str) -> float:
        """Its value on the objective's measure."""
        return Objective(objective).measure.value(self)

    def key(self, objective: str) -> tuple[float, ...]:
        """Orders scores from worst to best on the stated levels, with required tasks first."""
        return self.required, *(level.gain(self) for level in Objective(objective).levels)


class Level(NamedTuple):
    """A weighted sum of terms. It is maximised if any of them is, and then the others subtract."""

    weights: Mapping[Term, float]

    @classmethod
    def of(cls, stated: str | Mapping[Any, float]) -> Self:
        weights = {stated: 1.0} if isinstance(stated, str) else stated
        return cls(frozendict({Term(name): weight for name, weight in weights.items()}))

    @property
    def sign(self) -> int:
        return max((term.sign for term in self.weights), default=-1)

    @property
    def term(self) -> Term | None:
        """The one term that it is, if it is no sum and has no weight."""
        return next(iter(self.weights)) if list(self.weights.values()) == [1] else None

    @property
    def is_additive(self) -> bool:
        """Whether each coalition adds its own part, whatever else is planned."""
        return self.weights.keys() <= {Term.UTILITY, Term.TASKS, Term.COST}

    def weight(self, term: Term) -> float:
        return self.weights.get(term, 0.0)

    def value(self, score: Score) -> float:
        if self.term:
            return getattr(score, self.term)
        return self.sign * sum(w * t.sign * getattr(score, t) for t, w in self.weights.items())

    def gain(self, score: Score) -> float:
        """More is better. Differences within the tolerance are rounded away."""
        return round(self.sign * self.value(score), 6)

    def looser(self, *bounds: float) -> float:
        return max(bounds) if self.sign > 0 else min(bounds)

    def tighter(self, *bounds: float) -> float:
        return min(bounds) if self.sign > 0 else max(bounds)

    @property
    def name(self) -> str:
        """As in `utility - 0.5 distance`."""
        text = ""
        for term, weight in sorted(self.weights.items(), key=lambda item: -item[0].sign):
            if text:
                text += " + " if term.sign == self.sign else " - "
            text += term if weight == 1 else f"{weight:g} {term}"
        return text

    @property
    def better(self) -> str:
        """What a better plan does, to follow "No plan"."""
        if self.term:
            return _BETTER[self.term]
        return f"has {'more' if self.sign > 0 else 'less'} {self.name}"

    def to_data(self) -> str | dict[str, float]:
        return self.term.value if self.term else {t.value: w for t, w in self.weights.items()}


COUNT = Level.of(Term.TASKS)
Stated = str | Sequence[str | Mapping[str, float]]


class Objective(str):
    """Levels, the most important first. As text it is its name, such as `makespan`.

    Make one from a term, or from a list of terms and of weighted terms.
    """

    levels: tuple[Level, ...]
    stated: tuple[Level, ...]  # Without the count of tasks that is put first by default.

    def __new__(cls, stated: Stated) -> Self:
        if isinstance(stated, cls):
            return stated
        levels = tuple(map(Level.of, [stated] if isinstance(stated, str) else stated))
        self = super().__new__(cls, ", then ".join(level.name for level in levels))
        self.stated = levels
        self.levels = levels if any(level.sign > 0 for level in levels) else (COUNT, *levels)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Objective, (self.to_data(),)

    def to_data(self) -> str | list[str | dict[str, float]]:
        levels = [level.to_data() for level in self.stated]
        return levels[0] if len(levels) == 1 and isinstance(levels[0], str) else levels

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(term for level in self.levels for term in level.weights))

    @property
    def needs_time(self) -> bool:
        return any(term.needs_time for term in self.terms)

    @property
    def counts_first(self) -> bool:
        """Whether the number of tasks done comes before all else."""
        return self.levels[0] == COUNT

    @property
    def depth(self) -> int:
        """Which level is the measure."""
        return 1 if self.counts_first and len(self.levels) > 1 else 0

    @property
    def measure(self) -> Level:
        """The level that bounds and gaps speak of: the first, unless that only counts tasks."""
        return self.levels[self.depth]

    @property
    def preset(self) -> Term:
        """The one of utility, tasks, cost and makespan that it is most like."""
        for term in (Term.UTILITY, Term.TASKS, Term.COST):
            if self.measure.weight(term):
                return term
        return Term.MAKESPAN if self.needs_time else Term.COST

    @property
    def proof(self) -> str:
        """What it means for a plan to be optimal."""
        return "No plan " + ", or matches that and ".join(level.better for level in self.levels)

    def gap(self, value: float, bound: float, opening: float) -> float:
        """Between two values of the measure, as a share of the larger. Time counts from opening."""
        if math.isinf(bound):
            return 1.0
        zero = -self.measure.sign * self.measure.weight(Term.MAKESPAN) * opening
        return min(1.0, abs(bound - value) / (max(abs(bound - zero), abs(value - zero)) or 1.0))

    def share(self, score: Score, best: Score) -> float:
        """The part of the best score that one has: 0 if it is behind before the measure."""
        before = 1 + self.depth
        if score.key(self)[:before] < best.key(self)[:before]:
            return 0.0
        if self.measure.gain(score) >= self.measure.gain(best):
            return 1.0
        smaller, larger = sorted((score.value(self), best.value(self)))
        return max(0.0, smaller) / larger if larger > 0 else 0.0


def tie_break(agents: int) -> Level:
    """The level after the stated ones: finish early, travel little, and share the work.

    It is a time. Long queues at a few agents make tasks wait, so the wait shares the work out.
    """
    return Level.of({Term.MAKESPAN: 1.0, Term.TRAVEL_TIME: 0.15 / max(1, agents), Term.WAIT: 0.15})
