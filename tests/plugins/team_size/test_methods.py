import dataclasses
import random

import numpy as np
import pytest
from neat.nn import RecurrentNetwork
from neat.reproduction import DefaultReproduction

from teamform.core.model.construction import parse_schema
from teamform.plugins.team_size import CONE2, NEAT
from teamform.plugins.team_size.cone2 import Cone2
from teamform.plugins.team_size.neat import Neat
from teamform.plugins.team_size.neat_genome import Genome
from teamform.simulation.episodes import Arena, Outcomes
from teamform.simulation.evolution import Evolution, Trial
from teamform.simulation.recipe import Recipe
from teamform.simulation.trace import Episode
from teamform.testing import team_size
from teamform.workflows.teams.evolve import evolve_team, validate_team
from tests.simulation.scenes import follow_inputs


@pytest.mark.parametrize("check", team_size.CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("method", [CONE2, NEAT], ids=lambda method: method.name)
def test_conformance(method, check):
    check(method)


class Forgetful(Cone2):
    def restore(self, saved):
        pass


class Unseeded(Cone2):
    def breed(self, trial, rng):
        return super().breed(trial, np.random.default_rng(random.getrandbits(32)))


class Contrary(Cone2):
    def breed(self, trial, rng):
        return trial.teams[trial.outcomes.blocks.sum(axis=1).argmin()]


@pytest.mark.parametrize(
    ("faulty", "check"),
    [
        (Forgetful, team_size.resumes_as_if_unbroken),
        (Unseeded, team_size.repeats_with_the_same_seed),
        (Unseeded, team_size.leaves_global_randomness_alone),
        (Contrary, team_size.learns),
    ],
)
def test_the_conformance_suite_catches_faults(faulty, check):
    with pytest.raises(AssertionError):
        check(dataclasses.replace(CONE2, run=faulty))


@pytest.mark.parametrize(("method", "generations"), [("cone2", 30), ("neat", 40)])
def test_an_evolved_team_cooperates_where_untrained_ones_fail(method, generations):
    team = evolve_team(method, 10, generations=generations).team
    result = validate_team(team, episodes=50, max_size=2)
    assert result.team_size >= 3
    assert result.blocks_mean > 7
    assert result.untrained_blocks_mean < 3
    assert result.size_curve[1].blocks_mean <= 2


def trial_of(method, calls, finished):
    """A trial in which team 0 joins most, with these unanswered calls by episode and seat."""
    seats = method.seats()
    teams = [list(team) for team in zip(*seats, strict=True)]
    blocks = np.zeros((len(teams), 3), int)
    blocks[0] = 5
    unanswered = np.ones((len(teams), 3, len(seats)), int)
    unanswered[0] = calls
    done = np.zeros(blocks.shape, bool)
    done[0] = finished
    outcomes = Outcomes(blocks, blocks, np.zeros(unanswered.shape), unanswered)
    return Trial([np.arange(len(seat), dtype=float) for seat in seats], teams, outcomes, done)


@pytest.mark.parametrize(
    ("calls", "finished", "seats"),
    [([[1], [2], [1]], False, 2), ([[1], [0], [9]], False, 1), (1, [False, True, False], 1)],
)
def test_cone2_grows_only_when_its_champion_lacked_help_in_every_episode(calls, finished, seats):
    rng = np.random.default_rng(0)
    method = Cone2(rng, population=10)
    trial = trial_of(method, calls, finished)
    assert method.breed(trial, rng) is trial.teams[0]
    assert len(method.seats()) == seats


def test_cone2_breeds_from_the_elite_and_a_new_seat_copies_the_callers():
    rng = np.random.default_rng(0)
    method = Cone2(rng, population=10, mutation_rate=0)
    method.populations = [np.arange(10.0)[:, None].repeat(250, 1) + offset for offset in (0, 10)]
    method.breed(trial_of(method, [0, 1], False), rng)
    first, second, added = (np.array([n.weights for n in seat]) for seat in method.seats())
    assert (set(first.ravel()), set(second.ravel())) == ({8, 9}, {18, 19})
    assert np.count_nonzero(np.diff(first), axis=1).max() == 3
    assert np.array_equal(added, second)


@pytest.mark.parametrize("seed", range(8))
def test_a_compiled_network_agrees_with_neat_pythons_own(seed):
    method = Neat(np.random.default_rng(seed), population=4, add_node=0.4, add_connection=0.9)
    config, genome = method.config, Genome(0)
    random.seed(seed)
    genome.configure_new(config.genome_config)
    for _ in range(15 * seed):
        genome.mutate(config.genome_config)
    for gene in genome.connections.values():
        # Weak enough not to be chaotic, where rounding would grow. Some nodes are left unfed.
        gene.weight, gene.enabled = gene.weight / 3, gene.enabled and random.random() < 0.9
    oracle = RecurrentNetwork.create(genome, config)
    episode = Episode(Arena(parse_schema("ABCB" * 8)), [genome.network()], seed)
    previous = [0, 0, 0]
    for inputs, outputs in follow_inputs(episode, 300):
        previous = oracle.activate([*inputs, *previous, 1])
        assert outputs == pytest.approx(previous, abs=1e-4)


def test_neat_distance_on_a_worked_case():
    def genome(*genes):
        return Genome.restore([0, [0, 1, 2], [[*gene[:2], 1, gene[2], True] for gene in genes]])

    one = genome((-1, 0, 0.5), (-2, 1, 1.0), (-9, 2, 3.0))
    other = genome((-2, 1, -1.0), (3, 0, 1.0), (-1, 0, 0.25), (-1, 3, 1.0))
    config = Neat(np.random.default_rng(0), population=4).config.genome_config
    expected = 2 * 3 / 4 + (0.25 + 2) / 2
    assert one.distance(other, config) == other.distance(one, config) == expected


def test_neat_keeps_its_population_where_neat_pythons_correction_fails():
    shares, sizes = [1] + [0] * 30, [70] + [1] * 30
    reproduction = Neat(np.random.default_rng(0), population=4).reproduction
    counts = reproduction.compute_spawn(shares, sizes, 100, 1)
    assert (sum(counts), min(counts)) == (100, 1)
    assert sum(DefaultReproduction.compute_spawn(shares, sizes, 100, 1)) > 101


def test_neat_seats_twenty_when_it_has_more_species():
    options = {"threshold": 0.3, "steps": 50}
    evolution = Evolution(Recipe.of(NEAT, parse_schema(1), options=options))
    trial = evolution.advance()
    assert len(trial.fitness) > 20
    assert len(trial.teams[0]) == len(evolution.champions[0]) == 20
