"""Kernels compile once, whatever happens to their cache, in real processes."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import teamform

KERNEL = """
import logging, numpy as np
from teamform.core.parts import by_reference, inlined, kernel, step
from helpers import State, double

logging.basicConfig(level=logging.INFO)

@step
def total(s, count):
    return double(s.values[0]) + double(s.values[count - 1])

@kernel
def run(state):
    return total(by_reference(state), 2)

print(run(State(np.array([1, 20]))))
"""
HELPERS = """
from collections import namedtuple
from teamform.core.parts import inlined

State = namedtuple("State", "values")

@inlined
def double(x):
    return 2 * x
"""


@pytest.fixture
def run(tmp_path):
    def run(folder="first", helpers=HELPERS, **environment):
        """What the kernel gives from its source in that folder, and whether it compiled."""
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "main.py").write_text(KERNEL)
        (tmp_path / folder / "helpers.py").write_text(helpers)
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | environment
        command = [sys.executable, "-B", tmp_path / folder / "main.py"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        return int(done.stdout), "Compiling" in done.stderr

    return run


def test_installs_share_a_kernel_until_a_callee_changes(run):
    assert [run(), run(), run("elsewhere")] == [(42, True), (42, False), (42, False)]
    assert run(helpers=HELPERS.replace("2 * x", "3 * x")) == (63, True)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_heals(run, tmp_path, suffix):
    run()
    [path] = tmp_path.glob(f"cache/*/*.{suffix}")
    path.write_bytes(path.read_bytes()[:50])
    assert [run(), run()] == [(42, True), (42, False)]


def test_it_runs_with_no_cache_and_with_the_jit_switched_off(run, tmp_path):
    (tmp_path / "file").touch()
    assert run(NUMBA_CACHE_DIR=str(tmp_path / "file/cache")) == (42, True)
    assert run(NUMBA_DISABLE_JIT="1") == (42, True)


def test_two_processes_compile_once_between_them(run):
    with ThreadPoolExecutor(2) as threads:
        assert sorted(threads.map(run, ["one", "other"])) == [(42, False), (42, True)]


def test_after_warmup_nothing_compiles(cli, tmp_path):
    assert "routing" in cli("warmup").stdout
    for family in ("windows", "projects"):
        teamform.save(teamform.generate_mission(family, agents=5, tasks=9), tmp_path / "m.json")
        assert "Compiling" not in cli("evaluate", tmp_path / "m.json").stderr
