"""How coalitions are searched on each kind of level. The figures were measured, and not derived."""

from teamform.plugins.optimizers.lns.common.terms import LOAD
from teamform.plugins.optimizers.lns.energy import Energy, energy_of
from teamform.plugins.optimizers.lns.heuristics import Scales
from teamform.plugins.optimizers.lns.problem import Problem


def energy(problem: Problem, scales: Scales, depth: int) -> Energy:
    found, removals = energy_of(problem, scales, depth), 5.5
    settings, hot, cold = found.settings, found.hot, found.cold
    if settings["margin"] and scales.trip:
        # Members mostly wait for each other, so a delay to one matters only near the makespan.
        settings["push_price"] *= 0.15
        settings["overrun_price"] *= 2.5
        settings["margin"] *= 0.35
        settings["levelling"] *= 0.4
        # Moves here are too slow to spend time on the cold that a lightly weighed term asks for.
        hot, cold, removals = 0.6 * hot, max(cold, 0.03 * hot), 4.0
    elif scales.trip and not settings["keeps_count"]:
        settings["push_price"] *= 3
        found.weights[LOAD] *= 0.6
        cold, removals = 3 * cold, 4.5
    settings["removals"] = removals
    return found._replace(hot=hot, cold=cold, meetings=(0.5, 0.75))
