"""The search from start to end: build, anneal in lanes that share their best plan, and finish."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import numpy as np

from teamform.core.contract import Improvement, OptimizerRun
from teamform.core.features import Feature
from teamform.core.parts.arrays import Floats
from teamform.core.plan import Score
from teamform.core.stopping import clock
from teamform.plugins.optimizers.lns.appraisal import appraise, ranked
from teamform.plugins.optimizers.lns.energy import Energy, energy_of
from teamform.plugins.optimizers.lns.kernels.search import ANNEAL, FILL, RESTORE_STARTS
from teamform.plugins.optimizers.lns.kernels.state import ANYWHERE, IDLE_TIME, NONE, ROUTE_ENDS
from teamform.plugins.optimizers.lns.lane import SLICE, Lane
from teamform.plugins.optimizers.lns.plans import read_plan, read_score, write_plan
from teamform.plugins.optimizers.lns.problem import Problem

LANES = 2  # Without a time limit, so that the plan does not depend on the machine.
MAX_LANES = 16
SECOND = 1e9  # Roughly, in units of work.
PASS_WORK = 0.4 * SECOND  # What one pass over all tasks should take at most.
QUOTA = 4  # While annealing, how many holders of each need are tried beyond those near the ruin.


def improve(run: OptimizerRun, effort: float = 1.0) -> Improvement:
    if not run.mission.tasks:
        return Improvement(run.plan)
    search = _Search(run, effort * run.effort)
    with ThreadPoolExecutor(len(search.lanes)) as search.threads:
        lane = search.solve()
    objective = run.mission.objective
    found, given = read_score(lane).key(objective), run.score.key(objective)
    if found > given or (found == given and run.previous is not None):
        return Improvement(read_plan(lane))
    return Improvement(run.plan)


class _Search:
    threads: ThreadPoolExecutor

    def __init__(self, run: OptimizerRun, effort: float) -> None:
        self.run, self.mission = run, run.mission
        self.problem = Problem(run.mission, run.previous)
        self.scales = appraise(self.problem)
        tasks, agents = len(self.problem.tasks), len(self.problem.agents)
        self.stays = float(np.maximum(self.problem.tasks["slots"], 2).clip(max=agents).sum())
        self.budget = effort * _default_work(tasks, agents, run.previous is not None)
        count = LANES
        if run.stop.remaining is not None and tasks + agents < 20_000:
            count = max(LANES, min(_cores(), MAX_LANES))
        given = sum(len(coalition.members) for coalition in run.plan.coalitions)
        self.lanes = [Lane(self.problem, s, given) for s in run.rng.integers(2**62, size=count)]
        self.energy = self._energy(run.mission.objective)
        objective = run.mission.objective
        self._set(
            self.energy.settings,
            by_utility=objective == "utility",
            utility_sign=objective == "utility",
            cost_sign=-(objective == "cost"),
            makespan_sign=-(objective == "makespan"),
            pace=self.scales.pace,
        )

    def solve(self) -> Lane:
        """Returns a lane whose working plan is the best that was found."""
        replanning = self.run.previous is not None
        self._each(self._build)
        self._plan_time()
        share = 0.75 if replanning else 1.0
        if self.energy.settings["keeps_count"]:
            self._aim(tasks_only=True)
            self._anneal(self._energy("tasks"), 0.4 * share)
        self._aim()
        self._anneal(self.energy, share)
        if replanning:
            calm = self.energy.settings["change_weight"] / 2
            self._anneal(Energy(self.energy.settings, calm, calm / 5), 1.0)
        lane = self._share_best()
        self._finish(lane)
        return lane

    def _energy(self, objective: str) -> Energy:
        return energy_of(objective, self.scales, self.run.previous is not None)

    def _set(self, settings: dict[str, float], **more: float) -> None:
        for lane in self.lanes:
            lane.set(settings | more)

    def _each(self, job: Callable[[Lane], object]) -> list[object]:
        others = self.threads.map(job, self.lanes[1:])
        return [job(self.lanes[0]), *others]

    def _share_best(self) -> Lane:
        leader = max(self.lanes, key=lambda lane: lane.standing)
        for lane in self.lanes:
            lane.resume(leader)
        return leader

    def _aim(self, tasks_only: bool = False) -> None:
        """Set the score that ends the search: the run's target, or every task at no cost."""
        tasks, objective = self.problem.tasks, self.mission.objective
        ideal = Score(tasks["utility"].sum(), len(tasks), required=tasks["required"].sum())
        target = self.run.target or ideal
        value = {"utility": target.utility, "cost": -target.cost, "makespan": -target.makespan}
        self._set(
            {"target_required": target.required},
            target_tasks=0 if objective == "utility" else target.tasks,
            target_value=-math.inf if tasks_only else value.get(objective, 0.0) - 1e-7,
            target_changes=2**62 if tasks_only else 0,
        )

    def _build(self, lane: Lane) -> None:
        """The first lane completes the given plan, and the others start from nothing."""
        tasks = self.problem.tasks
        lane.record()
        if lane is self.lanes[0] and self.run.plan.coalitions:
            write_plan(lane, self.run.plan)
        keys = [-tasks["required"], -tasks["merit"]]
        reach = self._reach(len(tasks))
        if self.run.previous is not None:
            keys = [np.nan_to_num(tasks["previous_start"], nan=math.inf), *keys]
            lane.set({"change_price": 1e4 * lane.settings["change_price"]})
        elif reach == ROUTE_ENDS:
            keys[1:1] = [np.minimum(tasks["deadline"], 1e300), self.problem.release]
        self._fill(lane, keys, reach, PASS_WORK / 4, speculation=1, tries=2)

    def _finish(self, lane: Lane) -> None:
        """Add what can simply be added, and when replanning put starts back where they were."""
        tasks = self.problem.tasks
        undone = len(tasks) - int(lane.state.tally["tasks"])
        lane.set({"load_price": 1e-3 * lane.settings["load_price"]})
        keys = [-tasks["required"], -tasks["merit"]]
        if undone:
            self._fill(lane, keys, self._reach(undone), PASS_WORK, speculation=0, tries=8)
            lane.resume(lane)
        if self.run.previous is not None and self.mission.timed:
            lane.set({"exact_starts": True})
            lane.scratch["best_required"] = NONE  # Changes are counted afresh.
            lane.record()
            lane.sweep(RESTORE_STARTS, np.argsort(-lane.state.coalitions["order"]), self.run.stop)

    def _reach(self, count: int) -> int:
        """Where a pass may put that many tasks. Inserting into long routes is too slow for all."""
        if count * self.stays / max(1, len(self.problem.agents)) * 2000 > 4 * PASS_WORK:
            return ROUTE_ENDS
        decays = self.mission.objective == "utility" and Feature.DECAY in self.mission.features
        return IDLE_TIME if decays else ANYWHERE

    def _fill(
        self, lane: Lane, keys: list[Floats], reach: int, work: float, **settings: float
    ) -> None:
        count = len(self.problem.tasks) - int(lane.state.tally["tasks"])
        route = 1 if reach == ROUTE_ENDS else 1 + self.stays / max(1, len(self.problem.agents))
        quota = max(4, int(work / (max(1, count) * route * 100)))
        lane.scratch["noise"] = 0
        lane.set(settings | {"reach": reach, "quota": quota})
        lane.sweep(FILL, ranked(self.problem, *keys), self.run.stop)

    def _plan_time(self) -> None:
        """Progress runs from 0 to 1: by the clock under a time limit, and otherwise by work."""
        self.started, self.seconds = clock(), self.run.stop.remaining
        if self.seconds is not None:
            reserve = 0.003 + 4e-6 * self.stays + 3e-5 * len(self.problem.tasks)
            self.seconds = max(1e-9, min(0.99 * self.seconds - reserve, 50 * self.budget / SECOND))
            self.budget = self.seconds * SECOND
        for lane in self.lanes:
            lane.scratch["work"] = 0

    def _progress(self, lane: Lane) -> float:
        if self.run.stop():
            return math.inf
        if self.seconds is None:
            return lane.work / max(1.0, self.budget)
        return (clock() - self.started) / self.seconds

    def _anneal(self, energy: Energy, until: float) -> None:
        """Cool one or more times until progress reaches `until`, or a lane the target."""
        for lane, style in zip(self.lanes, cycle(energy.styles)):
            lane.set(energy.settings | style | {"quota": QUOTA, "tries": 2})
        tasks = len(self.problem.tasks)
        since = min(self._progress(lane) for lane in self.lanes)
        if since >= until:
            return
        work = (until - since) * self.budget
        cycles = max(1, min(int(work / (energy.cooling * tasks**2)), 50))
        step = int(max(2e4, min(SLICE, work / cycles / 30)))
        self._share_best()

        def cool(lane: Lane) -> bool:
            phase = max(0.0, self._progress(lane) - since) / (until - since) * cycles % 1
            lane.settings["temperature"] = energy.hot * (energy.cold / energy.hot) ** phase
            return lane.advance(ANNEAL, step)

        # The lanes keep in step, so which of them reaches the target first is no race.
        while self._progress(self.lanes[0]) < until and not any(self._each(cool)):
            pass


def _default_work(tasks: int, agents: int, replanning: bool) -> float:
    """Milliseconds for a tiny mission, a fraction of a second for a small one, seconds at most."""
    seconds = min(2e-5 * tasks**3 * min(agents + 1, 10) / 4, 0.01 * tasks, 0.4 + 0.004 * tasks, 3.0)
    return SECOND * min(seconds + 0.002, 0.4 if replanning else math.inf)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
