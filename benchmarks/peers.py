"""teamform beside PyVRP and PyJobShop, each with both cores. Every plan goes to the checker.

Run `python -m benchmarks.peers DATA` after `pip install -e '.[peers]'`. DATA holds the folders
toptw, vrptw, rcpsp, jobshop and fjsp (see docs/importers.md). Every other instance, from the first,
is one that the search was tuned on.
"""

import argparse
import csv
import math
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import teamform
from benchmarks.plans import checked, spread
from benchmarks.specialists import pyjobshop_value, pyvrp_value

SECONDS = 5


class Set(NamedTuple):
    title: str
    column: str  # Of its reference.csv: the best known value.
    peer: Callable
    peer_seconds: float = SECONDS


SETS = {
    "toptw": Set("Team orienteering", "best_utility", pyvrp_value),
    "vrptw": Set("Routing with windows", "best_distance", pyvrp_value, 2 * SECONDS),
    "rcpsp": Set("Project scheduling", "best_makespan", pyjobshop_value),
    "jobshop": Set("Job shop", "best_makespan", pyjobshop_value),
    "fjsp": Set("Flexible job shop", "best_makespan", pyjobshop_value),
}


def instances(folder: Path, name: str) -> list:
    """Each mission with its best known value. Brandimarte's durations depend on the machine."""
    with (folder / name / "reference.csv").open(newline="") as file:
        lines = [line for line in csv.DictReader(file) if not line["instance"].startswith("mk")]
    found = []
    for line in lines:
        [path] = (folder / name / "instances").glob(f"{line['instance']}.*")
        agents = int(line["agents"]) if "agents" in line else None
        found.append(
            (teamform.import_mission(name, path, agents=agents), float(line[SETS[name].column]))
        )
    return found


def gaps(mission, best: float, chosen: Set, arguments) -> tuple[float, float, float]:
    """Our gap to the best known value, the peer's, and our seconds."""
    started = time.perf_counter()
    plan = teamform.evaluate(mission, time_limit=arguments.seconds).plan
    seconds, ours = time.perf_counter() - started, checked(mission, plan)
    theirs = math.nan if arguments.alone else chosen.peer(mission, chosen.peer_seconds)
    print(f"{mission.name}: {ours:g}, the peer {theirs:g}, best known {best:g}", file=sys.stderr)
    sign = mission.objective.measure.sign
    return sign * (1 - ours / best), sign * (1 - theirs / best), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--instances", type=int, help="At most this many from each half.")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="Our time limit.")
    parser.add_argument("--alone", action="store_true", help="Do not run the peers.")
    arguments = parser.parse_args()
    print("| Set | Tuned half: ours | the peer's | Untuned half: ours | the peer's | Our seconds |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TEAMFORM_HOME"] = folder
        for name in arguments.sets:
            cases, cells, seconds = instances(arguments.data, name), [], []
            teamform.evaluate(cases[0][0], time_limit=1)  # Import and compile.
            for half in (cases[::2], cases[1::2]):
                found = [
                    gaps(*case, SETS[name], arguments) for case in spread(half, arguments.instances)
                ]
                ours, theirs, taken = zip(*found, strict=True)
                cells += [f"{fmean(ours):.2%}", f"{fmean(theirs):.2%}"]
                seconds += taken
            title = f"{SETS[name].title}, {len(seconds)}"
            print(f"| {title} | {' | '.join(cells)} | {fmean(seconds):.2f} |", flush=True)


if __name__ == "__main__":
    main()
