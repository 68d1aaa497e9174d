"""Overlapping coalitions by binary particle swarm, after Zhang et al. (2010).

A particle is a matrix of bits, each putting one agent on one task. Repair makes it a plan: tasks
are visited in random order and draw on their marked agents, and then on others; a task that cannot
be covered, or does not pay, is cleared. Each bit's velocity is pulled towards the particle's own
best and the swarm's, and gives the bit's chance of being set.

Guarantee: no agent is overdrawn, and the best fitness never falls. There is no bound on utility.

Cost: O(generations x particles x m x n x r). The defaults shrink as missions grow.

Departures: repair follows the first author's later, task-by-task method, and walks the agents in
one random order for all resources, or strongest first where that would pass a size limit. As a
swarm has few generations on a large mission, one particle starts from a greedy plan: tasks by
utility for each unit needed, and strongest agents first. On a very large mission, each task has
bits for a sample of the agents. Agents are shared only if the mission allows it.

The mission's `extra` may hold `prices` for each unit of a resource, and a `pair_cost` for each
pair of members. An agent's may hold `pair_costs`: what it costs, beyond that, to pair it with
named agents. They count in the fitness, and not in the plan's score.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from teamform.core.api import Outcome, Plan, Run
from teamform.core.parts import (
    SLACK,
    Amount,
    Amounts,
    Bools,
    Floats,
    Ints,
    Inventory,
    Section,
    covers,
    draw,
    greedy_cover,
    matrix,
    pool_of,
    read_extra,
    respelled,
)

NAME = "overlapping-pso"
PARTICLES, GENERATIONS, STALL = 30, 500, 50
MOST_BITS = 4_000_000  # In the default swarm.
WORK = 20_000_000  # The default effort, in array elements. A step of repair costs STEP more.
STEP = 4_000


class MissionExtra(Section):
    prices: Amounts = Field(default_factory=dict)
    pair_cost: Amount = 0.0


class AgentExtra(Section):
    pair_costs: Amounts


def solve(
    run: Run,
    *,
    particles: int | None,
    generations: int | None,
    cognitive: float,
    social: float,
    max_velocity: float,
) -> Outcome:
    if not run.mission.agents or not run.mission.tasks:
        return Outcome(Plan())
    rng, repair = run.rng, _Repair(run)
    size = repair.candidates.size
    particles = particles or max(2, min(int(PARTICLES * run.effort**0.5), MOST_BITS // size))
    shape = (particles, *repair.candidates.shape)
    bits = rng.integers(2, size=shape, dtype=bool)
    velocity = np.zeros(shape, dtype=np.float32)
    own_bits, own_fitness = bits.copy(), np.full(particles, -np.inf)
    best_bits, best_fitness, best_teams = bits[0], -np.inf, []
    ceiling = float(repair.values.clip(0.0).sum())
    allowance = WORK * run.effort * min(5.0, max(1.0, size / 100_000))

    generation = improved = 0
    while True:
        fitness, steps = repair.apply(bits, seeded=generation == 0)
        generation += 1
        better = fitness > own_fitness
        own_bits[better], own_fitness[better] = bits[better], fitness[better]
        if fitness[leader := int(fitness.argmax())] > best_fitness + SLACK:
            best_bits, best_fitness, improved = bits[leader].copy(), fitness[leader], generation
            best_teams = [(int(s.tasks[leader]), s.agents[s.particles == leader]) for s in steps]
        tired = not generations and (generation - improved >= STALL or repair.work > allowance)
        finished = generation == (generations or GENERATIONS) or best_fitness >= ceiling - SLACK
        if tired or finished or run.stop():
            break
        for pull, target in ((cognitive, own_bits), (social, best_bits)):
            towards = target.view(np.int8) - bits.view(np.int8)
            velocity += pull * rng.random(shape, dtype=np.float32) * towards
        bits = _move(velocity, max_velocity, rng)
        repair.work += bits.size

    for t, team in best_teams:
        if len(team):
            repair.inventory.commit(t, team.tolist())
    details = {"particles": particles, "generations": generation, "fitness": float(best_fitness)}
    return Outcome(repair.inventory.plan(), details=details)


def _move(velocity: NDArray[np.float32], limit: float, rng: np.random.Generator) -> Bools:
    """Redraw the velocities that pass the limit, and draw the bits that they give."""
    fast = np.abs(velocity) > limit
    velocity[fast] = np.sign(velocity[fast]) * limit * rng.random(np.count_nonzero(fast))
    return rng.random(velocity.shape, dtype=np.float32) * (1 + np.exp(-velocity)) < 1


def _givers(gives: Floats) -> Bools:
    return gives @ np.ones(gives.shape[2]) > 0


class _Step(NamedTuple):
    """The task that each particle visited, and every member's particle and agent as it gave."""

    tasks: Ints
    particles: Ints
    agents: Ints


class _Repair:
    """Repairs all particles side by side. One past the last agent is nobody, and holds nothing."""

    def __init__(self, run: Run) -> None:
        mission = run.mission
        self.run, self.inventory, self.work = run, Inventory(mission, shared=mission.overlap), 0
        self.holdings = np.pad(self.inventory.left, ((0, 1), (0, 0)))
        self.costs = np.append(self.inventory.costs, 0.0)
        self.limit = mission.max_coalition_size or len(mission.agents)
        self.candidates = self._candidates()

        extra = read_extra(MissionExtra, NAME, mission) or MissionExtra()
        # One offer of the dispatcher's may lack resources and agents that the whole mission has.
        whole = run.arrivals is None
        prices = respelled(extra.prices, "needed resource", mission.resources, mission, whole)
        utilities = np.array([task.utility for task in mission.tasks])
        self.values: Floats = (
            utilities - self.inventory.needs @ matrix([prices], mission.resources)[0]
        )
        self.pair_cost = extra.pair_cost
        self.pair_costs: dict[int, dict[int, float]] = {}
        for i, agent in enumerate(mission.agents):
            if own := read_extra(AgentExtra, NAME, agent):
                costs = respelled(own.pair_costs, "agent", mission.agent_index, agent, whole)
                self.pair_costs[i] = {mission.agent_index[name]: x for name, x in costs.items()}

    def _candidates(self) -> Ints:
        """The agent behind each bit, as [task, bit]."""
        tasks, count = len(self.inventory.needs), len(self.inventory.left)
        width = min(count, max(16, MOST_BITS // (2 * tasks)))
        candidates = np.full((tasks, width), count)
        for t in range(tasks):
            if len(pool := pool_of(self.run, t)) > width:
                pool = pool[self.inventory.left[pool] @ self.inventory.needs[t] > 0]
                pool = self.run.rng.choice(pool, min(width, len(pool)), replace=False)
            candidates[t, : len(pool)] = pool
        return candidates

    def apply(self, bits: Bools, seeded: bool) -> tuple[Floats, list[_Step]]:
        """Make each particle a plan, in place. Return their fitnesses, and what was drawn."""
        rng, needs, (count, tasks, _) = self.run.rng, self.inventory.needs, bits.shape
        orders = rng.permuted(np.tile(np.arange(tasks), (count, 1)), axis=1)
        if seeded:
            sizes = needs @ (1 / self.holdings.sum(axis=0).clip(SLACK))
            orders[0] = np.argsort(-self.values / sizes.clip(SLACK), kind="stable")
        left = np.tile(self.holdings, (count, 1, 1))
        totals, fitness, steps = left.sum(axis=1), np.zeros(count), []
        marks, bits[:] = bits.copy(), False
        for visits in orders.T:
            if self.run.stop():
                break
            active = np.flatnonzero(covers(totals * (1 + SLACK), needs[visits]))
            self.work += STEP // 8
            if not len(active):
                continue
            t = visits[active]
            columns = self._marked_first(marks[active, t])
            held = left[active[:, None], self.candidates[t[:, None], columns]]
            gives = draw(held, needs[t])
            thrifty = (active == 0) & (seeded and self.run.arrivals is None)
            for k in np.flatnonzero(thrifty | (_givers(gives).sum(axis=1) > self.limit)):
                gives[k] = self._from_few(held[k], needs[t[k]])
            agents, members = self.candidates[t[:, None], columns], _givers(gives)
            value = self._net_values(t, agents, members)
            served = covers(np.einsum("par->pr", gives), needs[t] * (1 - 1e-15)) & (value > 0)
            row, place = np.nonzero(members & served[:, None])
            particle, agent = active[row], agents[row, place]
            taken = (gives if self.inventory.shared else held)[row, place]
            left[particle, agent] -= taken
            np.subtract.at(totals, particle, taken)
            bits[particle, t[row], columns[row, place]] = True
            fitness[active] += value * served
            steps.append(_Step(visits, particle, agent))
            self.work += STEP + held.size
        return fitness, steps

    def _from_few(self, held: Floats, need: Floats) -> Floats:
        """What each agent gives if only a greedy cover is drawn on."""
        gives, few = np.zeros_like(held), greedy_cover(held, need) or []
        gives[few] = draw(held[few], need)
        self.work += STEP + held.size
        return gives

    def _marked_first(self, marks: Bools) -> Ints:
        """Each row's columns, the marked ones first: at random, or nearest first in an offer."""
        if self.run.arrivals is not None:
            return np.argsort(~marks, axis=1, kind="stable")
        shuffled = self.run.rng.permutation(marks.shape[1])
        return shuffled[np.argsort(~marks[:, shuffled], axis=1, kind="stable")]

    def _net_values(self, tasks: Ints, agents: Ints, members: Bools) -> Floats:
        """What each coalition earns, or 0 if it is too large."""
        sizes = members.sum(axis=1)
        value = self.values[tasks] - (self.costs[agents] * members).sum(axis=1)
        value -= self.pair_cost * sizes * (sizes - 1) / 2
        if self.pair_costs:
            for row in range(len(tasks)):
                team = agents[row, members[row]].tolist()
                pairs = {
                    frozenset((i, j)): cost
                    for i in team
                    for j, cost in self.pair_costs.get(i, {}).items()
                    if j in team and j != i
                }
                value[row] -= sum(pairs.values())
        return value * (sizes <= self.limit)
