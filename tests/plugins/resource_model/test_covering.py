"""A1, A2 and A9: their signatures, and their rounds against plain enumeration."""

import math

import pytest

from teamform.missions.generators import generate_mission
from teamform.testing.brute_force import optimum
from tests.plugins.resource_model.cases import covers, mission, random_mission, run, subsets, teams

THREE_SMALL = mission([1, 1, 1], [(1, 10), (3, 4)])


def test_a1_prefers_the_lowest_cost_for_each_member():
    result = run("A1", THREE_SMALL)
    assert teams(result) == {"T2": {"a1", "a2", "a3"}}
    assert (result.score.utility, result.messages) == (4, 15)


def test_a1_shares_an_agent_only_where_the_mission_and_the_variant_allow():
    tasks = [(2, 6), (3, 5)]
    assert run("A1", mission([5], tasks, overlap=True)).score.utility == 11
    assert run("A1", mission([5], tasks, overlap=True), variant="disjoint").score.utility == 6
    refused = run("A1", mission([5], tasks), variant="overlapping")
    assert refused.score.utility == 6
    assert "does not allow overlap" in refused.notes[0]


def test_a1_takes_a_poor_prerequisite_for_what_it_unlocks():
    chain = mission([4], [(2, 1), (2, 10, {"after": ["T1"]}), (4, 6)], overlap=True)
    result = run("A1", chain)
    assert (list(teams(result)), result.score.utility) == (["T1", "T2"], 11)
    assert list(teams(run("A1", chain, variant="overlapping"))) == ["T3"]


def test_a1_runs_a_prerequisite_at_a_loss_only_if_the_bundle_pays():
    def chain(utility):
        return mission([(1, {"cost": 3})] * 2, [(1, 1), (1, utility, {"after": ["T1"]})])

    assert run("A1", chain(9)).score.utility == 4
    assert teams(run("A1", chain(4))) == {}


def test_a1_pads_with_useless_members_when_told_to():
    easy = mission([1, 1, 0], [(1, 5)], max_coalition_size=3)
    assert teams(run("A1", easy)) == {"T1": {"a1"}}
    assert teams(run("A1", easy, pad=True)) == {"T1": {"a1", "a2", "a3"}}


def test_a2_keeps_a_laser_and_a_gripper_on_one_robot():
    both = {"laser": 1, "gripper": 1}
    robots, task = [{"laser": 1}, {"gripper": 1}, both], (both, 5, {"together": list(both)})
    assert teams(run("A2", mission(robots, [task]))) == {"T1": {"a3"}}
    assert teams(run("A2", mission(robots[:2], [task]))) == {}
    assert teams(run("A1", mission(robots, [task[:2]], max_coalition_size=3))) == {
        "T1": {"a1", "a2"}
    }


def test_a2_finds_the_one_placement_that_keeps_resources_apart():
    needs = {"x": 1, "y": 1}
    result = run("A2", mission([needs, {"x": 1}], [(needs, 5, {"apart": ["x", "y"]})]))
    gives = {member.agent: dict(member.resources) for member in result.plan.coalitions[0].members}
    assert gives == {"a1": {"y": 1}, "a2": {"x": 1}}


def test_a2_prefers_a_balanced_coalition():
    uneven = mission([9, 1, 5, 5], [(10, 1)], max_coalition_size=2)
    result = run("A2", uneven)
    assert (teams(result), result.messages) == ({"T1": {"a3", "a4"}}, 12)
    assert teams(run("A2", uneven, use_ftc=False)) == {"T1": {"a1", "a2"}}
    assert teams(run("A1", uneven)) == {"T1": {"a1", "a2"}}


def test_a9_prefers_the_highest_value():
    result = run("A9", THREE_SMALL)
    assert (teams(result), result.score.utility, result.messages) == ({"T1": {"a1"}}, 10, 15)


def test_a9_does_not_look_ahead():
    agents = [{"x": 1, "p": 1}, {"y": 1, "q": 1}, {"x": 1}, {"y": 1}]
    trap = mission(agents, [({"x": 1, "y": 1}, 11), ({"p": 1}, 10), ({"q": 1}, 10)])
    assert teams(run("A9", trap, k=2)) == {"T1": {"a1", "a2"}}


def test_a9_says_when_k_leaves_a_task_out():
    large = mission([1, 1, 1], [(3, 1)])
    assert "at most 2 members" in run("A9", large, k=2).plan.unassigned[0].reason
    assert run("A9", large, k=3).score.tasks == 1


def test_a_fitted_k_stretches_once_the_strong_agents_are_gone():
    assert run("A9", mission([3, 1, 1, 1], [(3, 2), (3, 1)])).score.tasks == 2


@pytest.mark.parametrize("seed", range(15))
def test_a9_earns_its_share_of_the_optimum(seed):
    case = random_mission(seed, costs=seed % 2, max_coalition_size=2)
    assert run("A9", case).score.utility >= optimum(case).score.utility / 3


def fault_tolerance(holdings, task):
    size, names = len(holdings), task.resources
    totals = {x: sum(own.get(x, 0) for own in holdings) for x in names}
    shares = [sum(own.get(x, 0) / totals[x] for x in names) / len(names) for own in holdings]
    return (math.prod(size * share for share in shares) + 1 - math.exp(-size / 2)) / 2


WEIGHTS = {
    "A1": lambda holdings, task: len(holdings),
    "A2": lambda holdings, task: len(holdings) * fault_tolerance(holdings, task),
    "A9": lambda holdings, task: 1,
}


def enumerated(case, weight):
    """The published rounds, with nothing cached or pruned."""
    left = {i: dict(agent.resources) for i, agent in enumerate(case.agents)}
    chosen = {}
    while True:
        pairs = []
        for t, task in enumerate(case.tasks):
            for team in subsets(left, case.max_coalition_size) if task.id not in chosen else ():
                held = [left[i] for i in team]
                spare = any(covers(held[:k] + held[k + 1 :], task) for k in range(len(team)))
                value = task.utility - sum(case.agents[i].cost for i in team)
                if covers(held, task) and not spare and value > 0:
                    pairs.append((-round(value * weight(held, task), 9), len(team), t, team))
        if not pairs:
            return chosen
        *_, t, team = min(pairs)
        chosen[case.tasks[t].id] = {case.agents[i].id for i in team}
        for name, short in case.tasks[t].resources.items():
            for i in team:
                given = min(short, left[i].get(name, 0))
                left[i][name], short = left[i].get(name, 0) - given, short - given
        left = {i: own for i, own in left.items() if case.overlap or i not in team}


@pytest.mark.parametrize("costs", [False, True])
@pytest.mark.parametrize("code", WEIGHTS)
def test_the_search_picks_what_enumeration_would(code, costs):
    for seed in range(40):
        case = random_mission(seed, costs=costs, max_coalition_size=2 + seed % 3)
        assert teams(run(code, case)) == enumerated(case, WEIGHTS[code]), seed


def test_overlapping_a1_picks_what_enumeration_would():
    for seed in range(40):
        case = random_mission(seed, overlap=True, max_coalition_size=3)
        assert teams(run("A1", case)) == enumerated(case, WEIGHTS["A1"]), seed


def test_a2_does_a_lone_task_whenever_a_placement_exists():
    for seed in range(40):
        case = generate_mission("placement", agents=5, tasks=1, seed=seed)
        assert run("A2", case).score.tasks == optimum(case).score.tasks, seed
