"""How agents get from task to task: for each kind, a flow from its start to its end position."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from teamform.core.api import Agent
from teamform.core.parts import CLOSED, NOWHERE, Floats, Sites
from teamform.plugins.optimizers.cp_sat.coalitions import Coalitions
from teamform.plugins.optimizers.cp_sat.solver import IntVar, LinearExprT, Values, total
from teamform.plugins.optimizers.cp_sat.timing import Members, Timing

START = -1


class Node(NamedTuple):
    """A task, and where it leaves an agent. One with no position has a node at every site."""

    task: int
    site: int


class Legs:
    """The nodes of one kind of agent, and its travel from each: to each of its tasks, then home."""

    def __init__(self, sites: Sites, agent: int, tasks: list[int]) -> None:
        self.tasks = tasks
        ends = sites.task_end[tasks].tolist()
        first = Node(START, int(sites.agent_start[agent]))
        anywhere = dict.fromkeys([first.site, *(site for site in ends if site != NOWHERE)])
        self.nodes = [first] + [
            Node(t, site)
            for t, end in zip(tasks, ends, strict=True)
            for site in (anywhere if end == NOWHERE else [end])
        ]
        origins = np.array([node.site for node in self.nodes])
        targets = np.append(sites.task_start[tasks], sites.agent_end[agent])
        self.distances: Floats = sites.distance(agent, origins[:, None], targets)
        self.times: Floats = self.distances / sites.speed[agent]


def legs_of(coalitions: Coalitions, sites: Sites) -> list[Legs]:
    kinds = zip(coalitions.kinds, coalitions.joined(), strict=True)
    return [Legs(sites, kind.indices[0], list(joined)) for kind, joined in kinds]


class Routes:
    def __init__(self, timing: Timing, legs: list[Legs]) -> None:
        self.timing, self.coalitions, self.model = timing, timing.coalitions, timing.model
        self._firsts = [own.nodes[0] for own in legs]
        # For each task: the kind, origin, node and flow of every way to it.
        self._ways: dict[int, list[tuple[int, Node, Node, IntVar]]] = defaultdict(list)
        # Times cannot order the tasks that take none, or keep agents from circling among them.
        instant = [t for t in timing.starts if not timing.durations[t]]
        self._ranks = {t: self.model.count(len(instant)) for t in instant}
        self.trips: list[tuple[Agent, float, LinearExprT]] = []  # A distance, and how many go it.
        self.used: list[LinearExprT] = []  # How many agents of each kind.
        for k, own in enumerate(legs):
            self._route(k, own)

    def _route(self, k: int, legs: Legs) -> None:
        model, timing, scale = self.model, self.timing, self.timing.scale
        agent, indices = self.coalitions.kinds[k]
        arriving: dict[Node, list[IntVar]] = defaultdict(list)
        leaving: dict[Node, list[IntVar]] = defaultdict(list)
        busy: list[LinearExprT] = []
        for origin, (*onward, homeward) in zip(legs.nodes, legs.distances.tolist(), strict=True):
            model.keep_time()
            distances = dict(zip(legs.tasks, onward, strict=True))
            trips = {t: scale.down(d / agent.speed) for t, d in distances.items() if d < CLOSED}
            for node, flow, trip in self._leave(k, origin, trips):
                self.trips.append((agent, distances[node.task], flow))
                self._ways[node.task].append((k, origin, node, flow))
                leaving[origin].append(flow)
                arriving[node].append(flow)
                busy.append((trip + timing.durations[node.task]) * flow)
            if origin.task != START and homeward < CLOSED:
                way_home = scale.down(homeward / agent.speed)
                leaving[origin].append(flow := model.count(self._most(k, origin.task)))
                self.trips.append((agent, homeward, flow))
                busy.append(way_home * flow)
                home, goes = timing.end(origin.task) + way_home, model.is_positive(flow)
                model.add(home <= timing.makespan).only_enforce_if(goes)
                if agent.until < timing.horizon:
                    model.add(home <= scale.limit(agent.until)).only_enforce_if(goes)
        used = total(leaving[legs.nodes[0]])
        model.add(used <= len(indices))
        self.used.append(used)
        visits: dict[int, list[IntVar]] = defaultdict(list)
        for node in legs.nodes[1:]:
            model.add(total(arriving[node]) == total(leaving[node]))
            visits[node.task] += arriving[node]
        for t, flows in visits.items():
            model.add(total(flows) == self.coalitions.members[t][k])
            if (task := timing.mission.tasks[t]).end_position and not task.conveyed:
                carried = timing.mission.distance(agent, task.position, task.end_position)
                self.trips.append((agent, carried, total(flows)))
        # Redundant, but it lets the linear relaxation see that travel takes time.
        model.add(
            total(busy) + scale.down(agent.available) * used <= len(indices) * timing.makespan
        )

    def _most(self, k: int, t: int) -> int:
        return (
            self.coalitions.kinds[k].size
            if t == START
            else self.coalitions.members[t][k].domain.max()
        )

    def _leave(
        self, k: int, origin: Node, trips: dict[int, int]
    ) -> Iterator[tuple[Node, IntVar, int]]:
        """The flows from a node to each task that could come next."""
        model, timing, last = self.model, self.timing, origin.task
        free: LinearExprT
        if last == START:
            free = soonest = timing.scale.down(self.coalitions.kinds[k].agent.available)
        else:
            free = timing.end(last)
            soonest = timing.starts[last].domain.min() + timing.durations[last]
        for t, trip in trips.items():
            if t == last or soonest + trip > timing.starts[t].domain.max():
                continue
            flow = model.count(min(self._most(k, last), self._most(k, t)))
            taken = model.is_positive(flow)
            model.add(timing.starts[t] >= free + trip).only_enforce_if(taken)
            if last in self._ranks and t in self._ranks:
                model.add(self._ranks[t] > self._ranks[last]).only_enforce_if(taken)
            site = int(timing.sites.task_end[t])
            yield Node(t, origin.site if site == NOWHERE else site), flow, trip

    def agents_by_kind(self, values: Values) -> Members:
        """Follow the flows, giving each unit of them an agent."""
        starts, ranks = self.timing.starts, {t: values(r) for t, r in self._ranks.items()}
        order = self.timing.order(values)
        order.sort(key=lambda t: (values(starts[t]), t not in ranks, ranks.get(t, 0)))
        waiting: dict[tuple[int, Node], list[int]] = defaultdict(list)
        for k, first in enumerate(self._firsts):
            waiting[k, first] = self.coalitions.kinds[k].indices[::-1]
        agents_by_kind: Members = {t: defaultdict(list) for t in order}
        for t in order:
            for k, origin, node, flow in self._ways[t]:
                agents = [waiting[k, origin].pop() for _ in range(values(flow))]
                agents_by_kind[t][k] += agents
                waiting[k, node] += agents
        return agents_by_kind
