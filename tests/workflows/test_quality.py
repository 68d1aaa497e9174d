"""Plans at real sizes, for a fixed seed and a fixed amount of work. Nothing here is timed."""

import math
from itertools import pairwise
from random import Random

import pytest

from benchmarks.tie_break import KINDS, mission_data, ratios
from teamform import evaluate, example_mission, generate_mission, parse_mission


def test_it_goes_round_a_circle_of_stops():
    rng, count = Random(1), 150
    angles = sorted(rng.uniform(0, math.tau) for _ in range(count))
    points = [[100 * math.cos(angle), 100 * math.sin(angle)] for angle in angles]
    tasks = [{"id": k, "position": p, "utility": rng.randint(1, 50)} for k, p in enumerate(points)]
    van = {"id": "van", "position": points[0], "end_position": points[0]}
    result = evaluate(parse_mission({"agents": [van], "tasks": rng.sample(tasks, count)}))
    shortest = sum(math.dist(a, b) for a, b in pairwise([*points, points[0]]))
    assert result.score.distance == pytest.approx(shortest)


def test_it_nearly_packs_a_day_that_was_cut_into_pieces():
    rng, tasks = Random(2), []
    for pair in range(6):  # Each pair of agents could work together without a pause until 200.
        cuts = [0, *sorted(rng.sample(range(1, 200), 19)), 200]
        for start, end in pairwise(cuts):
            tasks.append({"id": f"{pair}-{start}", "services": {"s": 2}, "duration": end - start})
    agents = [{"id": "r", "count": 12, "services": "s"}]
    mission = parse_mission({"objective": "makespan", "agents": agents, "tasks": tasks})
    assert 200 <= evaluate(mission).score.makespan <= 203


# What release 0.1.0 reached. A change of the search may cost any one of them 2%.
@pytest.mark.parametrize(
    ("family", "released"),
    [
        ("resources", 720),
        ("claims", 801),
        ("consumables", 873),
        ("windows", 1942),
        ("decay", 1607.5),
        ("workloads", 92),
        ("routing", 123.1),
        ("logistics", 1416),
    ],
)
def test_a_hundred_tasks_are_planned_as_well_as_they_were(family, released):
    result = evaluate(generate_mission(family, agents=30, tasks=100, seed=7))
    measure = result.objective.measure
    assert measure.sign * (measure.value(result.score) - released) >= -0.02 * released


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tasks", [10, 60])
def test_the_default_plan_is_near_one_made_for_finish_and_distance(kind, tasks):
    assert max(ratios(mission_data(kind, tasks, seed=50))) <= 1.1


def test_in_the_flood_each_boat_has_an_errand_after_the_care_home():
    routes = evaluate(example_mission("flood")).routes
    last = {routes[f"boat-{k}"].stops[-1].task for k in (1, 2, 3)}
    assert last == {"farm-family", "pump-substation", "restock-clinic"}
