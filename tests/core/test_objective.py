"""Objectives: how they are written, what each term means, and which plan they choose."""

import re
from pathlib import Path

import pytest

import teamform
from teamform import Coalition, InputError, Member, Plan, Score, check, evaluate, parse_mission
from teamform.core.model.objective import Term
from teamform.testing.brute_force import optimum

VANS = [
    {"id": "near", "services": "s", "position": [0, 0], "end_position": [0, 0], "cost": 3},
    {"id": "fast", "services": "s", "position": [-10, 0], "speed": 10, "cost": 1},
]
JOBS = [
    {"id": "a", "services": "s", "position": [3, 0], "duration": 10, "utility": 8},
    {"id": "b", "services": "s", "position": [3, 4], "duration": 10, "release": 1, "utility": 5},
]


def mission(objective="utility"):
    return parse_mission({"objective": objective, "agents": VANS, "tasks": JOBS})


def test_every_term_of_a_plan_worked_by_hand():
    coalitions = (
        Coalition("a", (Member("fast", "s"),), 2, 12),
        Coalition("b", (Member("near", "s"),), 5, 15),
    )
    expected = Score(9, 2, 4, 20, 0, distance=23, travel_time=11.3, agents=2, busiest=20, wait=3)
    assert vars(check(mission(), Plan(coalitions)).score) == pytest.approx(vars(expected))


@pytest.mark.parametrize(
    ("objective", "members"),
    [
        ("distance", {"a": "near", "b": "near"}),
        ("travel_time", {"a": "fast", "b": "fast"}),
        ("makespan", {"a": "near", "b": "fast"}),
        ("busiest", {"a": "near", "b": "fast"}),
        (["agents", "distance"], {"a": "near", "b": "near"}),
        (["tasks", "agents", "cost"], {"a": "fast", "b": "fast"}),
        ([{"utility": 1, "travel_time": 12}], {}),
        ([{"utility": 1, "distance": 0.3}], {"a": "fast", "b": "fast"}),
        ([{"utility": 1, "makespan": 0.5}], {"a": "fast"}),
    ],
)
def test_each_objective_gets_its_own_plan(objective, members):
    result = evaluate(mission(objective))
    assert {c.task: c.agents[0] for c in result.plan.coalitions} == members
    assert result.score.key(objective) == optimum(result.mission).score.key(objective)


def test_routes_and_the_verdict():
    result = teamform.to_data(evaluate(mission(["tasks", "distance"])))
    assert result["objective"] == ["tasks", "distance"]
    assert result["verdict"] == "No plan does more tasks, or matches that and travels less far."
    assert result["routes"]["fast"] == {"distance": 0, "busy": 0, "stops": []}
    route = result["routes"]["near"]
    assert (route["distance"], route["busy"]) == (12, 32)
    assert [tuple(stop.values()) for stop in route["stops"]] == [
        ("task", "a", [3, 0], 0, 3, 3, 13),
        ("task", "b", [3, 4], 13, 17, 17, 27),
        ("home", None, [0, 0], 27, 32, 32, 32),
    ]


def test_levels_survive_files_the_history_and_every_output(cli, tmp_path):
    teamform.save(
        stated := mission([{"tasks": 20, "distance": 0.5}, "wait"]), path := tmp_path / "m.yaml"
    )
    assert teamform.load_mission(path) == stated
    options = ["--db", f"sqlite:///{tmp_path}/runs.db"]
    lines = cli("evaluate", path, "--report", tmp_path / "r.html", *options).stdout.splitlines()
    assert "distance 12" in lines[0] and lines[2] == "Busy time: near 32. Idle: fast."
    assert "Each agent's load" in (tmp_path / "r.html").read_text()
    assert "20 tasks - 0.5 distance 34" in cli("runs", "list", *options).stdout
    assert "cfla" in cli("compare", path, "--algorithms", "cfla", *options).stdout
    assert "cfla" in cli("runs", "show", 2, *options).stdout


@pytest.mark.parametrize(
    ("objective", "words"),
    [
        ("distanse", "did you mean 'distance'"),
        ("tasks, distance", "write several levels as a list"),
        ([], "at least 1"),
        ([{"distance": -1}], "greater than"),
        ([["tasks"]], "unknown value"),
    ],
)
def test_bad_objectives(objective, words):
    with pytest.raises(InputError, match=words):
        mission(objective)


def test_no_objective_is_compared_by_name_outside_its_module():
    names = "|".join(Term)
    compared = re.compile(rf"""objective\s*([=!]=|(not )?in)\s*\(?["']({names})""")
    root = Path(teamform.__file__).parent
    sources = [path for path in root.rglob("*") if path.suffix in (".py", ".html", ".in")]
    assert [path.name for path in sources if compared.search(path.read_text("utf-8"))] == []
