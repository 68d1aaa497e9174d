"""Playing episodes of the construction task, many at a time."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numba import config
from numpy.typing import ArrayLike, NDArray

from teamform.core.model.construction import BLOCK_TYPES, Schema, check_size
from teamform.errors import InputError
from teamform.simulation.engine import state
from teamform.simulation.engine.lanes import aligned_zeros
from teamform.simulation.engine.rules import play_episodes
from teamform.simulation.network import Network, pack
from teamform.simulation.options import World

_BATCH = 25


class Purpose(IntEnum):
    """Each use of a seed has a stream of its own."""

    VALIDATION = 0
    TRAINING = 1
    SELECTION = 2
    BREEDING = 3
    UNTRAINED = 4


def generator(seed: int, purpose: Purpose, generation: int = 0) -> np.random.Generator:
    if seed < 0:
        raise InputError(f"a seed cannot be negative: {seed}")
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, generation)))


def episode_seeds(
    count: int, seed: int, purpose: Purpose, generation: int = 0
) -> NDArray[np.uint64]:
    """Seeds for episodes. The lowest bit keeps those of validation apart from all others."""
    drawn = generator(seed, purpose, generation).integers(2**63, size=count, dtype=np.uint64)
    return drawn * np.uint64(2) + np.uint64(purpose != Purpose.VALIDATION)


class Outcomes(NamedTuple):
    """What happened, by team and episode. The last two are also by robot."""

    blocks: NDArray[np.int64]
    steps: NDArray[np.int64]
    fitness: NDArray[np.float64]
    unanswered: NDArray[np.int64]


@dataclass(frozen=True)
class Arena:
    """A schema to build, and the world to build it in. `threads` never changes a result."""

    schema: Schema
    world: World = field(default_factory=World)
    threads: int | None = None

    def play(self, networks: Sequence[Network], teams: ArrayLike, seeds: ArrayLike) -> Outcomes:
        """Play each team, a row of indices into `networks`, on every seed.

        With a row of seeds for each team, a team plays its own row.
        """
        lineups = np.asarray(teams, np.int64)
        count, size = lineups.shape
        if lineups.size and not 0 <= lineups.min() <= lineups.max() < len(networks):
            raise IndexError("a team names a network that was not given")
        shape = count, np.shape(seeds)[-1]
        all_seeds = np.broadcast_to(np.asarray(seeds, np.uint64), shape).flatten()
        lineups = lineups.repeat(shape[1], axis=0)
        total = len(lineups)
        out: tuple[Any, ...] = (
            np.zeros(total, np.int64),
            np.zeros(total, np.int64),
            np.zeros((total, size)),
            np.zeros((total, size), np.int64),
        )
        layouts, wiring = pack(networks)

        def play_batch(first: int) -> None:
            batch = slice(first, first + _BATCH)
            play_episodes(
                *self.records(size),
                layouts,
                wiring,
                lineups[batch],
                all_seeds[batch],
                self.world.steps,
                tuple(array[batch] for array in out),
            )

        with ThreadPoolExecutor(self.threads or vars(config)["NUMBA_NUM_THREADS"]) as pool:
            list(pool.map(play_batch, range(0, total, _BATCH)))
        return Outcomes(*(array.reshape(shape + array.shape[1:]) for array in out))

    def play_team(self, team: Sequence[Network], seeds: ArrayLike) -> Outcomes:
        """Play one team on every seed. The outcomes are by episode alone."""
        return Outcomes(*(array[0] for array in self.play(team, [range(len(team))], seeds)))

    def records(self, robots: int) -> tuple[NDArray[np.void], NDArray[np.void]]:
        """The engine's memory for one episode at a time: one world, and its robots."""
        check_size(robots)
        worlds = aligned_zeros(1, state.WORLD)
        record, letters, world = worlds[0], self.schema.letters, self.world
        record["blocks"] = len(letters)
        record["kind"][: len(letters)] = [BLOCK_TYPES.index(letter) for letter in letters]
        record["joints"][: len(letters)] = self.schema.joints
        record["rewards"] = world.reward_a, world.reward_b, world.reward_c
        record["zone_radius"] = world.zone_diameter / 2
        for name in ("patience", "reach", "diameter", "stride"):
            record[name] = getattr(world, name)
        return worlds, aligned_zeros(robots, state.ROBOT)
