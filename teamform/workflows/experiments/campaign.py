"""A resumable campaign: missions x algorithms x seeds x options."""

import json
import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from teamform.core.dispatch.attempt import Attempt
from teamform.core.formats.mission_writer import digest
from teamform.core.model.data import to_json
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Score
from teamform.core.runtime.progress import Progress, silent
from teamform.core.runtime.stopping import check_time_limit
from teamform.errors import InputError
from teamform.files import StrPath
from teamform.store import documents
from teamform.store.results import find_results, save_result
from teamform.store.runs import Data, run_row
from teamform.workflows.execution.isolation import Trial, fingerprint, run_isolated
from teamform.workflows.execution.workers import check_workers
from teamform.workflows.experiments.entrants import Entrant, choose_algorithms, entrants_of
from teamform.workflows.experiments.statistics import (
    CampaignRun,
    PairedTest,
    Standing,
    paired_tests,
    standings,
)
from teamform.workflows.planning.preparation import Prepared, prepare
from teamform.workflows.selection import learning
from teamform.workflows.selection.catalogue import Catalogue, open_catalogue

MAX_RUNS = 1_000_000
MAX_SEED = 2**63 - 1
SUFFIXES = (".yaml", ".yml", ".json")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Campaign:
    missions: tuple[str, ...]
    seeds: tuple[int, ...]
    time_limit: float | None
    computed: int  # Runs made by this call.
    reused: int  # Runs that were stored already.
    learned: int  # Missions whose results now weigh on rankings.
    summary: tuple[Standing, ...]
    tests: tuple[PairedTest, ...]
    runs: tuple[CampaignRun, ...]


class _Instance(NamedTuple):
    name: str  # Unlike the mission's own, it is no other's in the campaign.
    mission: Mission
    digest: str
    prepared: Prepared


class _Cell(NamedTuple):
    key: str
    instance: _Instance
    entrant: Entrant
    trial: Trial


def benchmark(
    missions: Iterable[Mission | StrPath],
    *,
    algorithms: Sequence[str] | None = None,
    seeds: int | Sequence[int] = 1,
    options: Mapping[str, object] | None = None,
    time_limit: float | None = None,
    retry: bool = False,
    learn: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    db: str | None = None,
    plugins: Sequence[StrPath] = (),
    progress: Progress = silent,
) -> Campaign:
    """Make the runs that are not stored yet, storing each as it arrives, and summarise them all.

    `missions` may be files or folders. `seeds` is how many, from 0, or which. An option whose
    value is a list makes a grid. `retry` repeats stored failures and timeouts, and `learn` lets
    the results with default options weigh on later rankings.
    """
    check_time_limit(time_limit)
    check_workers(workers, scheduler)
    seeds = _seeds(seeds)
    catalogue = open_catalogue(db, plugins)
    entrants = entrants_of(choose_algorithms(catalogue.registry, algorithms), options or {})
    if learn and sum(entrant.has_defaults for entrant in entrants) < 2:
        raise InputError("learning needs at least two algorithms with their default options")
    distinct = _distinct(missions)
    if (size := len(distinct) * len(entrants) * len(seeds)) > MAX_RUNS:
        raise InputError(f"the campaign has {size:,} runs; the limit is {MAX_RUNS:,}")
    instances = list(_instances(distinct, catalogue, progress))
    cells = list(_cells(catalogue, instances, entrants, seeds, time_limit))

    stored = find_results(catalogue.database, [cell.key for cell in cells])
    wanting = ("failed", "timeout") if retry else ()
    missing = [c for c in cells if c.key not in stored or stored[c.key][1]["status"] in wanting]
    reused = len(cells) - len(missing)
    if missing:
        progress("Benchmarking", reused, len(cells))
        trials = [cell.trial for cell in missing]
        with closing(run_isolated(trials, plugins, workers=workers, scheduler=scheduler)) as done:
            for count, (index, attempt) in enumerate(done, reused + 1):
                cell = missing[index]
                row = _row(cell, attempt, plugins)
                stored[cell.key] = save_result(
                    catalogue.database, cell.key, cell.instance.mission, row
                )
                progress("Benchmarking", count, len(cells))

    runs = _runs(cells, stored)
    summary = standings(runs)
    return Campaign(
        missions=tuple(instance.name for instance in instances),
        seeds=seeds,
        time_limit=time_limit,
        computed=len(missing),
        reused=reused,
        learned=_learn(instances, entrants, runs, db, plugins) if learn else 0,
        summary=summary,
        tests=paired_tests(runs, [standing.entrant for standing in summary]),
        runs=runs,
    )


def mission_files(path: StrPath) -> list[Path]:
    """The file itself, or the YAML and JSON files in a folder."""
    if not Path(path).is_dir():
        return [Path(path)]
    entries = sorted(Path(path).iterdir())
    files = [f for f in entries if f.suffix.lower() in SUFFIXES and not f.name.startswith(".")]
    if not files:
        raise InputError(f"there is no YAML or JSON file in {path}")
    return files


def _seeds(seeds: int | Sequence[int]) -> tuple[int, ...]:
    if not 0 < (count := seeds if isinstance(seeds, int) else len(seeds)) <= MAX_RUNS:
        raise InputError(f"give 1 to {MAX_RUNS:,} seeds, not {count:,}")
    chosen = range(seeds) if isinstance(seeds, int) else seeds
    if not all(0 <= seed <= MAX_SEED for seed in chosen):
        raise InputError(f"a seed must be from 0 to {MAX_SEED}")
    return tuple(dict.fromkeys(map(int, chosen)))


def _distinct(given: Iterable[Mission | StrPath]) -> dict[str, Mission]:
    """The missions by digest. A copy would count twice in every interval and test."""
    from teamform.missions.files import load_mission

    distinct: dict[str, Mission] = {}
    for item in given:
        for mission in (
            [item] if isinstance(item, Mission) else map(load_mission, mission_files(item))
        ):
            if (key := digest(mission)) in distinct:
                logger.warning(
                    "%s repeats %s, so it counts once.", mission.name, distinct[key].name
                )
            distinct.setdefault(key, mission)
    if not distinct:
        raise InputError("a campaign needs at least one mission")
    return distinct


def _instances(
    missions: Mapping[str, Mission], catalogue: Catalogue, progress: Progress
) -> Iterator[_Instance]:
    namesakes = Counter(mission.name for mission in missions.values())
    for key, mission in missions.items():
        name = mission.name if namesakes[mission.name] == 1 else f"{mission.name} ({key[:8]})"
        yield _Instance(name, mission, key, prepare(mission, catalogue, progress=progress))


def _cells(
    catalogue: Catalogue,
    instances: Sequence[_Instance],
    entrants: Sequence[Entrant],
    seeds: Sequence[int],
    time_limit: float | None,
) -> Iterator[_Cell]:
    packages: dict[str, bytes] = {}
    codes = {e.name: fingerprint(catalogue.registry, e.algorithm, packages) for e in entrants}
    limit = time_limit and float(time_limit)
    for instance in instances:
        solved = instance.prepared.mission
        content = instance.digest, None if solved is instance.mission else digest(solved)
        for entrant in entrants:
            name, code = entrant.algorithm.name, codes[entrant.name]
            for seed in seeds:
                key = [
                    content,
                    name,
                    entrant.algorithm.version,
                    code,
                    entrant.settings,
                    seed,
                    limit,
                ]
                trial = Trial(name, solved, seed, entrant.settings, limit, fingerprint=code)
                yield _Cell(documents.digest(key), instance, entrant, trial)


def _row(cell: _Cell, attempt: Attempt, plugins: Sequence[StrPath]) -> dict[str, Any]:
    instance, algorithm = cell.instance, cell.entrant.algorithm
    options = {
        "algorithm": algorithm.name,
        "time_limit": cell.trial.time_limit,
        "options": cell.entrant.settings,
        "plugins": [os.fspath(path) for path in plugins],
    }
    result = json.loads(to_json(instance.prepared.restore_attempt(attempt)))
    versions = {algorithm.name: algorithm.version}
    return run_row(
        "benchmark", instance.mission, instance.digest, options, cell.trial.seed, versions, result
    )


def _runs(
    cells: Sequence[_Cell], stored: Mapping[str, tuple[int, Data]]
) -> tuple[CampaignRun, ...]:
    scores = {key: Score(**data["score"]) for key, (_, data) in stored.items() if data["score"]}
    best: dict[str, Score] = {}
    for cell in cells:
        name, objective = cell.instance.name, cell.instance.mission.objective
        score = scores.get(cell.key)
        if score and score.key(objective) >= best.get(name, score).key(objective):
            best[name] = score

    def run(cell: _Cell) -> CampaignRun:
        (run_id, data), score, instance = stored[cell.key], scores.get(cell.key), cell.instance
        top = best.get(instance.name, Score())
        share = instance.mission.objective.share(score, top) if score else 0.0
        return CampaignRun(
            id=run_id,
            mission=instance.name,
            entrant=cell.entrant.name,
            options=cell.entrant.settings,
            seed=cell.trial.seed,
            score=score,
            gap=None if data["status"] == "inapplicable" else 1 - share,
            **{key: data[key] for key in ("algorithm", "status", "reason", "seconds", "messages")},
        )

    return tuple(map(run, cells))


def _learn(
    instances: Sequence[_Instance],
    entrants: Sequence[Entrant],
    runs: Sequence[CampaignRun],
    db: str | None,
    plugins: Sequence[StrPath],
) -> int:
    plain = {entrant.name for entrant in entrants if entrant.has_defaults}
    scores: dict[str, dict[str, list[Score | None]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        if run.entrant in plain and run.status != "inapplicable":
            scores[run.mission][run.algorithm].append(run.score)
    return sum(learning.learn(i.mission, scores[i.name], db=db, plugins=plugins) for i in instances)
