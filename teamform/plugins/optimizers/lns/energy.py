"""What annealing lowers for one level, how insertion prices that, and how hot it starts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from teamform.core.api import Term
from teamform.core.parts import Floats
from teamform.plugins.optimizers.lns.common.records import SETTINGS
from teamform.plugins.optimizers.lns.common.terms import BUSYNESS, CHANGES, FINISHES, LOAD, SPREAD
from teamform.plugins.optimizers.lns.heuristics import Scales
from teamform.plugins.optimizers.lns.problem import Problem

PRICES = [name for name in SETTINGS.names or () if name.endswith("_price")]
DRIFT = 0.02  # What a change costs before the tie-break, as a share of a typical move's effect.


class Energy(NamedTuple):
    weights: Floats  # Of `State.terms`.
    settings: dict[str, float]
    hot: float
    cold: float
    cooling: float = 3e5  # Work for each pair of tasks. With more, cooling again pays better.
    meetings: Sequence[float] = ()  # When, in a cooling, all workers go on from the best plan.
    styles: Sequence[dict[str, float]] = ({},)  # Further settings, which workers take in turn.


class Guide(NamedTuple):
    """How the search improves one term that has a weight of 1."""

    unit: float  # What one task typically adds to it.
    hot: float  # In that unit.
    cold: float
    weights: dict[int, float]
    prices: dict[str, float]
    packing: float = 0.0  # The worth, in that unit, of the room that a typical task takes.


def _guides(scales: Scales) -> dict[Term, Guide]:
    trip, stops = scales.trip or scales.time, scales.stops
    finishes = 1.0 if scales.trip else 0.3
    return {
        Term.UTILITY: Guide(
            scales.utility, 0.3, 0.01, {}, {"cost_price": 1, "decay_price": 1}, 0.3
        ),
        Term.TASKS: Guide(1.0, 0.3, 0.01, {}, {}, 0.3),
        Term.COST: Guide(scales.cost, 0.5, 0.02, {}, {"cost_price": 1}, 0.03),
        Term.MAKESPAN: Guide(
            scales.time,
            0.2,
            0.01 if scales.trip else 0.03,
            {FINISHES: finishes},
            {"load_price": 1, "push_price": 0.5, "overrun_price": 1},
        ),
        Term.DISTANCE: Guide(trip / scales.pace, 0.5, 0.01, {}, {"distance_price": 1}),
        Term.TRAVEL_TIME: Guide(trip, 0.5, 0.01, {}, {"travel_price": 1}),
        Term.AGENTS: Guide(
            1 / stops, 0.3, 0.02, {SPREAD: 2 / math.sqrt(stops)}, {"agent_price": 1}, 0.5
        ),
        Term.BUSIEST: Guide(
            scales.time, 0.2, 0.01, {BUSYNESS: 1}, {"travel_price": 1, "busy_price": 1}
        ),
        Term.WAIT: Guide(
            scales.time * stops / scales.tasks,
            0.2,
            0.01,
            {},
            {"wait_price": 1 / scales.tasks, "push_price": 0.4 * stops / scales.tasks},
        ),
    }


def energy_of(problem: Problem, scales: Scales, depth: int) -> Energy:
    """For the row of `Problem.levels` at that depth, while the rows before it are held."""
    mission = problem.mission
    *held, level = [*mission.objective.levels, mission.tie_break][:depth]
    guides = [(weight, _guides(scales)[term]) for term, weight in level.weights.items()]
    weights, prices = -problem.levels[depth], dict.fromkeys(PRICES, 0.0)
    for weight, guide in guides:
        for term, share in guide.weights.items():
            weights[term] += weight * share
        for name, price in guide.prices.items():
            prices[name] += weight * price
    if level.is_additive or level.term:
        # Among plans that do as much, the one that ties up less of the team has room to do more.
        room = sum(weight * guide.unit * guide.packing for weight, guide in guides)
        weights[LOAD] = load = room / (scales.members * scales.time)
        prices["load_price"] += load
        prices["push_price"] += 0.2 * load
    change = -problem.levels[-1, CHANGES]
    if change and depth < len(problem.levels) - 1:
        weights[CHANGES] = DRIFT * sum(weight * guide.unit for weight, guide in guides)
        prices["change_price"] = 5 * weights[CHANGES]
    else:
        prices["change_price"] = 2 * change
    keeps_count = any(earlier.sign > 0 for earlier in held) and level.sign < 0
    paces = bool(level.weight(Term.MAKESPAN) or level.weight(Term.BUSIEST))
    settings = prices | {
        "depth": depth,
        "keeps_count": keeps_count,
        "keeps_makespan": any(earlier.term is Term.MAKESPAN for earlier in held),
        "skipping": 0.0 if keeps_count else 0.04 if level.is_additive else 0.4,
        "margin": 0.5 * scales.time if paces else 0.0,
        "duration_share": 0.3 if paces else 1.0,
        "levelling": 0.5 if paces and level.weight(Term.WAIT) else 0.0,
        "pace": scales.pace,
        "sharpness": 1,
    }
    hot = sum(weight * guide.unit * guide.hot for weight, guide in guides) or change / 2
    cold = min((weight * guide.unit * guide.cold for weight, guide in guides), default=change / 10)
    energy = Energy(weights, settings, hot, cold)
    if level.term is Term.MAKESPAN and not scales.trip:
        # Pure schedules have wide plateaus, which many short and varied searches cross best.
        push = 0.3 * prices["push_price"]
        styles = ({"duration_share": 0.03}, {"duration_share": 1.0, "push_price": push})
        return energy._replace(cooling=1e5, styles=styles)
    return energy
