"""The five algorithms that allocate one instant: A3 and A11 to A14."""

import pytest

from teamform.core.dispatch.attempt import attempt
from teamform.plugins.service_model.descriptors import (
    AGENT_NETWORKS,
    ALGORITHMS,
    COCOA,
    CONSTANT_FACTOR,
    DESCENDING_AUCTION,
    MATCHING,
    RACHNA,
    TYPES,
)
from teamform.testing.brute_force import optimum
from tests.plugins.service_model.scenarios import (
    at_work,
    mission_of,
    random_mission,
    solved,
    teams,
)

M1 = mission_of("ab a", "a:10 b:6")
M2 = mission_of("a a a", "aaa:9 a:5 aa:8")
M3 = mission_of("a a a a", "aaa:9 aa:5 aa:5")
M4 = mission_of("a a a a a a", "aa:5 aa:5 aa:5 aaaaaa:11")
M5 = mission_of("a b", "ab:10 a:10 b:1")
AUCTIONS = pytest.mark.parametrize("auction", [RACHNA, DESCENDING_AUCTION], ids=lambda a: a.name)


@pytest.mark.parametrize(
    ("algorithm", "options", "utilities"),
    [
        (RACHNA, {"increment": 1}, [16, 13, 9, 15, 10]),
        (MATCHING, {}, [10, 9, 9, 11, 10]),
        (CONSTANT_FACTOR, {}, [16, 13, 10, 11, 11]),
        (TYPES, {}, [16, 13, 10, 15, 11]),
        (DESCENDING_AUCTION, {"decrement": 1}, [10, 13, 9, 15, 11]),
    ],
)
def test_five_missions_tell_the_algorithms_apart(algorithm, options, utilities):
    results = [solved(algorithm, mission, **options) for mission in (M1, M2, M3, M4, M5)]
    assert [result.score.utility for result in results] == utilities


@pytest.mark.parametrize("costs", [False, True])
@pytest.mark.parametrize("seed", range(60))
def test_guarantees_hold_against_brute_force(seed, costs):
    mission = random_mission(seed, costs=costs)
    best = optimum(mission).score.utility
    most_slots = max(task.slots for task in mission.tasks)

    assert solved(TYPES, mission).score.utility == pytest.approx(best)
    assert solved(COCOA, mission).score.utility == pytest.approx(best)
    for r in (1, 2, 3, 4):
        assert solved(CONSTANT_FACTOR, mission, r=r).score.utility >= best / r - 1e-9
    if not costs:
        assert solved(MATCHING, mission).score.utility * (most_slots + 1) >= best
        earned = solved(DESCENDING_AUCTION, mission, decrement=0.5).score.utility
        assert earned * (most_slots + 1) + len(mission.agents) * 0.5 >= best
    top = max(task.utility for task in mission.tasks)
    wins = solved(RACHNA, mission, increment=0.5).details["wins"]
    assert wins <= len(mission.tasks) + len(mission.agents) * top / 0.5


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=lambda a: a.name)
class TestEveryAlgorithm:
    def test_does_a_task_that_earns_nothing(self, algorithm):
        assert solved(algorithm, mission_of("a a", "a:0 a:3")).score.tasks == 2

    def test_leaves_out_a_task_that_would_lose_money(self, algorithm):
        mission = mission_of("a b", "a:3 b:3", r1={"cost": 4}, r2={"cost": 1})
        assert teams(solved(algorithm, mission)) == {"T2": ["r2"]}

    def test_puts_a_required_task_first_and_still_does_others(self, algorithm):
        mission = mission_of("a a a", "aa:1e9 aa:1 a:0.001", T2={"required": True})
        assert teams(solved(algorithm, mission)).keys() == {"T2", "T3"}

    def test_passes_over_a_task_of_a_billion_slots(self, algorithm):
        mission = mission_of("a ab", "a:9 a:1", T1={"services": {"a": 10**9}})
        assert teams(solved(algorithm, mission)).keys() == {"T2"}

    def test_keeps_forbid_and_assign(self, algorithm):
        mission = mission_of("a a b", "a:9 a:5", T1={"forbid": ["r1"]}, T2={"assign": ["r3"]})
        assert teams(solved(algorithm, mission))["T1"] == ["r2"]

    def test_counts_its_messages(self, algorithm):
        assert solved(algorithm, M1).messages >= 3


@pytest.mark.parametrize("algorithm", [a for a in ALGORITHMS if a is not CONSTANT_FACTOR])
def test_forty_agents_fill_teams_of_five_and_six(algorithm):
    mission = mission_of("a b c ab " * 10, "aabbc:9 aabbcc:11 " * 4)
    assert solved(algorithm, mission).score.tasks >= (5 if algorithm is AGENT_NETWORKS else 6)


def test_rachna_outbids_and_rehires():
    result = solved(RACHNA, M1, increment=1)
    assert teams(result) == {"T1": ["r2"], "T2": ["r1"]}
    assert (result.details["wins"], result.details["salaries"]) == (3, {"r1": 2, "r2": 1})
    # Three bids of 2, three wins of 3, five salary updates and one dissolved task.
    assert result.messages == 6 + 9 + 5 + 1


def test_rachna_hires_agents_that_were_priced_out_only_after_coarse_steps():
    assert solved(RACHNA, M5).score.utility == 10
    assert solved(RACHNA, mission_of("a b", "ab:5e8 a:1e9 b:1")).score.utility == 1e9 + 1


def test_rachna_carries_salaries_over():
    mission = mission_of("a a", "a:5", r1={"extra": {"rachna": {"salary": 2}}})
    assert teams(solved(RACHNA, mission)) == {"T1": ["r2"]}


def test_rachna_ends_a_bidding_war_and_says_so():
    result = solved(RACHNA, mission_of("a", "a:1e9 a:1e9"), increment=1e-6, max_bids=50)
    assert (result.score.tasks, result.details["wins"]) == (1, 50)
    assert "max_bids" in result.notes[0]


@AUCTIONS
@pytest.mark.parametrize(
    ("tasks", "expected"),
    [
        ("a:4 a:10", {"T1": ["r1"], "T2": ["r2"]}),
        ("a:4 a:10 a:3", {"T1": ["r1"], "T2": ["r2"]}),
        ("a:4 a:10 a:7", {"T3": ["r1"], "T2": ["r2"]}),
    ],
)
def test_auctions_preempt_only_for_a_better_task(auction, tasks, expected):
    result = solved(auction, mission_of("a a", tasks), running=(at_work("T1", "a", "r1"),))
    assert teams(result).keys() == expected.keys()
    if auction is DESCENDING_AUCTION:
        assert teams(result) == expected


@AUCTIONS
def test_auctions_keep_a_task_that_may_not_be_preempted(auction):
    mission = mission_of("a", "a:1 a:10", T1={"preemptible": False})
    assert teams(solved(auction, mission, running=(at_work("T1", "a", "r1"),))) == {"T1": ["r1"]}


def test_the_descending_auction_sells_at_what_each_can_pay():
    result = solved(DESCENDING_AUCTION, M2, decrement=1)
    assert teams(result) == {"T2": ["r1"], "T3": ["r2", "r3"]}
    assert (result.details["prices"], result.details["rounds"]) == ({"T2": 5, "T3": 4}, 6)
    # Price notices for 6, 5 and 6 rounds, and purchases of one and two agents.
    assert result.messages == 17 + 4 + 6


def test_the_descending_auction_moves_nobody_for_an_equal_task():
    running = (at_work("T2", "a", "r1"),)
    result = solved(DESCENDING_AUCTION, mission_of("a", "a:4 a:4"), running=running)
    assert (teams(result), result.details["preempted"]) == ({"T2": ["r1"]}, [])


def test_matching_moves_a_member_to_make_room():
    [coalition] = solved(MATCHING, mission_of("ab a", "ab:10")).plan.coalitions
    assert {m.agent: m.service for m in coalition.members} == {"r1": "b", "r2": "a"}


def test_matching_never_revises_a_commitment():
    result = solved(MATCHING, mission_of("ac bd a b", "ab:10 c:9 d:9"))
    assert (teams(result), result.messages) == ({"T1": ["r1", "r2"]}, 6)


def test_matching_sets_aside_tasks_past_its_cap():
    result = solved(MATCHING, M2, max_size=2)
    assert result.score.utility == 13
    assert result.plan.unassigned[0][:2] == ("T1", "has 3 slots; max_size is 2")


def test_constant_factor_is_exact_with_r_of_one():
    assert solved(CONSTANT_FACTOR, M4, r=1).score.utility == 15


def test_agent_types_scale_with_types_not_agents():
    mission = mission_of("a", "a:1 a:7 a:7", r1={"count": 10_000}, **{
        task: {"services": {"a": slots}} for task, slots in [("T1", 10), ("T2", 5000), ("T3", 4995)]
    })  # fmt: skip
    result = solved(TYPES, mission)
    assert (result.score.utility, result.details["types"]) == (14, 1)


@pytest.mark.parametrize(
    ("algorithm", "mission", "option"),
    [
        (CONSTANT_FACTOR, mission_of("a " * 17, "a:1"), "max_agents"),
        (CONSTANT_FACTOR, mission_of("a " * 16, "a:1 " * 400), "max_cells"),
        (TYPES, mission_of("a b c d ab cd " * 20, "aabbccdd:1 " * 20), "max_cells"),
        (COCOA, mission_of("a " * 20, "a:1 " * 20, timed=True), "max_rows"),
    ],
)
def test_exponential_algorithms_decline_and_name_the_option(algorithm, mission, option):
    result = attempt(algorithm, mission)
    assert result.status == "inapplicable"
    assert option in result.reason
