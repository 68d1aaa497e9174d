"""Why a task was left out."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import pytest

import teamform
from teamform import Coalition, Member, Plan
from teamform.missions.generators import mission_with
from teamform.testing import brute_force
from teamform.testing.brute_force import OutOfReach, doable, optimum

A = {"id": "a", "services": ["s", "z"], "resources": {"x": 2}, "position": [0, 0], "cost": 1}
B = {"id": "b", "services": ["s"], "resources": {"x": 3, "y": 1}, "position": [6, 0], "cost": 1}


def reason(task, agents=(A, B), others=(), coalitions=(), **rest):
    tasks = [{"id": "t", "utility": 10} | task, *others]
    mission = teamform.parse_mission({"agents": list(agents), "tasks": tasks, **rest})
    entry = teamform.explain(mission, Plan(tuple(coalitions))).unassigned[0]
    return entry.kind, entry.reason


@pytest.mark.parametrize(
    ("task", "words"),
    [
        ({"services": {"z": 2}}, "needs 2 x z; the team has 1"),
        ({"services": {"s": 2, "z": 1}}, "needs 3 different agents for s and z; the team has 2"),
        ({"resources": {"x": 5.5}}, "needs 5.5 x; the team has 5"),
        ({"resources": {"x": 4}, "together": ["x"]}, "from one member"),
        ({"services": "z", "forbid": "a"}, "without a, which the task forbids"),
        ({"services": {"s": 2}, "position": [0, 0], "deadline": 5}, "before 6; its deadline is 5"),
        ({"workload": 12, "position": [0, 0], "deadline": 8}, "before 9; its deadline is 8"),
    ],
)
def test_impossible_says_what_falls_short(task, words):
    kind, sentence = reason(task)
    assert kind == "impossible" and words in sentence


def test_impossible_for_links_size_and_shifts():
    both = {"services": {"s": 2}}
    assert "network around" in reason(both, [A | {"links": "c"}, B, {"id": "c"}])[1]
    assert "max_coalition_size is 1" in reason(both, max_coalition_size=1)[1]
    assert "a's shift ends at 2" in reason(both | {"duration": 3}, [A | {"until": 2}, B])[1]
    far = [A | {"links": "c"}, B | {"links": "c"}, {"id": "c"}]
    assert reason(both, far, max_coalition_size=2)[0] == "impossible"


def test_a_shortcut_through_another_task_makes_it_possible():
    ferry = {"id": "ferry", "services": "z", "position": [0, 0], "end_position": [50, 0]}
    ferry["conveyed"] = True
    assert (
        reason({"services": "z", "position": [50, 0], "deadline": 1}, others=[ferry])[0]
        != "impossible"
    )


def test_blocked():
    first = {"id": "first", "duration": 2}
    kind, sentence = reason({"after": "first"}, others=[first])
    assert kind == "blocked" and "first" in sentence
    late = [Coalition("first", (), 8, 10)]
    kind, sentence = reason({"after": "first", "deadline": 5}, others=[first], coalitions=late)
    assert kind == "blocked" and "first ends at 10" in sentence


def test_crowded_out_names_the_tasks_and_agents():
    rival = {"id": "rival", "services": "z", "duration": 5}
    busy = [Coalition("rival", (Member("a", "z"),), 0, 5)]
    task = {"services": "z", "duration": 1}
    assert reason(task | {"deadline": 5}, others=[rival], coalitions=busy) == (
        "crowded",
        "crowded out by rival, over a",
    )
    assert reason(task | {"deadline": 6}, others=[rival], coalitions=busy) == (
        "missed",
        "possible, but missed by the algorithm: a could do it at 5",
    )


def test_not_worth_its_cost_unless_tasks_count():
    cheap = {"services": {"s": 2}, "utility": 1.5}
    kind, sentence = reason(cheap)
    assert kind == "unprofitable" and "earns 1.5" in sentence and "costs 2" in sentence
    assert reason(cheap, objective="tasks")[0] == reason(cheap | {"required": True})[0] == "missed"


def on_the_edge(seed):
    """A mission whose tasks are barely possible, and what brute force finds."""
    rng = random.Random(seed)
    choices = sorted(brute_force.UNDERSTOOD - {"untimed", "timed", "overlap", "claims"})
    while True:
        mission = mission_with(["windows", *rng.sample(choices, 3)], agents=4, tasks=3, seed=seed)
        tasks = (t._replace(deadline=t.deadline * rng.uniform(0.5, 1)) for t in mission.tasks)
        mission = replace(mission, tasks=tuple(tasks))
        with suppress(OutOfReach):
            return mission, doable(mission, steps=20_000), optimum(mission, steps=20_000).plan


def test_reasons_agree_with_brute_force():
    kinds = Counter()
    for mission, possible, best in map(on_the_edge, range(150)):
        alone, beside = (teamform.explain(mission, plan).unassigned for plan in (Plan(), best))
        assert len(alone) == len(beside) + len(best.coalitions) == len(mission.tasks)
        assert not [e for e in (*alone, *beside) if e.kind == "impossible" and e.task in possible]
        assert not [e for e in alone if e.kind == "crowded"]
        assert not [e for e in alone if e.kind == "missed" and e.task not in possible]
        assert not [e for e in beside if e.kind == "missed"]
        kinds.update(entry.kind for entry in alone)
    assert min(kinds["impossible"], kinds["missed"]) > 80


@pytest.mark.parametrize(
    ("needs", "rare", "rules"),
    [
        ({"services": {"s": 1, "z": 1}}, {"services": ["z"]}, {}),
        ({"resources": {"x": 9}}, {"resources": {"x": 8}}, {"max_coalition_size": 2}),
        ({"resources": {"x": 2}, "together": ["x"]}, {"resources": {"x": 2}}, {}),
    ],
)
@pytest.mark.parametrize("chained", [False, True])
def test_the_one_agent_that_matters_is_found_in_a_crowd(needs, rare, rules, chained):
    agents = [{"id": k, "services": ["s"], "resources": {"x": 1}} for k in range(200)]
    agents[137] |= rare | {"cost": 1}
    for k, agent in enumerate(agents[1:] if chained else ()):
        agent["links"] = [k]
    assert reason(needs | {"utility": 2}, agents, **rules)[0] == "missed"
