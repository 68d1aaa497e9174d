"""Seeded missions that brute force can solve, with the awkward data that trips up proofs."""

from dataclasses import replace
from functools import cache
from random import Random

from teamform.core.formats.mission_reader import parse_mission
from teamform.core.formats.mission_writer import mission_data
from teamform.core.model.objective import Term
from teamform.missions.generators import mission_with
from teamform.testing.brute_force import OutOfReach, optimum

ANY_TIME = ("services", "resources", "milestones", "placement", "size_limit", "network")
ANY_TIME += ("prerequisites", "assign", "forbid", "costs", "required")
TIMED = ("travel", "travel_tables", "deliveries", "windows", "shifts", "consumables", "decay")
TIMED += ("closed_trips",)
UNTIMED = ("overlap", "claims")


def tiny_mission(seed, timed_too=()):
    rng = Random(seed)
    timed = rng.random() < 0.65
    choices = ANY_TIME + (TIMED + timed_too if timed else UNTIMED)
    features = [name for name in choices if rng.random() < 0.25]
    objectives = ["utility", "utility", "tasks", "cost"]
    objective = rng.choice([*objectives, "makespan", "makespan"] if timed else objectives)
    sizes = {"agents": rng.randint(2, 4), "tasks": rng.randint(2, 5)}
    if timed:
        features.append("timed")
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


def random_objective(rng, timed):
    """One to three levels, some of which weigh two terms."""
    terms = [term.value for term in Term if timed or not term.needs_time]
    levels = [rng.choice(["utility", "tasks"]), *rng.sample(terms, rng.randint(0, 2))]
    for k, term in enumerate(levels):
        if rng.random() < 0.3:
            levels[k] = {rng.choice(terms): rng.choice((0.1, 0.5, 2))} | {term: 1}
    return levels


@cache
def solved_with_levels(seed):
    """As `solved`, under any objective."""
    rng, mission = Random(seed), tiny_mission(1000 + seed)
    mission = replace(mission, objective=random_objective(rng, mission.timed))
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
            a: {b: rng.choice((0, 3, 40, 200, None)) for b in places if b != a} for a in places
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
