"""One thread's share of the search: its memory, and the passes that it runs in slices."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teamform.core.parts import Ints
from teamform.plugins.optimizers.lns.energy import Energy
from teamform.plugins.optimizers.lns.kernels import state
from teamform.plugins.optimizers.lns.kernels.search import LINK, RECORD, RESUME, advance
from teamform.plugins.optimizers.lns.kernels.state import ANYWHERE, BEST, NONE, ROUTE_ENDS, State
from teamform.plugins.optimizers.lns.problem import Problem

SLICE = 5_000_000  # Work between looks at the stopping rule. A unit is about a nanosecond.
MAX_VISITS = 2_000_000
MAX_CELLS = 30_000_000


class Worker:
    """Its arrays are sized for the worst case. The system backs only the pages that get used."""

    def __init__(self, problem: Problem, seed: int, given_visits: int) -> None:
        self.problem = problem
        self.state = _allocate(problem, given_visits)
        self.scratch, self.settings = self.state.scratch, self.state.settings
        self.scratch["random"] = seed
        self.clear()

    @property
    def work(self) -> int:
        return int(self.scratch["work"])

    @property
    def standing(self) -> list[float]:
        """Orders workers by their best plans."""
        return self.state.best.round(6).tolist()

    def clear(self) -> None:
        """Empty the working plan."""
        s, tasks = self.state, self.problem.tasks
        for field in state.TALLY.names or ():
            s.tally[field] = 0
        s.coalitions[:], s.routes[:] = 0, 0
        s.tally["free"] = s.coalitions["first"] = s.routes["first"] = s.routes["last"] = NONE
        s.coalitions["changes"] = tasks["previous_end"] - tasks["previous"]
        s.left[:], s.supply[:] = self.problem.holdings, math.inf

    def set(self, settings: Mapping[str, float]) -> None:
        for name, value in settings.items():
            self.settings[name] = value

    def steer(self, energy: Energy) -> None:
        self.state.weights[:] = energy.weights
        self.set(energy.settings)

    def advance(self, action: int, work: int = SLICE) -> bool:
        return advance(self.state, action, work)

    def load(self, count: int) -> None:
        """Link the visits that were written for the first tasks of the sequence."""
        self.scratch["cursor"], self.settings["reach"] = count, ROUTE_ENDS
        self.advance(LINK)
        self.record()

    def sweep(self, action: int, sequence: Ints, stop: Callable[[], bool]) -> None:
        """Run a pass over all tasks. Its first slice runs even if there is no time."""
        self.state.sequence[:] = sequence
        self.scratch["cursor"] = self.scratch["nearby"] = self.scratch["all_nearby"] = 0
        self.scratch["horizon"], self.scratch["goal"], self.scratch["boldness"] = math.inf, 0.0, 1.0
        while not self.advance(action) and not stop():
            pass
        self.record()

    def record(self) -> None:
        """Score the working plan, and keep it if it is the best so far."""
        self.settings["reach"] = ANYWHERE
        self.advance(RECORD)

    def resume(self, leader: "Worker") -> None:
        """Go on from a worker's best plan."""
        if leader is not self:
            theirs = leader.state.plans[BEST]
            visits, contributions = int(theirs[0]), len(theirs) - self.state.contributions.size
            unused = (len(self.state.visits) - visits) * state.VISIT.itemsize // 8
            used = (
                slice(contributions - unused),
                slice(contributions, contributions + visits * self.state.contributions.shape[1]),
            )
            for part in used:
                self.state.plans[BEST, part] = theirs[part]
            self.state.best[:] = leader.state.best
        self.advance(RESUME)


def _most_visits(problem: Problem) -> int:
    tasks, rules, agents = problem.tasks, problem.rules, len(problem.agents)
    if not rules["timed"] and not rules["overlap"]:
        return agents
    elastic = (tasks["resources"] < tasks["needs_end"]) | (tasks["workload"] > 0)
    fixed = tasks["slots"] + tasks["assign_end"] - tasks["assign"]
    sizes = np.where(elastic | bool(rules["networked"]), agents, fixed)
    return int(np.minimum(sizes, rules["max_size"]).sum())


def _allocate(problem: Problem, given_visits: int) -> State:
    tasks, agents = len(problem.tasks), len(problem.agents)
    width = max(1, int((problem.tasks["needs_end"] - problem.tasks["needs"]).max()))
    contributions = int((problem.tasks["needs_end"] - problem.tasks["resources"]).max())
    most = min(MAX_VISITS, MAX_CELLS // width)
    visits = max(given_visits, min(_most_visits(problem), most)) + agents + 1
    positions = min((2 * visits if problem.mission.timed else 0) + agents + 2, most)
    members = 2 * min(agents, positions)
    plans, (tally, terms, standing, coalitions, routes, left, visit_records, shares) = _plans(
        (state.TALLY, 1),
        (np.float64, state.TERMS),
        (np.float64, len(problem.levels)),
        (state.COALITION, tasks),
        (state.ROUTE, agents),
        (np.float64, *problem.holdings.shape),
        (state.VISIT, visits),
        (np.float64, visits, contributions),
    )
    shared = State._fields[: State._fields.index("plans")]
    heap = max(tasks, positions) + 2
    return State(
        **{field: getattr(problem, field) for field in shared},
        plans=plans,
        tally=tally[0],
        terms=terms,
        standing=standing,
        coalitions=coalitions,
        routes=routes,
        left=left,
        visits=visit_records,
        contributions=shares,
        best=np.full(len(standing), -1.0),  # No plan has so few required tasks.
        held=np.zeros(len(standing)),
        weights=np.zeros(state.TERMS),
        settings=np.zeros(1, state.SETTINGS)[0],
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
        **{name: np.zeros(heap, state.ENTRY) for name in State._fields[-5:]},
    )


def _plans(*parts: tuple[Any, ...]) -> tuple[NDArray[Any], list[NDArray[Any]]]:
    """Three copies of a plan as rows of words, and the parts of the first as typed arrays."""
    words = [np.dtype(dtype).itemsize // 8 * math.prod(shape) for dtype, *shape in parts]
    plans = np.zeros((3, sum(words)), np.int64)
    pieces = np.split(plans[0], np.cumsum(words)[:-1])
    return plans, [
        piece.view(dtype).reshape(shape)
        for piece, (dtype, *shape) in zip(pieces, parts, strict=True)
    ]
