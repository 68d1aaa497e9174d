"""A campaign's time outside the algorithms, and what a second worker gains.

Run `python -m benchmarks.campaign`. The whole command is timed, from its start to its summary.
This file is also the plugin that it runs: two algorithms that compute for 0.2 s of CPU time.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from teamform.core.api import Coalition, Feature, Member, Plan
from teamform.core.contract import Algorithm, Outcome, hookimpl
from teamform.taxonomy.attributes import ALGORITHM_ATTRIBUTES

RUN_SECONDS = 0.2
NAMES = ("busy-1", "busy-2")
AGENTS, TASKS = 100, 300


def busy(run):
    end = time.process_time() + RUN_SECONDS
    # A full plan, so that checking and storing it cost what they usually do.
    pairs = zip(run.mission.tasks, run.mission.agents, strict=False)
    kept = (pair for pair in pairs if run.rng.random() < 0.95)
    plan = Plan(tuple(Coalition(task.id, (Member(agent.id, "lift"),)) for task, agent in kept))
    while time.process_time() < end:
        sum(range(1000))
    return Outcome(plan, messages=int(run.rng.integers(100)))


@hookimpl
def teamform_register():
    attributes = {name: values[0] for name, values in ALGORITHM_ATTRIBUTES.items()}
    features = frozenset({Feature.UNTIMED, Feature.SERVICES})
    return [
        Algorithm(name=name, summary="Busy.", run=busy, features=features, attributes=attributes)
        for name in NAMES
    ]


def write_missions(folder, count):
    for number in range(count):
        agents = [{"id": "robot", "count": AGENTS, "services": ["lift"]}]
        tasks = [{"id": t, "services": {"lift": 1}, "utility": number + t} for t in range(TASKS)]
        (folder / f"{number}.json").write_text(json.dumps({"agents": agents, "tasks": tasks}))


def measure(folder, seeds, workers):
    """The number of runs, the wall time, and the time inside the algorithms."""
    command = [sys.executable, "-m", "teamform", "benchmark", folder, "--plugin", __file__]
    command += [f"--algorithms={','.join(NAMES)}", f"--seeds={seeds}", f"--workers={workers}"]
    command += [f"--db=sqlite:///{folder}/{workers}.db", "--json"]
    started = time.perf_counter()
    runs = json.loads(subprocess.check_output(command))["runs"]
    wall = time.perf_counter() - started
    assert all(run["status"] == "ok" for run in runs)
    return len(runs), wall, sum(run["seconds"] for run in runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--missions", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=15)
    arguments = parser.parse_args()
    print("| Workers | Runs | Seconds | Outside the algorithms | Speed-up |\n|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        write_missions(Path(folder), arguments.missions)
        alone = None
        for workers in (1, 2):
            runs, wall, inside = measure(folder, arguments.seeds, workers)
            alone = alone or wall
            outside = 1 - inside / (wall * workers)
            print(f"| {workers} | {runs} | {wall:.1f} | {outside:.1%} | {alone / wall:.2f} |")


if __name__ == "__main__":
    main()
