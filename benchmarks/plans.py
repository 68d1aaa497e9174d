"""How good the plans are: against published results, and against a direct CP-SAT model.

Run `python -m benchmarks.plans DATA`. DATA holds the folders heteromrta, dcmrta, mspsp and mknap,
each with its instances and a reference.csv of the published values (see docs/importers.md).
Every other instance, from the first, is one that the optimizers were tuned on.
"""

import argparse
import csv
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import teamform
from benchmarks.direct_model import solve_directly
from benchmarks.replay import replay

SEEDS = 6  # Missions of each generated row.


class Result(NamedTuple):
    ours: float
    theirs: float
    optimal: bool = False
    seconds: float = 0.0


class Row(NamedTuple):
    title: str
    target: str
    instances: Callable[[], list]
    measure: Callable[[object], Result]
    summarise: Callable[[list[Result]], str]


def checked(mission, plan):
    """The plan's value, which must be valid and have every required task."""
    verdict = teamform.check(mission, plan)
    if verdict.status != "feasible":
        sys.exit(f"{mission.name}: a plan is {verdict.status}: {verdict.violations[:1]}")
    return verdict.score.value(mission.objective)


def plan(mission, limit, theirs):
    """`theirs` is the value to beat, or a function of the evaluation that gives it."""
    started = time.perf_counter()
    found = teamform.evaluate(mission, time_limit=limit)
    seconds = time.perf_counter() - started
    theirs = theirs(found) if callable(theirs) else float(theirs)
    result = Result(checked(mission, found.plan), theirs, found.status == "optimal", seconds)
    print(f"{mission.name}: {result.ours:g} against {theirs:g}, {seconds:.2f} s", file=sys.stderr)
    return result


def ratio(results):
    ours, theirs = (fmean(result[side] for result in results) for side in (0, 1))
    return f"{ours:.6g} / {theirs:.6g} = {ours / theirs:.4f}"


def tally(what, holds, results):
    return f"{what} on {sum(map(holds, results))} of {len(results)}"


def shorter(results):
    return f"{ratio(results)}; " + tally("shorter", lambda r: r.ours < r.theirs - 1e-3, results)


def higher(results):
    return f"{ratio(results)}; " + tally("no less", lambda r: r.ours >= r.theirs - 1e-6, results)


def optima(results):
    found = tally("the optimum", lambda r: abs(r.ours - r.theirs) < 1e-6, results)
    return f"{found}; proved on {sum(result.optimal for result in results)}"


def shortfall(results):
    gaps = [1 - result.ours / result.theirs for result in results]
    return f"{fmean(gaps):.3%} short on average, {max(gaps):.3%} at most"


def proofs(results):
    return tally("proved", lambda result: result.optimal, results)


def difference(results):
    return f"{len(results)} within {max(abs(r.ours - r.theirs) for r in results):.5f}"


class Published:
    """The rows that compare with published results."""

    def __init__(self, folder):
        self.folder = folder

    def lines(self, name, **wanted):
        with (self.folder / name / "reference.csv").open(newline="") as file:
            return [line for line in csv.DictReader(file) if wanted.items() <= line.items()]

    def path(self, name, line):
        if name == "mknap":
            return self.folder / name / line["file"]
        suffix = ".dzn" if name == "mspsp" else ".json"
        return (
            self.folder / name / "instances" / line.get("subset", "") / (line["instance"] + suffix)
        )

    def mission(self, name, line):
        return teamform.import_mission(name, self.path(name, line), int(line.get("index", 0)))

    def planned(self, name, column, limit, **wanted):
        def measure(line):
            return plan(self.mission(name, line), limit, line[column])

        return partial(self.lines, name, **wanted), measure

    def replayed(self, name, column):
        def measure(line):
            path, key = self.path(name, line), "ctas_d_routes"
            if name == "heteromrta":
                path, key = self.folder / name / "routes" / path.name, "ctas_d"
            mission = self.mission(name, line)
            routes = json.loads(path.read_bytes())[key]
            return Result(checked(mission, replay(mission, routes)), float(line[column]))

        return partial(self.lines, name), measure

    def rows(self):
        return {
            "replay-heteromrta": Row(
                "HeteroMRTA, the authors' routes through the checker",
                "their makespans within 0.001",
                *self.replayed("heteromrta", "ctas_d_published"),
                difference,
            ),
            "replay-dcmrta": Row(
                "DCMRTA, the authors' routes through the checker",
                "their makespans within 0.001",
                *self.replayed("dcmrta", "CTAS-D_300s"),
                difference,
            ),
            "heteromrta": Row(
                "HeteroMRTA, 0.5 s",
                "0.950 and 0.928 of the makespan of the authors' MIP (600 s)",
                *self.planned("heteromrta", "ctas_d_published", 0.5),
                shorter,
            ),
            "dcmrta": Row(
                "DCMRTA, 0.75 s",
                "0.847 and 0.851 of the best of four published methods",
                *self.planned("dcmrta", "best_makespan", 0.75),
                shorter,
            ),
            "mspsp": Row(
                "MSPSP, 2 s",
                "98% of the optima that were proved in up to 600 s",
                *self.planned("mspsp", "best_makespan", 2, proven_optimal="1"),
                optima,
            ),
            "mknap1": Row(
                "mknap1, 10 s",
                "every optimum",
                *self.planned("mknap", "best_value", 10, file="mknap1.txt"),
                optima,
            ),
            "mknapcb1": Row(
                "mknapcb1, 10 s",
                "within 0.1% of Chu and Beasley's best values",
                *self.planned("mknap", "best_value", 10, file="mknapcb1.txt"),
                shortfall,
            ),
        }


def generated(families, agents, tasks, limit, theirs, count=SEEDS):
    def measure(case):
        family, seed = case
        mission = teamform.generate_mission(family, agents=agents, tasks=tasks, seed=seed)
        return plan(mission, limit, theirs)

    return lambda: [(family, seed) for family in families for seed in range(count)], measure


def direct(seconds, found):
    mission = found.mission
    return max(checked(mission, solve_directly(mission, seconds, workers)) for workers in (2, 8))


def all_rows(folder, baseline_seconds):
    services = Row(
        "Untimed services, 1,000 x 600, 2 s",
        "the proven optimum",
        *generated(["services", "types", "skills"], 1000, 600, 2, lambda found: found.bound),
        proofs,
    )
    rows = Published(folder).rows() | {"services": services}
    for family, title, sizes in (
        ("resources", "Untimed resources", ((60, 40), (300, 150))),
        ("windows", "Timed, overloaded", ((15, 50), (40, 150))),
    ):
        for agents, tasks in sizes:
            rows[f"{family}-{agents}x{tasks}"] = Row(
                f"{title}, {agents} x {tasks}, 2 s",
                f"the utility of a direct CP-SAT model ({baseline_seconds:g} s)",
                *generated([family], agents, tasks, 2, partial(direct, baseline_seconds)),
                higher,
            )
    return rows


def spread(instances, count):
    """That many instances at most, evenly spaced."""
    count = min(count or len(instances), len(instances))
    return [instances[k * len(instances) // count] for k in range(count)]


def print_row(row, count):
    instances = row.instances()
    halves = [[row.measure(case) for case in spread(instances[k::2], count)] for k in (0, 1)]
    seconds = [result.seconds for half in halves for result in half]
    cells = [row.title, row.target, *map(row.summarise, halves)]
    cells.append(f"{fmean(seconds):.2f}, {max(seconds):.2f}" if any(seconds) else "")
    print(f"| {' | '.join(cells)} |", flush=True)


def warm_up():
    """Import and compile everything, which is no part of solving."""
    for family in ("skills", "resources", "windows", "routing", "projects"):
        teamform.evaluate(teamform.generate_mission(family, agents=8, tasks=12))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", nargs="+", choices=all_rows(Path(), 0), help="By default, all.")
    parser.add_argument("--instances", type=int, help="At most this many from each half.")
    parser.add_argument("--baseline-seconds", type=float, default=20)
    arguments = parser.parse_args()
    rows = all_rows(arguments.data, arguments.baseline_seconds)
    names = [name for name in rows if name in (arguments.rows or rows)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TEAMFORM_HOME"] = folder
        if not all(name.startswith("replay") for name in names):
            warm_up()
        print("| Set | Target | Tuned half | Untuned half | Seconds: mean, most |")
        print("|---|---|---|---|---|")
        for name in names:
            print_row(rows[name], arguments.instances)


if __name__ == "__main__":
    main()
