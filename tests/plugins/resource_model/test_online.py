"""A7, A8 and A10, which meet each task only when it arrives."""

import math
import random

import numpy as np
import pytest

from teamform.core.checker import check
from teamform.core.contract import Run
from teamform.core.dispatch.attempt import attempt, solve
from tests.plugins.resource_model.cases import ALGORITHMS, covers, mission, run, subsets, teams


def easy_then_hard(duration, agent=10):
    pairs = [((2, time), (9, time + 1)) for time in range(0, 20, 4)]
    tasks = [(x, x, {"release": time, "duration": duration}) for pair in pairs for x, time in pair]
    return mission([agent], tasks)


def test_a7_learns_to_refuse_easy_tasks():
    result = run("A7", easy_then_hard(3))
    assert list(teams(result)) == ["T1", "T3", "T6", "T8", "T10"]
    assert (result.score.utility, result.messages) == (31, 0)
    assert result.details["thresholds"] == {"a1": 0.25}
    assert run("A7", easy_then_hard(3), step=0).score.utility == 10


def test_a7_refuses_nothing_when_tasks_do_not_conflict():
    result = run("A7", easy_then_hard(1))
    assert (result.score.utility, result.details["thresholds"]) == (55, {})


def test_a7_carries_thresholds_over_and_lowers_one_that_leaves_it_idle():
    fussy = (10, {"extra": {"campbell-wu": {"threshold": 0.25}}})
    assert run("A7", easy_then_hard(3, fussy)).score.utility == 45
    assert run("A7", easy_then_hard(3), warm_up=1).score.utility == 45
    assert run("A7", easy_then_hard(1, fussy)).score.utility == 53


def vehicles(etas, holdings):
    return [(own, {"position": [eta, 0]}) for eta, own in zip(etas, holdings, strict=True)]


TARGET = {"position": [0, 0]}


def test_a8_takes_the_fewest_vehicles_at_the_earliest_time():
    case = mission(vehicles([10, 20, 30, 40, 90], [3, 1, 1, 4, 6]), [(6, 1, TARGET)])
    result = run("A8", case)
    assert teams(result) == {"T1": {"a1", "a4"}}
    assert (result.plan.coalitions[0].start, result.messages) == (40, 12)
    assert teams(run("A8", case, trim="prune")) == {"T1": {"a2", "a3", "a4"}}


def test_a8_waits_for_a_later_vehicle_under_a_size_limit():
    case = mission(vehicles([1, 2, 9], [1, 1, 2]), [(2, 1, TARGET)], max_coalition_size=1)
    assert teams(run("A8", case)) == {"T1": {"a3"}}


def test_a8_is_earliest_and_then_smallest():
    for seed in range(40):
        rng = random.Random(seed)
        etas = rng.sample(range(1, 50), 7)
        held = [{"x": rng.randint(0, 4), "y": rng.randint(1, 4)} for _ in etas]
        case = mission(vehicles(etas, held), [({"x": 5, "y": 6}, 1, TARGET)])
        able = [c for c in subsets(range(7), 7) if covers([held[i] for i in c], case.tasks[0])]
        time, _, team = min((max(etas[i] for i in c), len(c), c) for c in able)
        result = run("A8", case)
        assert teams(result) == {"T1": {f"a{i + 1}" for i in team}}, seed
        assert result.plan.coalitions[0].start == time


def test_a8_turns_away_and_widens_the_turn_of_an_early_vehicle():
    def flyer(x):
        return 1, {"position": [x, 0], "extra": {"sujit-uav": {"turn_radius": 10, "heading": 0}}}

    result = run("A8", mission([flyer(-100), flyer(-50)], [(2, 1, TARGET)]))
    assert result.plan.coalitions[0].start == pytest.approx(162.83, abs=0.005)
    # A target dead ahead costs one full loop, so 50 more takes a radius wider by 50 / 2 pi.
    radii = {"a1": 10, "a2": 10 + 25 / math.pi}
    assert result.details["turn_radii"] == {"T1": pytest.approx(radii)}


def test_a8_prunes_past_twenty_candidates_and_says_so():
    assert "pruned" in run("A8", mission([1] * 21, [(2, 1)])).notes[0]


ROBOTS = [
    ({"camera": 1, "gripper": 1}, {"position": [0, 0]}),
    ({"camera": 1}, {"position": [5, 0]}),
]
WATCH = ({"camera": 1}, 1, {"position": [1, 0], "duration": 10})


def test_a10_never_preempts_and_so_loses_a_better_task():
    result = run(
        "A10", mission(ROBOTS, [WATCH, ({"gripper": 1}, 10, {"release": 1, "deadline": 5})])
    )
    assert teams(result) == {"T1": {"a1"}}
    # The auction, ten renewals before it ends at 11, and the announcement of T2.
    assert result.messages == 6 + 20 + 1
    assert run("A10", mission(ROBOTS, [WATCH[:2]])).messages == 6


def test_a10_auctions_a_task_again_when_its_contract_lapses():
    case = mission(ROBOTS, [WATCH])
    failing = Run(case, np.random.default_rng(0), failures={"a1": 2})
    outcome = solve(ALGORITHMS["A10"], failing, {"renewal_period": 1, "contract_length": 2})
    assert outcome.details["lapses"] == [{"task": "T1", "agent": "a1", "time": 4}]
    [coalition] = outcome.plan.coalitions
    assert (coalition.agents, coalition.start) == (("a2",), 8)  # It sets out when it wins.
    assert check(case, outcome.plan).valid


@pytest.mark.parametrize("failure", [0.1, 2, 2.9, 7.5])
def test_a10_notices_a_failure_within_one_contract_length(failure):
    doomed = (ROBOTS[0][0], ROBOTS[0][1] | {"extra": {"murdoch": {"fails_at": failure}}})
    result = run("A10", mission([doomed, ROBOTS[1]], [WATCH]), contract_length=3)
    assert failure < result.details["lapses"][0]["time"] <= failure + 3
    assert teams(result) == {"T1": {"a2"}}


def test_a10_needs_roles_for_a_task_of_several_robots():
    assert (
        run("A10", mission([1, 1], [(2, 1)])).plan.unassigned[0].reason == "no one robot covers it"
    )
    roles = {"extra": {"murdoch": {"roles": [{"x": 1}, {"X": 1}]}}}
    assert teams(run("A10", mission([1, 1], [(2, 1, roles)]))) == {"T1": {"a1", "a2"}}
    assert teams(run("A10", mission([1], [(2, 9, roles), (1, 1)]))) == {"T2": {"a1"}}


@pytest.mark.parametrize("code", ["A8", "A10"])
def test_a_waiting_task_is_taken_when_an_agent_is_released(code):
    result = run(code, mission([1], [(1, 1, {"duration": 2})] * 3))
    assert [coalition.start for coalition in result.plan.coalitions] == [0, 2, 4]


@pytest.mark.parametrize("code", ["A7", "A8", "A10"])
def test_no_agent_is_reused_without_time(code):
    assert run(code, mission([5], [(1, 1)] * 3, overlap=True)).score.tasks == 1


@pytest.mark.parametrize(
    ("code", "agent", "task", "message"),
    [
        ("A7", {"threshold": 2}, None, "agent a1: extra.campbell-wu.threshold: should be less"),
        ("A8", {"turn_radus": 2}, None, "did you mean 'turn_radius'?"),
        ("A10", None, {"roles": [{"x": 1}]}, "add up to less than it needs"),
        ("A10", None, {"roles": [{"y": 2}]}, "task T1: extra: unknown resource 'y'"),
        ("A19", {"pair_costs": {"b": 1}}, None, "unknown agent 'b'"),
    ],
)
def test_bad_extra_data_is_refused_with_its_cause(code, agent, task, message):
    name = ALGORITHMS[code].name
    case = mission([(2, {"extra": {name: agent}})], [(2, 1, {"extra": {name: task}})])
    assert message in attempt(ALGORITHMS[code], case).reason
