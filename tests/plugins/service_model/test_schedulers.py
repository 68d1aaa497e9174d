"""The two algorithms that plan time themselves: A16 and A17."""

import random
from itertools import combinations

import pytest

from teamform.core.formats.mission_reader import parse_mission
from teamform.core.model.features import Feature
from teamform.missions.generators import mission_with
from teamform.plugins.service_model.descriptors import CFLA, COCOA
from teamform.testing.brute_force import optimum
from tests.plugins.service_model.scenarios import mission_of, solved, teams


def at(x, **fields):
    return {"position": [x, 0], **fields}


def ends(result):
    return {coalition.task: coalition.end for coalition in result.plan.coalitions}


def test_cocoa_improves_on_its_greedy_start(capfd):
    tasks = {"T1": at(8, duration=1, decay=0.5), "T2": at(2, duration=1, decay=0.25)}
    mission = mission_of("a", "a:10 a:5", r1=at(0), **tasks)

    result = solved(COCOA, mission)

    assert ends(result) == {"T2": 3, "T1": 10}
    assert result.score.utility == 9.25
    assert result.details == pytest.approx({"greedy": 6.5, "bound": 9.25})
    assert capfd.readouterr() == ("", "")


def test_cocoa_waits_for_the_last_member():
    mission = mission_of("a b", "ab:10", r1=at(0), r2=at(10), T1=at(2, duration=2, decay=0.5))
    result = solved(COCOA, mission)
    assert (result.plan.coalitions[0].start, result.score.utility) == (8, 5)


def test_cocoa_does_a_spent_task_for_what_it_unlocks():
    tasks = {"T1": {"duration": 9, "decay": 5}, "T2": {"after": ["T1"]}, "T3": {"deadline": 2}}
    mission = mission_of("a", "a:1 a:10 a:1", r1={"cost": 2}, **tasks)
    result = solved(COCOA, mission)
    assert (result.score.utility, result.details["bound"]) == pytest.approx((6, 6))


@pytest.mark.parametrize("seed", range(40))
def test_cocoa_is_optimal_when_its_last_horizon_is_solved(seed):
    extras = [
        "windows",
        "shifts",
        "prerequisites",
        "assign",
        "forbid",
        "size_limit",
        "milestones",
        "costs",
        "decay",
    ]
    features = map(Feature, ["travel", *random.Random(seed).sample(extras, 4)])
    mission = mission_with(frozenset(features), agents=3, tasks=4, seed=seed)
    best = optimum(mission).score.utility

    result = solved(COCOA, mission, nodes=100_000)

    assert result.details["greedy"] <= result.score.utility + 1e-6
    assert result.details["bound"] >= best - 1e-4
    if all(task.position for task in mission.tasks):
        assert result.score.utility == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("variant", ["cfla", "cfla2"])
def test_cfla_looks_past_the_nearest_and_most_urgent_task(variant):
    places = {"T1": (-2, 3), "T2": (3, 4), "T3": (4, 6)}
    tasks = {name: at(x, workload=1, deadline=due) for name, (x, due) in places.items()}
    mission = mission_of("a", "a:1 a:1 a:1", r1=at(0), **tasks)
    assert ends(solved(CFLA, mission, variant=variant)) == {"T2": 4, "T3": 6}


def test_cfla2_ignores_tasks_with_earlier_deadlines():
    tasks = {"T1": {"workload": 1, "deadline": 9}, "T2": {"workload": 2, "deadline": 8}}
    mission = mission_of("a", "a:1 a:1", **tasks)
    assert ends(solved(CFLA, mission)) == {"T1": 1, "T2": 3}
    assert ends(solved(CFLA, mission, variant="cfla2")) == {"T2": 2, "T1": 3}


def test_cfla_looks_ahead_on_tasks_with_slots():
    places = {"T1": (-2, 3), "T2": (3, 4), "T3": (4, 6)}
    tasks = {name: at(x, duration=1, deadline=due) for name, (x, due) in places.items()}
    mission = mission_of("a b", "ab:1 ab:1 ab:1", r1=at(0), r2=at(0), **tasks)
    assert ends(solved(CFLA, mission)) == {"T2": 4, "T3": 6}


@pytest.mark.parametrize(("deadline", "crew", "end"), [(4, ["r1"], 4), (3, ["r1", "r2"], 2)])
def test_cfla_sends_the_smallest_coalition(deadline, crew, end):
    result = solved(CFLA, mission_of("a a", "a:1", T1={"workload": 4, "deadline": deadline}))
    assert (teams(result), ends(result)) == ({"T1": crew}, {"T1": end})


def finish(workload, crew):
    """By bisection, for pairs of an arrival and a rate."""
    low, high = 0.0, 1000.0
    while high - low > 1e-9:
        middle = (low + high) / 2
        work = sum(rate * max(0, middle - arrival) for arrival, rate in crew)
        low, high = (middle, high) if work < workload else (low, middle)
    return high


@pytest.mark.parametrize("seed", range(40))
def test_cflas_coalition_is_the_smallest_and_then_the_quickest(seed):
    draw = random.Random(seed)
    agents = [(draw.uniform(0, 9), draw.uniform(0.2, 3)) for _ in range(5)]
    workload, deadline = draw.uniform(1, 40), draw.uniform(5, 14)
    mission = parse_mission(
        {
            "agents": [at(x, id=i, rate=rate) for i, (x, rate) in enumerate(agents)],
            "tasks": [at(0, id="T1", workload=workload, deadline=deadline)],
        }
    )
    crews = [(k, finish(workload, crew)) for k in range(1, 6) for crew in combinations(agents, k)]
    expected = sorted(crew for crew in crews if crew[1] <= deadline)[:1]

    found = [(len(c.members), c.end) for c in solved(CFLA, mission).plan.coalitions]

    assert found == [pytest.approx(crew) for crew in expected]
