"""evaluate, check and replan, as commands."""

import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import teamform

MISSION = {
    "agents": [{"id": "[bold]a", "services": ["s"]}, {"id": "=1+1", "services": ["s"]}],
    "tasks": [
        {"id": "@t", "services": {"s": 2}, "utility": 5},
        {"id": "dive", "services": {"dive": 1}},
    ],
}


@pytest.fixture
def mission(tmp_path):
    (tmp_path / "m.json").write_text(json.dumps(MISSION))
    return tmp_path / "m.json"


def test_evaluate_prints_stores_and_writes_a_plan_that_check_passes(cli, mission, tmp_path):
    plan, table = tmp_path / "plan.json", tmp_path / "plan.csv"
    result = json.loads(cli("evaluate", mission, "--json", "--out", plan, "--csv", table).stdout)
    assert (result["status"], result["bound"], result["score"]["utility"]) == ("optimal", 5, 5)
    assert result["produced_by"] in [entry["algorithm"] for entry in result["ranking"]]
    assert result["runs"] and result["plan"] == json.loads(plan.read_text())
    assert teamform.show_run(result["run_id"]).plan == result["plan"]

    verdict = json.loads(cli("check", mission, plan, "--json").stdout)
    assert (verdict["valid"], verdict["violations"], verdict["score"]) == (
        True,
        [],
        result["score"],
    )
    rows = list(csv.reader(table.read_text().splitlines()))
    assert [row[:3] for row in rows[1:]] == [["'@t", "[bold]a", "s"], ["'@t", "'=1+1", "s"]]


def test_the_terminal_leads_with_the_answer_and_keeps_text_as_text(cli, mission):
    lines = cli("evaluate", mission).stdout
    assert lines.startswith("m: optimal, 1 of 2 tasks done, utility 5")
    assert "[bold]a (s)" in lines and "needs 1 x dive; the team has 0" in lines


def test_a_large_plan_fits_a_screen(cli, tmp_path):
    teamform.save(teamform.generate_mission("services", agents=200, tasks=300), tmp_path / "m.json")
    assert len(cli("evaluate", tmp_path / "m.json", "--no-improve").stdout.splitlines()) <= 45


def test_negative_verdicts_exit_with_1(cli, mission, tmp_path):
    (tmp_path / "bad.json").write_text('{"coalitions": [{"task": "@t"}]}')
    assert "needs 2 x s" in cli("check", mission, tmp_path / "bad.json", status=1).stdout
    mission.write_text(json.dumps(MISSION).replace('"dive",', '"dive", "required": true,'))
    result = json.loads(cli("evaluate", mission, "--json", status=1).stdout)
    assert (result["status"], result["missing"]) == ("incomplete", ["dive"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--algorithm", "rachnaa"], "did you mean 'rachna'?"),
        (["--algorithm", "rachna", "--option", "particles=3"], "unknown option"),
        (["--time-limit", "nan"], "time limit"),
        (["--out", "m.json"], "it is an input"),
        (["--out", "p.json", "--report", "p.json"], "another output"),
        (["--out", "nowhere/p.json"], "no folder"),
    ],
)
def test_bad_arguments_exit_with_2_and_lose_nothing(cli, mission, arguments, words):
    done = cli("evaluate", mission, *arguments, status=2, cwd=mission.parent)
    assert words in done.stderr and not done.stdout
    assert json.loads(mission.read_text()) == MISSION


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_reported_and_the_plan_is_not_lost(cli, mission):
    done = cli("evaluate", mission, "--out", "/dev/full", status=2)
    assert "No space left" in done.stderr and "optimal" in done.stdout


def test_a_closed_pipe_is_quiet(mission):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "teamform", "evaluate", mission, "--json"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.stderr == ""


PATIENT = """
import sys, time
from teamform.core.contract import Improvement, Optimizer, hookimpl
from teamform.core.api import Feature

def wait(run):
    print("waiting", file=sys.stderr, flush=True)
    while not run.stop():
        time.sleep(0.01)
    return Improvement(run.plan)

@hookimpl
def teamform_register():
    features = frozenset(Feature)
    return [Optimizer(name="patient", summary="", run=wait, features=features, share=lambda m: 99)]
"""


def test_ctrl_c_returns_the_best_checked_plan(tmp_path):
    mission = teamform.generate_mission("windows", agents=15, tasks=50)
    teamform.save(mission, tmp_path / "m.json")
    (tmp_path / "patient.py").write_text(PATIENT)
    command = [
        sys.executable,
        "-m",
        "teamform",
        "evaluate",
        "m.json",
        "--json",
        "--plugin",
        "patient.py",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        assert "waiting\n" in iter(process.stderr.readline, "")
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=60)[0])
    assert result["interrupted"] and result["score"]["tasks"]
    assert teamform.check(mission, teamform.parse_plan(result)).valid


def test_replan_writes_the_mission_that_its_plan_needs(cli, mission, tmp_path):
    (tmp_path / "events.yaml").write_text("agents: [{id: diver, services: dive}]")
    cli("evaluate", mission, "--out", "a.json", cwd=tmp_path)
    done = cli(
        "replan", mission, "a.json", "events.yaml", "--out", "b.json", "--json", cwd=tmp_path
    )
    assert [(c["task"], c["kind"]) for c in json.loads(done.stdout)["changes"]] == [
        ("dive", "added")
    ]
    assert "Valid: 2 tasks" in cli("check", "b.mission.json", "b.json", cwd=tmp_path).stdout


def test_a_plan_that_meets_its_bound_imports_no_optimizer(mission):
    program = (
        "import sys, teamform; teamform.evaluate(teamform.load_mission(sys.argv[1]));"
        "print({'numba', 'ortools.sat', 'matplotlib'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", program, mission], capture_output=True, text=True)
    assert done.stdout == "set()\n"
