"""How agents get from task to task: for each kind, a flow from its start to its end position."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from teamform.core.parts.arrays import NOWHERE, Floats, Sites
from teamform.plugins.optimizers.cp_sat.schedule import Crews, Schedule
from teamform.plugins.optimizers.cp_sat.solver import IntVar, LinearExprT, Values, total
from teamform.plugins.optimizers.cp_sat.teams import Teams

START = -1


class Halt(NamedTuple):
    """A task, and where it leaves an agent. One with no position has a halt at every site."""

    task: int
    site: int


class Legs:
    """The halts of one kind of agent, and its travel from each: to each of its tasks, then home."""

    def __init__(self, sites: Sites, agent: int, tasks: list[int]) -> None:
        self.tasks = tasks
        ends = sites.task_end[tasks].tolist()
        first = Halt(START, int(sites.agent_start[agent]))
        anywhere = dict.fromkeys([first.site, *(site for site in ends if site != NOWHERE)])
        self.halts = [first] + [
            Halt(t, site)
            for t, end in zip(tasks, ends, strict=True)
            for site in (anywhere if end == NOWHERE else [end])
        ]
        origins = np.array([halt.site for halt in self.halts])
        targets = np.append(sites.task_start[tasks], sites.agent_end[agent])
        self.times: Floats = sites.travel(agent, origins[:, None], targets)


def legs_of(teams: Teams, sites: Sites) -> list[Legs]:
    kinds = zip(teams.kinds, teams.joined(), strict=True)
    return [Legs(sites, kind.indices[0], list(joined)) for kind, joined in kinds]


class Routes:
    def __init__(self, schedule: Schedule, legs: list[Legs]) -> None:
        self.schedule, self.teams, self.model = schedule, schedule.teams, schedule.model
        self._firsts = [own.halts[0] for own in legs]
        # For each task: the kind, origin, halt and flow of every way to it.
        self._ways: dict[int, list[tuple[int, Halt, Halt, IntVar]]] = defaultdict(list)
        # Times cannot order the tasks that take none, or keep agents from circling among them.
        instant = [t for t in schedule.starts if not schedule.durations[t]]
        self._ranks = {t: self.model.count(len(instant)) for t in instant}
        for k, own in enumerate(legs):
            self._route(k, own)

    def _route(self, k: int, legs: Legs) -> None:
        model, schedule, scale = self.model, self.schedule, self.schedule.scale
        agent, indices = self.teams.kinds[k]
        arriving: dict[Halt, list[IntVar]] = defaultdict(list)
        leaving: dict[Halt, list[IntVar]] = defaultdict(list)
        busy: list[LinearExprT] = []
        for origin, times in zip(legs.halts, legs.times.tolist(), strict=True):
            model.keep_time()
            *trips, way_home = map(scale.down, times)
            for halt, flow, trip in self._leave(
                k, origin, dict(zip(legs.tasks, trips, strict=True))
            ):
                self._ways[halt.task].append((k, origin, halt, flow))
                leaving[origin].append(flow)
                arriving[halt].append(flow)
                busy.append((trip + schedule.durations[halt.task]) * flow)
            if origin.task != START:
                leaving[origin].append(flow := model.count(self._most(k, origin.task)))
                busy.append(way_home * flow)
                home, goes = schedule.end(origin.task) + way_home, model.is_positive(flow)
                model.add(home <= schedule.makespan).only_enforce_if(goes)
                if agent.until < schedule.horizon:
                    model.add(home <= scale.limit(agent.until)).only_enforce_if(goes)
        used = total(leaving[legs.halts[0]])
        model.add(used <= len(indices))
        visits: dict[int, list[IntVar]] = defaultdict(list)
        for halt in legs.halts[1:]:
            model.add(total(arriving[halt]) == total(leaving[halt]))
            visits[halt.task] += arriving[halt]
        for t, flows in visits.items():
            model.add(total(flows) == self.teams.members[t][k])
        # Redundant, but it lets the linear relaxation see that travel takes time.
        model.add(
            total(busy) + scale.down(agent.available) * used <= len(indices) * schedule.makespan
        )

    def _most(self, k: int, t: int) -> int:
        return self.teams.kinds[k].size if t == START else self.teams.members[t][k].domain.max()

    def _leave(
        self, k: int, origin: Halt, trips: dict[int, int]
    ) -> Iterator[tuple[Halt, IntVar, int]]:
        """The flows from a halt to each task that could come next."""
        model, schedule, last = self.model, self.schedule, origin.task
        free: LinearExprT
        if last == START:
            free = soonest = schedule.scale.down(self.teams.kinds[k].agent.available)
        else:
            free = schedule.end(last)
            soonest = schedule.starts[last].domain.min() + schedule.durations[last]
        for t, trip in trips.items():
            if t == last or soonest + trip > schedule.starts[t].domain.max():
                continue
            flow = model.count(min(self._most(k, last), self._most(k, t)))
            taken = model.is_positive(flow)
            model.add(schedule.starts[t] >= free + trip).only_enforce_if(taken)
            if last in self._ranks and t in self._ranks:
                model.add(self._ranks[t] > self._ranks[last]).only_enforce_if(taken)
            site = int(schedule.sites.task_end[t])
            yield Halt(t, origin.site if site == NOWHERE else site), flow, trip

    def crews(self, values: Values) -> Crews:
        """Follow the flows, giving each unit of them an agent."""
        starts, ranks = self.schedule.starts, {t: values(r) for t, r in self._ranks.items()}
        order = self.schedule.order(values)
        order.sort(key=lambda t: (values(starts[t]), t not in ranks, ranks.get(t, 0)))
        waiting: dict[tuple[int, Halt], list[int]] = defaultdict(list)
        for k, first in enumerate(self._firsts):
            waiting[k, first] = self.teams.kinds[k].indices[::-1]
        crews: Crews = {t: defaultdict(list) for t in order}
        for t in order:
            for k, origin, halt, flow in self._ways[t]:
                agents = [waiting[k, origin].pop() for _ in range(values(flow))]
                crews[t][k] += agents
                waiting[k, halt] += agents
        return crews
