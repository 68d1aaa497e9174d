"""What a user states with certainty about the fleet decides which plugins may plan for it."""

import pytest

import teamform
from teamform import evaluate, generate_mission, recommend
from teamform.errors import CriteriaError
from tests.workflows.test_replan import job, robot, schedule, start


def stating(family, **criteria):
    mission = generate_mission(family, agents=8, tasks=10)
    return teamform.parse_mission(mission.to_data() | {"criteria": criteria})


@pytest.mark.parametrize(
    "family", ["services", "resources", "windows", "routing", "decay", "social"]
)
@pytest.mark.parametrize(
    ("name", "value"), [("implementation", "decentralized"), ("technique", "auction")]
)
def test_only_an_algorithm_with_the_value_makes_the_plan(family, name, value):
    mission = stating(family, **{name: value})
    ranking = {entry.algorithm: entry for entry in recommend(mission, all=True).ranking}
    assert all(
        (e.attributes[name] != value) == (e.falls_short == (name,)) for e in ranking.values()
    )
    if all(entry.falls_short for entry in ranking.values()):
        with pytest.raises(CriteriaError, match="the nearest is"):
            evaluate(mission)
        return
    result = evaluate(mission)
    assert not result.improvements and result.runs
    assert not any(ranking[run.algorithm].falls_short for run in result.runs)


@pytest.mark.parametrize(
    "criteria",
    [
        {"implementation": {"decentralized": 0.99}},
        {"implementation": "centralized"},
        {"communication": "low", "preemption": "yes"},
        {"preemption": "no"},
    ],
)
def test_optimizers_still_run_where_they_may(criteria):
    assert evaluate(stating("windows", **criteria)).improvements


def test_if_none_can_run_the_command_fails_with_the_nearest(cli, tmp_path):
    teamform.save(stating("workloads", implementation="decentralized"), tmp_path / "m.yaml")
    error = cli("evaluate", tmp_path / "m.yaml", status=1).stderr
    assert "the nearest is cfla, which has implementation: centralized" in error
    assert (
        "cfla lacks" in cli("evaluate", tmp_path / "m.yaml", "--algorithm", "cfla", status=1).stderr
    )
    assert "Falls short in" in cli("recommend", tmp_path / "m.yaml").stdout


def test_no_preemption_leaves_running_tasks_alone():
    events = {"now": 4, "tasks": [job("urgent", duration=2, deadline=6)]}
    for criteria, done in (({}, True), ({"preemption": "no"}, False)):
        before = start([robot("a")], [job("t")], {"t": (0, "a")}, criteria=criteria)
        assert ("urgent" in schedule(teamform.replan(*before, events))) == done
