"""Seeded missions that brute force can solve, with the awkward data that trips up proofs."""

from functools import cache
from random import Random

from teamform.core.formats.mission_reader import parse_mission
from teamform.core.formats.mission_writer import mission_data
from teamform.missions.generators import mission_with
from teamform.testing.brute_force import OutOfReach, optimum

ANY_TIME = ("services", "resources", "milestones", "placement", "size_limit", "network")
ANY_TIME += ("prerequisites", "assign", "forbid", "costs", "required")
TIMED = ("travel", "travel_tables", "deliveries", "windows", "shifts", "consumables", "decay")
UNTIMED = ("overlap", "claims")


def tiny_mission(seed, timed_too=()):
    rng = Random(seed)
    timed = rng.random() < 0.65
    choices = ANY_TIME + (TIMED + timed_too if timed else UNTIMED)
    features = [name for name in choices if rng.random() < 0.25]
    objective = rng.choice(["utility", "utility", "tasks", "cost"] + ["makespan"] * 2 * timed)
    sizes = {"agents": rng.randint(2, 4), "tasks": rng.randint(2, 5)}
    features += ["timed"] * timed
    data = mission_data(mission_with(features, **sizes, seed=seed, objective=objective))
    for twist in (_fractions, _shortcuts, _twins, _more_required, _instants):
        if rng.random() < 0.35:
            twist(data, rng)
    return parse_mission(data)


@cache
def solved(seed, timed_too=()):
    """A tiny mission and its optimum, or None if that is out of reach."""
    mission = tiny_mission(seed, timed_too)
    try:
        return mission, optimum(mission, steps=10_000)
    except OutOfReach:
        return None


def _fractions(data, rng):
    for entry in (*data["agents"], *data["tasks"]):
        for key in sorted(entry.keys() & {"utility", "cost", "duration"}):
            entry[key] *= rng.uniform(0.7, 1)
        for name in entry.get("resources", ()):
            entry["resources"][name] *= rng.choice((0.1, 1 / 3, 1, 1))


def _shortcuts(data, rng):
    """Tables that are one-way, and far from keeping the triangle inequality."""
    for name in data.get("travel", ()):
        places = data["places"]
        data["travel"][name] = {
            a: {b: rng.choice((0, 3, 40, 200)) for b in places if b != a} for a in places
        }


def _twins(data, _):
    first, last = data["agents"][0], data["agents"][-1]
    if "links" not in first and first.get("class") == last.get("class"):
        first["services"] = first.get("services", []) + last.get("services", [])
        first["resources"] = last.get("resources", {}) | first.get("resources", {})
        data["agents"][-1] = first | {"id": last["id"]}


def _more_required(data, rng):
    for task in data["tasks"]:
        task["required"] = rng.random() < 0.5


def _instants(data, rng):
    for task in data["tasks"]:
        if rng.random() < 0.6:
            task.pop("duration", None)
