"""Each algorithm's time and peak memory on missions of its own kind, and their growth with size.

Every run has a process of its own, default options and no time limit. It first plans a tiny
mission, so the time leaves out importing and compiling; the memory does not.
"""

import argparse
import math
import resource
import sys
from statistics import median

from teamform.core.contract import Algorithm
from teamform.core.dispatch.attempt import attempt
from teamform.core.loader import load_plugins
from teamform.missions.generators import generate_mission
from teamform.workflows.execution.workers import run_jobs

OWN_KIND = {
    "shehory-kraus": "prerequisites",
    "vig-adams": "placement",
    "rachna": "skills",
    "abdallah-lesser": "hierarchy",
    "tosic-agha": "social",
    "gdap": "social",
    "campbell-wu": "arrivals",
    "sujit-uav": "consumables",
    "service-adams-resource": "resources",
    "murdoch": "arrivals",
    "service-adams-matching": "skills",
    "constant-factor": "skills",
    "service-adams-types": "types",
    "descending-auction": "skills",
    "agent-networks": "rewiring",
    "cocoa": "decay",
    "cfla": "workloads",
    "comutar": "claims",
    "overlapping-pso": "overlap",
}
PATIENCE_SECONDS = 120


def measure(name: str, size: int, seeds: int) -> tuple[float, float, float] | str:
    """The median seconds and tasks done, and the peak megabytes, or why there are none."""
    algorithm, family = load_plugins().find(name, Algorithm), OWN_KIND[name]
    attempt(algorithm, generate_mission(family, agents=6, tasks=4))
    seconds, done = [], []
    for seed in range(seeds):
        result = attempt(algorithm, generate_mission(family, agents=size, tasks=size, seed=seed))
        if result.score is None:
            return "declines" if result.status == "inapplicable" else f"failed: {result.reason}"
        seconds.append(result.seconds)
        done.append(result.score.tasks)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return median(seconds), median(done), peak / (2**20 if sys.platform == "darwin" else 2**10)


def row(name: str, sizes: list[int], seeds: int) -> list[str]:
    cells, times, peaks = [name, OWN_KIND[name]], [], []
    for size in sizes:
        [run] = run_jobs(measure, [(name, size, seeds)], limit=PATIENCE_SECONDS, workers=1)
        if isinstance(run.value, tuple):
            seconds, done, peak = run.value
            cells += [f"{seconds:.3f}", f"{done:g}"]
            times.append(seconds)
            peaks.append(peak)
        else:
            cells += [run.value or run.status, ""]
    growth = ""
    if len(times) == 2:
        power = math.log(times[1] / times[0], sizes[1] / sizes[0])
        growth = f"{times[1] / times[0]:.1f} x (size^{power:.1f})"
    return [*cells, growth, f"{max(peaks):.0f}" if peaks else ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(OWN_KIND), help="by default, all")
    parser.add_argument("--sizes", nargs=2, type=int, default=[200, 1000])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    by_size = [h for n in arguments.sizes for h in (f"{n:,} x {n:,} (s)", "Tasks done")]
    headings = ["Algorithm", "Family", *by_size, "Growth", "Peak MB"]
    print(f"| {' | '.join(headings)} |\n|---|---|{'--:|' * (len(headings) - 2)}")
    for name in arguments.names:
        print(f"| {' | '.join(row(name, arguments.sizes, arguments.seeds))} |", flush=True)


if __name__ == "__main__":
    from benchmarks import algorithms  # Workers find `measure` by its module's name.

    algorithms.main()
