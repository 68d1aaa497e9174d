"""A worker's memory, and the passes that it runs in slices."""

import math
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from teamform.core.api import Feature, Plan, Stop, Term
from teamform.core.parts import Floats
from teamform.plugins.optimizers.lns.coalitions import state
from teamform.plugins.optimizers.lns.coalitions.plans import read_plan, write_visits
from teamform.plugins.optimizers.lns.coalitions.ruin import SAMPLE
from teamform.plugins.optimizers.lns.coalitions.search import ANNEAL, FILL, LINK, RECORD, advance
from teamform.plugins.optimizers.lns.coalitions.state import (
    ACCEPTED,
    ANYWHERE,
    BEST,
    IDLE_TIME,
    ROUTE_ENDS,
    WORKING,
    State,
)
from teamform.plugins.optimizers.lns.coalitions.tuning import energy
from teamform.plugins.optimizers.lns.common.records import ENTRY, NONE, SETTINGS
from teamform.plugins.optimizers.lns.common.terms import TERMS
from teamform.plugins.optimizers.lns.heuristics import ranked
from teamform.plugins.optimizers.lns.neighbours import neighbours
from teamform.plugins.optimizers.lns.problem import Problem
from teamform.plugins.optimizers.lns.worker import SECOND, SLICE, Worker

__all__ = ["energy", "workers"]

PASS_WORK = 0.4 * SECOND  # What one pass over all tasks should take at most.
QUOTA = 4  # While annealing, how many holders of each need are tried beyond those near the ruin.
MAX_VISITS = 2_000_000
MAX_CELLS = 30_000_000


class CoalitionWorker(Worker):
    """Its arrays are sized for the worst case. The system backs only the pages that get used."""

    def __init__(self, problem: Problem, near: NDArray[Any], seed: int, given: Plan) -> None:
        self.problem = problem
        self.state = _allocate(problem, near, sum(len(c.members) for c in given.coalitions))
        self.scratch, self.settings = self.state.scratch, self.state.settings
        self.scratch["random"] = seed
        self.clear()

    def build(self, plan: Plan, stop: Stop) -> None:
        problem, tasks = self.problem, self.problem.tasks
        self.clear()
        self.record()
        if plan.coalitions:
            self._load(plan)
        keys, reach = [-tasks["required"], -tasks["priority"]], self._reach(len(tasks))
        change_price = float(self.settings["change_price"])
        if problem.replanning:  # At first, each task goes back to its members if it can.
            keys = [np.nan_to_num(tasks["previous_start"], nan=math.inf), *keys]
            self.set({"change_price": 1e4 * change_price})
        elif reach == ROUTE_ENDS:
            keys[1:1] = [np.minimum(tasks["deadline"], 1e300), tasks["release"]]
        self.set({"speculation": True, "tries": 2})
        self._fill(keys, reach, PASS_WORK / 4, stop)
        self.set({"change_price": change_price})

    def anneal(self, work: int) -> bool:
        self.set({"quota": QUOTA, "tries": 2})
        return self.advance(ANNEAL, work)

    def finish(self, stop: Stop) -> Plan:
        tasks = self.problem.tasks
        self.resume(self)
        if undone := len(tasks) - int(self.state.tally["tasks"]):
            self.set(
                {"load_price": 1e-3 * self.settings["load_price"], "speculation": False, "tries": 8}
            )
            self._fill(
                [-tasks["required"], -tasks["priority"]], self._reach(undone), PASS_WORK, stop
            )
            self.resume(self)
        return read_plan(self.problem, self.state)

    @cached_property
    def _route_length(self) -> float:
        agents = len(self.problem.agents)
        return np.maximum(self.problem.tasks["slots"], 2).clip(max=agents).sum() / max(1, agents)

    def _reach(self, count: int) -> int:
        """Where a pass may put that many tasks. Inserting into long routes is too slow for all."""
        mission = self.problem.mission
        if count * self._route_length * 2000 > 4 * PASS_WORK:
            return ROUTE_ENDS
        decays = (
            mission.objective.measure.weight(Term.UTILITY) and Feature.DECAY in mission.features
        )
        return IDLE_TIME if decays else ANYWHERE

    def _fill(self, keys: list[Floats], reach: int, work: float, stop: Stop) -> None:
        """Try each undone task once, by rising keys."""
        count = len(self.problem.tasks) - int(self.state.tally["tasks"])
        route = 1 if reach == ROUTE_ENDS else 1 + self._route_length
        self.set({"reach": reach, "quota": max(4, int(work / (max(1, count) * route * 100)))})
        self.state.sequence[:] = ranked(self.problem, *keys)
        for name in ("cursor", "nearby", "all_nearby", "noise", "goal"):
            self.scratch[name] = 0
        self.scratch["horizon"], self.scratch["boldness"] = math.inf, 1.0
        self._run_pass(partial(self.advance, FILL), stop)
        self.record()

    def clear(self) -> None:
        """Empty the working plan."""
        s, tasks = self.state, self.problem.tasks
        for field in state.TALLY.names or ():
            s.tally[field] = 0
        s.coalitions[:], s.routes[:] = 0, 0
        s.tally["free"] = s.coalitions["first"] = s.routes["first"] = s.routes["last"] = NONE
        s.coalitions["changes"] = tasks["previous_end"] - tasks["previous"]
        s.left[:], s.supply[:] = self.problem.holdings, math.inf
        self._take(s, WORKING, [ACCEPTED])
        # The best plan may now differ in anything.
        s.item_marks["unsaved"][s.unsaved[: self.scratch["unsaved"]]] = False
        self.scratch["unsaved"] = count = len(tasks) + len(s.routes)
        s.unsaved[:count], s.item_marks["unsaved"][:count] = np.arange(count), True

    def advance(self, action: int, work: int = SLICE) -> bool:
        return advance(self.state, action, work)

    def _load(self, plan: Plan) -> None:
        """Make a valid plan the working one, as early as can be, unless routes cannot hold it."""
        self.scratch["cursor"] = write_visits(self.problem, self.state, plan)
        self.settings["reach"] = ROUTE_ENDS
        self.advance(LINK)
        self.record()
        if self.state.tally["late"]:
            self.clear()

    def record(self) -> None:
        """Score the working plan, and keep it if it is the best so far."""
        self.settings["reach"] = ANYWHERE
        self.advance(RECORD)

    def resume(self, leader: Self) -> None:
        self._take(leader.state, BEST, [WORKING, ACCEPTED, BEST])
        self.state.best[:], self.state.supply[:] = leader.state.best, math.inf

    def _take(self, source: State, copy: int, targets: list[int]) -> None:
        """Copy a whole plan, leaving out the visits that were never used."""
        s, used = self.state, source.tallies["visits"][copy]
        for name in ("tallies", "all_sums", "all_coalitions", "all_routes", "all_left"):
            getattr(s, name)[targets] = getattr(source, name)[copy]
        for name in ("all_visits", "all_contributions"):
            getattr(s, name)[targets, :used] = getattr(source, name)[copy, :used]


def _most_visits(problem: Problem) -> int:
    tasks, rules, agents = problem.tasks, problem.rules, len(problem.agents)
    if not rules["timed"] and not rules["overlap"]:
        return agents
    elastic = (tasks["resources"] < tasks["needs_end"]) | (tasks["workload"] > 0)
    fixed = tasks["slots"] + tasks["assign_end"] - tasks["assign"]
    sizes = np.where(elastic | bool(rules["networked"]), agents, fixed)
    return int(np.minimum(sizes, rules["max_size"]).sum())


def _allocate(problem: Problem, near: NDArray[Any], given_visits: int) -> State:
    tasks, agents = len(problem.tasks), len(problem.agents)
    width = max(1, int((problem.tasks["needs_end"] - problem.tasks["needs"]).max()))
    contributions = int((problem.tasks["needs_end"] - problem.tasks["resources"]).max())
    most = min(MAX_VISITS, MAX_CELLS // width)
    visits = max(given_visits, min(_most_visits(problem), most)) + agents + 1
    positions = min((2 * visits if problem.mission.timed else 0) + agents + 2, most)
    members = 2 * min(agents, positions)
    copies = {
        "sums": np.zeros((3, TERMS)),
        "coalitions": np.zeros((3, tasks), state.COALITION),
        "routes": np.zeros((3, agents), state.ROUTE),
        "left": np.zeros((3, *problem.holdings.shape)),
        "visits": np.zeros((3, visits), state.VISIT),
        "contributions": np.zeros((3, visits, contributions)),
    }
    tallies, standing = np.zeros(3, state.TALLY), np.zeros(len(problem.levels))
    shared = {*State._fields[: State._fields.index("tallies")]} - {"neighbours", "memberless"}
    items, heap = tasks + agents + visits, max(tasks, positions) + 2
    return State(
        **{field: getattr(problem, field) for field in shared},
        neighbours=near,
        memberless=np.flatnonzero(problem.tasks["needs"] == problem.tasks["needs_end"]),
        tallies=tallies,
        tally=tallies[WORKING],
        **{f"all_{name}": array for name, array in copies.items()},
        **{name: array[WORKING] for name, array in copies.items()},
        changed=np.zeros(items, np.uint32),
        unsaved=np.zeros(items, np.uint32),
        item_marks=np.zeros(items, state.ITEM_MARK),
        terms=np.zeros(TERMS),
        standing=standing,
        related=np.zeros(tasks, np.uint32),
        best=np.full(len(standing), -1.0),  # No plan has so few required tasks.
        held=np.zeros(len(standing)),
        weights=np.zeros(TERMS),
        settings=np.zeros(1, SETTINGS)[0],
        scratch=np.zeros(1, state.SCRATCH)[0],
        sequence=np.zeros(tasks, np.int64),
        supply=np.zeros(len(problem.capabilities)),
        positions=np.zeros(positions, state.POSITION),
        residual=np.zeros((positions, width)),
        active=np.zeros(positions, np.int64),
        members=np.zeros(members, state.MEMBER),
        shares=np.zeros((members, width)),
        demands=np.zeros(width, state.DEMAND),
        nearby=np.zeros(agents, np.int64),
        frontier=np.zeros(max(tasks, agents) + 1, np.int64),
        agent_marks=np.zeros(agents, state.AGENT_MARK),
        task_marks=np.zeros(tasks, state.TASK_MARK),
        **{
            name: np.zeros(heap, ENTRY)
            for name in ("forward", "backward", "starts", "ranking", "queue")
        },
    )


def workers(problem: Problem, seeds: list[int], given: Plan) -> list[Worker]:
    near = np.zeros((len(problem.tasks), 0), np.uint32)
    if (
        len(problem.tasks) > SAMPLE
        and problem.agents.size
        and Feature.TRAVEL in problem.mission.features
    ):
        near = neighbours(problem)
    return [CoalitionWorker(problem, near, seed, given) for seed in seeds]
