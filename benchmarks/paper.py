"""Sen and Adams's experiment: the clusters, what looking in one cluster loses, and the tree's time.

Run `python -m benchmarks.paper`.
"""

import argparse
import random
import time
from itertools import islice, product

from teamform.taxonomy.attributes import PROMINENT_ATTRIBUTES
from teamform.taxonomy.diagrams import ALGORITHM_DIAGRAM
from teamform.taxonomy.selector import Selector, shortlist
from teamform.workflows.selection.catalogue import open_catalogue

# The paper's Table 3: each cluster's level, and the numbers of its algorithms.
PAPER_CLUSTERS = {
    "C1": (1, {3, 11, 12, 13, 14, 15, 16, 17, 18}),
    "C2": (1, {1, 2, 4, 5, 6, 7, 8, 9, 10, 19}),
    "C3": (2, {1, 2, 9, 19}),
    "C4": (2, {4, 5, 6, 7, 8, 10}),
    "C5": (2, {3, 14}),
    "C6": (2, {11, 12, 13, 15, 16, 17, 18}),
    "C7": (3, {2, 9}),
    "C8": (3, {4, 5, 6}),
    "C9": (3, {12, 13}),
    "C10": (3, {16, 17}),
}
MUTATION_RATE = 0.25
TIMED_QUESTIONS = 300


def certain(values):
    return {name: {value: 1.0} for name, value in zip(PROMINENT_ATTRIBUTES, values, strict=True)}


def spell(numbers):
    return " ".join(f"A{number}" for number in sorted(numbers))


def print_clusters(selector, numbers):
    ours = [{numbers[name] for name in selector.members(c)} for c in selector.tree.walk()]
    print("| Paper | Level | Its members | Our nearest cluster | Same |\n|---|---|---|---|---|")
    for name, (level, theirs) in PAPER_CLUSTERS.items():
        nearest = max(ours, key=lambda cluster: len(cluster & theirs) / len(cluster | theirs))
        same = "yes" if nearest == theirs else "no"
        print(f"| {name} | {level} | {spell(theirs)} | {spell(nearest)} | {same} |")


def print_losses(selector, step):
    ways = ("`--cluster-only`", "First-level cluster only", "Tree with bounds (the default)")
    changed, lost = dict.fromkeys(ways, 0), dict.fromkeys(ways, 0)
    missions = list(islice(product(*PROMINENT_ATTRIBUTES.values()), 0, None, step))
    for values in missions:
        question = selector.ask(certain(values))
        path = selector.path(question)
        whole = selector.rank(question, selector.names)
        answers = (
            selector.rank(question, selector.members(path[-1])),
            selector.rank(question, selector.members(path[min(1, len(path) - 1)])),
            selector.search(question, path, whole),
        )
        for way, answer in zip(ways, answers, strict=True):
            changed[way] += shortlist(answer) != shortlist(whole)
            lost[way] += max(answer.values()) < max(whole.values())
    print(f"\n| Over {len(missions):,} missions | Shortlist changed | Best lost |\n|---|---|---|")
    for way in ways:
        print(f"| {way} | {changed[way] / len(missions):.1%} | {lost[way] / len(missions):.1%} |")


def mutant(row, rng):
    return {
        name: rng.choice(values) if rng.random() < MUTATION_RATE else row[name]
        for name, values in PROMINENT_ATTRIBUTES.items()
    }


def print_times(rows, sizes):
    """Larger catalogues, and the questions, are mutants of the real algorithms."""
    rng = random.Random(0)
    real = list(rows.values())
    asked = [certain(mutant(rng.choice(real), rng).values()) for _ in range(TIMED_QUESTIONS)]
    print("\n| Algorithms | Building (s) | No tree (µs) | Tree (µs) | Scored | One cluster (µs) |")
    print("|---|---|---|---|---|---|")
    for size in sizes:
        extra = {f"mutant-{n}": mutant(rng.choice(real), rng) for n in range(size - len(rows))}
        began = time.perf_counter()
        selector = Selector(ALGORITHM_DIAGRAM, rows | extra)
        building = time.perf_counter() - began
        whole, tree, cluster, scored = time_ways(selector, asked)
        print(f"| {size:,} | {building:.2f} | {whole:.0f} | {tree:.0f} ", end="")
        print(f"| {scored:.0%} | {cluster:.0f} |")


def time_ways(selector, asked):
    names = set(selector.names)
    ways = (
        lambda question: selector.rank(question, names),
        lambda question: selector.search(question, selector.path(question), names),
        lambda question: selector.rank(question, selector.members(selector.path(question)[-1])),
    )
    times = []
    for way in ways:
        began = time.perf_counter()
        for criteria in asked:
            shortlist(way(selector.ask(criteria)))
        times.append((time.perf_counter() - began) / len(asked) * 1e6)
    scored = sum(len(ways[1](selector.ask(criteria))) for criteria in asked)
    return *times, scored / len(asked) / len(names)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--step", type=int, default=1, help="try only every STEP-th mission")
    parser.add_argument("--sizes", type=int, nargs="*", default=[19, 200, 2000])
    arguments = parser.parse_args()
    algorithms = [algorithm for algorithm in open_catalogue().algorithms if algorithm.code]
    rows = {algorithm.name: algorithm.attributes for algorithm in algorithms}
    selector = Selector(ALGORITHM_DIAGRAM, rows)
    print_clusters(selector, {algorithm.name: int(algorithm.code[1:]) for algorithm in algorithms})
    print_losses(selector, arguments.step)
    print_times(rows, arguments.sizes)


if __name__ == "__main__":
    main()
