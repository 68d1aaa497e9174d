"""What CONE-2 and NEAT learn, on unseen episodes, beside untrained teams of the same size.

Run `python -m benchmarks.learning`. The figures do not depend on the machine.
"""

import argparse
from statistics import median

from teamform.workflows.teams.evolve import evolve_team, validate_team

# Method, schema and generations.
CASES = [("cone2", 6, 50), ("cone2", 10, 50), ("neat", 1, 100), ("neat", 6, 100), ("neat", 10, 100)]


def summary(values, form):
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)

    print("| Method | Schema | Generations | Blocks joined | Team size | Untrained |")
    print("|---|---:|---:|---:|---:|---:|")
    for method, schema, generations in CASES:
        results = []
        for seed in seeds:
            shared = {"seed": seed, "threads": arguments.threads}
            team = evolve_team(method, schema, generations=generations, **shared).team
            results.append(validate_team(team, max_size=1, **shared))
        blocks = summary([result.blocks_mean for result in results], ".2f")
        size = summary([result.team_size for result in results], "g")
        untrained = summary([result.untrained_blocks_mean for result in results], ".2f")
        print(
            f"| {method} | {schema} | {generations} | {blocks} | {size} | {untrained} |", flush=True
        )


if __name__ == "__main__":
    main()
