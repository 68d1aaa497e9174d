import signal
import threading

import numpy as np
import pytest

from teamform import Plan, check, generate_mission, parse_mission
from teamform.core.contract import OptimizerRun
from teamform.core.runtime.stopping import Stop
from teamform.plugins.optimizers.cp_sat import CP_SAT, size
from tests.core.tiny_missions import solved, solved_with_levels

NO_PLAN = Plan()


def optimize(mission, plan=NO_PLAN, seed=0, **settings):
    run = OptimizerRun(
        mission, plan, check(mission, plan).score, np.random.default_rng(seed), **settings
    )
    found = CP_SAT.load()(run)
    return found, check(mission, found.plan).score


def key(mission, score):
    return pytest.approx(score.key(mission.objective), abs=2e-6)


def assert_sound(mission, found, score, best):
    objective = mission.objective
    if found.bound:
        sign = objective.measure.sign
        assert sign * found.bound.value >= sign * best.value(objective) - 2e-6, mission
        assert not found.bound.optimal or score.key(objective) == key(mission, best), mission


@pytest.mark.parametrize("first", range(0, 300, 50))
def test_it_finds_and_proves_the_optimum_of_brute_force(first):
    for mission, best in filter(None, map(solved, range(first, first + 50))):
        found, score = optimize(mission)
        assert score.key(mission.objective) == key(mission, best.score), mission
        assert found.bound == (score.value(mission.objective), True), mission


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_what_it_says_of_any_objective_is_true(first):
    proved = []
    for mission, best in filter(None, map(solved_with_levels, range(first, first + 50))):
        found, score = optimize(mission)
        assert_sound(mission, found, score, best.score)
        proved.append(bool(found.bound and found.bound.optimal))
    assert sum(proved) > 0.4 * len(proved) > 10


def test_an_optimal_plan_comes_back_as_it_is():
    for mission, best in filter(None, map(solved, range(60))):
        found, _ = optimize(mission, best.plan)
        assert found.plan is best.plan
        assert found.bound.optimal


@pytest.mark.parametrize("effort", [0, 1e-4, 1e-3])
def test_what_it_says_when_cut_short_is_true(effort):
    for mission, best in filter(None, map(solved, range(60))):
        assert_sound(mission, *optimize(mission, effort=effort), best.score)


def test_the_model_without_routes_is_a_relaxation(monkeypatch):
    monkeypatch.setattr(size, "MAX_ARCS", 0)
    for mission, best in filter(None, map(solved, range(120))):
        if mission.timed:
            assert_sound(mission, *optimize(mission), best.score)


def test_a_gain_that_rounding_would_hide_is_not_called_optimal():
    """Beside a huge utility the scale is too coarse for the small ones, and must round them up."""
    utilities = {"huge": 1e15, "a": 0.001, "b": 0.004}
    tasks = [{"id": n, "utility": u, "services": ["x"]} for n, u in utilities.items()]
    tasks[0]["services"] = {"x": 2}
    mission = parse_mission({"agents": [{"id": "r", "services": ["x"]}], "tasks": tasks})
    found, score = optimize(mission)
    assert found.bound.value >= 0.004
    assert not found.bound.optimal or score.utility == 0.004


def test_a_deadline_missed_by_less_than_a_coarse_tick_is_not_met():
    agents = [{"id": "r", "services": ["x"], "position": [0, 0]}]
    tasks = [
        {"id": "a", "services": ["x"], "position": [1, 1], "deadline": 1.5},
        {"id": "b", "services": ["x"], "position": [2, 2], "duration": 1e-5, "deadline": 2.82844},
        {"id": "c", "services": ["x"], "position": [2, 2], "duration": 1e-5, "deadline": 2.82844},
    ]
    found, _ = optimize(parse_mission({"agents": agents, "tasks": tasks}))
    assert found.bound == (2, True)


def test_amounts_within_the_tolerance_are_enough():
    agents = [{"id": "r", "count": 3, "resources": {"power": 0.3333333}}]
    agents += [{"id": "drained", "resources": {"power": 1e-320}}]
    mission = parse_mission({"agents": agents, "tasks": [{"id": "t", "resources": {"power": 1}}]})
    assert optimize(mission)[0].bound == (1, True)


def test_an_idle_member_rides_a_delivery():
    agents = [
        {"id": "truck", "services": ["haul"], "position": [0, 0]},
        {"id": "medic", "services": ["treat"], "position": [0, 0]},
    ]
    tasks = [
        {"id": "ferry", "services": ["haul"], "position": [0, 0], "end_position": [90, 0]},
        {"id": "aid", "services": ["treat"], "position": [91, 0], "deadline": 5},
    ]
    tasks[0]["conveyed"] = True
    found, _ = optimize(parse_mission({"agents": agents, "tasks": tasks}))
    assert found.bound == (2, True)
    assert set(found.plan.coalitions[0].agents) == {"truck", "medic"}


def test_only_the_members_that_connect_a_team_stay_idle_in_it():
    ends = [{"id": name, "services": [name], "links": ["hub"]} for name in ("a", "b")]
    spokes = {"id": "spoke", "count": 5, "links": ["hub"]}
    tasks = [{"id": "t", "services": ["a", "b"]}]
    found, _ = optimize(parse_mission({"agents": [*ends, {"id": "hub"}, spokes], "tasks": tasks}))
    assert found.plan.coalitions[0].agents == ("a", "b", "hub")


def test_identical_agents_make_a_large_knapsack_small():
    weights = [(9000, 100), (100, 9000), (5000, 5000), (4000, 4000)]
    profits = [6.25, 6.5, 7.125, 5.75]
    mission = parse_mission(
        {
            "agents": [{"id": name, "count": 9100, "services": [name]} for name in "xy"],
            "tasks": [
                {"id": t, "utility": profit, "services": dict(zip("xy", weight, strict=True))}
                for t, (profit, weight) in enumerate(zip(profits, weights, strict=True))
            ],
        }
    )
    assert optimize(mission)[0].bound == (12.875, True)


def test_a_large_service_mission_is_proved():
    mission = generate_mission("skills", agents=1000, tasks=600)
    assert CP_SAT.share(mission) > 1
    assert optimize(mission)[0].bound.optimal


@pytest.mark.parametrize("family", ["resources", "consumables", "projects"])
def test_with_a_time_limit_it_proves_the_same_optimum(family):
    mission = generate_mission(family, agents=4, tasks=6)
    assert optimize(mission, stop=Stop(600))[0].bound == optimize(mission)[0].bound


def test_the_same_seed_gives_the_same_plan():
    mission = generate_mission("resources", agents=30, tasks=20)
    first, second = (optimize(mission, seed=3, effort=0.3)[0] for _ in range(2))
    assert first == second
    assert first.plan.coalitions
    assert not first.bound.optimal


def test_ctrl_c_ends_the_search_quietly(capfd):
    mission, stop = generate_mission("resources", agents=80, tasks=70), Stop(3600)
    handler = signal.getsignal(signal.SIGINT)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with stop.on_ctrl_c():
        found, score = optimize(mission, stop=stop)
    assert stop.interrupted
    assert score is not None
    assert not (found.bound and found.bound.optimal)
    assert signal.getsignal(signal.SIGINT) is handler
    assert capfd.readouterr() == ("", "")


def test_without_time_it_returns_what_it_was_given():
    found, _ = optimize(generate_mission("windows", agents=5, tasks=8), stop=Stop(0))
    assert (found.plan, found.bound) == (NO_PLAN, None)


def test_it_claims_no_time_and_no_proof_where_it_has_no_model():
    shared = {"agents": [{"id": "r"}], "tasks": [{"id": "t", "duration": 1}], "overlap": True}
    for mission in (parse_mission(shared), generate_mission("resources", agents=400, tasks=400)):
        assert CP_SAT.share(mission) == 0
        assert optimize(mission)[0].bound is None
