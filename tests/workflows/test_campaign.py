import csv
import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from teamform.errors import InputError
from teamform.missions.files import save
from teamform.reports import campaign as reports
from teamform.reports.profiles import score_ratios
from teamform.workflows.experiments.campaign import benchmark
from teamform.workflows.experiments.runs import list_runs, show_run
from teamform.workflows.selection.recommend import recommend
from tests.workflows.campaigns import CONTENDERS, ROOT, eventually, has_ended, hung_process, lifting


@pytest.fixture
def db(tmp_path):
    return f"sqlite:///{tmp_path / 'runs.db'}"


def campaign(db, missions=None, algorithms=("in-order",), plugins=(CONTENDERS,), **settings):
    settings.setdefault("workers", 1)
    missions = missions or [lifting()]
    return benchmark(missions, algorithms=algorithms, db=db, plugins=plugins, **settings)


@contextmanager
def started(*arguments, **settings):
    with subprocess.Popen([sys.executable, "-m", *map(str, arguments)], **settings) as process:
        try:
            yield process
        finally:
            process.kill()


def gated_campaign(folder, db):
    """The command for eight runs, of which the fourth or fifth hangs the first time."""
    save(lifting(), folder / "mission.json")
    (folder / "gate").touch()
    chosen = "--algorithms", "gated", "--option", f"folder={folder}", "--plugin", CONTENDERS
    return "benchmark", folder / "mission.json", *chosen, "--seeds", 8, "--db", db, "--json"


def calls(folder):
    return len((folder / "calls").read_text().split())


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    db = f"sqlite:///{tmp_path_factory.mktemp('mixed') / 'runs.db'}"
    missions = [lifting(2, "=1+1"), lifting(4), lifting(4, "copy")]
    return campaign(db, missions, ["lone", "in-order", "raises", "unfit"], seeds=2)


def test_the_summary_of_a_hand_worked_campaign(mixed):
    assert mixed.missions == ("=1+1", "lifting-4")
    rows = [(s.entrant, s.wins, s.gap and s.gap.mean, s.ok, s.failed) for s in mixed.summary]
    assert rows == [
        ("in-order", 2, 0, 4, 0),
        ("lone", 0, (1 / 2 + 3 / 4) / 2, 4, 0),
        ("raises", 0, 1, 0, 4),
        ("unfit", 0, None, 0, 0),
    ]
    assert (mixed.summary[0].messages.mean, mixed.summary[-1].inapplicable) == (3, 4)
    assert [(test.p, test.p_holm) for test in mixed.tests] == [(0.5, 1.0)] * 3
    assert score_ratios(mixed) == {"in-order": [1, 1], "lone": [2, 4], "raises": [], "unfit": []}


def test_users_text_stays_text_in_each_export(mixed):
    assert r"=1+1: ValueError: ={[}red{]}50\% \& " in reports.campaign_latex(mixed)
    assert r"=\[red\]50% \& " in reports.campaign_markdown(mixed)
    assert "\x1b" not in reports.campaign_latex(mixed) + reports.campaign_markdown(mixed)
    rows = list(csv.DictReader(reports.runs_csv(mixed).splitlines()))
    assert {row["mission"] for row in rows} == {"'=1+1", "lifting-4"}


def test_only_what_changed_is_run_again(db, tmp_path):
    plugin = shutil.copy(CONTENDERS, tmp_path)
    assert campaign(db, plugins=[plugin]).computed == 1
    assert campaign(db, [lifting(name="renamed")], plugins=[plugin]).computed == 0
    assert campaign(db, plugins=[plugin], options={"most": "99"}).computed == 0
    assert campaign(db, plugins=[plugin], seeds=2, options={"most": [99, 1]}).computed == 3
    assert campaign(db, [lifting(3, "lifting-4")], plugins=[plugin]).computed == 1
    assert campaign(db, plugins=[plugin], time_limit=30).computed == 1
    (tmp_path / CONTENDERS.name).write_text(CONTENDERS.read_text().replace("[:most]", "[:2]"))
    assert campaign(db, plugins=[plugin]).runs[0].score.tasks == 2


def test_an_edit_to_the_module_behind_a_descriptor_is_not_served_stale(db, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    for most in (1, 2):
        source = f"{CONTENDERS.read_text()}\nrun = lambda run: in_order(run, {most})"
        (tmp_path / "no_such_module.py").write_text(source)
        assert campaign(db, algorithms=["missing"]).runs[0].score.tasks == most


def test_a_failure_is_kept_until_a_retry(db, tmp_path):
    settings = {"algorithms": ["gated"], "options": {"folder": str(tmp_path / "later")}}
    assert campaign(db, **settings).runs[0].status == "failed"
    (tmp_path / "later").mkdir()
    assert campaign(db, **settings).runs[0].status == "failed"
    assert campaign(db, **settings, retry=True).runs[0].status == "ok"
    assert len(list_runs(db=db)) == 1


def test_learning_changes_a_ranking_and_a_plain_campaign_does_not(db):
    def shares():
        ranking = recommend(lifting(), all=True, db=db, plugins=[CONTENDERS]).ranking
        return {entry.algorithm: entry.predicted_share for entry in ranking}

    before = shares()
    campaign(db, algorithms=["in-order", "lone"])
    assert shares() == before
    assert campaign(db, algorithms=["in-order", "lone"], learn=True).learned == 1
    assert shares()["lone"] == pytest.approx(shares()["in-order"] / 4, abs=1e-3)


@pytest.mark.parametrize(
    "arguments",
    [
        {"seeds": 0},
        {"seeds": [-1]},
        {"seeds": 10**12},
        {"options": {"most": []}},
        {"options": {"most": [1, "many"]}},
        {"learn": True},
        {"scheduler": "unused", "workers": 2},
    ],
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(InputError):
        campaign(None, **arguments)


def test_the_command_runs_a_grid_and_writes_each_export(cli, db, tmp_path):
    (missions := tmp_path / "missions").mkdir()
    save(lifting(), missions / "four.yaml")
    files = {"csv": "a.csv", "markdown": "a.md", "latex": "a.tex", "profile": "a.svg"}
    command = "benchmark", missions, "--algorithms", "in-order", "--plugin", CONTENDERS, "--db", db
    grid = "--option", "most=1,2", "--option", "most=4", "--option", "label=$a$", "--seeds", "3,7"
    exports = [f"--{flag}={tmp_path / name}" for flag, name in files.items()]
    assert "Made 6 runs" in cli(*command, *grid, *exports).stdout
    for name in files.values():
        assert "in-order most=2" in (tmp_path / name).read_text()
    rows = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert [float(row["gap"]) for row in rows] == [0, 0.5, 0.75]
    assert {run.seed for run in list_runs(db=db)} == {3, 7}
    for kept in (missions / "four.yaml", tmp_path / "runs.db"):
        assert "input" in cli(*command, "--csv", kept, status=2).stderr


def test_a_killed_campaign_resumes_with_nothing_lost_or_stored_twice(cli, db, tmp_path):
    command = *gated_campaign(tmp_path, db), "--workers", 1
    with started("teamform", *command) as first:
        worker = hung_process(tmp_path)
        eventually(lambda: len(list_runs(db=db)) == 3)
        first.kill()
        eventually(lambda: has_ended(worker))
    result = json.loads(cli(*command).stdout)
    assert (result["reused"], result["computed"], calls(tmp_path)) == (3, 5, 9)
    assert sorted(run.seed for run in list_runs(db=db)) == list(range(8))
    assert len(show_run(1, db=db).plan["coalitions"]) == result["runs"][0]["score"]["tasks"]


def test_a_dask_campaign_survives_the_loss_of_a_worker(db, tmp_path):
    contact = tmp_path / "scheduler.json"
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    local += "--scheduler-file", contact
    settings = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(ROOT)}}
    with ExitStack() as stack:
        scheduler = "distributed.cli.dask_scheduler", *local, "--port", 0
        stack.enter_context(started(*scheduler, **settings))
        worker = "distributed.cli.dask_worker", *local, "--nthreads", 1, "--no-nanny"
        workers = [stack.enter_context(started(*worker, **settings)) for _ in range(2)]
        eventually(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        command = *gated_campaign(tmp_path, db), "--scheduler", address
        client = stack.enter_context(started("teamform", *command, stdout=subprocess.PIPE))
        hung = hung_process(tmp_path)
        next(worker for worker in workers if worker.pid == hung.ppid()).kill()
        runs = json.loads(client.communicate(timeout=120)[0])["runs"]
        eventually(lambda: has_ended(hung))
    assert sorted(run.seed for run in list_runs(db=db)) == list(range(8))
    here = campaign(db, algorithms=["by-chance"], seeds=8).runs
    assert [run["score"]["tasks"] for run in runs] == [run.score.tasks for run in here]
