"""The time and peak memory of each command, and the time of its library function.

Run `python -m benchmarks.commands`. A command is timed whole, in a process of its own. A function
is timed in a process that has called it before. "First use" has no database and no compiled kernel.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import teamform

SEED = 2027  # Nothing was tuned on it.
SIZES = [(10, 30), (100, 300), (1000, 3000)]
EVENTS = "{now: 20, failed: [%s]}"
# The peak that the system reports for a child is never below its parent's at the fork, and this
# process is large. So a small one stands between.
MEASURE = """
import os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - started, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))
"""
WITHOUT_MISSION = {
    "--help": None,
    "algorithms list": lambda: teamform.list_algorithms(),
    "algorithms show rachna": lambda: teamform.show_algorithm("rachna"),
    "algorithms diff rachna cocoa": lambda: teamform.diff_algorithms("rachna", "cocoa"),
    "algorithms tree": lambda: teamform.algorithm_tree(),
    "plugins list": lambda: teamform.list_plugins(),
    "missions example flood": lambda: teamform.example_mission("flood"),
    "missions schema": lambda: teamform.mission_schema(),
    "runs list": lambda: teamform.list_runs(),
    "teams evolve --method cone2 --schema 6 --generations 20 --out team.json": lambda: (
        teamform.evolve_team("cone2", 6, generations=20)
    ),
    "teams validate team.json": lambda: teamform.validate_team(teamform.load_team("team.json")),
    "teams replay team.json --out episode.html": lambda: teamform.replay_team(
        teamform.load_team("team.json")
    ),
}


def run(*command, **environment):
    """A process's seconds and peak megabytes."""
    done = subprocess.run(
        [sys.executable, "-Sc", MEASURE, sys.executable, *command],
        capture_output=True,
        text=True,
        env=os.environ | environment,
        check=True,
    )
    seconds, megabytes, status = map(float, done.stdout.split())
    if status:
        sys.exit(f"{shlex.join(command)} failed: {done.stderr}")
    return seconds, megabytes


def twice(measure):
    """The second of two runs, unless the first is too long for warming up to matter."""
    first = measure()
    return first if first[0] > 8 else measure()


def command(line):
    return twice(lambda: run("-m", "teamform", *shlex.split(line)))


def function(call):
    def measure():
        started = time.perf_counter()
        call()
        return (time.perf_counter() - started,)

    return twice(measure)[0]


def brief(seconds):
    return f"{seconds:.2g}" if seconds >= 0.001 else "<0.001"


def cell(line, call):
    parts = [brief(function(call))] if call else []
    if line:
        parts.append("**{:.2f}** ({:.0f})".format(*command(line)))
    return " / ".join(parts)


def steps(family, agents, tasks):
    """Each step's command and function, for one mission."""
    sizes = {"agents": agents, "tasks": tasks, "seed": SEED}
    mission = teamform.generate_mission(family, **sizes)
    result = teamform.evaluate(mission)
    for value, name in ((mission, "m.yaml"), (mission, "m.json"), (result.plan, "plan.json")):
        teamform.save(value, name)
    Path("events.yaml").write_text(EVENTS % result.plan.coalitions[-1].agents[0])
    flags = " ".join(f"--{name} {value}" for name, value in sizes.items())
    return {
        "`missions generate`": (
            f"missions generate {family} {flags}",
            lambda: teamform.generate_mission(family, **sizes),
        ),
        "Load YAML": (None, lambda: teamform.load_mission("m.yaml")),
        "Load JSON": (None, lambda: teamform.load_mission("m.json")),
        "`recommend`": ("recommend m.json", lambda: teamform.recommend(mission)),
        "`evaluate --no-improve`": (
            "evaluate m.json --no-improve",
            lambda: teamform.evaluate(mission, improve=False),
        ),
        "`evaluate`": ("evaluate m.json", lambda: teamform.evaluate(mission)),
        "`check`": ("check m.json plan.json", lambda: teamform.check(mission, result.plan)),
        "Explain": (None, lambda: teamform.explain(mission, result.plan)),
        "Write the report": (None, lambda: teamform.report(result, "report.html")),
        "Write the CSV": (None, lambda: teamform.export_csv(result.plan, "plan.csv")),
        "`replan`": (
            "replan m.json plan.json events.yaml",
            lambda: teamform.replan(mission, result.plan, "events.yaml"),
        ),
        "`runs show`": (f"runs show {result.run_id}", lambda: teamform.show_run(result.run_id)),
        "`compare --time-limit 1`": ("compare m.json --time-limit 1", None),
    }


def print_missions(family, sizes):
    columns = [{name: cell(*step) for name, step in steps(family, *size).items()} for size in sizes]
    headings = " | ".join(f"{agents:,} x {tasks:,}" for agents, tasks in sizes)
    print(f"\n| `{family}` | {headings} |\n|---|{'--:|' * len(sizes)}")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(column[name] for column in columns)} |", flush=True)


def print_others():
    baseline, _ = twice(lambda: run("-c", "import pgmpy.inference"))
    print("\n| Command | Function / command | Of pgmpy's import |\n|---|--:|--:|")
    print(f"| `import pgmpy.inference` | **{baseline:.2f}** | 1 |")
    for line, call in WITHOUT_MISSION.items():
        seconds, megabytes = command(line)
        own = f"{brief(function(call))} / " if call else ""
        name = line.removesuffix(" --out team.json").removesuffix(" --out episode.html")
        print(f"| `{name}` | {own}**{seconds:.2f}** ({megabytes:.0f}) | {seconds / baseline:.2f} |")


def print_first_use():
    print("\n| Command | First use | Second use |\n|---|--:|--:|")
    for name in ("flood", "construction"):
        teamform.save(teamform.example_mission(name), f"{name}.yaml")
    for line in ("recommend flood.yaml", "evaluate flood.yaml", "evaluate construction.yaml"):
        with tempfile.TemporaryDirectory() as new:
            homes = dict.fromkeys(("TEAMFORM_HOME", "XDG_CACHE_HOME"), new)
            uses = [run("-m", "teamform", *line.split(), **homes) for _ in range(2)]
        print(f"| `{line}` | {' | '.join('**{:.2f}** ({:.0f})'.format(*u) for u in uses)} |")


def main():
    parts = ("missions", "others", "first-use")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--family", default="windows")
    parser.add_argument("--size", nargs=2, type=int, action="append", metavar=("AGENTS", "TASKS"))
    arguments = parser.parse_args()
    print("In seconds: function / **command** (its peak MB).")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["TEAMFORM_HOME"] = folder
        if "missions" in arguments.parts:
            print_missions(arguments.family, arguments.size or SIZES)
        if "others" in arguments.parts:
            print_others()
        if "first-use" in arguments.parts:
            print_first_use()


if __name__ == "__main__":
    main()
