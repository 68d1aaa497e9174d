"""What each kernel keeps up to date as it goes agrees with what the checker computes afresh."""

import os
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest

from teamform import Plan, check, parse_mission
from teamform.core.model.objective import Term
from teamform.core.runtime.stopping import Stop
from teamform.core.transforms.simplified import Simplified
from teamform.missions.generators import mission_with
from teamform.plugins.optimizers.lns.coalitions.plans import read_plan
from teamform.plugins.optimizers.lns.heuristics import fill_heuristics
from teamform.plugins.optimizers.lns.neighbourhoods import NEIGHBOURHOODS
from teamform.plugins.optimizers.lns.problem import Problem
from teamform.plugins.optimizers.lns.routing.worker import plan_of
from tests.core.tiny_missions import random_objective
from tests.plugins.optimizers.test_lns import mixed

ROUTING, SHOP, PROJECTS, COALITIONS = NEIGHBOURHOODS


def started(neighbourhood, mission, depth):
    problem = Problem(mission, None, None)
    problem.target[1:] = np.inf  # So that the search goes on.
    energy = neighbourhood.energy(problem, fill_heuristics(problem), depth)
    worker = neighbourhood.workers(problem, [1], Plan())[0]
    worker.steer(energy)
    worker.set({"temperature": energy.hot})
    worker.build(Plan(), Stop())
    return worker


def assert_terms(mission, plan, terms, ignored=()):
    verdict = check(mission, plan)
    assert verdict.valid, (verdict.violations, mission.to_data())
    found = {term: value for term, value in zip(Term, terms, strict=False) if term not in ignored}
    assert found == pytest.approx({term: getattr(verdict.score, term) for term in found}, abs=1e-6)
    return verdict.score.tasks


def working_terms(worker):
    """The running sums, with the two that are not yet terms."""
    s = worker.state
    terms = dict(zip(Term, s.sums.tolist(), strict=False))
    terms[Term.TASKS] = s.tally["tasks"] if hasattr(s, "tally") else terms[Term.TASKS]
    return (terms | {Term.WAIT: terms[Term.WAIT] / max(1, terms[Term.TASKS])}).values()


@pytest.mark.parametrize("first", range(0, 120, 40))
def test_coalitions(first):
    compared = 0
    for mission in map(mixed, range(first, first + 40)):
        worker = started(COALITIONS, mission, 1)
        for _ in range(3):
            worker.anneal(500_000)
            # Routes count each of the visits in a stop in full.
            ignored = [Term.BUSIEST] if mission.overlap else []
            plan = read_plan(worker.problem, worker.state)
            compared += assert_terms(mission, plan, working_terms(worker), ignored)
    assert compared > 500


def routing_mission(seed):
    rng = Random(seed)
    rules = [
        "windows",
        "shifts",
        "travel_tables",
        "closed_trips",
        "costs",
        "required",
        "forbid",
        "assign",
    ]
    features = ["travel", "services", *(rule for rule in rules if rng.random() < 0.35)]
    sizes = {"agents": rng.randint(1, 8), "tasks": rng.randint(3, 70), "seed": seed}
    data = mission_with(features, **sizes, objective=random_objective(rng, True)).to_data()
    for task in data["tasks"]:
        task["services"] = rng.choice(list(task["services"]))
        task["resources"] = {"load": rng.randint(0, 5), "power": rng.randint(0, 2)}
        task.setdefault("position", data["tasks"][0]["position"])
        if rng.random() < 0.1:
            task["end_position"], task["duration"] = data["tasks"][0]["position"], 40
    for agent in data["agents"]:
        agent["resources"] = {"load": rng.randint(5, 60), "power": rng.randint(1, 3)}
    return Simplified(parse_mission(data | {"consumable": "load", "max_coalition_size": 1})).mission


@pytest.mark.parametrize("first", range(0, 120, 40))
def test_routing(first):
    compared = 0
    for mission in map(routing_mission, range(first, first + 40)):
        worker = started(ROUTING, mission, 1 + len(mission.objective.levels))
        assert ROUTING.suits(worker.problem, 1)
        for _ in range(3):
            worker.anneal(1_000_000)
            plan = plan_of(mission, worker.state.nodes["next"].tolist())
            compared += assert_terms(mission, plan, working_terms(worker))
        assert check(mission, worker.finish(Stop())).valid
    assert compared > 1000


def schedule_mission(seed, most_slots):
    rng = Random(seed)
    sizes = {"agents": rng.randint(2, 12), "tasks": rng.randint(3, 40), "seed": seed}
    data = mission_with(["prerequisites", "milestones"], **sizes, objective="makespan").to_data()
    for task in (task for task in data["tasks"] if "services" in task):
        agents = rng.sample(data["agents"], rng.randint(1, most_slots))
        task["services"] = [rng.choice(agent["services"]) for agent in agents]
        task["duration"] = rng.choice((1, 2, 3.7, 8) if most_slots > 1 else (0, 1, 3.7, 8))
        if most_slots == 1 and rng.random() < 0.2:
            task["release"], agents[0]["available"] = rng.uniform(0, 30), rng.uniform(0, 9)
    return parse_mission(data)


@pytest.mark.parametrize(("neighbourhood", "most_slots"), [(SHOP, 1), (PROJECTS, 2)])
def test_schedules(neighbourhood, most_slots):
    for mission in (schedule_mission(seed, most_slots) for seed in range(80)):
        worker = started(neighbourhood, mission, 2)
        assert neighbourhood.suits(worker.problem, 2)
        worker.anneal(2_000_000)
        score = check(mission, worker.finish(Stop())).score
        assert score.tasks == len(mission.tasks)
        # A project's schedule may be one from the end, which only gains by moving up.
        claimed = -worker.standing[2]
        assert score.makespan <= claimed + 1e-6
        assert neighbourhood is PROJECTS or score.makespan == pytest.approx(claimed)


def test_every_index_is_in_bounds(tmp_path):
    """The same again, with kernels that check. One signature each means one compilation each."""
    script = (
        "from tests.plugins.optimizers.test_lns_kernel import *\n"
        "test_coalitions(0), test_routing(0)\n"
        "test_schedules(SHOP, 1), test_schedules(PROJECTS, 2)\n"
        "for name in ('coalitions', 'routing', 'shop', 'projects'):\n"
        "    module = sys.modules[f'teamform.plugins.optimizers.lns.{name}.search']\n"
        "    assert len(module.advance.signatures) == 1, name"
    )
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run(
        [sys.executable, "-c", script], env=environment, cwd=Path(__file__).parents[3], check=True
    )
