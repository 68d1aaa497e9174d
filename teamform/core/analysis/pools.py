"""What tasks compete for: groups of agents, and stocks of a resource.

No valid plan takes more from a pool than it has, so each gives a bound and a redundant constraint.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from teamform.core.instance.arrays import Arrays, Bools, Floats, matrix
from teamform.core.instance.sites import NOWHERE, Sites
from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission
from teamform.core.model.tolerance import TOLERANCE

# Where agents offer several services, every set of up to this many services makes a pool.
MAX_COMBINED = 6
# Tables with an entry for each pair of tasks, or each task and agent, are not made past this size.
MAX_PAIRS = 3_000_000


class Pool(NamedTuple):
    demand: Floats  # The least that each task takes.
    supply: Floats  # What each agent puts in.
    whole: bool  # It counts agents, and not amounts.
    renewable: bool  # What a task takes comes back when it ends.


def pools(arrays: Arrays) -> Iterator[Pool]:
    mission = arrays.mission
    works = arrays.of_tasks("workload") > 0
    slots = arrays.slots * ~works[:, None]
    for services in _service_sets(arrays):
        # A workload needs one agent, from a pool that has all those eligible for it.
        inside = works & arrays.slots.any(axis=1) & ~arrays.slots[:, ~services].any(axis=1)
        demand = slots[:, services].sum(axis=1) + inside
        yield _of_agents(mission, demand, np.asarray(arrays.offers[:, services].any(axis=1)))

    claims = matrix([mission.claims.get(name, {}) for name in mission.services], mission.resources)
    taken = arrays.needs + slots @ claims
    members = np.maximum(slots.sum(axis=1), works)
    for r, name in enumerate(mission.resources):
        held = arrays.holdings[:, r]
        renewable = mission.timed and name not in mission.consumable
        # Those that give to a workload may join it at its last instant.
        yield Pool(taken[:, r] * ~(works & renewable), held, whole=False, renewable=renewable)
        if not mission.overlap:
            givers = fewest_givers(held, arrays.needs[:, r]) * ~works
            members = np.maximum(members, givers)
            yield _of_agents(mission, givers, held > 0)
    if not mission.overlap and (mission.resources or works.any()):
        yield _of_agents(mission, members, np.ones(len(mission.agents), dtype=bool))


def _of_agents(mission: Mission, demand: Floats, agents: Bools) -> Pool:
    return Pool(demand.astype(float), agents.astype(float), whole=True, renewable=mission.timed)


def _service_sets(arrays: Arrays) -> Iterator[Bools]:
    """Sets of the services that take a whole agent, for Hall's condition."""
    mission = arrays.mission
    whole = np.array([name not in mission.claims for name in mission.services], dtype=bool)
    columns = np.flatnonzero(whole)
    if len(columns) <= MAX_COMBINED and any(len(kind) > 1 for kind in mission.service_types):
        for subset in range(1, 1 << len(columns)):
            chosen = np.zeros_like(whole)
            chosen[columns] = subset >> np.arange(len(columns)) & 1
            yield chosen
        return
    for column in columns:
        yield np.arange(len(whole)) == column
    if len(columns) > 1:
        yield whole


def fewest_givers(held: Floats, needs: Floats) -> Floats:
    """How many of the largest holders it takes to meet each need."""
    sums = np.cumsum([0.0, *np.sort(held)[::-1]])
    return np.searchsorted(sums, needs - TOLERANCE).astype(float)


class Approaches(NamedTuple):
    """The least that any member's last leg to each task takes, while it does nothing else."""

    time: Floats
    distance: Floats


def approaches(mission: Mission) -> Approaches:
    sites = mission.derived(Sites)
    placed = np.flatnonzero(sites.task_end != NOWHERE)
    origins = np.concatenate([sites.task_end[placed], np.unique(sites.agent_start)])
    size = len(origins) * len(mission.tasks) * len(sites.tables)
    least = np.full((2, len(mission.tasks)), np.inf)
    if Feature.TRAVEL in mission.features and not mission.overlap and size <= MAX_PAIRS:
        for kind in np.unique(sites.agent_class):
            fastest = int(np.argmax(sites.speed * (sites.agent_class == kind)))
            legs = sites.distance(fastest, origins[:, None], sites.task_start)
            legs[np.arange(len(placed)), placed] = np.inf
            least = np.minimum(least, legs.min(axis=0) / [[sites.speed[fastest]], [1.0]])
    return Approaches(*np.where(least < np.inf, least, 0.0))
