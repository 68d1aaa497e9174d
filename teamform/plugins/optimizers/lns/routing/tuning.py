"""How plain routing searches on each kind of level. The figures were measured, and not derived."""

from typing import NamedTuple

from teamform.core.api import Feature, Term
from teamform.plugins.optimizers.lns.common import terms
from teamform.plugins.optimizers.lns.energy import Energy, energy_of
from teamform.plugins.optimizers.lns.heuristics import Scales
from teamform.plugins.optimizers.lns.problem import Problem


class Tuning(NamedTuple):
    hot: float  # Times the level's own temperatures.
    cold: float
    removals: int
    longest: int
    nearest: int
    exchanges: int
    additions: int = 48
    load: float = 1.0  # Times the level's own weight of the load.


# By whether the level is about which tasks are done, and whether tasks have windows.
TUNINGS = {
    (False, False): Tuning(1.0, 1.0, removals=10, longest=10, nearest=6, exchanges=20),
    (False, True): Tuning(0.7, 1.0, removals=12, longest=15, nearest=10, exchanges=4),
    (True, False): Tuning(3.0, 3.0, removals=8, longest=10, nearest=6, exchanges=15, load=0.5),
    # Between windows, time that is saved is mostly spent waiting, so the load says little.
    (True, True): Tuning(4.0, 20.0, 5, longest=6, nearest=5, exchanges=2, additions=24, load=0.05),
}


def energy(problem: Problem, scales: Scales, depth: int) -> Energy:
    found, mission = energy_of(problem, scales, depth), problem.mission
    level = [*mission.objective.levels, mission.tie_break][depth - 1]
    tuning = TUNINGS[level.sign > 0, Feature.WINDOWS in mission.features]
    weights, settings = found.weights, found.settings | tuning._asdict()
    hot, cold = found.hot * settings.pop("hot"), found.cold * settings.pop("cold")
    weights[terms.LOAD] *= settings.pop("load")
    if settings["margin"]:  # Under a sharp power mean, all the long routes feel a maximum at once.
        weights[[terms.MAKESPAN, terms.BUSIEST]] *= 0.03
        settings |= {"sharpness": 4, "overrun_price": 0.3 * settings["overrun_price"]}
        hot, cold = 3 * hot, 1.5 * cold
    per_time = weights[[terms.TRAVEL_TIME, terms.LOAD]].sum()
    per_time += weights[[terms.FINISHES, terms.BUSYNESS]].sum() / len(problem.agents)
    only_distance = level.term is Term.DISTANCE and settings["keeps_count"]
    settings |= {
        "walks": problem.replanning or problem.levels[: depth + 1, terms.WAIT].any(),
        "cutoff": 1.0 if only_distance else 0.0,
        "reach_per_energy": 1 / max(weights[terms.DISTANCE] + scales.pace * per_time, 1e-9),
    }
    return found._replace(settings=settings, hot=hot, cold=cold, meetings=(0.4, 0.6, 0.8))
