"""What the search keeps up to date as it goes agrees with what the checker computes afresh."""

import numpy as np
import pytest

from teamform.core.checker import check
from teamform.core.model.objective import Term
from teamform.core.runtime.stopping import Stop
from teamform.plugins.optimizers.lns.energy import energy_of
from teamform.plugins.optimizers.lns.heuristics import fill_heuristics, ranked
from teamform.plugins.optimizers.lns.kernels.search import ANNEAL, FILL
from teamform.plugins.optimizers.lns.plans import read_plan
from teamform.plugins.optimizers.lns.problem import Problem
from teamform.plugins.optimizers.lns.worker import Worker
from tests.plugins.optimizers.test_lns import mixed


@pytest.mark.parametrize("first", range(0, 120, 40))
def test_running_totals_and_times_are_true(first):
    compared = 0
    for mission in map(mixed, range(first, first + 40)):
        problem = Problem(mission, None, None)
        scales, worker = fill_heuristics(problem), Worker(problem, 1, 0)
        problem.target[0] = np.inf
        worker.steer(energy := energy_of(problem, scales, 1))
        worker.set({"quota": 4, "tries": 2, "temperature": energy.hot})
        worker.sweep(FILL, ranked(problem), Stop())
        for _ in range(3):
            worker.advance(ANNEAL, 500_000)
            verdict = check(mission, read_plan(worker))
            assert verdict.valid, (verdict.violations, mission)
            found = dict(zip(Term, worker.state.terms.tolist(), strict=False))
            if mission.overlap:  # Routes count each of the visits in a stop in full.
                del found[Term.BUSIEST]
            if not mission.timed:
                del found[Term.AGENTS]
            assert found == pytest.approx({t: getattr(verdict.score, t) for t in found}, abs=1e-6)
            compared += verdict.score.tasks
    assert compared > 500
