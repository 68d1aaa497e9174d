import random
from itertools import permutations

import pytest

from teamform.core.dispatch.attempt import attempt
from teamform.plugins.service_model.descriptors import COMUTAR
from tests.plugins.service_model.scenarios import mission_of, solved, teams


def acting(*actions, **fields):
    return {"extra": {"comutar": {"actions": list(actions)}}, **fields}


def pushing(link, tasks="p:10", **fields):
    return mission_of(
        "p x p p",
        tasks,
        r1=acting({"provides": "p", "needs": "Pose"}),
        r2=acting({"provides": "pose", "cost": 2, "claims": {"link": 3}}),
        r3=acting({"provides": "p", "cost": 4}),
        r4=acting({"provides": "p", "needs": "pose", "cost": 3}),
        extra={"comutar": {"shared": {"link": link}}},
        **fields,
    )


@pytest.mark.parametrize(
    ("watching", "overlap", "utility"), [(4, True, 16), (6, True, 10), (4, False, 10)]
)
def test_one_agent_serves_two_tasks_if_its_resources_hold(watching, overlap, utility):
    claims = {"t": {"cpu": 5}, "w": {"cpu": watching}}
    fields = {"overlap": True, "claims": claims} if overlap else {}
    mission = mission_of("tw", "t:10 w:6", r1={"resources": {"cpu": 10}}, **fields)
    assert solved(COMUTAR, mission).score.utility == utility


def test_overlap_without_claims_is_noted():
    result = solved(COMUTAR, mission_of("tw", "t:10 w:6", overlap=True))
    assert result.score.utility == 10
    assert "whole agent" in result.notes[0]


@pytest.mark.parametrize(("link", "team", "cost"), [(5, ["r1", "r2"], 3), (2, ["r3"], 4)])
def test_a_shared_link_decides_whether_help_is_used(link, team, cost):
    result = solved(COMUTAR, pushing(link))
    assert (teams(result), result.details["bids"]) == ({"T1": team}, {"T1": cost})


def test_a_running_provider_is_reused_only_under_overlap():
    assert teams(solved(COMUTAR, pushing(5, "p:10 p:9", overlap=True)))["T2"] == ["r2", "r4"]
    assert teams(solved(COMUTAR, pushing(5, "p:10 p:9")))["T2"] == ["r3"]


def test_chains_are_bounded_and_cycles_forbidden():
    chain = [{"provides": a, "needs": b} for a, b in ("pq", "qr", "rs")]
    mission = mission_of("p", "p:1", r1=acting(*chain, {"provides": "s"}))
    assert [solved(COMUTAR, mission, max_depth=depth).score.tasks for depth in (3, 4)] == [0, 1]
    cycle = mission_of("p", "p:1", r1=acting(*chain, {"provides": "s", "needs": "q"}))
    assert solved(COMUTAR, cycle, max_depth=9).score.tasks == 0


@pytest.mark.parametrize(("places", "tasks"), [(["door", "roof"], 2), (["roof"], 1)])
def test_an_agents_actions_must_share_a_place(places, tasks):
    actions = {"provides": "t", "places": ["door", "yard"]}, {"provides": "w", "places": places}
    claims = {"t": {"cpu": 1}, "w": {"cpu": 1}}
    agent = acting(*actions, resources={"cpu": 9})
    mission = mission_of("tw", "t:10 w:6", r1=agent, overlap=True, claims=claims)
    assert solved(COMUTAR, mission).score.tasks == tasks


def test_a_task_is_announced_once_its_prerequisites_are_awarded():
    mission = mission_of("a a", "a:9 a:1 a:2 a:20", T1={"after": ["T3"]}, T4={"after": ["T2"]})
    assert list(teams(solved(COMUTAR, mission))) == ["T3", "T1"]


@pytest.mark.parametrize("seed", range(30))
def test_the_winning_bid_is_the_cheapest_that_the_link_admits(seed):
    draw = random.Random(seed)
    terms = {(i, s): (draw.randint(0, 9), draw.randint(0, 4)) for i in range(5) for s in "ab"}
    agents = {
        f"r{i + 1}": acting(
            *(
                {"provides": s, "cost": terms[i, s][0], "claims": {"link": terms[i, s][1]}}
                for s in "ab"
            )
        )
        for i in range(5)
    }
    mission = mission_of("ab " * 5, "aab:1", extra={"comutar": {"shared": {"link": 4}}}, **agents)
    bids = (
        [terms[key] for key in zip(team, "aab", strict=True)] for team in permutations(range(5), 3)
    )
    costs = [sum(c for c, _ in bid) for bid in bids if sum(claim for _, claim in bid) <= 4]
    assert solved(COMUTAR, mission).details["bids"].get("T1") == min(costs, default=None)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({"provides": "p", "cots": 1}, "did you mean 'cost'"),
        ({"provides": "p", "claims": {"lnk": 1}}, "unknown resource 'lnk'"),
    ],
)
def test_a_faulty_action_is_named(action, message):
    reason = attempt(COMUTAR, mission_of("p", "p:1", r1=acting(action))).reason
    assert "agent r1" in reason
    assert message in reason


def test_a_shared_resource_is_refused_where_it_could_not_be_kept():
    assert attempt(COMUTAR, pushing(5, timed=True)).status == "inapplicable"


def test_two_actions_cannot_feed_each_other():
    feeding = {"provides": "p", "needs": "q"}, {"provides": "q", "needs": "p"}
    assert not teams(
        solved(COMUTAR, mission_of("p q", "pq:1", r1=acting(feeding[0]), r2=acting(feeding[1])))
    )
