"""NEAT as a team-size method: each species is a seat in the team."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace
from typing import Any

import numpy as np
from neat.reporting import ReporterSet
from neat.reproduction import DefaultReproduction
from neat.species import DefaultSpeciesSet, Species
from neat.stagnation import DefaultStagnation

from teamform.core.parts import MAX_ROBOTS
from teamform.plugins.team_size.neat_genome import Genome, genome_config
from teamform.plugins.team_size.options import NeatBreeding
from teamform.simulation.evolution import Trial
from teamform.simulation.network import OUTPUTS, Network

_GLOBAL_RANDOM = threading.Lock()


class Neat:
    """Neuro-evolution of augmenting topologies on neat-python, after Nitschke and Tolkamp.

    The compatibility threshold moves toward `target_species`, which largely sets the team's size.
    The paper's rates of interspecies mating and of recurrent links have no setting in neat-python.
    """

    def __init__(self, rng: np.random.Generator, **settings: Any) -> None:
        self.options = options = NeatBreeding(**settings)
        self.generation = 0
        self.config = SimpleNamespace(genome_type=Genome, genome_config=genome_config(options))
        self.config.genome_config.node_indexer = count(OUTPUTS)
        silent = ReporterSet()
        stagnation = DefaultStagnation.parse_config(
            # The best species is spared, so that the population cannot die out.
            {"max_stagnation": options.max_stagnation, "species_elitism": 1}
        )
        self.reproduction = _Reproduction(
            DefaultReproduction.parse_config({"survival_threshold": options.elite}),
            silent,
            DefaultStagnation(stagnation, silent),
        )
        self.speciation = DefaultSpeciesSet.parse_config(
            {"compatibility_threshold": options.threshold}
        )
        self.species_set = DefaultSpeciesSet(self.speciation, silent)
        with _seeded(rng):
            genomes = self.reproduction.create_new(
                Genome, self.config.genome_config, options.population
            )
        self.species_set.speciate(self.config, genomes, self.generation)

    @property
    def _species(self) -> list[Any]:
        return [species for _, species in sorted(self.species_set.species.items())]

    def seats(self) -> list[list[Network]]:
        return [[genome.network() for genome in each.members.values()] for each in self._species]

    def breed(self, trial: Trial, rng: np.random.Generator) -> list[Network]:
        fittest = []
        for species, scores in zip(self._species, trial.fitness, strict=True):
            for genome, fitness in zip(species.members.values(), scores.tolist(), strict=True):
                genome.fitness = fitness
            fittest.append(max(species.members.values(), key=lambda genome: genome.fitness))
        fittest.sort(key=lambda genome: -genome.fitness)

        step = self.options.threshold_step
        change = step * int(np.sign(len(fittest) - self.options.target_species))
        threshold = self.speciation.compatibility_threshold + change
        self.speciation.compatibility_threshold = max(step, threshold)
        with _seeded(rng):
            children = self.reproduction.reproduce(
                self.config, self.species_set, self.options.population, self.generation
            )
        self.reproduction.ancestors.clear()
        self.generation += 1
        self.species_set.speciate(self.config, children, self.generation)
        return [genome.network() for genome in fittest[:MAX_ROBOTS]]

    def save(self) -> dict[str, Any]:
        numbers = {name: next(getattr(owner, name)) for owner, name in self._counters()}
        self._count_from(numbers)
        return {
            "generation": self.generation,
            "threshold": self.speciation.compatibility_threshold,
            "innovation": self.reproduction.innovation_tracker.global_counter,
            "counters": numbers,
            "species": [
                {
                    "key": species.key,
                    "last_improved": species.last_improved,
                    "history": list(species.fitness_history),
                    "representative": species.representative.key,
                    "members": [genome.save() for genome in species.members.values()],
                }
                for species in self._species
            ],
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.generation = saved["generation"]
        self.speciation.compatibility_threshold = saved["threshold"]
        self.reproduction.innovation_tracker.global_counter = saved["innovation"]
        self._count_from(saved["counters"])
        self.species_set.species = {}
        for each in saved["species"]:
            species = Species(each["key"], each["last_improved"])
            species.fitness_history = each["history"]
            members = {genome.key: genome for genome in map(Genome.restore, each["members"])}
            species.update(members[each["representative"]], members)
            self.species_set.species[species.key] = species

    def _counters(self) -> list[tuple[Any, str]]:
        """Where neat-python numbers its genomes, species and nodes."""
        return [
            (self.reproduction, "genome_indexer"),
            (self.species_set, "indexer"),
            (self.config.genome_config, "node_indexer"),
        ]

    def _count_from(self, numbers: dict[str, int]) -> None:
        for owner, name in self._counters():
            setattr(owner, name, count(numbers[name]))


class _Reproduction(DefaultReproduction):
    @staticmethod
    def compute_spawn(
        adjusted_fitness: list[float], previous_sizes: list[int], total: int, least: int
    ) -> list[int]:
        """Counts that sum to the population: neat-python's own correction can fail to get there."""
        counts = DefaultReproduction.compute_spawn(adjusted_fitness, previous_sizes, total, least)
        for _ in range(sum(counts) - total):
            counts[counts.index(max(counts))] -= 1
        for _ in range(total - sum(counts)):
            counts[counts.index(min(counts))] += 1
        return counts


@contextmanager
def _seeded(rng: np.random.Generator) -> Iterator[None]:
    """neat-python draws from the global `random`: seed it, and put the caller's state back."""
    with _GLOBAL_RANDOM:
        callers = random.getstate()
        random.seed(int(rng.integers(2**63)))
        try:
            yield
        finally:
            random.setstate(callers)
