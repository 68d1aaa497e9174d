import json
from pathlib import Path

import pytest
from PIL import Image

from teamform.core.model.construction import parse_schema
from teamform.simulation.controllers import scripted
from teamform.simulation.team import Team, save_team

QUICK = "--generations", 3, "--option", "population=10", "--option", "steps=300"


@pytest.fixture
def team(tmp_path):
    save_team(Team((scripted(),) * 3, parse_schema("CBB")), path := tmp_path / "team.json")
    return path


def test_an_evolved_team_plays_without_neat_python(cli, tmp_path):
    out = tmp_path / "team.json"
    schema = "--schema", "bac", "--rule", "AC=2"
    evolved = cli("teams", "evolve", "--method", "NEAT", *schema, *QUICK, "--out", out)
    assert "for BAC in 3 generations" in evolved.stdout
    (tmp_path / "neat.py").write_text("raise ImportError")
    validated = cli("teams", "validate", out, "--json", env={"PYTHONPATH": tmp_path})
    result = json.loads(validated.stdout)
    assert result["blocks_interval"][0] <= result["blocks_mean"] <= result["blocks_interval"][1]
    assert result["size_curve"][result["team_size"] - 1]["blocks_mean"] == result["blocks_mean"]


def test_validate_names_the_smallest_sufficient_team(cli, team):
    shown = cli("teams", "validate", team, "--max-size", 4).stdout
    assert "untrained" in shown
    assert "The smallest team that finishes 90% has 3." in shown


def test_replay_gives_a_trace_and_a_gif(cli, team, tmp_path):
    trace = json.loads(cli("teams", "replay", team, "--json", "--out", tmp_path / "a.gif").stdout)
    assert [step["step"] for step in trace["steps"]] == list(range(len(trace["steps"])))
    assert [len(join["robots"]) for step in trace["steps"] for join in step["joins"]] == [1, 2, 3]
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames > 100


def test_a_study_writes_its_tables_and_figure_and_resumes(cli, tmp_path):
    study = "teams", "study", "--schemas", "1,CB", "--workers", 1, *QUICK
    first = json.loads(cli(*study, "--runs", 1, "--json").stdout)
    resumed = cli(*study, "--runs", 2, "--out", tmp_path / "study")
    assert "4 of 8 runs are stored already" in resumed.stderr
    assert [row["name"] for row in first["schemas"]] == ["1", "CB"]
    assert (tmp_path / "study/study.md").read_text("utf-8").count("\n| CB |") == 2
    with Image.open(tmp_path / "study/study.png") as figure:
        assert figure.width > figure.height


def test_bad_input_is_refused(cli, team):
    evolve = "teams", "evolve", "--method", "cone2", "--out", team
    before = team.read_bytes()
    assert "joins A to A" in cli(*evolve, "--schema", "AAB", status=2).stderr
    assert ".html or .gif" in cli("teams", "replay", team, "--out", "a.mp4", status=2).stderr
    assert team.read_bytes() == before
    team.write_bytes(before[:300])
    assert "team.json, line 1" in cli("teams", "validate", team, status=2).stderr


def test_the_manuals_own_method_conforms(cli, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/team-sizing.md").read_text("utf-8")
    (plugin := tmp_path / "climber.py").write_text(manual.split("```python")[1].split("```")[0])
    assert "learns" in cli("plugins", "test", "climber", "--plugin", plugin).stdout
