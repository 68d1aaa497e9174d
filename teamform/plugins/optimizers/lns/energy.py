"""What annealing lowers for each objective, how insertion prices it, and how hot it starts."""

from typing import NamedTuple

from teamform.plugins.optimizers.lns.appraisal import Scales
from teamform.plugins.optimizers.lns.tune import P

_WEIGHTS = (
    "utility_weight task_weight cost_weight makespan_weight finish_weight load_weight load_price"
    " push_price overrun_price time_price haste goal_margin horizon_margin keeps_count"
)


class Energy(NamedTuple):
    settings: dict[str, float]
    hot: float
    cold: float


def energy_of(objective: str, scales: Scales, replanning: bool) -> Energy:
    if objective == "makespan":
        settings, unit, hot, cold = _makespan(scales), scales.time, P["m_hot"], P["m_cold"]
    elif objective == "cost":
        unit, hot, cold = scales.cost, 0.5, 0.02
        settings = _packing(scales, 0.1 * unit) | {"cost_weight": 1, "keeps_count": 1}
    elif objective == "tasks":
        unit, hot, cold = 1.0, P["u_hot"], P["u_cold"]
        settings = _packing(scales, unit) | {"task_weight": 1}
    else:
        unit, hot, cold = scales.utility, P["u_hot"], P["u_cold"]
        settings = _packing(scales, unit) | {"utility_weight": 1, "cost_weight": 1, "time_price": 1}
    change = 0.02 * unit * replanning
    base = dict.fromkeys(_WEIGHTS.split(), 0.0) | {
        "change_weight": change,
        "change_price": 5 * change,
    }
    base |= {k: P[k] for k in "x0 x1 x2 x3 x4 x5 x6 x7 noise skipping removals additions".split()}
    return Energy(base | settings, hot * unit, cold * unit)


def _packing(scales: Scales, worth: float) -> dict[str, float]:
    """Among plans that do as much, the one that ties up less of the team has room to do more."""
    load = P["u_load"] * worth / (scales.members * scales.time)
    return {
        "load_weight": load,
        "load_price": load,
        "push_price": P["u_push"] * load,
        "haste": P["u_haste"] * load,
    }


def _makespan(scales: Scales) -> dict[str, float]:
    """Most moves leave the makespan as it is, so the agents' typical finish shows the way."""
    return {
        "keeps_count": 1,
        "makespan_weight": 1,
        "finish_weight": P["m_finish"],
        "load_weight": P["m_load"],
        "load_price": 1,
        "push_price": P["m_push"],
        "overrun_price": P["m_over"],
        "goal_margin": P["m_goal"] * scales.time,
        "horizon_margin": P["m_horizon"] * scales.time,
        "haste": P["m_haste"],
        "x0": P["m_x0"],
    }
