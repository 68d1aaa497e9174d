"""For brute force: every way to staff one task, and amounts that supply several at once."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise, product
from typing import NamedTuple

from teamform.core.checker import check
from teamform.core.model.features import SHORTCUTS, Feature
from teamform.core.model.mission import Agent, Mission, Task
from teamform.core.model.plan import Coalition, Member, Plan
from teamform.core.model.tolerance import exceeds

DUST = 1e-9


class Demand(NamedTuple):
    resource: str
    amount: float
    givers: tuple[str, ...]


class Staffing(NamedTuple):
    """A coalition with its slots filled, before its times and amounts are chosen."""

    task: Task
    roles: dict[str, str | None]
    demands: tuple[Demand, ...]
    cost: float


def has_shortcuts(mission: Mission) -> bool:
    """Whether joining a task can get an agent somewhere sooner than going straight there."""
    return not mission.features.isdisjoint(SHORTCUTS)


def shares(mission: Mission, resource: str) -> bool:
    """Whether what one task takes of a resource leaves less for the others."""
    return resource in mission.consumable if mission.timed else mission.overlap


def staffings_for(mission: Mission, task: Task) -> list[Staffing]:
    """The task's valid staffings, smallest first, without those that another dominates."""
    pooled = any(shares(mission, name) for name in task.resources)
    more_helps = pooled or bool(task.workload) or has_shortcuts(mission)
    allowed = [agent for agent in mission.agents if agent.id not in task.forbid]
    if mission.timed and task.end_position and not task.conveyed:
        trip = partial(mission.travel_time, origin=task.position, target=task.end_position)
        allowed = [agent for agent in allowed if not exceeds(trip(agent), task.duration)]
    if not (mission.networked or has_shortcuts(mission)):
        allowed = [agent for agent in allowed if agent.is_of_use(task)]
    bare = Task(task.id, 0, task.services, task.resources, task.together, task.apart)
    bare = bare._replace(assign=task.assign, manager=task.manager, attended=task.attended)
    alone = replace(
        mission, timed=False, tasks=(bare._replace(services={}) if task.workload else bare,)
    )
    staffings: list[Staffing] = []
    for size in range((mission.max_coalition_size or len(allowed)) + 1):
        for agents in combinations(allowed, size):
            for staffing in _variants(alone.tasks[0], agents):
                if not more_helps and any(_is_within(mission, old, staffing) for old in staffings):
                    continue
                if (members := supply(alone, [staffing])) is None:
                    continue
                if check(alone, Plan((Coalition(task.id, members[0]),))).valid:
                    staffings.append(staffing._replace(task=task))
                    if not (pooled or mission.overlap):
                        break  # Who fills which slot matters to no other task.
    if mission.overlap and mission.features.isdisjoint({Feature.SERVICES, Feature.COSTS}):
        # Nothing is lost by a further member, so only the largest staffings count.
        return [a for a in staffings if not any(a.roles.keys() < b.roles.keys() for b in staffings)]
    return staffings


def _is_within(mission: Mission, small: Staffing, large: Staffing) -> bool:
    if mission.overlap:
        return small.roles.items() <= large.roles.items()
    return small.roles.keys() <= large.roles.keys()


def _variants(task: Task, agents: Sequence[Agent]) -> Iterator[Staffing]:
    nobody = dict.fromkeys(agent.id for agent in agents)
    cost = sum(agent.cost for agent in agents)
    for slots in _slottings(list(task.services.items()), agents):
        for demands in dict.fromkeys(_demands(task, agents)):
            yield Staffing(task, nobody | slots, demands, cost)


def _slottings(slots: list[tuple[str, int]], agents: Sequence[Agent]) -> Iterator[dict[str, str]]:
    if not slots:
        yield {}
        return
    (service, count), *rest = slots
    for chosen in combinations([a.id for a in agents if service in a.services], count):
        for others in _slottings(rest, [a for a in agents if a.id not in chosen]):
            yield dict.fromkeys(chosen, service) | others


def _demands(task: Task, agents: Sequence[Agent]) -> Iterator[tuple[Demand, ...]]:
    """For each choice of who gives a `together` group, and of what each gives of an `apart` one."""
    clashes = [
        [{(agent.id, other) for other in held if other != kept} for kept in held]
        for agent in agents
        for group in task.apart
        if (held := [name for name in group if name in agent.resources])
    ]
    for choice, owners in product(product(*clashes), product(agents, repeat=len(task.together))):
        banned = set().union(*choice)
        demands = []
        for name, need in task.resources.items():
            pools = {(a.id,) for a, g in zip(owners, task.together, strict=True) if name in g}
            for pool in sorted(pools) or [tuple(a.id for a in agents if name in a.resources)]:
                demands.append(
                    Demand(name, need, tuple(a for a in pool if (a, name) not in banned))
                )
        yield tuple(demands)


def supply(mission: Mission, staffings: Sequence[Staffing]) -> list[tuple[Member, ...]] | None:
    """Each staffing's members, with amounts that meet every demand, or None if no amounts do."""
    contributions: list[dict[str, dict[str, float]]] = [
        {name: {} for name in t.roles} for t in staffings
    ]
    claimed: Counter[tuple[str, str]] = Counter()
    for name, service in (role for staffing in staffings for role in staffing.roles.items()):
        claimed.update({(name, r): x for r, x in mission.claims.get(service or "", {}).items()})
    contests: dict[tuple[str, int | None], list[tuple[int, Demand]]] = {}
    for k, staffing in enumerate(staffings):
        for demand in staffing.demands:
            scope = None if shares(mission, demand.resource) else k
            contests.setdefault((demand.resource, scope), []).append((k, demand))
    for (resource, _), rivals in contests.items():
        spare = {
            name: mission.agent(name).resources.get(resource, 0.0) - claimed[name, resource]
            for _, demand in rivals
            for name in demand.givers
        }
        if (flows := _flows([demand for _, demand in rivals], spare)) is None:
            return None
        for (k, _), flow in zip(rivals, flows, strict=True):
            for name, amount in flow.items():
                if amount > DUST:
                    contributions[k][name][resource] = amount
    return [
        tuple(Member(name, service, given[name]) for name, service in staffing.roles.items())
        for staffing, given in zip(staffings, contributions, strict=True)
    ]


def _flows(demands: list[Demand], spare: dict[str, float]) -> list[dict[str, float]] | None:
    """A flow from givers to demands that meets them all, by shortest augmenting paths."""
    flows = [dict.fromkeys(demand.givers, 0.0) for demand in demands]
    for d, demand in enumerate(demands):
        short = demand.amount
        while short > DUST:
            if (path := _path(d, flows, spare)) is None:
                return None
            # Each later demand on the path hands back the giver of the step before.
            handed = [(later, name) for (_, name), (later, _) in pairwise(path)]
            amount = min(short, spare[path[-1][1]], *(flows[k][name] for k, name in handed))
            for k, name in path:
                flows[k][name] += amount
            for k, name in handed:
                flows[k][name] -= amount
            spare[path[-1][1]] -= amount
            short -= amount
    return flows


def _path(
    first: int, flows: list[dict[str, float]], spare: dict[str, float]
) -> list[tuple[int, str]] | None:
    queue: deque[tuple[int, list[tuple[int, str]]]] = deque([(first, [])])
    seen = {first}
    while queue:
        d, path = queue.popleft()
        for name in flows[d]:
            if spare[name] > DUST:
                return [*path, (d, name)]
            for other, flow in enumerate(flows):
                if other not in seen and flow.get(name, 0.0) > DUST:
                    seen.add(other)
                    queue.append((other, [*path, (d, name)]))
    return None
