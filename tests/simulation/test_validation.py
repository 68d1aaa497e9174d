import json

import pytest
from scipy import stats

from teamform.core.model.construction import parse_schema
from teamform.errors import InputError
from teamform.simulation.controllers import scripted
from teamform.simulation.episodes import Arena, Purpose, episode_seeds
from teamform.simulation.options import World
from teamform.simulation.team import Team, load_team, save_team
from teamform.simulation.validation import Validator
from tests.simulation.scenes import STILL

TEAM = Team((scripted(), STILL), parse_schema("CBCA", {"AC": 1}), World(steps=1500))


def test_intervals_agree_with_scipy():
    measured = Validator(TEAM, episodes=60, seed=4).trained(3)
    seeds = episode_seeds(60, 4, Purpose.VALIDATION)
    blocks = Arena(TEAM.schema, TEAM.world).play_team([scripted(), STILL, scripted()], seeds).blocks
    finished = stats.binomtest(int((blocks == 4).sum()), 60)
    assert 0 < measured.success == finished.statistic < 1
    assert measured.success_interval == pytest.approx(finished.proportion_ci(method="wilson"))
    assert measured.blocks_interval == pytest.approx(
        stats.ttest_1samp(blocks, 0).confidence_interval()
    )


def test_one_episode_says_nothing_of_the_mean():
    assert Validator(TEAM, episodes=1).trained(1).blocks_interval == (0, 4)


def test_a_team_file_keeps_the_members_the_rules_and_the_world(tmp_path):
    save_team(TEAM, path := tmp_path / "team.json")
    assert load_team(path).to_data() == TEAM.to_data()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "plan"}, "not a team file"),
        ({"version": 2, "swarm": []}, "newer teamform"),
        ({"members": []}, "members"),
        ({"schema": "ABD"}, "neither a number"),
        ({"world": {"steps": -1}}, "steps"),
        ({"world": {"gravity": 1}}, "gravity"),
        ({"world": {"reach": 0.01}}, "reach must be"),
        ({"members": [{"layers": [2], "links": []}]}, "3 in the last"),
        ({"members": [{"layers": [10**9], "links": []}]}, "may have 512 nodes"),
        ({"members": [{"layers": [3], "links": [[26, 23, 1]]}]}, "does not have"),
        ({"members": [{"layers": [3], "links": [[0, 5, 1]]}]}, "does not have"),
        ({"members": [{"layers": [3], "links": [[0, 23, 1], [0, 23, 2]]}]}, "same link twice"),
        ({"members": [{"layers": [3], "links": [[0, 23, float("nan")]]}]}, "must lie within"),
    ],
)
def test_a_damaged_team_file_is_refused_with_its_cause(tmp_path, change, cause):
    (path := tmp_path / "team.json").write_text(json.dumps(TEAM.to_data() | change))
    with pytest.raises(InputError, match=f"team.json, line 1: .*{cause}"):
        load_team(path)
