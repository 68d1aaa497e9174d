"""Starting a new plugin, and holding one to the conformance suite."""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from os import fspath
from pathlib import Path
from string import Template
from typing import Any, Literal

from teamform.core.contract import Plugin, TeamSizeMethod
from teamform.core.loader import load_plugins
from teamform.core.runtime.progress import Progress, silent
from teamform.core.runtime.stopping import check_time_limit
from teamform.errors import InputError, TeamformError, fold
from teamform.files import StrPath, write_atomically
from teamform.testing.conformance import checks_for
from teamform.testing.planners import Planner, sample_plans
from teamform.workflows.execution.worker_process import IMPORT_SECONDS, allow
from teamform.workflows.execution.workers import run_jobs

CHECK_SECONDS = 20.0
EVOLUTION_SECONDS = 300.0  # A team-size method's checks evolve whole teams.


@dataclass(frozen=True)
class NewPlugin:
    name: str
    directory: Path
    module: Path
    files: tuple[Path, ...]


@dataclass(frozen=True)
class Checked:
    check: str
    status: Literal["ok", "failed", "timeout", "skipped"]
    reason: str | None = None


@dataclass(frozen=True)
class Conformance:
    plugin: str
    passed: bool
    checks: tuple[Checked, ...]


def new_plugin(name: str, directory: StrPath | None = None) -> NewPlugin:
    """Make `directory` an installable package with a working algorithm. It overwrites nothing."""
    if not re.fullmatch(r"[a-z0-9]([a-z0-9_-]{0,62}[a-z0-9])?", name):
        raise InputError(f"{name!r} must be lower-case letters, digits and inner hyphens")
    if any(name in (p.name, fold(p.code or p.name)) for p in load_plugins().plugins.values()):
        raise InputError(f"the name {name!r} is taken by an installed plugin")
    folder, stem = Path(name if directory is None else directory), name.replace("-", "_")
    words = {"name": name, "module": f"teamform_{stem}", "package": f"teamform-{name}"}
    module = folder / f"teamform_{stem}.py"
    templates = {
        module: "plugin.py.in",
        folder / f"test_{stem}.py": "test.py.in",
        folder / "pyproject.toml": "pyproject.toml.in",
    }
    for path in templates:
        if path.exists() or path.is_symlink():
            raise InputError(f"will not overwrite {path}; choose another folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TeamformError(f"cannot make the folder {folder}: {error.strerror}") from None
    for path, template in templates.items():
        text = (files(__package__) / "plugin_template" / template).read_text(encoding="utf-8")
        write_atomically(path, Template(text).substitute(words))
    return NewPlugin(name, folder, module, tuple(templates))


def check_conformance(
    name: str,
    *,
    time_limit: float | None = None,
    plugins: Sequence[StrPath] = (),
    progress: Progress = silent,
) -> Conformance:
    """Run the plugin's checks in processes of their own, each for at most `time_limit` seconds.

    Once one check has hung the rest are skipped, as each of them would take as long.
    """
    check_time_limit(time_limit)
    plugin = _find(name, plugins)
    usual = EVOLUTION_SECONDS if isinstance(plugin, TeamSizeMethod) else CHECK_SECONDS
    results = [Checked(c.name, "skipped", "an earlier check hung") for c in checks_for(plugin)]
    files, limit = tuple(fspath(path) for path in plugins), time_limit or usual
    jobs = [(plugin.name, files, k, limit) for k in range(len(results))]
    with closing(run_jobs(_run_check, jobs, limit=IMPORT_SECONDS)) as finished:
        for count, done in enumerate(finished, 1):
            status = "failed" if done.value else done.status
            check = results[done.index].check
            results[done.index] = Checked(check, status, done.value or done.reason)
            progress(f"Checking {plugin.name}", count, len(jobs))
            if status == "timeout":
                break
    if isinstance(plugin, Planner) and all(result.status == "ok" for result in results):
        results.append(_compare_processes(plugin.name, files, limit))
    return Conformance(plugin.name, all(r.status == "ok" for r in results), tuple(results))


def _compare_processes(name: str, plugins: tuple[str, ...], limit: float) -> Checked:
    """The one check that takes two processes, as each orders sets of strings in its own way."""
    check, samples = "repeats_in_another_process", []
    for _ in range(2):
        [done] = run_jobs(_sample, [(name, plugins, limit)], limit=IMPORT_SECONDS, workers=1)
        if done.value is None:
            return Checked(check, done.status, done.reason)
        samples.append(done.value)
    for source, plan in samples[0].items():
        if plan != samples[1].get(source):
            fault = f"two processes differ with one seed; does it iterate over a set? On {source}"
            return Checked(check, "failed", fault)
    return Checked(check, "ok")


def _find(name: str, plugins: Sequence[StrPath]) -> Plugin:
    registry = load_plugins(plugins)
    try:
        return registry.find(name, Plugin)
    except InputError as error:
        broken = [f"{s.name} did not load: {e}" for s in registry.sources for e in s.errors]
        raise InputError("; ".join([str(error), *broken])) from None


@cache
def _loaded(name: str, plugins: tuple[str, ...]) -> Any:
    plugin = _find(name, plugins)
    plugin.load()
    return plugin


def _sample(name: str, plugins: tuple[str, ...], limit: float) -> dict[str, str]:
    plugin = _loaded(name, plugins)
    allow(limit)
    return sample_plans(plugin)


def _run_check(name: str, plugins: tuple[str, ...], index: int, limit: float) -> str | None:
    """In a worker: the fault that one check finds, if any."""
    check = checks_for(_loaded(name, plugins))[index]
    allow(limit)
    try:
        check()
    except (AssertionError, TeamformError) as error:
        return str(error) or "an assertion failed"
    return None
