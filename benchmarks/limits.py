"""What a time limit buys, and whether it holds: python -m benchmarks.limits [--parts ...]"""

import argparse
import os
import resource
import tempfile
import time
from random import Random

import teamform
from benchmarks.plans import checked, warm_up

SEED = 900  # Nothing was tuned on it.


def scattered(agents: int, tasks: int, **fields) -> dict:
    """One service, on a square of 100, with durations of 3."""
    rng = Random(SEED)

    def placed(name: str) -> dict:
        return {"id": name, "services": "s", "position": [rng.uniform(0, 100), rng.uniform(0, 100)]}

    return {
        "agents": [placed(f"a{i}") for i in range(agents)],
        "tasks": [placed(f"t{t}") | {"duration": 3} | fields for t in range(tasks)],
    }


def value(mission, seconds: float, seed: int = 0) -> float:
    return checked(mission, teamform.evaluate(mission, time_limit=seconds, seed=seed).plan)


def half_a_second() -> None:
    print("| Family | 20 x 100 | 60 x 300 |\n|---|--:|--:|")
    for family in ("windows", "routing", "logistics", "decay", "projects", "resources"):
        missions = (
            teamform.generate_mission(family, agents=n // 5, tasks=n, seed=SEED) for n in (100, 300)
        )
        gaps = [m.objective.measure.sign * (1 - value(m, 0.5) / value(m, 5)) for m in missions]
        print(f"| `{family}` | {gaps[0]:.1%} | {gaps[1]:.1%} |", flush=True)


def min_max() -> None:
    print("| Agents x stops | 5 s | Best of that and 20 s | Gap |\n|---|--:|--:|--:|")
    for agents, tasks in ((3, 100), (5, 200), (10, 400), (3, 600), (5, 800), (20, 800)):
        data = scattered(1, tasks, duration=0) | {"objective": "makespan"}
        data["agents"][0] |= {"count": agents, "position": [50, 50], "end_position": [50, 50]}
        mission = teamform.parse_mission(data)
        short = value(mission, 5)
        best = min(short, value(mission, 20, seed=1))
        print(
            f"| {agents} x {tasks} | {short:.2f} | {best:.2f} | {short / best - 1:.2%} |",
            flush=True,
        )


def large() -> None:
    print("| Agents x tasks | Deadline | Done | Seconds | Peak MB |\n|---|--:|--:|--:|--:|")
    for agents, tasks, deadline in (
        (8, 15_000, None),
        (8, 15_000, 5000),
        (8000, 8000, 50),
        (20_000, 20_000, None),
    ):
        mission, started = (
            teamform.parse_mission(scattered(agents, tasks, deadline=deadline)),
            time.perf_counter(),
        )
        done, seconds = (
            teamform.evaluate(mission, time_limit=3).score.tasks,
            time.perf_counter() - started,
        )
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in kB.
        size = f"{agents:,} x {tasks:,}"
        print(f"| {size} | {deadline or ''} | {done:,} | {seconds:.1f} | {peak:.0f} |", flush=True)


PARTS = {"large": large, "half-a-second": half_a_second, "min-max": min_max}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TEAMFORM_HOME"] = folder
        warm_up()
        teamform.evaluate(teamform.parse_mission(scattered(3, 20)))
        for name in parser.parse_args().parts:
            PARTS[name]()
            print()


if __name__ == "__main__":
    main()
