"""Allocating agents to the slots of many tasks, at one instant.

allocation = Allocation(run)
for task in by_utility(run.mission):
    allocation.assign(task)
return Outcome(allocation.plan())
"""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Sequence
from itertools import islice

from teamform.core.contract import Run
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Plan
from teamform.core.scheduling.matching import Offers, Roles, members_of, staff, within_limit


def by_utility(mission: Mission) -> list[int]:
    """The tasks' indices, the most valuable first, and in the mission's order among equals."""
    return sorted(range(len(mission.tasks)), key=lambda t: -mission.tasks[t].utility)


def running_coalitions(run: Run) -> dict[int, Roles]:
    """The coalitions at work now, by their task's index."""
    mission, running = run.mission, {}
    offers = [agent.services for agent in mission.agents] if run.running else []
    for coalition in run.running:
        task = mission.task_index[coalition.task]
        needed = mission.tasks[task].services
        roles = {mission.agent_index[m.agent]: m.service for m in coalition.members if m.service}
        if Counter(roles.values()) != Counter(needed):  # It gives resources that stand for slots.
            agents = [mission.agent_index[name] for name in coalition.agents]
            roles = staff(needed, agents, offers) or {}
        if roles:
            running[task] = roles
    return running


class Allocation:
    """The coalitions of one instant, and what each agent can still offer.

    Agents are taken in order of `reluctance`, then of cost, then as `run.pool` lists them. It
    keeps `forbid` and the mission's size limit.
    """

    def __init__(self, run: Run, reluctance: Sequence[float] | None = None) -> None:
        self.run, self.mission = run, run.mission
        self.offers: list[Offers] = [agent.services for agent in run.mission.agents]
        self.costs = [agent.cost for agent in run.mission.agents]
        self.coalitions: dict[int, Roles] = {}
        self._rank = list(zip(reluctance or [0.0] * len(self.costs), self.costs, strict=True))
        # Unlike a dict, an OrderedDict finds its first key at once however many were deleted.
        self._free: dict[str, OrderedDict[int, None]] = {
            service: OrderedDict() for service in run.mission.services
        }
        for agent in sorted(range(len(self.costs)), key=self._rank.__getitem__):
            for service in self.offers[agent]:
                if service in self._free:
                    self._free[service][agent] = None

    def supply(self, service: str) -> int:
        """How many free agents offer the service."""
        return len(self._free[service])

    def may_staff(self, task: int) -> bool:
        """A quick test that every task with a coalition passes."""
        needed = self.mission.tasks[task].services
        enough = all(len(self._free[service]) >= count for service, count in needed.items())
        return enough and within_limit(self.mission, sum(needed.values()))

    def is_open_to_all(self, task: int) -> bool:
        """Whether the task's pool is every agent, in the mission's order."""
        return self.run.arrivals is None and not self.mission.tasks[task].forbid

    def pool(self, task: int) -> list[int]:
        """The free agents that could be chosen for the task, in order of preference."""
        if self.is_open_to_all(task):
            # With k slots in all, nobody behind the first k of a service can be chosen.
            needed, k = self.mission.tasks[task].services, self.mission.tasks[task].slots
            agents = sorted({agent for name in needed for agent in islice(self._free[name], k)})
        else:
            agents = list(filter(self.offers.__getitem__, self.run.pool(task)))
        return sorted(agents, key=self._rank.__getitem__)

    def staff(self, task: int, pool: Iterable[int] | None = None) -> Roles | None:
        """A coalition of free agents for the task, from its own pool unless another is given."""
        if not self.may_staff(task):
            return None
        pool = self.pool(task) if pool is None else pool
        return staff(self.mission.tasks[task].services, pool, self.offers)

    def cost(self, agents: Iterable[int]) -> float:
        return sum(map(self.costs.__getitem__, agents))

    def assign(self, task: int) -> Roles | None:
        """Commit the task's preferred coalition, if it has one that costs no more than it earns."""
        coalition = self.staff(task)
        if coalition is None or self.cost(coalition) > self.mission.tasks[task].utility:
            return None
        self.commit(task, coalition)
        return coalition

    def commit(self, task: int, coalition: Roles) -> None:
        self.coalitions[task] = coalition
        for agent in coalition:
            self.restrict(agent, ())

    def restrict(self, agent: int, offers: Offers) -> None:
        """Leave the agent only these of its services."""
        for service in self.offers[agent]:
            if service in self._free and service not in offers:
                self._free[service].pop(agent, None)
        self.offers[agent] = offers

    def utility(self) -> float:
        """What the coalitions earn, net of costs."""
        tasks = self.mission.tasks
        return sum(
            tasks[task].utility - self.cost(coalition)
            for task, coalition in self.coalitions.items()
        )

    def plan(self) -> Plan:
        mission = self.mission
        return Plan(
            tuple(
                Coalition(mission.tasks[task].id, members_of(mission, coalition))
                for task, coalition in self.coalitions.items()
            )
        )


def central_messages(mission: Mission, plan: Plan) -> int:
    """What a centralised algorithm sends: each agent's report, and an order to each member."""
    return len(mission.agents) + sum(len(coalition.members) for coalition in plan.coalitions)
