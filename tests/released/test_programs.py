"""A program that follows the manual of release 0.1.0 keeps working."""

from importlib import import_module
from pathlib import Path

import pytest

import teamform
from tests.manual import follow

HERE = Path(__file__).parent
NAMES = {
    "teamform": """
        Campaign Coalition Comparison Evaluation InputError Member Mission Plan
        Recommendation Replanning Score TeamformError Verdict algorithm_tree benchmark
        check check_conformance compare diff_algorithms evaluate evolve_team
        example_mission explain export_csv export_run generate_mission import_mission
        list_algorithms list_plugins list_runs load_mission load_plan load_team
        mission_schema new_plugin parse_mission parse_plan recommend replan replay_team
        report save show_algorithm show_run study_teams to_data validate_team""",
    "teamform.core.api": """
        Agent Algorithm Bound Coalition Feature Guarantee Improvement Member Mission Optimizer
        OptimizerRun Option Outcome Plan Run Task TeamSizeMethod Unassigned hookimpl""",
    "teamform.core.contract": "TeamSizeMethod hookimpl",
    "teamform.core.parts": "__doc__",
    "teamform.testing": "check_plugin checks_for mission_with optimum parametrize_with_checks",
    "teamform.simulation.controllers": "untrained",
    "teamform.simulation.evolution": "Populations Trial",
    "teamform.simulation.network": "Network",
    "teamform.simulation.options": "Evaluation",
}


@pytest.mark.parametrize("module", NAMES)
def test_documented_names_import(module):
    found = import_module(module)
    assert [name for name in NAMES[module].split() if not hasattr(found, name)] == []


@pytest.mark.parametrize("page", sorted(HERE.glob("manual/*.md")), ids=lambda page: page.stem)
def test_its_examples_run(page, tmp_path, cli):
    assert follow(page, tmp_path, cli)


def test_its_scaffolded_algorithm_plans_and_conforms(cli):
    plugin = HERE / "files/thrifty.py.txt"
    flood = teamform.example_mission("flood")
    assert teamform.evaluate(flood, algorithm="thrifty", plugins=[plugin]).score.tasks > 5
    cli("plugins", "test", "thrifty", "--plugin", plugin)


def test_its_team_size_method_evolves_a_team():
    plugin = HERE / "files/climber.py.txt"
    evolved = teamform.evolve_team("climber", "ABAB", generations=2, plugins=[plugin])
    assert len(evolved.team.members) == 3


def test_objectives_read_as_their_names():
    result = teamform.evaluate(teamform.generate_mission("routing", agents=3, tasks=3))
    assert result.objective == result.mission.objective == "makespan"
    assert result.score.value(result.objective) == result.score.makespan
