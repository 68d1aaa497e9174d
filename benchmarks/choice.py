"""How good the first choice is: its share of the best score of all the algorithms.

Run `python -m benchmarks.choice [DATA]`, where DATA holds the public sets. Each generated family
is ranked with that family's measurements taken out of the table, at sizes that the table lacks.
The table's mixtures stay in: they draw on the same features, at random. The best single algorithm
has fallbacks in one fixed order where it cannot run. That order is chosen twice: from the whole
table, and with hindsight on the very missions that it is then scored on.
"""

import argparse
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean

from benchmarks.measure import measure
from teamform.missions.generators import FAMILIES, generate_mission
from teamform.missions.importers import import_mission
from teamform.taxonomy.measured import Predictor, shipped_measurements
from teamform.workflows.selection.catalogue import open_catalogue
from teamform.workflows.selection.recommend import recommend

UNSEEN_SIZES = [(10, 30), (35, 18), (20, 20), (60, 80)]
UNSEEN_SEED = 1000


def generated_missions(count):
    return [
        generate_mission(family, agents=agents, tasks=tasks, seed=UNSEEN_SEED + number)
        for family in FAMILIES
        for number, (agents, tasks) in enumerate(islice(cycle(UNSEEN_SIZES), count))
    ]


def public_missions(data, count):
    """`count` missions of each set, evenly spaced through it."""
    sets = {
        name: [(path, 0) for path in sorted((data / name / "instances").rglob("*.*"))]
        for name in ("heteromrta", "dcmrta", "mspsp")
    }
    sets["mknap"] = [(data / "mknap" / "mknap1.txt", index) for index in range(7)]
    return {
        name: [import_mission(name, *problem) for problem in spaced(problems, count)]
        for name, problems in sets.items()
    }


def spaced(items, count):
    count = min(count, len(items))
    return [items[place * len(items) // count] for place in range(count)]


def first_choices(mission, table):
    """With measurements and without. None of the mission's own family is among them."""
    catalogue = open_catalogue()
    family = mission.name.partition("-")[0]
    others = [row for row in table if row["mission"].partition("-")[0] != family]
    catalogue.predictor = Predictor({a.name: a.version for a in catalogue.algorithms}, others)
    return [recommend(mission, taxonomy_only=alone).ranking[0].algorithm for alone in (False, True)]


def first_that_runs(order, shares):
    return next((shares[name] for name in order if name in shares), 0.0)


def best_order(measured, rival=()):
    """From the order of mean share, or a better `rival`, move one at a time while that helps."""

    def worth(order):
        return sum(first_that_runs(order, shares) for shares in measured)

    names = sorted({name for shares in measured for name in shares})
    order = sorted(names, key=lambda name: -fmean(s[name] for s in measured if name in s))
    order = max(order, list(dict.fromkeys([*rival, *order])), key=worth)
    while True:
        moves = (
            [*rest[:place], name, *rest[place:]]
            for name in names
            for rest in [[other for other in order if other != name]]
            for place in range(len(names))
        )
        if worth(better := max(moves, key=worth)) <= worth(order) + 1e-9:
            return order
        order = better


def report(groups):
    """`groups` holds pairs of a mission and its algorithms' shares."""
    table = shipped_measurements()
    trained = [{n.partition("@")[0]: share for n, share in row["shares"].items()} for row in table]
    tested = [shares for pairs in groups.values() for _, shares in pairs]
    orders = {"the table": best_order(trained)}
    orders["hindsight"] = best_order(tested, orders["the table"])
    results = {
        group: [
            [
                *map(shares.get, first_choices(mission, table)),
                *(first_that_runs(order, shares) for order in orders.values()),
            ]
            for mission, shares in pairs
        ]
        for group, pairs in groups.items()
    }
    results["All"] = [row for rows in results.values() for row in rows]
    singles = "".join(f" Best single, from {source} | Gap closed |" for source in orders)
    print(f"| Missions | Count | First choice | Taxonomy only |{singles}\n|---|{'--:|' * 7}")
    for group, rows in results.items():
        ours, taxonomy, *baselines = map(fmean, zip(*rows, strict=True))
        cells = "".join(f" {single:.3f} | {gap_closed(ours, single)} |" for single in baselines)
        print(f"| {group} | {len(rows)} | {ours:.3f} | {taxonomy:.3f} |{cells}")
    for source, order in orders.items():
        print(f"\nThe order from {source} begins: {', '.join(order[:5])}.")


def gap_closed(ours, single):
    return f"{(ours - single) / (1 - single):.0%}" if single < 0.9995 else "no gap"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--generated", type=int, default=8, help="missions of each family")
    parser.add_argument("--public", type=int, default=20, help="missions of each public set")
    arguments = parser.parse_args()
    groups = {"Unseen families and sizes": generated_missions(arguments.generated)}
    if arguments.data:
        groups |= public_missions(arguments.data, arguments.public)
    report(
        {
            group: [pair for pair in zip(missions, measure(missions), strict=True) if pair[1]]
            for group, missions in groups.items()
        }
    )


if __name__ == "__main__":
    main()
