"""Measuring a team on episodes that evolution never saw."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from teamform.errors import InputError
from teamform.simulation.controllers import untrained
from teamform.simulation.episodes import Arena, Purpose, episode_seeds, generator
from teamform.simulation.performance import EPISODES, Performance
from teamform.simulation.team import Team

MAX_EPISODES = 100_000
_UPPER_TAIL = 0.975
_TEAMS_AT_ONCE = 200


class Validator:
    """Plays a team, at any size, on one set of unseen episodes."""

    def __init__(
        self, team: Team, episodes: int = EPISODES, seed: int = 0, threads: int | None = None
    ) -> None:
        if not 1 <= episodes <= MAX_EPISODES:
            raise InputError(f"episodes must be from 1 to {MAX_EPISODES:,}, not {episodes}")
        self._team, self._seed = team, seed
        self._arena = Arena(team.schema, team.world, threads)
        self._seeds = episode_seeds(episodes, seed, Purpose.VALIDATION)

    def trained(self, size: int) -> Performance:
        return self._summarise(size, self._arena.play_team(self._team.lineup(size), self._seeds)[0])

    def untrained(self, size: int) -> Performance:
        """What the reflexes earn alone: each episode has a new team of random 22-10-3 networks."""
        rng = generator(self._seed, Purpose.UNTRAINED)
        blocks = []
        for first in range(0, len(self._seeds), _TEAMS_AT_ONCE):
            seeds = self._seeds[first : first + _TEAMS_AT_ONCE, None]
            teams = np.arange(len(seeds) * size).reshape(-1, size)
            networks = [untrained(rng) for _ in range(teams.size)]
            blocks.append(self._arena.play(networks, teams, seeds).blocks.ravel())
        return self._summarise(size, np.concatenate(blocks))

    def _summarise(self, size: int, blocks: NDArray[np.int64]) -> Performance:
        most = len(self._team.schema.letters)
        success = float(np.mean(blocks == most))
        return Performance(
            size,
            float(blocks.mean()),
            _mean_interval(blocks, most),
            success,
            _share_interval(success, len(blocks)),
        )


def _mean_interval(blocks: NDArray[np.int64], most: int) -> tuple[float, float]:
    count, mean = len(blocks), float(blocks.mean())
    if count < 2:
        return 0.0, float(most)
    margin = float(stdtrit(count - 1, _UPPER_TAIL) * blocks.std(ddof=1)) / math.sqrt(count)
    return max(0.0, mean - margin), min(float(most), mean + margin)


def _share_interval(share: float, count: int) -> tuple[float, float]:
    weight = float(ndtri(_UPPER_TAIL)) ** 2 / count
    centre = (share + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    # Rounding must not put a share of 0 or 1 outside its own interval.
    return max(0.0, min(share, centre - margin)), min(1.0, max(share, centre + margin))
