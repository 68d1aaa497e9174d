import json
import shutil
from dataclasses import replace

import pytest

from teamform.core.checker import check
from teamform.core.formats.mission_reader import parse_mission
from teamform.core.model.mission import History
from teamform.core.model.plan import Coalition, Member
from teamform.errors import InputError
from teamform.missions.files import save
from teamform.reports.comparison import render_comparison
from teamform.reports.terminal import console
from teamform.workflows.experiments.compare import compare
from tests.workflows.campaigns import CONTENDERS, lifting

FAULTS = {
    "exits": ("failed", "status 3"),
    "hangs": ("timeout", "time limit of 0.1 s"),
    "invalid": ("failed", "its plan is invalid"),
    "missing": ("failed", "no_such_module"),
    "raises": ("failed", "ValueError"),
    "unprintable": ("failed", "TypeError"),
    "unfit": ("inapplicable", "only timed missions"),
}


def test_each_fault_is_its_plugins_and_the_others_stand(capsys):
    names = [*FAULTS, "lone", "patient"]
    result = compare(lifting(), algorithms=names, time_limit=0.1, plugins=[CONTENDERS], workers=2)
    assert [run.algorithm for run in result.runs] == ["patient", "lone", *FAULTS]
    assert [run.score.utility for run in result.runs[:2]] == [4, 1]
    for run in result.runs[2:]:
        status, reason = FAULTS[run.algorithm]
        assert (run.status, run.plan, run.score) == (status, None, None)
        assert reason in run.reason
    console().print(render_comparison(result))
    printed = capsys.readouterr().out
    assert "[red]50%" in printed
    assert "\x1b" not in printed


def test_a_replanned_missions_past_is_in_each_plan():
    tasks = [{"id": name, "services": {"lift": 1}, "duration": 2} for name in ("done", "next")]
    mission = parse_mission({"agents": [{"id": "a", "services": ["lift"]}], "tasks": tasks})
    past = Coalition("done", (Member("a", "lift"),), 0.0, 2.0)
    mission = replace(mission, history=History(5.0, (past,)))
    (run,) = compare(mission, algorithms=["in-order"], plugins=[CONTENDERS]).runs
    assert check(mission, run.plan).score == run.score
    assert (run.score.tasks, run.score.makespan) == (2, 7)


@pytest.mark.parametrize(
    "arguments",
    [
        {"time_limit": 0},
        {"time_limit": float("nan")},
        {"algorithms": ["nonesuch"]},
        {"algorithms": []},
        {"options": {"nonesuch": 1}},
        {"workers": 0},
    ],
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(InputError):
        compare(lifting(), **arguments)


def test_a_run_outlives_its_plugin_and_its_export_can_be_checked(cli, tmp_path):
    plugin, mission, plan = (tmp_path / name for name in ("gone.py", "m.json", "plan.json"))
    shutil.copy(CONTENDERS, plugin)
    save(lifting(), mission)
    arguments = "--algorithms", "chatty,lone", "--seed", 7, "--plugin", plugin
    result = json.loads(cli("compare", mission, *arguments, "--json").stdout)
    plugin.unlink()
    mission.unlink()

    run_id = result["run_id"]
    assert "chatty 1" in cli("runs", "show", run_id).stdout
    assert "lifting-4" in cli("runs", "list").stdout
    exported = json.loads(cli("runs", "export", run_id).stdout)
    assert (exported["seed"], exported["result"]["runs"]) == (7, result["runs"])
    assert parse_mission(exported["mission"]) == lifting()
    cli("runs", "export", run_id, "--part", "plan", "--out", plan)
    assert json.loads(plan.read_text()) == result["runs"][0]["plan"]
