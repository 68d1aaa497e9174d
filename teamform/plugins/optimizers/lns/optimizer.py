"""The search from start to end: build, anneal in workers that share their best plan, and finish."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import numpy as np

from teamform.core.api import Feature, Improvement, OptimizerRun, Term, check
from teamform.core.parts import Floats, clock, cores
from teamform.plugins.optimizers.lns.energy import Energy, energy_of
from teamform.plugins.optimizers.lns.heuristics import fill_heuristics, ranked
from teamform.plugins.optimizers.lns.kernels.search import ANNEAL, FILL
from teamform.plugins.optimizers.lns.kernels.state import ANYWHERE, IDLE_TIME, ROUTE_ENDS
from teamform.plugins.optimizers.lns.plans import read_plan, write_plan
from teamform.plugins.optimizers.lns.problem import Problem
from teamform.plugins.optimizers.lns.worker import SLICE, Worker

WORKERS = 2  # Without a time limit, so that the plan does not depend on the machine.
MAX_WORKERS = 16
SECOND = 1e9  # Roughly, in units of work.
PASS_WORK = 0.4 * SECOND  # What one pass over all tasks should take at most.
QUOTA = 4  # While annealing, how many holders of each need are tried beyond those near the ruin.
# Claims on the time, where the objective's measure has 1: of the count of tasks before it, of each
# level after it, and of the tie-break.
COUNT_SHARE, LATER_SHARE, TIE_SHARE = 0.7, 0.35, 0.05


def improve(run: OptimizerRun, effort: float = 1.0) -> Improvement:
    mission = run.mission
    if not mission.tasks:
        return Improvement(run.plan)
    search = _Search(run, effort * run.effort)
    with ThreadPoolExecutor(len(search.workers)) as search.threads:
        plan = read_plan(search.solve())
    # Routes cannot hold every valid plan, so the given one may still be the better.
    score = check(mission, plan).score
    if score is None or score.key(mission.objective) > run.score.key(mission.objective):
        return Improvement(plan)
    better = mission.rank(score) > mission.rank(run.score)
    is_level = score.key(mission.objective) == run.score.key(mission.objective)
    return Improvement(plan if better or (is_level and run.previous is not None) else run.plan)


class _Search:
    threads: ThreadPoolExecutor

    def __init__(self, run: OptimizerRun, effort: float) -> None:
        self.run, self.mission = run, run.mission
        self.problem = Problem(run.mission, run.previous, run.target)
        self.scales = fill_heuristics(self.problem)
        tasks, agents = len(self.problem.tasks), len(self.problem.agents)
        self.visits = float(np.maximum(self.problem.tasks["slots"], 2).clip(max=agents).sum())
        self.budget = self.default_work = effort * _default_work(
            tasks, agents, run.previous is not None
        )
        count = WORKERS
        if run.stop.remaining is not None and tasks + agents < 20_000:
            count = max(WORKERS, min(cores(), MAX_WORKERS))
        given = sum(len(coalition.members) for coalition in run.plan.coalitions)
        self.workers = [Worker(self.problem, s, given) for s in run.rng.integers(2**62, size=count)]
        depths = range(1, len(self.problem.levels))
        self.energies = [energy_of(self.problem, self.scales, depth) for depth in depths]

    def solve(self) -> Worker:
        """Returns a worker whose working plan is the best that was found."""
        objective = self.mission.objective
        for worker in self.workers:
            worker.steer(self.energies[objective.depth])
        self._each(self._build)
        self._plan_time()
        shares = self._shares()
        for k, energy in enumerate(self.energies):
            since = min(map(self._progress, self.workers))
            if shares[k] and since < 1:
                if k > objective.depth and self._is_on_target(k):
                    self._rebuild(energy)
                until = since + (1 - since) * shares[k] / sum(shares[k:])
                self._anneal(energy, min(until, since + self._most(k)))
        worker = self._share_best()
        self._finish(worker)
        return worker

    def _shares(self) -> list[float]:
        """Each level's claim on the time. What one does not need goes to those after it."""
        objective = self.mission.objective
        shares = [LATER_SHARE] * len(objective.levels)
        shares[: objective.depth + 1] = [COUNT_SHARE] * objective.depth + [1.0]
        if self.run.previous is not None:
            return [*shares, LATER_SHARE]
        if not self.mission.timed:
            return [*shares, 0.0]
        return [*shares, TIE_SHARE if self.scales.trip else TIE_SHARE / 3]

    def _most(self, k: int) -> float:
        """The most progress that a level may take. Without travel, ties are soon broken."""
        if k < len(self.mission.objective.levels) or self.scales.trip:
            return 1.0
        return min(1.0, 0.3 * self.default_work / max(1.0, self.budget))

    def _is_on_target(self, k: int) -> bool:
        """Whether the levels before one are as good as they can be."""
        best = max(worker.standing for worker in self.workers)
        return best[: k + 1] >= self.problem.target[: k + 1].tolist()

    def _rebuild(self, energy: Energy) -> None:
        """A plan that came easily was built with no thought of this level. Try one that is."""
        if self.run.previous is None:
            worker = self.workers[-1]
            worker.steer(energy)
            worker.clear()
            self._build(worker)

    def _each(self, job: Callable[[Worker], object]) -> list[object]:
        others = self.threads.map(job, self.workers[1:])
        return [job(self.workers[0]), *others]

    def _share_best(self) -> Worker:
        leader = max(self.workers, key=lambda worker: worker.standing)
        for worker in self.workers:
            worker.resume(leader)
        return leader

    def _build(self, worker: Worker) -> None:
        """The first worker completes the given plan, and the others start from nothing."""
        tasks = self.problem.tasks
        worker.record()
        if worker is self.workers[0] and self.run.plan.coalitions:
            write_plan(worker, self.run.plan)
        keys = [-tasks["required"], -tasks["priority"]]
        reach = self._reach(len(tasks))
        if self.run.previous is not None:
            keys = [np.nan_to_num(tasks["previous_start"], nan=math.inf), *keys]
            worker.set({"change_price": 1e4 * worker.settings["change_price"]})
        elif reach == ROUTE_ENDS:
            keys[1:1] = [np.minimum(tasks["deadline"], 1e300), tasks["release"]]
        self._fill(worker, keys, reach, PASS_WORK / 4, speculation=1, tries=2)

    def _finish(self, worker: Worker) -> None:
        """Add what can simply be added."""
        tasks = self.problem.tasks
        undone = len(tasks) - int(worker.state.tally["tasks"])
        worker.steer(self.energies[self.mission.objective.depth])
        worker.set({"load_price": 1e-3 * worker.settings["load_price"]})
        keys = [-tasks["required"], -tasks["priority"]]
        if undone:
            self._fill(worker, keys, self._reach(undone), PASS_WORK, speculation=0, tries=8)
            worker.resume(worker)

    def _reach(self, count: int) -> int:
        """Where a pass may put that many tasks. Inserting into long routes is too slow for all."""
        if count * self.visits / max(1, len(self.problem.agents)) * 2000 > 4 * PASS_WORK:
            return ROUTE_ENDS
        decays = (
            self.mission.objective.measure.weight(Term.UTILITY)
            and Feature.DECAY in self.mission.features
        )
        return IDLE_TIME if decays else ANYWHERE

    def _fill(
        self, worker: Worker, keys: list[Floats], reach: int, work: float, **settings: float
    ) -> None:
        count = len(self.problem.tasks) - int(worker.state.tally["tasks"])
        route = 1 if reach == ROUTE_ENDS else 1 + self.visits / max(1, len(self.problem.agents))
        quota = max(4, int(work / (max(1, count) * route * 100)))
        worker.scratch["noise"] = 0
        worker.set(settings | {"reach": reach, "quota": quota})
        worker.sweep(FILL, ranked(self.problem, *keys), self.run.stop)

    def _plan_time(self) -> None:
        """Progress runs from 0 to 1: by the clock under a time limit, and otherwise by work."""
        self.started, self.seconds = clock(), self.run.stop.remaining
        if self.seconds is not None:
            reserve = 0.003 + 4e-6 * self.visits + 3e-5 * len(self.problem.tasks)
            self.seconds = max(1e-9, min(0.99 * self.seconds - reserve, 50 * self.budget / SECOND))
            self.budget = self.seconds * SECOND
        for worker in self.workers:
            worker.scratch["work"] = 0

    def _progress(self, worker: Worker) -> float:
        if self.run.stop():
            return math.inf
        if self.seconds is None:
            return worker.work / max(1.0, self.budget)
        return (clock() - self.started) / self.seconds

    def _anneal(self, energy: Energy, until: float) -> None:
        """Cool one or more times until progress reaches `until`, or a worker the target."""
        for worker, style in zip(self.workers, cycle(energy.styles)):
            worker.steer(energy)
            worker.set(style | {"quota": QUOTA, "tries": 2})
        tasks = len(self.problem.tasks)
        since = min(self._progress(worker) for worker in self.workers)
        if since >= until:
            return
        work = (until - since) * self.budget
        cycles = max(1, min(int(work / (energy.cooling * tasks**2)), 50))
        step = int(max(2e4, min(SLICE, work / cycles / 30)))
        self._share_best()

        def cool(worker: Worker) -> bool:
            phase = max(0.0, self._progress(worker) - since) / (until - since) * cycles % 1
            worker.settings["temperature"] = energy.hot * (energy.cold / energy.hot) ** phase
            return worker.advance(ANNEAL, step)

        # The workers keep in step, so which of them reaches the target first is no race.
        while self._progress(self.workers[0]) < until and not any(self._each(cool)):
            pass


def _default_work(tasks: int, agents: int, replanning: bool) -> float:
    """Milliseconds for a tiny mission, a fraction of a second for a small one, seconds at most."""
    seconds = min(2e-5 * tasks**3 * min(agents + 1, 10) / 4, 0.01 * tasks, 0.4 + 0.004 * tasks, 3.0)
    return SECOND * min(seconds + 0.002, 0.4 if replanning else math.inf)
