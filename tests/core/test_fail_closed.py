"""A rule that nothing has been taught is claimed by nothing, and nothing is proved under it."""

import math

import pytest

import teamform
from teamform import Plan, Score, parse_mission
from teamform.core import rules
from teamform.core.analysis.bounds import Bounds
from teamform.core.model.features import Feature
from teamform.core.rules.rule import Rule
from teamform.testing import optimum
from teamform.testing.brute_force import OutOfReach

CRANE = {"id": "heavy", "services": {"lift": 2}}


@pytest.fixture
def mission_under():
    def build(**declared):
        rules.RULES.append(Rule("teleport", lambda mission: True, **declared))
        return parse_mission({"agents": [{"id": "a", "services": "lift"}], "tasks": [CRANE]})

    yield build
    rules.RULES.pop()


@pytest.mark.parametrize("only_restricts", [False, True])
def test_no_plugin_or_oracle_claims_it(mission_under, only_restricts):
    mission = mission_under(only_restricts=only_restricts)
    assert not teamform.recommend(mission, all=True).ranking
    with pytest.raises(teamform.InputError, match=r"no plugin can plan this mission.*teleport"):
        teamform.evaluate(mission)
    with pytest.raises(OutOfReach, match="teleport"):
        optimum(mission)


def test_nothing_is_proved_about_it(mission_under):
    mission = mission_under()
    assert Bounds(mission).bound(Score()) == (math.inf, False)
    assert teamform.explain(mission, Plan()).unassigned[0].kind == "unresolved"


def test_proofs_survive_a_rule_that_only_takes_plans_away(mission_under):
    mission = mission_under(only_restricts=True)
    assert Bounds(mission).bound(Score()) == (0, True)
    assert teamform.explain(mission, Plan()).unassigned[0].kind == "impossible"


def test_every_feature_has_one_rule():
    assert sorted(rule.feature for rule in rules.RULES) == sorted(Feature)
