import pytest
from hypothesis import given, strategies as st

from teamform.core.formats.mission_reader import parse_mission
from teamform.core.formats.mission_writer import digest, mission_data
from teamform.core.model.features import Feature
from teamform.errors import InputError
from teamform.missions.generators import FAMILIES, completed, generate_mission, mission_with


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_has_its_features_and_size_and_follows_its_seed(family):
    mission = generate_mission(family, agents=12, tasks=20, seed=1)
    assert mission.features == FAMILIES[family].features
    assert (len(mission.agents), len(mission.tasks)) == (12, 20)
    assert parse_mission(mission_data(mission)) == mission
    assert generate_mission(family, agents=12, tasks=20, seed=1) == mission
    assert digest(generate_mission(family, agents=12, tasks=20, seed=2)) != digest(mission)
    assert len(generate_mission(family, agents=1, tasks=1).tasks) == 1


def test_the_families_use_every_feature_and_objective():
    assert set().union(*(recipe.features for recipe in FAMILIES.values())) == set(Feature)
    assert {r.objective for r in FAMILIES.values()} == {"utility", "tasks", "cost", "makespan"}


@given(
    st.sets(st.sampled_from(sorted(set(Feature) - {Feature.UNTIMED}))),
    st.integers(2, 6),
    st.integers(2, 6),
    st.integers(0, 10**6),
)
def test_a_sample_uses_exactly_the_features_asked_for(features, agents, tasks, seed):
    mission = mission_with(features, agents=agents, tasks=tasks, seed=seed)
    assert mission.features == completed(features) >= features


@pytest.mark.parametrize(
    ("family", "agents", "message"),
    [("windws", 3, "did you mean 'windows'"), ("windows", 0, "from 1 to"), ("decay", 10**9, "250")],
)
def test_bad_arguments_are_refused(family, agents, message):
    with pytest.raises(InputError, match=message):
        generate_mission(family, agents=agents, tasks=3)
