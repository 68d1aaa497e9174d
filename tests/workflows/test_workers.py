import operator
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from teamform.core.runtime.stopping import clock
from teamform.errors import InputError, TeamformError
from teamform.workflows.execution import workers
from teamform.workflows.execution.workers import run_jobs
from tests.workflows.campaigns import has_ended


def calls(*jobs, **settings):
    return sorted(run_jobs(operator.call, jobs, **settings), key=lambda done: done.index)


def compile_for(seconds):
    with clock.paused():
        time.sleep(seconds)


def refuse():
    raise InputError("no such thing")


def count_calls(shared, number):
    shared.append(number)
    return len(shared)


def test_a_fault_is_only_that_jobs():
    results = calls(
        (int, "x"), (os._exit, 3), (abs, -1), (os.abort,), (sys.exit, 0), (abs, -2), workers=1
    )
    assert [done.value for done in results] == [None, None, 1, None, None, 2]
    reasons = [done.reason for done in results if done.status == "failed"]
    expected = ["ValueError", "status 3", "Abort", "SystemExit"]
    assert all(part in reason for part, reason in zip(expected, reasons, strict=True))


def test_a_job_is_ended_at_its_limit_even_if_it_holds_the_gil():
    backtrack = re.fullmatch, "(a+)+b", "a" * 64
    results = calls(backtrack, (time.sleep, 600), (abs, -1), limit=0.3, workers=2)
    assert [done.status for done in results] == ["timeout", "timeout", "ok"]


def test_compiling_is_outside_the_limit():
    assert calls((compile_for, 1.2), limit=0.6)[0].status == "ok"


def test_a_repeated_argument_is_sent_once():
    shared = []
    results = run_jobs(count_calls, [(shared, n) for n in range(3)], workers=1)
    assert sorted(done.value for done in results) == [1, 2, 3]


def test_a_users_error_ends_the_map():
    with pytest.raises(InputError, match="no such thing"):
        calls((refuse,), (time.sleep, 600))


def test_leaving_early_kills_the_workers():
    before = set(psutil.Process().children())
    with closing(run_jobs(time.sleep, [(0,), (600,), (600,), (600,)], workers=2)) as results:
        next(results)
        started = set(psutil.Process().children()) - before
    assert started
    assert all(map(has_ended, started))


def test_a_script_needs_no_guard_and_its_stdout_is_its_own(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\n"
        "from teamform.workflows.execution.workers import run_jobs\n"
        "print([done.value for done in run_jobs(os.write, [(1, b'noise')])])\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[5]\n", "noise")


def test_a_scheduler_without_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(TeamformError, match=r"teamform\[dask\]"):
        calls((abs, 1), scheduler="unused")


def test_a_scheduler_that_does_not_answer_is_reported(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:  # Bound but not listening, so the port is ours and refuses.
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            calls((abs, 1), scheduler=f"127.0.0.1:{deaf.getsockname()[1]}")
