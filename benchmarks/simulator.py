"""Robot-steps a second on one core, beside neat-python's `activate` without any world.

Run `python -m benchmarks.simulator`. Rates are by CPU time, and count every robot in every step.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
from neat.nn import RecurrentNetwork

from teamform.core.model.construction import parse_schema
from teamform.plugins.team_size import CONE2, NEAT
from teamform.simulation.episodes import Purpose, episode_seeds
from teamform.simulation.evolution import Evolution
from teamform.simulation.network import FIRST_NODE
from teamform.simulation.recipe import Recipe


def evolve(method, schema, generations, seed):
    evolution = Evolution(Recipe.of(method, parse_schema(schema), seed))
    for _ in range(generations):
        evolution.advance()
    return evolution


def activations_per_second(neat, calls):
    """neat-python's rate on the evolved species' own representatives."""
    genomes = [species.representative for species in neat.species_set.species.values()]
    networks = [RecurrentNetwork.create(genome, neat.config) for genome in genomes]
    inputs = np.random.default_rng(0).random((calls, FIRST_NODE)).tolist()
    started = time.process_time()
    for network in networks:
        for row in inputs:
            network.activate(row)
    return len(networks) * calls / (time.process_time() - started)


def steps_per_second(evolution, members, episodes):
    arena = replace(evolution.arena, threads=1)
    seeds = episode_seeds(episodes, 0, Purpose.VALIDATION)
    started = time.process_time()
    outcomes = arena.play_team(members, seeds)
    return outcomes.steps.sum() * len(members) / (time.process_time() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=50, help="CONE-2's; NEAT has twice.")
    parser.add_argument("--episodes", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=100)
    arguments = parser.parse_args()
    generations, seed = arguments.generations, arguments.seed

    evolutions = [evolve(CONE2, schema, generations, seed) for schema in (6, 10)]
    evolutions += [evolve(NEAT, schema, 2 * generations, seed) for schema in (1, 6)]
    baseline = activations_per_second(evolutions[-1].populations, 10 * arguments.episodes)
    print(f"neat-python's `activate` alone: {baseline:,.0f} calls a second.\n")
    print("| Team | Schema | Robots | Million robot-steps a second | Times `activate` |")
    print("|---|---|---:|---:|---:|")
    for evolution in evolutions:
        team = evolution.best_team()
        for size in sorted({3, len(team.members), 10}):
            rate = steps_per_second(evolution, team.lineup(size), arguments.episodes)
            robots = f"{size} (evolved)" if size == len(team.members) else size
            cells = team.method, team.schema, robots, f"{rate / 1e6:.0f}", f"{rate / baseline:.0f}"
            print(f"| {' | '.join(map(str, cells))} |")

    started = time.perf_counter()
    team = evolve(CONE2, 6, 10 * generations, seed).best_team()
    print(
        f"\nCONE-2's {team.generations} generations on schema 6, on all cores: "
        f"{time.perf_counter() - started:.1f} s, for a team of {len(team.members)}."
    )


if __name__ == "__main__":
    main()
