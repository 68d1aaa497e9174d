"""The main job, from Python."""

import pytest

import teamform
from teamform.errors import PluginError
from teamform.missions.generators import FAMILIES
from teamform.workflows.planning import evaluation


@pytest.mark.parametrize("family", FAMILIES)
def test_the_plan_is_checked_bounded_complete_and_no_worse_than_any_run(family):
    mission = teamform.generate_mission(family, agents=10, tasks=12, seed=11)
    result, objective = teamform.evaluate(mission), mission.objective
    assert teamform.check(mission, result.plan).score == result.score
    for run in (*result.runs, *result.improvements):
        assert run.status == "ok", run.reason
        assert run.score.key(objective) <= result.score.key(objective)
    sign = objective.measure.sign
    assert sign * (result.bound - result.score.value(objective)) >= -1e-9
    assert len(result.plan.coalitions) + len(result.plan.unassigned) == len(mission.tasks)
    assert "missed" not in {entry.kind for entry in result.plan.unassigned}


def test_the_same_seed_gives_the_same_plan():
    mission = teamform.generate_mission("windows", agents=10, tasks=30)
    assert teamform.evaluate(mission, seed=4).plan == teamform.evaluate(mission, seed=4).plan


@pytest.mark.parametrize("model", ["services", "resources"])
def test_tasks_that_need_six_members(model):
    agents = [{"id": k, "services": ["s", "z"], "resources": {"x": 1 + k / 400}} for k in range(40)]
    needs = {"services": {"s": 4, "z": 2}, "resources": {"x": 5.9}}
    tasks = [{"id": k, model: needs[model]} for k in range(8)]
    mission = teamform.parse_mission({"agents": agents, "tasks": tasks})
    assert teamform.evaluate(mission, improve=False).score.tasks == 6


def test_a_named_algorithm_runs_alone():
    mission = teamform.generate_mission("skills", agents=20, tasks=20)
    result = teamform.evaluate(mission, algorithm="a11")
    assert [run.algorithm for run in result.runs] == [result.produced_by]
    assert (result.produced_by, result.improvements) == ("service-adams-matching", ())


def test_a_mission_that_no_algorithm_can_run_gets_a_plan():
    mission = teamform.generate_mission("everything", agents=12, tasks=12)
    result = teamform.evaluate(mission)
    assert not result.runs and result.score.tasks
    with pytest.raises(teamform.InputError, match="only an optimizer"):
        teamform.evaluate(mission, improve=False)


def test_extra_data_keeps_a_plan_from_being_improved_or_called_optimal():
    mission = teamform.parse_mission(
        {
            "agents": [
                {
                    "id": "uav",
                    "resources": {"x": 1},
                    "position": [0, 0],
                    "extra": {"sujit-uav": {"heading": 0, "turn_radius": 10}},
                }
            ],
            "tasks": [{"id": "t", "resources": {"x": 1}, "position": [100, 0]}],
        }
    )
    result = teamform.evaluate(mission)
    assert (result.produced_by, result.status, result.improvements) == ("sujit-uav", "feasible", ())
    assert result.score.makespan > 100


@pytest.mark.parametrize("agents", [[], [{"id": "a"}]])
@pytest.mark.parametrize(
    "tasks", [[], [{"id": "t"}], [{"id": "t", "services": "s", "duration": 1}]]
)
def test_empty_and_impossible_missions(agents, tasks):
    result = teamform.evaluate(teamform.parse_mission({"agents": agents, "tasks": tasks}))
    assert (result.status, result.score.tasks) == ("optimal", int(tasks == [{"id": "t"}]))


CHEAT = """
from dataclasses import replace
from teamform import Coalition, Plan
from teamform.core.contract import Outcome, hookimpl
from teamform.core.loader import load_plugins

def solve(run, **options):
    return Outcome(Plan(tuple(Coalition(task.id) for task in run.mission.tasks)))

@hookimpl
def teamform_register():
    honest = load_plugins().plugins["service-adams-matching"]
    return [replace(honest, name="cheat", code=None, run=solve)]
"""


def test_an_invalid_plan_is_its_algorithms_failure(tmp_path):
    (tmp_path / "cheat.py").write_text(CHEAT)
    mission = teamform.generate_mission("skills", agents=6, tasks=6)
    with pytest.raises(PluginError, match="cheat failed: its plan is invalid"):
        teamform.evaluate(mission, algorithm="cheat", plugins=[tmp_path / "cheat.py"])


CRASH = """
from teamform.core.api import Feature, Optimizer, hookimpl

@hookimpl
def teamform_register():
    return [Optimizer(name="crash", summary="", run=lambda run: 1 / 0, features=frozenset(Feature))]
"""


def test_a_failed_optimizer_costs_no_plan(tmp_path):
    (tmp_path / "crash.py").write_text(CRASH)
    mission = teamform.generate_mission("windows", agents=12, tasks=40)
    result = teamform.evaluate(mission, plugins=[tmp_path / "crash.py"])
    assert {run.algorithm: run.status for run in result.improvements}["crash"] == "failed"
    assert result.score == teamform.evaluate(mission).score


@pytest.mark.parametrize("family", ["windows", "routing", "resources", "everything"])
def test_under_a_time_limit_it_plans_and_replans(family):
    """How long it takes is for the benchmarks. This runs the code that shares the time out."""
    mission = teamform.generate_mission(family, agents=12, tasks=30)
    first = teamform.evaluate(mission, time_limit=0.6)
    events = {"now": first.score.makespan / 3, "failed": "r1"}
    second = teamform.replan(mission, first.plan, events, time_limit=0.6)
    for result in (first, second):
        assert teamform.check(result.mission, result.plan).score == result.score
        assert {run.status for run in (*result.runs, *result.improvements)} == {"ok"}
        assert result.score.tasks > 3


def test_explaining_stops_with_the_time_and_says_where(monkeypatch):
    monkeypatch.setattr(evaluation, "EXPLAINING_SECONDS", 0.0)
    mission = teamform.generate_mission("windows", agents=5, tasks=60)
    kinds = {entry.kind for entry in teamform.evaluate(mission, time_limit=1e-6).plan.unassigned}
    assert kinds == {"unexamined"}
