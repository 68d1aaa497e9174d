"""What annealing lowers for each objective, how insertion prices it, and how hot it starts."""

from typing import NamedTuple

from teamform.plugins.optimizers.lns.heuristics import Scales

_NEUTRAL = {
    "keeps_count": 0.0,  # Whether the number of tasks done comes before the energy.
    "utility_weight": 0.0,
    "task_weight": 0.0,
    "cost_weight": 0.0,
    "makespan_weight": 0.0,
    "finish_weight": 0.0,
    "load_weight": 0.0,
    "load_price": 0.0,
    "push_price": 0.0,
    "overrun_price": 0.0,
    "time_price": 0.0,
    "margin": 0.0,  # How far from the present makespan insertion aims, and may stray.
    "duration_share": 1.0,  # How much of a task's duration counts in a member's load.
}


class Energy(NamedTuple):
    settings: dict[str, float]
    hot: float
    cold: float
    cooling: float = 3e5  # Work for each pair of tasks. With more, cooling again pays better.
    styles: tuple[dict[str, float], ...] = (
        {},
    )  # Further settings, which the workers take in turn.


def energy_of(objective: str, scales: Scales, replanning: bool) -> Energy:
    """Temperatures are in a unit that is typical of the objective: one task's worth, or time."""
    if objective == "makespan":
        settings, unit, hot, cold = _makespan(scales), scales.time, 0.2, 0.01
    elif objective == "cost":
        unit, hot, cold = scales.cost, 0.5, 0.02
        settings = _packing(scales, 0.1 * unit) | {"cost_weight": 1, "keeps_count": 1}
    elif objective == "tasks":
        unit, hot, cold = 1.0, 0.3, 0.01
        settings = _packing(scales, unit) | {"task_weight": 1}
    else:
        unit, hot, cold = scales.utility, 0.3, 0.01
        settings = _packing(scales, unit) | {"utility_weight": 1, "cost_weight": 1, "time_price": 1}
    change = 0.02 * unit * replanning
    changes = {"change_weight": change, "change_price": 5 * change}
    energy = Energy(_NEUTRAL | settings | changes, hot * unit, cold * unit)
    return _without_travel(energy) if objective == "makespan" and not scales.trip else energy


def _without_travel(energy: Energy) -> Energy:
    """Pure schedules have wide plateaus, which many short and varied searches cross best."""
    return energy._replace(
        settings=energy.settings | {"finish_weight": 0.3},
        cold=3 * energy.cold,
        cooling=1e5,
        styles=({"duration_share": 0.03}, {"duration_share": 1, "push_price": 0.15}),
    )


def _packing(scales: Scales, worth: float) -> dict[str, float]:
    """Among plans that do as much, the one that ties up less of the team has room to do more."""
    load = 0.3 * worth / (scales.members * scales.time)
    return {"load_weight": load, "load_price": load, "push_price": 0.2 * load}


def _makespan(scales: Scales) -> dict[str, float]:
    """Most moves leave the makespan as it is, so the agents' typical finish shows the way."""
    return {
        "keeps_count": 1,
        "makespan_weight": 1,
        "finish_weight": 1,
        "load_price": 1,
        "push_price": 0.5,
        "overrun_price": 1,
        "margin": 0.5 * scales.time,
        "duration_share": 0.3,
    }
