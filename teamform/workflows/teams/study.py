"""Nitschke and Tolkamp's experiment: CONE-2 against NEAT, on schemas of rising cooperation."""

import gc
import logging
import statistics
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import product

from scipy import stats

from teamform.core.contract import TeamSizeMethod
from teamform.core.loader import load_plugins
from teamform.core.model.construction import NUMBERED_SCHEMAS, Schema, parse_schema
from teamform.core.model.data import to_data
from teamform.core.runtime.options import resolve_options
from teamform.core.runtime.progress import Progress, silent
from teamform.errors import InputError, TeamformError
from teamform.simulation.performance import EPISODES, Performance
from teamform.simulation.recipe import GENERATIONS, Recipe, check_generations
from teamform.store.database import open_database
from teamform.store.sizings import get_sizing, put_sizing
from teamform.workflows.execution.workers import check_workers, run_jobs

logger = logging.getLogger(__name__)

METHODS = ("cone2", "neat")
ALPHA = 0.05
MAX_RUNS = 1000


@dataclass(frozen=True)
class MethodResults:
    """One method's runs on one schema. Deviations are the sample's, over runs."""

    method: str
    runs: tuple[Performance, ...]
    blocks_mean: float
    blocks_deviation: float
    size_mean: float
    size_deviation: float
    pearson: float | None
    """The correlation of team size with blocks joined, if both vary."""


@dataclass(frozen=True)
class SchemaResults:
    """Both methods on one schema, with an unpaired t-test of their blocks if any run differs."""

    name: str
    schema: str
    methods: tuple[MethodResults, ...]
    t: float | None
    p: float | None
    ahead: str | None
    """The method that joins significantly more blocks, if one does."""


@dataclass(frozen=True)
class Study:
    generations: int
    runs: int
    episodes: int
    seed: int
    schemas: tuple[SchemaResults, ...]


def study_teams(
    schemas: Iterable[str | int] = tuple(NUMBERED_SCHEMAS),
    *,
    runs: int = 10,
    generations: int = GENERATIONS,
    seed: int = 0,
    options: Mapping[str, object] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    db: str | None = None,
    progress: Progress = silent,
) -> Study:
    """Evolve `runs` teams by each method on each schema, with seeds from `seed` up.

    Each run's result is stored as it arrives, so calling again resumes.
    """
    check_generations(generations)
    check_workers(workers, scheduler)
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(f"runs must be from 1 to {MAX_RUNS}, not {runs}")
    parsed = list(dict.fromkeys(map(parse_schema, schemas)))
    if not parsed:
        raise InputError("a study needs at least one schema")
    registry = load_plugins()
    methods = [registry.find(name, TeamSizeMethod) for name in METHODS]
    settings = resolve_options(methods, options)
    # Run by run, so that the time estimate soon rests on every schema and method.
    recipes = [
        Recipe(method, schema, seed + run, settings[method.name])
        for run, schema, method in product(range(runs), parsed, methods)
    ]
    results = _results(recipes, generations, workers, scheduler, db, progress)
    cells: dict[Schema, dict[str, list[Performance]]] = {}
    for recipe, result in zip(recipes, results, strict=True):
        cells.setdefault(recipe.schema, {}).setdefault(recipe.method.name, []).append(result)
    compared = tuple(compare_methods(schema, cell) for schema, cell in cells.items())
    return Study(generations, runs, EPISODES, seed, compared)


def _results(
    recipes: Sequence[Recipe],
    generations: int,
    workers: int | None,
    scheduler: str | None,
    db: str | None,
    progress: Progress,
) -> list[Performance]:
    database = open_database(db)
    questions = [
        {"study": recipe.to_data(), "generations": generations, "episodes": EPISODES}
        for recipe in recipes
    ]
    answers = [get_sizing(database, question) for question in questions]
    missing = [index for index, answer in enumerate(answers) if answer is None]
    if len(missing) < len(recipes):
        logger.info("%d of %d runs are stored already.", len(recipes) - len(missing), len(recipes))
    if missing:
        progress("Evolving teams", 0, len(missing))
        jobs = [(recipes[index], generations) for index in missing]
        with closing(
            run_jobs(_evolve_and_measure, jobs, workers=workers, scheduler=scheduler)
        ) as ends:
            for done, end in enumerate(ends, 1):
                if end.value is None:
                    raise TeamformError(f"a run failed; the finished ones are stored: {end.reason}")
                index = missing[end.index]
                answers[index] = to_data(end.value)
                put_sizing(database, questions[index], answers[index])
                progress("Evolving teams", done, len(missing))
    return [Performance.from_data(answer) for answer in answers]


def _evolve_and_measure(recipe: Recipe, generations: int) -> Performance:
    """One run, in a worker process: the evolved team's figures on unseen episodes."""
    from teamform.simulation.evolution import Evolution
    from teamform.simulation.validation import Validator

    # NEAT replaces some 20,000 genes a generation, none of them in a cycle.
    gc.set_threshold(100_000)
    evolution = Evolution(recipe, threads=1)
    for _ in range(generations):
        evolution.advance()
    team = evolution.best_team()
    return Validator(team, seed=recipe.seed, threads=1).trained(len(team.members))


def compare_methods(schema: Schema, runs: Mapping[str, Sequence[Performance]]) -> SchemaResults:
    """The paper's statistics for two methods' runs."""
    one, other = (_summarise(method, results) for method, results in runs.items())
    t = p = ahead = None
    if one.blocks_deviation or other.blocks_deviation:
        samples = [(m.blocks_mean, m.blocks_deviation, len(m.runs)) for m in (one, other)]
        t, p = map(float, stats.ttest_ind_from_stats(*samples[0], *samples[1]))
        if p < ALPHA:
            ahead = (one if t > 0 else other).method
    numbers = {letters: str(number) for number, letters in NUMBERED_SCHEMAS.items()}
    name = numbers.get(schema.letters, schema.letters)
    return SchemaResults(name, schema.letters, (one, other), t, p, ahead)


def _summarise(method: str, runs: Sequence[Performance]) -> MethodResults:
    blocks, sizes = [run.blocks_mean for run in runs], [run.size for run in runs]
    deviations = [statistics.stdev(values) if len(runs) > 1 else 0.0 for values in (blocks, sizes)]
    return MethodResults(
        method=method,
        runs=tuple(runs),
        blocks_mean=statistics.fmean(blocks),
        blocks_deviation=deviations[0],
        size_mean=statistics.fmean(sizes),
        size_deviation=deviations[1],
        pearson=statistics.correlation(sizes, blocks) if all(deviations) else None,
    )
