"""How fast an algorithm is chosen: beside pgmpy and pyAgrum, and as a whole command.

Run `python -m benchmarks.selection`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path
from statistics import median

from teamform.missions.files import load_mission, save
from teamform.missions.generators import generate_mission
from teamform.workflows.selection.catalogue import open_catalogue
from teamform.workflows.selection.recommend import recommend
from tests.taxonomy.oracles import AgrumOracle, PgmpyOracle

EVIDENCE = {"capability_model": "service", "communication": "low", "spatial": "yes"}
UNCERTAIN = {"communication": {"low": 0.8}, "implementation": {"decentralized": 0.7}}


def seconds(call, repeats):
    call()
    return median(timeit.repeat(call, number=1, repeat=repeats))


def print_warm(path, repeats):
    catalogue = open_catalogue()
    choices = {algorithm.name: algorithm.attributes for algorithm in catalogue.algorithms}
    ours = recommend(criteria=EVIDENCE, all=True)
    pgmpy = PgmpyOracle(catalogue.selector.diagram, choices)
    agrum = AgrumOracle(catalogue.selector.diagram, choices, ours.weights, EVIDENCE)
    oracles = {
        "pgmpy, the same question": partial(pgmpy.utilities, EVIDENCE, ours.weights),
        "pyAgrum, the same question": partial(agrum.utilities, EVIDENCE),
    }
    for oracle in oracles.values():
        theirs = oracle()
        assert all(abs(theirs[e.algorithm] - e.expected_utility) < 1e-6 for e in ours.ranking)
    calls = {
        "`recommend`, three certain criteria, all ranked": partial(
            recommend, criteria=EVIDENCE, all=True
        ),
        **oracles,
        "`recommend`, two uncertain criteria": partial(recommend, criteria=UNCERTAIN),
        "`recommend`, 100 agents x 300 tasks": partial(recommend, load_mission(path)),
    }
    print("| Warm call | Median (ms) |\n|---|---|")
    for name, call in calls.items():
        print(f"| {name} | {seconds(call, 10 * repeats) * 1000:.2f} |")


def print_commands(path, repeats):
    def python(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return seconds(partial(subprocess.run, command, check=True, capture_output=True), repeats)

    baseline = python("-c", "import pgmpy.inference")
    print("\n| Command | Median (s) | Of pgmpy's import |\n|---|---|---|")
    print(f"| `import pgmpy.inference` | {baseline:.2f} | 1 |")
    for command in ("recommend --criteria communication=low:0.8", "recommend MISSION"):
        words = [path if word == "MISSION" else word for word in command.split()]
        taken = python("-m", "teamform", *words)
        print(f"| `teamform {command}` | {taken:.2f} | {taken / baseline:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TEAMFORM_HOME"] = folder
        path = Path(folder, "mission.json")
        save(generate_mission("windows", agents=100, tasks=300), path)
        print_warm(path, repeats)
        print_commands(path, repeats)


if __name__ == "__main__":
    main()
