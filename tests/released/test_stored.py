"""What release 0.1.0 stored opens whole. It wrote each file in files/, and none may be edited."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import teamform

FILES = Path(__file__).parent / "files"
SCORES = json.loads((FILES / "scores.json").read_text())


def stored(name):
    mission = teamform.load_mission(FILES / f"{name}.yaml")
    return mission, teamform.load_plan(FILES / f"{name}.plan.json")


def assert_scores(mission, plan, expected):
    score = teamform.to_data(teamform.check(mission, plan).score)
    assert {term: score[term] for term in expected} == pytest.approx(expected)


@pytest.mark.parametrize("name", SCORES)
def test_plans_pass_with_their_scores_also_when_saved_again(name, tmp_path):
    mission, plan = stored(name)
    assert_scores(mission, plan, SCORES[name])
    teamform.save(mission, tmp_path / "again.yaml")
    assert teamform.load_mission(tmp_path / "again.yaml") == mission


@pytest.mark.parametrize("name", SCORES)
def test_plans_can_be_replanned(name):
    mission, plan = stored(name)
    now = mission.history.now + 1 if mission.history else 1
    result = teamform.replan(mission, plan, {"version": 1, "now": now})
    assert result.score.utility >= SCORES[name]["utility"] - 1e-6


def test_a_team_plays():
    team = teamform.load_team(path := FILES / "team.json")
    assert json.dumps(teamform.to_data(team)) == json.dumps(json.loads(path.read_text()))
    assert teamform.validate_team(team, episodes=4)


@pytest.fixture
def database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript((FILES / "database.sql").read_text())
    return f"sqlite:///{tmp_path / 'old.db'}"


def test_every_run_opens_and_its_plan_passes(database, cli):
    entries = teamform.list_runs(db=database)
    assert {entry.command for entry in entries} == {"evaluate", "replan", "compare", "benchmark"}
    for entry in entries:
        run = teamform.show_run(entry.id, db=database)
        assert_scores(teamform.parse_mission(run.mission), teamform.parse_plan(run.plan), run.score)
    assert "utility" in cli("runs", "list", "--db", database).stdout
    assert "care-home" in cli("runs", "show", 1, "--db", database).stdout


def test_the_database_takes_new_runs_and_keeps_its_team_sizes(database):
    count, (mission, plan) = len(teamform.list_runs(db=database)), stored("construction")
    steps = []
    result = teamform.evaluate(mission, db=database, progress=lambda step, *_: steps.append(step))
    assert result.run_id == count + 1
    assert {c.sizing for c in result.plan.coalitions} == {c.sizing for c in plan.coalitions}
    assert not [step for step in steps if step.startswith(("Evolving", "Playing"))]
