"""Which moves the search makes. A mission's features decide, and only that kernel is compiled."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from teamform.core.api import Feature, Mission, Plan, Task, Term
from teamform.core.parts import Arrays, Feasibility, clock
from teamform.plugins.optimizers.lns.energy import Energy
from teamform.plugins.optimizers.lns.heuristics import Scales
from teamform.plugins.optimizers.lns.problem import Problem
from teamform.plugins.optimizers.lns.worker import Worker


class Neighbourhood(NamedTuple):
    suits: Callable[[Problem, int], bool]  # Given the row of `Problem.levels` that is in hand.
    module: str  # It has `workers`, and `energy`.

    @property
    def _code(self) -> Any:
        with clock.paused():
            return import_module(self.module, __package__)

    def workers(self, problem: Problem, seeds: list[int], given: Plan) -> list[Worker]:
        return self._code.workers(problem, seeds, given)

    def energy(self, problem: Problem, scales: Scales, depth: int) -> Energy:
        return self._code.energy(problem, scales, depth)


ROUTING = frozenset(
    {
        Feature.TIMED,
        Feature.SERVICES,
        Feature.RESOURCES,
        Feature.CONSUMABLES,
        Feature.PLACEMENT,
        Feature.SIZE_LIMIT,
        Feature.FORBID,
        Feature.TRAVEL,
        Feature.TRAVEL_TABLES,
        Feature.CLOSED_TRIPS,
        Feature.DELIVERIES,
        Feature.WINDOWS,
        Feature.SHIFTS,
        Feature.COSTS,
        Feature.REQUIRED,
        Feature.ASSIGN,
    }
)


PROJECT = frozenset(
    {
        Feature.TIMED,
        Feature.SERVICES,
        Feature.PREREQUISITES,
        Feature.MILESTONES,
        Feature.COSTS,
        Feature.REQUIRED,
    }
)
SHOP = PROJECT | {Feature.WINDOWS, Feature.SHIFTS}
MAX_TABU = 10_000_000  # Cells in a shop's table of pairs.
MAX_COUNT, MAX_SERVICES, MAX_KINDS = 2**15, 12, 64  # Of a project.


def _is_routing(mission: Mission) -> bool:
    """Whether each task is one agent's stop at one place, so that routes never meet."""

    def is_stop(task: Task) -> bool:
        alone = task.slots == 1 or (mission.max_coalition_size == 1 and not task.needs_nothing)
        helped = len(task.assign) > 1 or task.apart or task.slots > 1
        return bool(task.position and alone and not helped)

    if not (mission.agents and mission.timed and mission.features <= ROUTING):
        return False
    return all(map(is_stop, mission.tasks)) and not _needs_help(mission)


def _needs_help(mission: Mission) -> bool:
    """Whether a second member may be wanted: to bring resources, or to ride along."""
    if mission.max_coalition_size == 1:
        return False
    if any(task.conveyed for task in mission.tasks):
        return True
    arrays, assigned = mission.derived(Arrays), (t for t in mission.tasks if t.assign)
    if not all(mission.agent(task.assign[0]).can_work(task) for task in assigned):
        return True
    # For each service, the most of each resource that an agent with it has.
    most = [arrays.holdings[offers].max(axis=0, initial=0.0) for offers in arrays.offers.T]
    return bool((arrays.needs > arrays.slots @ np.array(most)).any())


def _is_schedule(problem: Problem, depth: int, features: frozenset[Feature]) -> bool:
    """Whether every task will be done in any order, and the level in hand is then the makespan."""
    mission, objective = problem.mission, problem.mission.objective
    if problem.replanning or not mission.services or not mission.features <= features:
        return False
    limits = np.concatenate([problem.tasks["deadline"], problem.agents["until"]])
    is_measure = depth == 2 and objective.counts_first and objective.measure.term is Term.MAKESPAN
    doable = np.isfinite(mission.derived(Feasibility).earliest_end).all()
    return bool(is_measure and doable and np.isinf(limits).all())


def _is_shop(problem: Problem, depth: int) -> bool:
    small = len(problem.tasks) * (len(problem.tasks) + len(problem.agents)) <= MAX_TABU
    return small and problem.tasks["slots"].max() <= 1 and _is_schedule(problem, depth, SHOP)


def _is_project(problem: Problem, depth: int) -> bool:
    mission = problem.mission
    if not _is_schedule(problem, depth, PROJECT) or len(mission.agents) >= MAX_COUNT:
        return False
    # A profile does not see a task that takes no time, though its members must be free for it.
    lasting = all(task.duration for task in mission.tasks if task.slots)
    return (
        lasting
        and len(mission.services) <= MAX_SERVICES
        and len(mission.service_types) <= MAX_KINDS
    )


NEIGHBOURHOODS = (
    Neighbourhood(lambda problem, _: problem.mission.derived(_is_routing), ".routing.worker"),
    Neighbourhood(_is_shop, ".shop.worker"),
    Neighbourhood(_is_project, ".projects.worker"),
    Neighbourhood(lambda problem, _: True, ".coalitions.worker"),
)


def neighbourhood_for(problem: Problem, depth: int) -> Neighbourhood:
    return next(found for found in NEIGHBOURHOODS if found.suits(problem, depth))
