"""Evolving a team: the contract of a team-size method, and the evaluation that all share."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from teamform.core.model.construction import MAX_ROBOTS
from teamform.errors import TeamformError
from teamform.simulation.episodes import Arena, Outcomes, Purpose, episode_seeds, generator
from teamform.simulation.network import Network
from teamform.simulation.options import Evaluation, World
from teamform.simulation.recipe import Recipe
from teamform.simulation.team import Team

FINALISTS = 10
FINAL_EPISODES = 20


@dataclass(frozen=True)
class Trial:
    """How one generation did."""

    fitness: list[NDArray[np.float64]]
    """Each genotype's mean, by seat."""
    teams: list[list[Network]]
    """The teams that played. With at most 20 seats, a robot's place in its team is its seat."""
    outcomes: Outcomes
    finished: NDArray[np.bool_]
    """Whether the structure was completed, by team and episode."""


class Populations(Protocol):
    """What a team-size method's code makes, when it is called as `run(rng, **options)`.

    It holds one population for each seat in the team. teamform plays the episodes, so a method
    only breeds, and decides how many seats there are. All its randomness must come from the
    generators that it is given, and all its memory must be in `save`: then a resumed run ends
    as an unbroken one does.
    """

    def seats(self) -> Sequence[Sequence[Network]]:
        """This generation's controllers, by seat.

        A seat may have up to `Evaluation.population`. Beyond 20 seats, so may all of them together.
        """

    def breed(self, trial: Trial, rng: np.random.Generator) -> Sequence[Network]:
        """Move on to the next generation, and return the last one's champion team."""

    def save(self) -> Any:
        """Everything that `restore` needs, as JSON data."""

    def restore(self, saved: Any) -> None:
        """Take up what `save` returned. Called on a new instance with the same options."""


class Evolution:
    """One run of a method on a schema, a generation at a time."""

    def __init__(self, recipe: Recipe, threads: int | None = None) -> None:
        self.recipe, self.seed = recipe, recipe.seed
        self.options = Evaluation.among(recipe.settings)
        self.arena = Arena(recipe.schema, World.among(recipe.settings), threads)
        rng = generator(recipe.seed, Purpose.BREEDING)
        declared = {option.name: recipe.settings[option.name] for option in recipe.method.options}
        self.populations: Populations = recipe.method.load()(rng, **declared)
        self.generation = 0
        self.champions: deque[Sequence[Network]] = deque(maxlen=FINALISTS)

    def advance(self) -> Trial:
        """Play one generation, and breed the next."""
        self.generation += 1
        rng = generator(self.seed, Purpose.BREEDING, self.generation)
        trial = self._try_out(self.populations.seats(), rng)
        self.champions.append(self.populations.breed(trial, rng))
        return trial

    def best_team(self) -> Team:
        """The best recent champion on fresh episodes, or the smaller on a tie."""
        seeds = episode_seeds(FINAL_EPISODES, self.seed, Purpose.SELECTION)
        finals = [(team, self.arena.play_team(team, seeds)) for team in reversed(self.champions)]
        team, outcomes = max(finals, key=lambda final: (final[1].blocks.sum(), -len(final[0])))
        order = np.argsort(-outcomes.fitness.sum(axis=0), kind="stable")
        return Team(
            members=tuple(team[seat] for seat in order),
            schema=self.recipe.schema,
            world=self.arena.world,
            method=self.recipe.method.name,
            generations=self.generation,
            seed=self.seed,
            settings=self.recipe.settings,
        )

    def _try_out(self, seats: Sequence[Sequence[Network]], rng: np.random.Generator) -> Trial:
        networks = list(chain.from_iterable(seats))
        sizes = [len(seat) for seat in seats]
        teams = draw_teams(sizes, self.options.population, rng)
        seeds = episode_seeds(self.options.epochs, self.seed, Purpose.TRAINING, self.generation)
        outcomes = self.arena.play(networks, teams, seeds)
        earned = np.bincount(teams.ravel(), outcomes.fitness.mean(axis=1).ravel())
        return Trial(
            fitness=np.split(earned / np.bincount(teams.ravel()), np.cumsum(sizes)[:-1]),
            teams=[[networks[index] for index in team] for team in teams.tolist()],
            outcomes=outcomes,
            finished=outcomes.blocks == len(self.arena.schema.letters),
        )


def draw_teams(sizes: Sequence[int], count: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Teams in which every genotype plays, a row each. Genotypes are numbered seat by seat."""
    crowded = len(sizes) > MAX_ROBOTS
    if min(sizes, default=0) < 1 or (sum(sizes) if crowded else max(sizes)) > count:
        raise TeamformError(f"{count} teams cannot try out seats with {list(sizes)} genotypes")
    seated = np.ones((count, len(sizes)), bool)
    if crowded:
        lots = rng.random(seated.shape)
        # One team is set aside for each genotype, so that its seat plays often enough.
        lots[np.arange(sum(sizes)), np.repeat(np.arange(len(sizes)), sizes)] = -1
        seated = lots.argsort(axis=1).argsort(axis=1) < MAX_ROBOTS
    teams = np.zeros(seated.shape, np.int64)
    first = 0
    for seat, size in enumerate(sizes):
        turns = np.resize(rng.permutation(size), seated[:, seat].sum())
        teams[seated[:, seat], seat] = first + rng.permutation(turns)
        first += size
    return teams[seated].reshape(count, -1)
