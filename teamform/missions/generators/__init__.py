"""Seeded missions of any size: named families, and small ones with chosen features."""

from collections.abc import Iterable
from random import Random

from teamform.core.formats.mission_reader import parse_mission
from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Objective, Stated
from teamform.core.rules.draft import Recipe
from teamform.core.rules.reading import MAX_AGENTS, MAX_TASKS
from teamform.errors import InputError, fold, unknown
from teamform.missions.generators.builder import build
from teamform.missions.generators.recipe import FAMILIES, completed

__all__ = ["FAMILIES", "completed", "generate_mission", "mission_with"]


def generate_mission(family: str, *, agents: int, tasks: int, seed: int = 0) -> Mission:
    """A mission of one of the `FAMILIES`. The same arguments give the same mission."""
    if (name := fold(family)) not in FAMILIES:
        raise InputError(unknown("family", family, FAMILIES))
    return _build(name, FAMILIES[name], agents, tasks, seed)


def mission_with(
    features: Iterable[Feature | str],
    *,
    agents: int = 5,
    tasks: int = 4,
    seed: int = 0,
    objective: Stated = "utility",
) -> Mission:
    """A mission for tests, whose features are exactly `completed(features)`.

    The seed also varies its shape, and brings awkward cases: impossible tasks, tasks of no
    duration, missing positions. Some features need two agents or three tasks to show.
    """
    rng = Random(seed)
    recipe = Recipe(
        "",
        completed([*features, Feature.TIMED] if Objective(objective).needs_time else features),
        Objective(objective).to_data(),
        services=rng.randint(1, 4),
        resources=rng.randint(2, 3),
        offered=(1, rng.randint(1, 3)),
        members=(1, rng.randint(2, 3)),
        durations=(rng.choice((0, 2, 4)), 10),
        slack=(0, rng.choice((10, 30))),
        degree=rng.randint(2, 4),
        ordered=rng.choice((0.3, 0.6)),
        managed=rng.choice((0, 0.5, 1)),
        laborious=rng.choice((0.5, 1)),
        stretched=0.15,
        homing=rng.choice((0, 0.5)),
        unplaced=rng.choice((0, 0, 0.25)),
    )
    return _build("sample", recipe, agents, tasks, seed)


def _build(name: str, recipe: Recipe, agents: int, tasks: int, seed: int) -> Mission:
    for kind, count, limit in (("agents", agents, MAX_AGENTS), ("tasks", tasks, MAX_TASKS)):
        if not 1 <= count <= limit:
            raise InputError(f"the number of {kind} must be from 1 to {limit:,}, not {count:,}")
    data = build(recipe, agents, tasks, int(seed))
    return parse_mission(data, f"{name}-{agents}x{tasks}-{seed}")
