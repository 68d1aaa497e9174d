"""Changes to a mission whose effect on its scores is known without solving it."""

from dataclasses import replace
from random import Random

import pytest

from teamform import check, evaluate, generate_mission, parse_mission, parse_plan, to_data
from teamform.core.formats.mission_writer import mission_data
from teamform.missions.generators import FAMILIES, mission_with
from tests.core.tiny_missions import tiny_mission

SEEDS = range(12)
# Decay, workloads and links are left out: scaling changes the first two, and the last may not
# reach a new agent.
PLAIN = ("services", "resources", "prerequisites", "costs", "size_limit", "forbid", "consumables")
PLAIN += ("travel_tables", "deliveries", "shifts")


def renamed(data, names):
    if isinstance(data, dict):
        return {key: renamed(value, names) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [renamed(value, names) for value in data]
    return names.get(data, data)


def new_names(mission):
    """Names whose alphabetical order is the reverse of the mission's."""
    entries = (*mission.agents, *mission.tasks)
    return {entry.id: f"Ünit {900 - k}x" for k, entry in enumerate(entries)}


def optimum(mission):
    found = evaluate(mission)
    assert found.bound == pytest.approx(found.score.value(mission.objective), abs=1e-6)
    assert found.status == "optimal" or found.missing
    return found.score.key(mission.objective)


def plain_mission(seed):
    features = [name for name in PLAIN if Random(f"{seed} {name}").random() < 0.4]
    return mission_with([*features, "travel", "windows"], agents=3, tasks=6, seed=seed)


def scaled(entry, factor):
    entry = dict(entry)
    for key in entry.keys() & {"available", "until", "duration", "release", "deadline"}:
        entry[key] *= factor
    for key in entry.keys() & {"position", "end_position"}:
        if not isinstance(entry[key], str):
            entry[key] = [factor * x for x in entry[key]]
    return entry


@pytest.mark.parametrize("family", FAMILIES)
def test_renaming_changes_no_score(family):
    mission = generate_mission(family, agents=5, tasks=6)
    names = new_names(mission)
    twin = parse_mission(renamed(mission_data(mission), names))
    found = evaluate(mission)
    plan = parse_plan(renamed(to_data(found.plan), names))
    assert check(twin, plan).score == found.score
    assert evaluate(twin).score.key(mission.objective) == found.score.key(mission.objective)


@pytest.mark.parametrize("seed", SEEDS)
def test_reordering_changes_no_optimum(seed):
    mission, rng = tiny_mission(seed), Random(seed)
    data = mission_data(mission)
    for part in ("agents", "tasks"):
        rng.shuffle(data[part])
    assert optimum(parse_mission(data)) == pytest.approx(optimum(mission), abs=2e-6)


@pytest.mark.parametrize("seed", SEEDS)
def test_scaling_time_and_distance_keeps_the_optimum(seed):
    mission, factor = plain_mission(seed), (0.125, 3.7, 60, 1000)[seed % 4]
    data = mission_data(mission)
    for part in ("agents", "tasks"):
        data[part] = [scaled(entry, factor) for entry in data[part]]
    for point in data.get("places", {}).values():
        point[:] = [factor * x for x in point]
    for row in (row for table in data.get("travel", {}).values() for row in table.values()):
        row.update({place: factor * distance for place, distance in row.items()})
    assert optimum(parse_mission(data)) == pytest.approx(optimum(mission), abs=2e-6)


@pytest.mark.parametrize("seed", SEEDS)
def test_adding_an_agent_never_lowers_the_optimum(seed):
    mission = plain_mission(seed)
    newcomer = Random(seed).choice(mission.agents)._replace(id="newcomer", speed=7.0)
    assert optimum(replace(mission, agents=(*mission.agents, newcomer))) >= optimum(mission)
