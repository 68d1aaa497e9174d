"""Running algorithms in worker processes, where one that hangs or crashes harms no other."""

import hashlib
import json
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from importlib.machinery import all_suffixes
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from teamform.core.contract import Algorithm
from teamform.core.dispatch.applicability import applicability
from teamform.core.dispatch.attempt import Attempt, attempt, failure
from teamform.core.loader import Registry, load_plugins
from teamform.core.model.data import to_json
from teamform.core.model.mission import Mission
from teamform.core.model.plan import NOTHING, Coalition
from teamform.core.runtime.options import resolve_options
from teamform.core.runtime.stopping import Stop
from teamform.errors import TeamformError
from teamform.files import StrPath, read_bytes
from teamform.workflows.execution.worker_process import IMPORT_SECONDS, allow
from teamform.workflows.execution.workers import run_jobs

DEFAULT_PATIENCE = 60.0  # Seconds, for a run that was given no time limit.
GRACE_SECONDS = 2.0  # For the step that is under way at the limit, and for the checker.
GRACE_SHARE = 0.1


class Trial(NamedTuple):
    """One algorithm's run on a mission that has no history or unsized task."""

    algorithm: str
    mission: Mission
    seed: int = 0
    settings: Mapping[str, Any] = NOTHING
    time_limit: float | None = None
    running: tuple[Coalition, ...] = ()
    fingerprint: str | None = None  # If given, the worker's copy of the code must have it.


def run_isolated(
    trials: Sequence[Trial],
    plugins: Sequence[StrPath] = (),
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Generator[tuple[int, Attempt], None, None]:
    """Yield each trial's index and checked attempt as it finishes."""
    files = tuple(Path(path).resolve() for path in plugins)
    # The mission is an argument of its own, so that a run of trials on it sends it once.
    jobs = ((files, trial.mission, trial._replace(mission=Mission())) for trial in trials)
    with closing(run_jobs(_run, jobs, workers=workers, scheduler=scheduler)) as results:
        for done in results:
            trial = trials[done.index]
            reason = _overrun(trial.time_limit) if done.status == "timeout" else done.reason
            lost = Attempt(trial.algorithm, done.status, reason, seconds=done.seconds)
            yield done.index, done.value or lost


def fingerprint(registry: Registry, algorithm: Algorithm, packages: dict[str, bytes]) -> str:
    """A digest of the code behind a result: the plugin's file or package, and teamform's core.

    `packages` remembers the digests of packages, for one caller's plugins to share.
    """
    source = next(source for source in registry.sources if algorithm.name in source.plugins)
    run = getattr(algorithm.run, "func", algorithm.run)
    package = (run if isinstance(run, str) else run.__module__).partition(":")[0].split(".")[0]
    content = source.origin.encode() if source.installed else read_bytes(source.origin)
    for name in ("teamform.core", "teamform.plugins" if package == "teamform" else package):
        if name not in packages:
            packages[name] = _package_digest(name)
        content += packages[name]
    return hashlib.sha256(content).hexdigest()


def _package_digest(name: str) -> bytes:
    digest = hashlib.sha256()
    if spec := find_spec(name):
        folders = spec.submodule_search_locations or ()
        paths = [path for folder in folders for path in sorted(Path(folder).rglob("*"))]
        suffixes = tuple(suffix for suffix in all_suffixes() if suffix != ".pyc")
        for path in paths or [Path(spec.origin or "")]:
            if path.name.endswith(suffixes) and path.is_file():
                digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.digest()


def _overrun(time_limit: float | None) -> str:
    if time_limit is None:
        return f"it had no plan after {DEFAULT_PATIENCE:g} s; give a time limit to allow more"
    return f"it did not stop at the time limit of {time_limit:g} s"


def _run(files: tuple[Path, ...], mission: Mission, trial: Trial) -> Attempt:
    allow(IMPORT_SECONDS)
    algorithm = _registry(files).find(trial.algorithm, Algorithm)
    if trial.fingerprint and trial.fingerprint != _own_fingerprint(files, algorithm.name):
        raise TeamformError(
            f"a worker's code for {algorithm.name} differs from the code that this command "
            "started with: give every worker the same code, and run the command again"
        )
    limit = trial.time_limit
    patience = DEFAULT_PATIENCE if limit is None else limit * (1 + GRACE_SHARE) + GRACE_SECONDS
    try:
        allow(patience)
        settings = resolve_options([algorithm], trial.settings)[algorithm.name]
        if reason := applicability(algorithm, mission, settings).reason:
            return Attempt(algorithm.name, "inapplicable", reason)
        allow(IMPORT_SECONDS)
        algorithm.load()
    except (Exception, SystemExit) as error:
        return failure(algorithm.name, error, 0.0)
    allow(patience)
    result = attempt(
        algorithm,
        mission,
        seed=trial.seed,
        options=trial.settings,
        stop=Stop(limit),
        running=trial.running,
    )
    # What cannot be printed or stored must fail here, where the fault is only this plugin's.
    data = json.loads(to_json(result))
    return replace(result, notes=tuple(map(str, result.notes)), details=data["details"])


_registry = cache(load_plugins)
_packages: dict[str, bytes] = {}


@cache
def _own_fingerprint(files: tuple[Path, ...], name: str) -> str:
    return fingerprint(_registry(files), _registry(files).find(name, Algorithm), _packages)
