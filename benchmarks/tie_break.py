"""The default plan beside one made for [tasks, makespan, distance], where every task fits.

python -m benchmarks.tie_break [--tasks 10 30 100 300] [--missions 6] [--first-seed 0]
"""

import argparse
import tempfile
from random import Random
from statistics import fmean

import teamform

KINDS = ("depot", "scattered", "teams")


def mission_data(kind: str, tasks: int, seed: int) -> dict:
    """Tasks of unequal utility on a square: for a depot's fleet, a scattered one, or teams."""
    rng = Random(f"{kind} {tasks} {seed}")

    def point() -> list[int]:
        return [rng.randint(0, 100), rng.randint(0, 100)]

    depot, services = point(), ["lift", "scan"] if kind == "teams" else ["lift"]
    agents = []
    for i in range(rng.randint(2, max(3, min(12, tasks // 6))) + len(services) - 1):
        agent = {"id": f"r{i}", "services": services[i % len(services)]}
        if kind == "scattered":
            agents.append(agent | {"position": point()})
        else:
            agents.append(agent | {"position": depot, "end_position": depot})
    jobs = [
        {
            "id": f"t{t}",
            "services": rng.sample(services, rng.choice((1, 1, len(services)))),
            "position": point(),
            "duration": rng.randint(2, 15),
            "utility": rng.randint(1, 50),
        }
        for t in range(tasks)
    ]
    return {"agents": agents, "tasks": jobs}


def ratios(data: dict, db: str | None = None) -> tuple[float, float]:
    """The default plan's distance and finish, over those of the plan that is made for them."""
    stated = data | {"objective": ["tasks", "makespan", "distance"]}
    default, made = (
        teamform.evaluate(teamform.parse_mission(d), db=db).score for d in (data, stated)
    )
    assert default.tasks == made.tasks == len(data["tasks"])
    return default.distance / made.distance, default.makespan / made.makespan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, nargs="+", default=[10, 30, 100, 300])
    parser.add_argument("--missions", type=int, default=6, help="Of each kind and size.")
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.missions)
    print("| Tasks | Distance: mean | worst | Finish: mean | worst | Both within 10% |")
    print("|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for tasks in arguments.tasks:
            missions = (mission_data(kind, tasks, seed) for kind in KINDS for seed in seeds)
            found = [ratios(data, f"sqlite:///{folder}/runs.db") for data in missions]
            cells = [
                f"{f(column):.3f}" for column in zip(*found, strict=True) for f in (fmean, max)
            ]
            within = f"{sum(max(pair) <= 1.1 for pair in found)} of {len(found)}"
            print(f"| {tasks} | {' | '.join(cells)} | {within} |", flush=True)


if __name__ == "__main__":
    main()
