"""A plan's terms, its standing on the levels, and its energy."""

import math
from typing import Any

from numpy.typing import NDArray

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.common.basics import uniform

# The places in `terms`. The first are those of `Term`, in its order.
UTILITY, TASKS, COST, MAKESPAN, DISTANCE, TRAVEL_TIME, AGENTS, BUSIEST, WAIT = range(9)
REQUIRED, CHANGES = 9, 10
# Smooth stand-ins, which show the way where most moves leave the true term as it is.
FINISHES = 11  # For the makespan: a power mean of the agents' finishes.
BUSYNESS = 12  # For the busiest agent: the same, of their busy times.
SPREAD = 13  # For the agents used: the sum of the square roots of their numbers of visits.
LOAD = 14  # For the tasks that fit: the time that is taken, weighed by each agent's value.
TERMS = 15


@inlined
def _weighed(s: Any, weights: NDArray[Any]) -> float:
    total = 0.0
    for k in range(TERMS):
        total += weights[k] * s.terms[k]
    return total


@step
def compare(one: NDArray[Any], other: NDArray[Any], depth: int) -> int:
    """1 if one standing is the better on its first levels, -1 if it is the worse, and else 0."""
    for level in range(depth):
        if abs(one[level] - other[level]) > 1e-7 + 1e-13 * abs(one[level]):
            return 1 if one[level] > other[level] else -1
    return 0


@inlined
def remember(s: Any, standing: NDArray[Any]) -> None:
    for level in range(len(standing)):
        standing[level] = s.standing[level]


@step
def is_on_target(s: Any) -> bool:
    """Whether the level that is being improved is as good as it can be."""
    return compare(s.best, s.target, s.settings.depth + 1) >= 0


@inlined
def weigh(s: Any) -> float:
    """Fill in the standing from the terms. Returns the energy, which annealing lowers."""
    for level in range(len(s.levels)):
        s.standing[level] = _weighed(s, s.levels[level])
    return _weighed(s, s.weights)


@inlined
def draw_allowance(s: Any) -> float:
    """By how much the next move may raise the energy."""
    return -s.settings.temperature * math.log(1 - uniform(s))


@inlined
def to_power(s: Any, value: float) -> float:
    """For a power mean, which is the nearer to a maximum the sharper it is."""
    for _ in range(s.settings.sharpness):
        value *= value
    return value


@inlined
def power_mean(s: Any, total: float, count: int) -> float:
    mean = max(0.0, total) / max(1, count)
    for _ in range(s.settings.sharpness):
        mean = math.sqrt(mean)
    return mean
