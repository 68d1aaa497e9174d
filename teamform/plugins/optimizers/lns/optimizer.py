"""The search from start to end: for each level in turn, workers anneal and share their best."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

from teamform.core.api import Improvement, OptimizerRun, Plan, check
from teamform.core.parts import clock, cores
from teamform.plugins.optimizers.lns.energy import Energy
from teamform.plugins.optimizers.lns.heuristics import fill_heuristics
from teamform.plugins.optimizers.lns.neighbourhoods import Neighbourhood, neighbourhood_for
from teamform.plugins.optimizers.lns.problem import Problem
from teamform.plugins.optimizers.lns.worker import SECOND, SLICE, Worker

WORKERS = 2  # Without a time limit, so that the plan does not depend on the machine.
MAX_WORKERS = 16
# Claims on the time, where the objective's measure has 1: of the count of tasks before it, of each
# level after it, and of the tie-break.
COUNT_SHARE, LATER_SHARE, TIE_SHARE = 0.7, 0.35, 0.05


def improve(run: OptimizerRun, effort: float = 1.0) -> Improvement:
    mission = run.mission
    if not mission.tasks:
        return Improvement(run.plan)
    with ThreadPoolExecutor(MAX_WORKERS) as threads:
        plan = _Search(run, effort * run.effort, threads).solve()
    # Routes cannot hold every valid plan, so the given one may still be the better.
    score = check(mission, plan).score
    if score is None or mission.rank(score) > mission.rank(run.score):
        return Improvement(plan)
    is_level = score.key(mission.objective) == run.score.key(mission.objective)
    return Improvement(plan if is_level and run.previous is not None else run.plan)


class _Search:
    def __init__(self, run: OptimizerRun, effort: float, threads: ThreadPoolExecutor) -> None:
        self.run, self.mission, self.threads = run, run.mission, threads
        self.problem = problem = Problem(run.mission, run.previous, run.target)
        self.scales = fill_heuristics(problem)
        tasks, agents = len(problem.tasks), len(problem.agents)
        self.budget = self.default_work = effort * _default_work(tasks, agents, problem.replanning)
        self.count = WORKERS
        if run.stop.remaining is not None and tasks + agents < 20_000:
            self.count = max(WORKERS, min(cores(), MAX_WORKERS))
        self.neighbourhood: Neighbourhood | None = None
        self.workers: list[Worker] = []
        self.spent = 0.0  # The work of the levels that are over.
        # Progress runs from 0 to 1: by the clock under a time limit, and otherwise by work.
        self.started, self.seconds = clock(), run.stop.remaining
        if self.seconds is not None:
            reserve = 0.003 + 6e-6 * problem.tasks["slots"].clip(2, agents).sum() + 5e-5 * tasks
            self.seconds = max(1e-9, min(0.99 * self.seconds - reserve, 50 * self.budget / SECOND))
            self.budget = self.seconds * SECOND

    def solve(self) -> Plan:
        objective, shares = self.mission.objective, self._shares()
        self._enter(1 + objective.depth)
        for k, share in enumerate(shares):
            since = self._progress(0.0)
            if share and since < 1 and not self._has_met(1 + k):
                until = since + (1 - since) * share / sum(shares[k:])
                self._anneal(self._enter(1 + k), min(until, since + self._most(k)))
        leader = self._leader()
        if neighbourhood_for(self.problem, 1 + objective.depth) is self.neighbourhood:
            leader.steer(self._energy(1 + objective.depth))
        return leader.finish(self.run.stop)

    def _shares(self) -> list[float]:
        """Each level's claim on the time. What one does not need goes to those after it."""
        objective = self.mission.objective
        shares = [LATER_SHARE] * len(objective.levels)
        shares[: objective.depth + 1] = [COUNT_SHARE] * objective.depth + [1.0]
        if self.problem.replanning:
            return [*shares, LATER_SHARE]
        if not self.mission.timed:
            return [*shares, 0.0]
        return [*shares, TIE_SHARE if self.scales.trip else TIE_SHARE / 3]

    def _most(self, k: int) -> float:
        """The most progress that a level may take. Without travel, ties are soon broken."""
        if k < len(self.mission.objective.levels) or self.scales.trip:
            return 1.0
        return min(1.0, 0.3 * self.default_work / max(1.0, self.budget))

    def _has_met(self, depth: int) -> bool:
        """Whether the levels up to that one are as good as they can be."""
        return self._leader().standing[: depth + 1] >= self.problem.target[: depth + 1].tolist()

    def _energy(self, depth: int) -> Energy:
        assert self.neighbourhood
        return self.neighbourhood.energy(self.problem, self.scales, depth)

    def _enter(self, depth: int) -> Energy:
        """Set the workers to a level, in the neighbourhood that suits it."""
        chosen, stop = neighbourhood_for(self.problem, depth), self.run.stop
        starts: dict[Worker, Plan] = {}
        if chosen is not self.neighbourhood:
            plan = self._leader().finish(stop) if self.workers else self.run.plan
            seeds = self.run.rng.integers(2**62, size=self.count).tolist()
            self.neighbourhood, self.workers = chosen, chosen.workers(self.problem, seeds, plan)
            starts = dict.fromkeys(self.workers, Plan()) | {self.workers[0]: plan}
        elif depth > 1 + self.mission.objective.depth and self._has_met(depth - 1):
            # A plan that came easily was built with no thought of this level. Try one that is.
            starts = {} if self.problem.replanning else {self.workers[-1]: Plan()}
        energy = self._energy(depth)
        for worker, style in zip(self.workers, cycle(energy.styles)):
            worker.steer(energy)
            worker.set(style)
        self._each(lambda worker: worker.build(starts[worker], stop) if worker in starts else None)
        return energy

    def _each(self, job: Callable[[Worker], object]) -> list[object]:
        others = self.threads.map(job, self.workers[1:])
        return [job(self.workers[0]), *others]

    def _leader(self) -> Worker:
        return max(self.workers, key=lambda worker: worker.standing)

    def _share_best(self) -> None:
        leader = self._leader()
        for worker in self.workers:
            worker.resume(leader)

    def _progress(self, work: float) -> float:
        if self.run.stop():
            return math.inf
        if self.seconds is None:
            return (self.spent + work) / max(1.0, self.budget)
        return (clock() - self.started) / self.seconds

    def _anneal(self, energy: Energy, until: float) -> None:
        """Cool one or more times until progress reaches `until`, or a worker the target."""
        since, first = self._progress(0.0), self.workers[0]
        if since >= until:
            return
        work = (until - since) * self.budget
        cycles = max(1, min(int(work / (energy.cooling * len(self.problem.tasks) ** 2)), 50))
        step = int(max(2e4, min(SLICE, work / cycles / 30)))
        self._share_best()
        before = {worker: worker.work for worker in self.workers}

        def phase(worker: Worker) -> float:
            """How many coolings are behind it."""
            progress = min(until, self._progress(worker.work - before[worker]))
            return max(0.0, progress - since) / (until - since) * cycles

        def cool(worker: Worker) -> bool:
            cooled = (energy.cold / energy.hot) ** (phase(worker) % 1)
            worker.set({"temperature": energy.hot * cooled})
            return worker.anneal(step)

        # The workers keep in step, so which of them reaches the target first is no race.
        meetings = [k + share for k in range(cycles) for share in energy.meetings]
        while phase(first) < cycles and not any(self._each(cool)):
            if meetings and phase(first) >= meetings[0]:
                meetings.pop(0)
                self._share_best()
        self.spent += first.work - before[first]


def _default_work(tasks: int, agents: int, replanning: bool) -> float:
    """Milliseconds for a tiny mission, a fraction of a second for a small one, seconds at most."""
    seconds = min(2e-5 * tasks**3 * min(agents + 1, 10) / 4, 0.01 * tasks, 0.4 + 0.004 * tasks, 3.0)
    return SECOND * min(seconds + 0.002, 0.4 if replanning else math.inf)
