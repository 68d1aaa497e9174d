"""A CP-SAT model that is built and solved under a stopping rule."""

import math
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import IntVar, LinearExpr, LinearExprT

from teamform.core.api import Stop
from teamform.core.parts import cores

__all__ = ["IntVar", "LinearExprT", "Model", "Solution", "StoppedError", "Values", "total"]

total = LinearExpr.sum
POLL_SECONDS = 0.01


class StoppedError(Exception):
    """The time ran out, or Ctrl-C was pressed, while the model was being built."""


class Values(NamedTuple):
    by_index: list[int]

    def __call__(self, variable: IntVar) -> int:
        return self.by_index[variable.index]


class Solution(NamedTuple):
    values: Values | None
    bound: float  # No solution has a higher objective.
    work: float  # In the solver's deterministic seconds.


class Model(cp_model.CpModel):
    def __init__(self, stop: Stop) -> None:
        super().__init__()
        self.stop = stop

    def keep_time(self) -> None:
        if self.stop():
            raise StoppedError

    def count(self, most: int, least: int = 0) -> IntVar:
        return self.new_int_var(least, most, "")

    def flag(self) -> IntVar:
        return self.new_bool_var("")

    def is_positive(self, count: IntVar) -> IntVar:
        if (most := count.domain.max()) == 1:
            return count
        flag = self.flag()
        self.add(count <= most * flag)
        self.add(count >= flag)
        return flag

    def solve(
        self, stop: Stop, *, work: float, seed: int, gap: float, linearization: int
    ) -> Solution:
        """Maximise to within `gap`, until `stop`. With no time limit, do only that much work."""
        solver = cp_model.CpSolver()
        settings = solver.parameters
        settings.random_seed = seed
        settings.absolute_gap_limit = gap
        settings.catch_sigint_signal = False
        # Presolve would take most of a short run, and finds little in these models.
        settings.max_presolve_iterations = 1
        settings.cp_model_probing_level = 0
        # This step overflows on large coefficients, and then proves wrong optima:
        # https://github.com/google/or-tools/issues/5293
        settings.presolve_inclusion_work_limit = 0
        if (seconds := stop.remaining) is None:
            settings.linearization_level = linearization
            settings.num_workers = 1
            settings.max_deterministic_time = work
        else:
            settings.num_workers = cores()
            settings.max_time_in_seconds = seconds
            # With few cores only the first strategy of the solver's list is run in full.
            settings.extra_subsolvers.append(("no_lp", "default_lp", "max_lp")[linearization])
        # Without a solution, the response's own bound may be a placeholder.
        bounds = [math.inf]
        solver.best_bound_callback = bounds.append
        # The solver has its own thread, since Python hears Ctrl-C only in the main one.
        with ThreadPoolExecutor(1) as thread:
            search = thread.submit(solver.solve, self)
            try:
                while not wait([search], POLL_SECONDS).done:
                    if stop():
                        solver.stop_search()
            finally:
                solver.stop_search()
        if (status := search.result()) in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            values = Values(list(solver.response_proto.solution))
            return Solution(values, solver.best_objective_bound, solver.deterministic_time)
        bound = min(bounds) if status == cp_model.UNKNOWN else math.inf
        return Solution(None, bound, solver.deterministic_time)
