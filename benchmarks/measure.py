"""Rebuild the table behind the ranking's measured term, by running every algorithm.

Run `python -m benchmarks.measure` after changing an algorithm or a mission trait. Runs are seeded
and have no time limit, so the table does not depend on the machine.
"""

import argparse
import json
import random
import sys
from dataclasses import replace

from teamform.core.dispatch.applicability import applicability
from teamform.core.model.features import Feature
from teamform.files import write_atomically
from teamform.missions.generators import FAMILIES, generate_mission, mission_with
from teamform.taxonomy.measured import SHIPPED_TABLE
from teamform.workflows.execution.isolation import Trial, run_isolated
from teamform.workflows.selection.catalogue import open_catalogue
from teamform.workflows.selection.learning import mean_shares, measurement

# Agents and tasks. Each round of the training takes the next size.
SIZES = [(12, 12), (8, 24), (30, 10), (24, 36), (5, 8), (40, 24), (16, 48), (50, 60)]
MIXTURES = 25  # Missions with features drawn at random, in each round.
CHANCES = {
    Feature.TIMED: 0.25,
    Feature.TRAVEL: 0.3,
    Feature.WINDOWS: 0.15,
    Feature.PREREQUISITES: 0.25,
    Feature.NETWORK: 0.15,
    Feature.OVERLAP: 0.15,
    Feature.SIZE_LIMIT: 0.15,
    Feature.COSTS: 0.15,
    Feature.CLAIMS: 0.08,
    Feature.PLACEMENT: 0.04,
    Feature.CONSUMABLES: 0.06,
    Feature.DECAY: 0.1,
    Feature.WORKLOADS: 0.04,
}
MODELS = (
    [[Feature.SERVICES]] * 4 + [[Feature.RESOURCES]] * 3 + [[Feature.SERVICES, Feature.RESOURCES]]
)


def training_missions(rounds):
    for number in range(rounds):
        agents, tasks = SIZES[number % len(SIZES)]
        for family in FAMILIES:
            yield generate_mission(family, agents=agents, tasks=tasks, seed=number)
        for seed in range(number * MIXTURES, (number + 1) * MIXTURES):
            yield mixture(agents, tasks, seed)


def mixture(agents, tasks, seed):
    rng = random.Random(f"mixture {seed}")
    features = [feature for feature, chance in CHANCES.items() if rng.random() < chance]
    features += rng.choice(MODELS)
    objectives = ["utility"] * 4 + ["tasks"] + ["cost"] * 3 * (Feature.COSTS in features)
    objectives += ["makespan"] * 3 * (Feature.TIMED in features or Feature.TRAVEL in features)
    objective = rng.choice(objectives)
    mission = mission_with(features, agents=agents, tasks=tasks, seed=seed, objective=objective)
    return replace(mission, name=f"mixture-{agents}x{tasks}-{seed}")


def measure(missions, workers=None):
    """For each mission, the share of the best score of every algorithm that can run it."""
    runs = [
        (number, Trial(algorithm.name, mission))
        for number, mission in enumerate(missions)
        for algorithm in open_catalogue().algorithms
        if not applicability(algorithm, mission).reason
    ]
    attempts = dict(run_isolated([trial for _, trial in runs], workers=workers))
    scores = [{} for _ in missions]
    for index, (number, trial) in enumerate(runs):
        scores[number][trial.algorithm] = [attempts[index].score]
        if attempts[index].status != "ok":
            cause = attempts[index].reason
            print(f"{trial.algorithm} on {trial.mission.name}: {cause}", file=sys.stderr)
    return [mean_shares(s, mission.objective) for s, mission in zip(scores, missions, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2 * len(SIZES))
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    missions = list(training_missions(arguments.rounds))
    rows = [
        json.dumps(measurement(open_catalogue(), mission, shares), separators=(",", ":"))
        for mission, shares in zip(missions, measure(missions, arguments.workers), strict=True)
        if len(shares) > 1
    ]
    write_atomically(SHIPPED_TABLE, "[\n" + ",\n".join(rows) + "\n]\n")
    print(f"Wrote {len(rows)} measurements to {SHIPPED_TABLE}")


if __name__ == "__main__":
    main()
