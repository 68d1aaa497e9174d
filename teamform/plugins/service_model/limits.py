"""Which missions the algorithms decline, and what they promise of the others."""

import math
from collections.abc import Mapping
from typing import Any

from teamform.core.api import OPTIONAL, Feature, Level, Mission, Term

Settings = Mapping[str, Any]

ONE_INSTANT = frozenset(
    {Feature.UNTIMED, Feature.SERVICES, Feature.SIZE_LIMIT, Feature.FORBID, Feature.COSTS}
)
SHARED_INSTANT = ONE_INSTANT | {
    Feature.OVERLAP,
    Feature.CLAIMS,
    Feature.PREREQUISITES,
    Feature.MILESTONES,
}
SMALLEST_TABLE = 2_000  # A smaller table takes as long, in calls, as one of this many cells.
SWEEPS_PER_CELL = 15  # One task sweeps its table once for each slot and type that can fill it.
OFFERS_PER_TASK = 4  # On a timed mission, a task is offered several times.


def too_many_agents(mission: Mission, settings: Settings) -> str | None:
    agents = sum(count for services, count in mission.service_types.items() if services)
    if agents > settings["max_agents"]:
        return f"exponential beyond {settings['max_agents']} agents (max_agents)"
    if _too_many_cells(mission, 2**agents, settings["max_cells"]):
        return f"too many tasks for a table over the subsets of {agents} agents (max_cells)"
    return None


def too_many_types(mission: Mission, settings: Settings) -> str | None:
    types = [(services, count) for services, count in mission.service_types.items() if services]
    if fits_table(mission, types, settings["max_cells"]):
        return None
    return (
        f"its table for {len(types):,} types of agent and {len(mission.tasks):,} tasks "
        f"is past {settings['max_cells']:,} cells (max_cells)"
    )


def fits_table(mission: Mission, types: list[tuple[frozenset[str], int]], limit: float) -> bool:
    """Whether a table over counts of these types is small enough to keep, and to sweep."""
    if len(types) > math.log2(limit) or _too_many_cells(mission, 1, limit):
        return False
    demand = mission.demand
    cells = math.prod(1 + min(count, sum(demand[s] for s in offers)) for offers, count in types)
    sweeps = 0
    for service, slots in demand.items():
        axes = sum(service in offers for offers, _ in types)
        sweeps += axes * slots if axes > 1 else min(slots, len(mission.tasks))
    sweeps_per_task = sweeps / (len(mission.tasks) or 1)
    return not _too_many_cells(mission, cells * max(1, sweeps_per_task / SWEEPS_PER_CELL), limit)


def _too_many_cells(mission: Mission, per_task: float, limit: float) -> bool:
    tasks = len(mission.tasks) * (OFFERS_PER_TASK if mission.timed else 1)
    return tasks * max(per_task, SMALLEST_TABLE) > limit


def too_many_rows(mission: Mission, settings: Settings) -> str | None:
    tasks = len(mission.tasks)
    agents = max(1, len(mission.agents))
    rows = tasks * (agents * tasks if mission.timed else max(agents, tasks))
    if rows <= settings["max_rows"]:
        return None
    return (
        f"its integer programme has up to {rows:,} rows, past {settings['max_rows']:,} (max_rows)"
    )


def claims_outlast_offers(mission: Mission, _: Settings) -> str | None:
    """The dispatcher cannot see actions' claims, so it would forget them between its offers."""
    contested = "comutar" in mission.extra or (mission.overlap and "comutar" in mission.extras)
    if contested and mission.features - OPTIONAL - SHARED_INSTANT:
        return "keeps its actions' claims only on untimed service missions without `assign`"
    return None


def matching_floor(mission: Mission, optimum: float) -> float | None:
    return optimum / (_most_slots(mission) + 1) if _is_plain(mission, costs=False) else None


def auction_floor(mission: Mission, optimum: float) -> float | None:
    return matching_floor(mission, optimum - len(mission.agents) * default_step(mission))


def half_floor(mission: Mission, optimum: float) -> float | None:
    return optimum / 2 if _is_plain(mission, costs=True) else None


def exact_floor(mission: Mission, optimum: float) -> float | None:
    exact = _is_plain(mission, costs=True) and Feature.FORBID not in mission.features
    return optimum if exact else None


def default_step(mission: Mission) -> float:
    """A tenth of the least that any task can pay for each slot."""
    budgets = (task.utility / task.slots for task in mission.tasks if task.utility and task.slots)
    return min(budgets, default=0.0) / 10


def _most_slots(mission: Mission) -> int:
    return max((task.slots for task in mission.tasks), default=0)


def _is_plain(mission: Mission, *, costs: bool) -> bool:
    allowed = ONE_INSTANT if costs else ONE_INSTANT - {Feature.COSTS}
    return mission.objective.levels == (Level.of(Term.UTILITY),) and mission.features <= allowed
