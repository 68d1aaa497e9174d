"""What guides the search: the rough worth of capabilities, agents and tasks, and typical scales."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from teamform.core.api import Plan, Term
from teamform.core.parts import Floats, Ints, Sites
from teamform.plugins.optimizers.lns.common.records import NONE
from teamform.plugins.optimizers.lns.problem import Problem


class Scales(NamedTuple):
    """What is typical of the mission, so that the search behaves alike in any units."""

    pace: float  # Time per unit of distance.
    time: float  # A task's duration and the trip to it. Without time, 1.
    members: float  # The total value of a coalition's members. An average agent's is 1.
    utility: float
    cost: float  # Of one member.
    trip: float  # The time between neighbouring tasks.
    tasks: int
    stops: float  # Of one agent.


def fill_heuristics(problem: Problem) -> Scales:
    """Fill in the capabilities' prices, the agents' values, and the tasks' size and priority."""
    mission, tasks, agents, needs = problem.mission, problem.tasks, problem.agents, problem.needs
    pace = _typical(agents["pace"])
    trip = pace * _trip(problem)
    lengths = tasks["duration"] + tasks["workload"] / _typical(agents["rate"]) + trip
    time = _typical(lengths)
    lengths = lengths + 0.1 * time
    owners = np.repeat(np.arange(len(tasks)), tasks["needs_end"] - tasks["needs"])
    amounts = np.where(needs["amount"] > 0, needs["amount"], 1.0)

    prices = _prices(problem, amounts * lengths[owners])
    first = problem.anyone + 1
    values = (problem.offers @ prices[:first])[agents["kind"]] + problem.holdings @ prices[first:]
    unit = _typical(values)
    agents["value"] = values / unit + 0.02
    problem.capabilities["price"] = prices = prices / unit + 1e-12
    tasks["size"] = np.bincount(owners, amounts * prices[needs["capability"]], len(tasks)) + 1e-9

    level = next(level for level in mission.objective.levels if level.sign > 0)
    worth = level.weight(Term.UTILITY) * tasks["utility"] + level.weight(Term.TASKS)
    priority = worth / (tasks["size"] + 0.02 * _typical(tasks["size"])) / lengths
    priority = priority / _typical(priority) + 1e-6
    backward = mission.topological_order[::-1]
    tasks["priority"] = inherit(priority, backward, mission.successors, max)
    tasks["urgent"] = inherit(tasks["required"], backward, mission.successors, max)
    members = max(_typical(tasks["size"]), _typical(tasks["slots"]))
    utility, cost = _middling(tasks["utility"]), _typical(agents["cost"])
    stops = max(1.0, len(tasks) * _typical(tasks["slots"]) / max(1, len(agents)))
    return Scales(pace, time, members, utility, cost, trip, len(tasks), stops)


def inherit(
    values: Floats,
    order: Sequence[int],
    relatives: Sequence[Sequence[int]],
    extreme: Callable[..., float],
) -> Floats:
    """Each task's extreme value among itself and its relatives' own. `order` has those first."""
    result = values.tolist()
    for t in order:
        if relatives[t]:
            result[t] = extreme(result[t], *(result[other] for other in relatives[t]))
    return np.array(result, dtype=float)


def ranked(problem: Problem, *keys: Floats) -> Ints:
    """The tasks by rising keys, each of which is lowered so that prerequisites come first."""
    mission = problem.mission
    backward = mission.topological_order[::-1]
    lowered = [inherit(key, backward, mission.successors, min) for key in keys]
    return np.lexsort([np.argsort(mission.topological_order), *lowered[::-1]])


def priority_order(problem: Problem, plan: Plan, seed: int) -> Ints:
    """The tasks as a plan starts them. Its undone ones follow, those with most work after first."""
    mission, durations = problem.mission, problem.tasks["duration"]
    tails = (durations * np.random.default_rng(abs(seed)).uniform(1, 1.2, len(durations))).tolist()
    for t in reversed(mission.topological_order):
        tails[t] += max((tails[later] for later in mission.successors[t]), default=0.0)
    spans = np.full((len(tails), 2), np.inf)
    for coalition in plan.coalitions:
        spans[mission.task_index[coalition.task]] = coalition.span()
    return ranked(problem, *spans.T, -np.array(tails))


def _typical(values: Floats) -> float:
    positive = values[values > 0]
    return float(positive.mean()) if len(positive) else 1.0


def _middling(values: Floats) -> float:
    """The mean, in which no value counts for more than a few times the median."""
    positive = values[values > 0]
    return _typical(np.minimum(values, 4 * np.median(positive))) if len(positive) else 1.0


def _trip(problem: Problem) -> float:
    """The distance between neighbouring tasks, if they were spread evenly over a plane."""
    sites = problem.tasks["site"][problem.tasks["site"] != NONE]
    if not problem.mission.timed or not len(sites):
        return 0.0
    spread = math.hypot(*(problem.points[axis][sites].std() for axis in "xyz"))
    some = sites[:: 1 + len(sites) // 50]
    if len(tabled := some[some < problem.tables.shape[1]]):
        distances = problem.mission.derived(Sites).tables[:, tabled][:, :, tabled]
        if len(distances := distances[np.isfinite(distances) & (distances > 0)]):
            spread = 0.8 * float(np.median(distances))  # As between points on a square.
    stops = max(1.0, len(sites) / max(1, len(problem.agents)))
    return spread / math.sqrt(stops)


def _prices(problem: Problem, demands: Floats) -> Floats:
    """A capability is dear when much is asked of few: its price for a unit."""
    capabilities = problem.capabilities
    holders = capabilities["holders_end"] - capabilities["holders"]
    supply = np.concatenate([holders[: problem.anyone + 1], problem.holdings.sum(axis=0)])
    demand = np.bincount(problem.needs["capability"], demands, len(capabilities))
    supply = np.where(supply > 0, supply, np.inf)
    tightness = demand / supply
    return tightness / _typical(tightness) * holders / supply
