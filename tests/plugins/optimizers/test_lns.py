"""The search against the checker and brute force, and its promises about effort and replanning."""

from random import Random

import numpy as np
import pytest

from teamform import Plan, check, generate_mission, parse_mission
from teamform.core.contract import OptimizerRun
from teamform.core.model.features import Feature
from teamform.core.runtime.stopping import Stop
from teamform.core.transforms.simplified import Simplified
from teamform.missions.generators import FAMILIES, mission_with
from teamform.plugins.optimizers.lns import LNS
from tests.core.tiny_missions import ANY_TIME, UNTIMED, random_objective, solved, solved_with_levels

NO_PLAN = Plan()


def improved(mission, plan=NO_PLAN, seed=0, **fields):
    """Every use holds the search to its contract: a valid plan, and no worse than it was given."""
    given = check(mission, plan).score
    run = OptimizerRun(mission, plan, given, np.random.default_rng(seed), **fields)
    found = LNS.load()(run).plan
    verdict = check(mission, found)
    assert verdict.valid, (verdict.violations, mission)
    assert verdict.score.key(mission.objective) >= given.key(mission.objective)
    return found, verdict.score


def mixed(seed):
    rng = Random(seed)
    timed = rng.random() < 0.65
    choices = sorted(LNS.features - {Feature.UNTIMED}) if timed else ANY_TIME + UNTIMED
    density = rng.choice((0.15, 0.3, 0.6))
    features = [feature for feature in choices if rng.random() < density]
    features.append("timed" if timed else "untimed")
    objective = random_objective(rng, timed)
    sizes = {"agents": rng.randint(2, 60), "tasks": rng.randint(2, 30)}
    return mission_with(features, **sizes, seed=seed, objective=objective)


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_plans_are_valid_when_features_meet_at_random(first):
    for seed in range(first, first + 50):
        mission = mixed(seed)
        plan, _ = improved(mission, effort=0.01)
        improved(mission, plan, seed=1, effort=0.01)


@pytest.mark.parametrize("family", FAMILIES)
def test_it_plans_every_family_from_nothing(family):
    _, score = improved(
        Simplified(generate_mission(family, agents=20, tasks=20)).mission, effort=0.05
    )
    assert score.tasks


@pytest.mark.parametrize("solve", [solved, solved_with_levels])
def test_it_nearly_always_finds_the_optimum_of_brute_force(solve):
    hits = [
        improved(mission)[1].key(mission.objective)
        == pytest.approx(best.score.key(mission.objective), abs=2e-6)
        for mission, best in filter(None, map(solve, range(300)))
    ]
    assert sum(hits) >= 0.95 * len(hits) > 200


def test_it_gives_up_the_richest_task_for_two_that_earn_more():
    agents = [{"id": "r", "count": 2, "services": ["x"]}]
    tasks = [{"id": "rich", "services": {"x": 2}, "utility": 10}]
    tasks += [{"id": name, "services": ["x"], "utility": 6} for name in "ab"]
    greedy, _ = improved(parse_mission({"agents": agents, "tasks": tasks[:1]}))
    assert improved(parse_mission({"agents": agents, "tasks": tasks}), greedy)[1].utility == 12


def test_it_walks_a_line_of_tasks_in_order():
    agents = [{"id": "r", "services": ["x"], "position": [0, 0], "end_position": [0, 0]}]
    stops = Random(0).sample(range(1, 13), 12)
    tasks = [{"id": x, "services": ["x"], "position": [x, 0], "duration": 1} for x in stops]
    mission = parse_mission({"objective": "makespan", "agents": agents, "tasks": tasks})
    assert improved(mission)[1].makespan == pytest.approx(2 * 12 + 12)


def test_the_same_seed_gives_the_same_plan_and_more_effort_a_better_one():
    mission = generate_mission("windows", agents=15, tasks=50)
    first, again, longer = (improved(mission, seed=3, effort=x) for x in (0.002, 0.002, 0.5))
    assert first == again
    assert longer[1].utility > first[1].utility


def test_a_target_ends_a_long_search():
    mission = generate_mission("resources", agents=40, tasks=50)
    _, target = improved(mission, effort=0.01)
    assert improved(mission, effort=1e9, target=target)[1].utility >= target.utility - 1e-6


def test_without_time_it_still_makes_a_plan():
    assert improved(generate_mission("windows", agents=15, tasks=50), stop=Stop(0))[1].tasks


def test_among_equally_good_plans_it_keeps_the_previous_one():
    agents = [{"id": "r", "count": 8, "services": ["x"]}]
    tasks = [{"id": t, "services": {"x": 2}, "duration": 1} for t in range(6)]
    mission = parse_mission({"agents": agents, "tasks": tasks})
    previous, other = (improved(mission, seed=seed)[0] for seed in (1, 2))
    assert sorted(map(repr, other.coalitions)) != sorted(map(repr, previous.coalitions))
    kept, _ = improved(mission, other, previous=previous)
    assert sorted(map(repr, kept.coalitions)) == sorted(map(repr, previous.coalitions))
