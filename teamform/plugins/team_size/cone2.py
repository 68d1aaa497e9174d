"""CONE-2: a population for each robot, and one more whenever the best team lacks hands."""

import math
from base64 import b64decode, b64encode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teamform.core.parts import MAX_ROBOTS
from teamform.plugins.team_size.options import Breeding
from teamform.simulation.controllers import FIXED_TOPOLOGY
from teamform.simulation.evolution import Trial
from teamform.simulation.network import Network

_GENES = len(FIXED_TOPOLOGY.sources)
_CROSSOVER_POINTS = 3
_STORED = "<f8"


class Cone2:
    """Collective Neuro-Evolution 2, after Nitschke and Tolkamp.

    The paper adds a robot on any unanswered call for help, which would be in every generation.
    Here the champion must have had one, and have failed to finish, in each of its episodes.
    """

    def __init__(self, rng: np.random.Generator, **settings: Any) -> None:
        self.options = options = Breeding(**settings)
        limit = options.initial_range
        self.populations = [rng.uniform(-limit, limit, (options.population, _GENES))]

    def seats(self) -> list[list[Network]]:
        return [[Network(FIXED_TOPOLOGY, genes) for genes in seat] for seat in self.populations]

    def breed(self, trial: Trial, rng: np.random.Generator) -> list[Network]:
        outcomes = trial.outcomes
        best = np.lexsort((outcomes.fitness.sum(axis=(1, 2)), outcomes.blocks.sum(axis=1)))[-1]
        self.populations = [
            self._mutate(self._recombine(population, fitness, rng), rng)
            for population, fitness in zip(self.populations, trial.fitness, strict=True)
        ]
        calls = outcomes.unanswered[best]
        short_handed = calls.any(axis=1).all() and not trial.finished[best].any()
        if short_handed and len(self.populations) < MAX_ROBOTS:
            caller = calls.sum(axis=0).argmax()
            self.populations.append(self._mutate(self.populations[caller].copy(), rng))
        return trial.teams[best]

    def save(self) -> str:
        return b64encode(np.array(self.populations, _STORED).tobytes()).decode()

    def restore(self, saved: str) -> None:
        genes = np.frombuffer(b64decode(saved), _STORED)
        self.populations = list(genes.reshape(-1, self.options.population, _GENES))

    def _recombine(
        self,
        population: NDArray[np.float64],
        fitness: NDArray[np.float64],
        rng: np.random.Generator,
    ) -> NDArray[np.float64]:
        """Each of the elite in turn is crossed, at three points, with another of them."""
        count = len(population)
        size = max(2, math.ceil(self.options.elite * count))
        elite = population[np.argsort(-fitness, kind="stable")[:size]]
        first = np.arange(count) % size
        second = (first + rng.integers(1, size, count)) % size
        cuts = rng.integers(1, _GENES, (_CROSSOVER_POINTS, count, 1))
        swapped = np.logical_xor.reduce(np.arange(_GENES) >= cuts)
        return np.where(swapped, elite[second], elite[first])

    def _mutate(
        self, population: NDArray[np.float64], rng: np.random.Generator
    ) -> NDArray[np.float64]:
        options = self.options
        chosen = rng.random(population.shape) < options.mutation_rate
        steps = options.mutation_scale * rng.standard_cauchy(chosen.sum())
        population[chosen] += steps.clip(-options.mutation_range, options.mutation_range)
        return population
