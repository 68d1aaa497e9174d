"""The conformance suite of team-size methods. Each check raises AssertionError on a fault."""

import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from teamform.core.contract import TeamSizeMethod
from teamform.core.model.construction import MAX_ROBOTS, parse_schema
from teamform.simulation.checkpoints import restore_checkpoint, save_checkpoint
from teamform.simulation.evolution import Evolution
from teamform.simulation.network import Network
from teamform.simulation.recipe import SIZING_GENERATIONS, Recipe
from teamform.simulation.team import Team, load_team, save_team
from teamform.simulation.validation import Validator

_SHORT = {"epochs": 2, "steps": 600}
_LONG_ENOUGH = 24  # For a team to have grown, so that the checks meet more than one seat.


def keeps_teams_within_bounds(method: TeamSizeMethod) -> None:
    """Every champion is from 1 to 20 networks."""
    evolution = _evolve(method, 0)
    for generation in range(1, _LONG_ENOUGH + 1):
        evolution.advance()
        champion = evolution.champions[-1]
        _require(
            1 <= len(champion) <= MAX_ROBOTS and all(isinstance(n, Network) for n in champion),
            f"the champion of generation {generation} is not 1 to {MAX_ROBOTS} networks",
        )


def repeats_with_the_same_seed(method: TeamSizeMethod) -> None:
    """The same seed gives the same team, on any number of threads."""
    teams = (_evolve(method, _LONG_ENOUGH, threads=threads).best_team() for threads in (1, 2))
    _require(_same(*teams), "two runs with one seed differ; use only the generators given")


def varies_with_the_seed(method: TeamSizeMethod) -> None:
    """Another seed gives another team."""
    teams = (_evolve(method, 2, seed=seed).best_team() for seed in (0, 1))
    _require(not _same(*teams), "seeds 0 and 1 give the same team")


def leaves_global_randomness_alone(method: TeamSizeMethod) -> None:
    """The generators of `random` and `numpy.random` are as they were."""

    def states() -> Any:
        numpy_state: Any = np.random.get_state()
        return random.getstate(), numpy_state[1].tolist(), numpy_state[2]

    before = states()
    _evolve(method, 2)
    _require(states() == before, "evolving changed a global random generator")


def resumes_as_if_unbroken(method: TeamSizeMethod) -> None:
    """A run that is saved and restored along the way ends as an unbroken one does."""
    evolution = _evolve(method, 0)
    with TemporaryDirectory() as folder:
        while evolution.generation < _LONG_ENOUGH:
            for _ in range(_LONG_ENOUGH // 4):
                evolution.advance()
            save_checkpoint(evolution, checkpoint := Path(folder, "checkpoint"))
            restore_checkpoint(evolution := _evolve(method, 0), checkpoint)
    unbroken = _evolve(method, _LONG_ENOUGH)
    _require(
        _same(evolution.best_team(), unbroken.best_team()),
        "a resumed run ends differently; `save` must hold all that `breed` remembers",
    )


def plays_alike_from_its_file(method: TeamSizeMethod) -> None:
    """A team that is written and read again does just as it did."""
    team = _evolve(method, 4).best_team()
    with TemporaryDirectory() as folder:
        save_team(team, path := Path(folder, "team.json"))
        read = load_team(path)
    size = len(team.members)
    _require(
        Validator(team, 20).trained(size) == Validator(read, 20).trained(size),
        "the team in the file plays differently",
    )


def learns(method: TeamSizeMethod) -> None:
    """With its default options, it beats untrained teams of its own size on a short schema."""
    evolution = Evolution(Recipe.of(method, parse_schema("ABAB")))
    for generation in range(1, SIZING_GENERATIONS + 1):
        evolution.advance()
        if generation % 10 == 0:
            team = evolution.best_team()
            validator, size = Validator(team, 100), len(team.members)
            trained, untrained = validator.trained(size), validator.untrained(size)
            if trained.blocks_interval[0] > untrained.blocks_interval[1]:
                return
    raise AssertionError(
        f"after {generation} generations it joins {trained.blocks_mean:.1f} blocks of ABAB, "
        f"and untrained teams {untrained.blocks_mean:.1f}"
    )


CHECKS = (
    keeps_teams_within_bounds,
    repeats_with_the_same_seed,
    varies_with_the_seed,
    leaves_global_randomness_alone,
    resumes_as_if_unbroken,
    plays_alike_from_its_file,
    learns,
)


def _evolve(method: TeamSizeMethod, generations: int, seed: int = 0, threads: int = 1) -> Evolution:
    settings = {option.name: option.default for option in method.options} | _SHORT
    if "population" in settings:
        settings["population"] = 20
    evolution = Evolution(Recipe(method, parse_schema("CBBB"), seed, settings), threads)
    for _ in range(generations):
        evolution.advance()
    return evolution


def _same(one: Team, other: Team) -> bool:
    return json.dumps(one.to_data()["members"]) == json.dumps(other.to_data()["members"])


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise AssertionError(fault)
