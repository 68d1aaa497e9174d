from random import Random

import pytest

from teamform.missions.generators import generate_mission
from teamform.plugins.service_model.agent_networks.network import performance_move, structural_move
from teamform.plugins.service_model.descriptors import AGENT_NETWORKS
from tests.plugins.service_model.scenarios import mission_of, solved, teams

TREE = [set(), {2, 3}, {1}, {1, 4, 5}, {3}, {3}]


def path(**fields):
    return mission_of("a c b", "ab:10", r2={"links": ["r1", "r3"]}, **fields)


@pytest.mark.parametrize("seed", range(5))
def test_no_team_forms_through_an_agent_outside_it(seed):
    assert not teams(solved(AGENT_NETWORKS, path(rewire=True), seed=seed, strategy="none"))
    assert not teams(solved(AGENT_NETWORKS, path(), seed=seed, strategy="structure"))


@pytest.mark.parametrize("timed", [False, True])
def test_rewiring_brings_the_members_together(timed):
    mission = path(rewire=True, timed=timed)
    results = [solved(AGENT_NETWORKS, mission, seed=s, strategy="structure") for s in range(6)]
    staffed = [result for result in results if teams(result)]
    assert staffed
    assert all([move.add for move in r.plan.rewires] == [("r1", "r3")] for r in staffed)


def test_a_lagging_agent_follows_its_best_neighbours_referral():
    performance = [0, 0.2, 0.1, 0.8, 0.9, 0.5]
    assert performance_move(TREE, 1, performance) == (2, 4)
    assert performance_move(TREE, 3, performance) is None


def test_a_structural_move_goes_two_links_away():
    moves = {structural_move(TREE, 1, Random(seed)) for seed in range(40)}
    assert moves == {(2, 4), (2, 5), (3, 4), (3, 5)}


def test_a_team_grows_from_its_manager():
    links = {"r1": {"links": ["r2"]}, "r3": {"links": ["r4"]}}
    mission = mission_of("c a c a", "a:1", T1={"manager": "r3"}, **links)
    assert teams(solved(AGENT_NETWORKS, mission)) == {"T1": ["r4"]}


def test_a_team_may_be_longer_than_its_tasks_patience():
    chain = {f"r{i}": {"links": [f"r{i + 1}"]} for i in range(1, 30)}
    assert solved(AGENT_NETWORKS, mission_of("a " * 30, f"{'a' * 30}:1", **chain)).score.tasks == 1


def test_performance_rewiring_is_kept_where_it_pays():
    gains = []
    for seed in range(4):
        mission = generate_mission("rewiring", agents=30, tasks=20, seed=seed)
        rewired, fixed = (
            solved(AGENT_NETWORKS, mission, strategy=s) for s in ("performance", "none")
        )
        gains.append(rewired.score.utility - fixed.score.utility)
    assert min(gains) >= 0
    assert max(gains) > 0
