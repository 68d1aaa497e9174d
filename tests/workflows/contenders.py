"""A plugin file of small algorithms whose results can be worked out by hand, and of faulty ones."""

import ctypes
import os
import time
from pathlib import Path

from teamform.core.contract import Algorithm, Outcome, hookimpl
from teamform.core.model.features import Feature
from teamform.core.model.plan import Coalition, Member, Plan
from teamform.core.runtime.options import Option
from teamform.taxonomy.attributes import ALGORITHM_ATTRIBUTES


def in_order(run, most=99, label=""):
    """Gives the first tasks an agent each."""
    pairs = list(zip(run.mission.tasks, run.mission.agents, strict=False))[:most]
    coalitions = (Coalition(task.id, (Member(agent.id, "lift"),)) for task, agent in pairs)
    return Outcome(Plan(tuple(coalitions)), messages=len(pairs))


def lone(run):
    return in_order(run, 1)


def by_chance(run):
    return in_order(run, int(run.rng.integers(1, 5)))


def gated(run, folder):
    """Logs each call. While there is a gate, the first call after three others hangs."""
    with Path(folder, "calls").open("a") as calls:
        calls.write("call\n")
    if len(Path(folder, "calls").read_text().split()) > 3:
        try:
            Path(folder, "gate").rename(Path(folder, f"hung-{os.getpid()}"))
        except FileNotFoundError:
            return by_chance(run)
        ctypes.PyDLL(None).sleep(600)  # It holds the GIL, so no thread can notice anything.
    return by_chance(run)


def patient(run):
    while not run.stop():
        time.sleep(0.01)
    return in_order(run)


def chatty(run):
    print("from Python")
    os.write(1, b"from C\n")
    return in_order(run)


def raises(run):
    raise ValueError("=[red]50% & \x1b[2J_")


def invalid(run):
    return Outcome(Plan(tuple(Coalition(task.id) for task in run.mission.tasks)))


def algorithm(name, run, *options, features=(Feature.UNTIMED, Feature.SERVICES)):
    return Algorithm(
        name=name,
        summary="For tests.",
        run=run,
        options=options,
        features=frozenset(features),
        attributes={name: values[0] for name, values in ALGORITHM_ATTRIBUTES.items()},
    )


@hookimpl
def teamform_register():
    return [
        algorithm("in-order", in_order, Option("most", int, 99, ""), Option("label", str, "", "")),
        algorithm("gated", gated, Option("folder", str, "", "")),
        *(algorithm(f.__name__, f) for f in (lone, patient, chatty, raises, invalid)),
        algorithm("by-chance", by_chance),
        algorithm("unfit", in_order, features=()),
        algorithm("hangs", lambda run: time.sleep(600)),
        algorithm("exits", lambda run: os._exit(3)),
        algorithm("unprintable", lambda run: Outcome(Plan(), details={"thing": object()})),
        algorithm("missing", "no_such_module:run"),
    ]
