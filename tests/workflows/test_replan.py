"""Replanning keeps the past, and changes the rest no more than pays."""

import random

import pytest

import teamform
from teamform import InputError
from teamform.missions.generators import FAMILIES


def robot(name, x=0, **rest):
    return {"id": name, "services": "s", "position": [x, 0]} | rest


def job(name, x=0, **rest):
    return {"id": name, "services": "s", "position": [x, 0], "duration": 10, "utility": 10} | rest


def start(agents, tasks, schedule, **rest):
    """A mission, and the plan in which each `task: (start, agent)` is as given."""
    mission = teamform.parse_mission({"agents": agents, "tasks": tasks, **rest})
    coalitions = []
    for name, (at, agent) in schedule.items():
        task = mission.task(name)
        member = teamform.Member(agent, "s", task.resources)
        times = (at, at + task.duration) if mission.timed else ()
        coalitions.append(teamform.Coalition(name, (member,), *times))
    return mission, teamform.Plan(tuple(coalitions))


def schedule(result):
    assert teamform.check(result.mission, result.plan).valid
    return {c.task: (c.start and round(c.start, 6), *c.agents) for c in result.plan.coalitions}


def kinds(result):
    return {change.task: change.kind for change in result.changes}


def test_no_events_change_nothing():
    plan = {"t": (5, "a"), "u": (30, "a"), "v": (3, "b")}
    before = start(
        [robot("a"), robot("b"), robot("c")], [job("t", 5), job("u", 20), job("v")], plan
    )
    result = teamform.replan(*before, {"now": 17})
    assert (schedule(result), result.changes) == (plan, ())


def test_a_failure_restarts_its_task_and_leaves_the_others_alone():
    agents = [robot("a"), robot("b"), robot("c", 3, services=["s", "z"])]
    tasks = [job("t", deadline=18), job("u"), job("v", release=30)]
    before = start(agents, tasks, {"t": (0, "a"), "u": (0, "b"), "v": (30, "b")})
    result = teamform.replan(*before, {"now": 4, "failed": "A"})
    assert schedule(result) == {"t": (7, "c"), "u": (0, "b"), "v": (30, "b")}
    assert kinds(result) == {"t": "interrupted"}


def test_an_agent_continues_from_where_it_is_on_its_way():
    before = start([robot("a")], [job("far", 10, utility=1)], {"far": (10, "a")})
    urgent = job("urgent", -1, duration=0, deadline=9)
    result = teamform.replan(*before, {"now": 4, "tasks": [urgent]})
    assert schedule(result) == {"urgent": (9, "a"), "far": (20, "a")}
    assert "urgent" not in schedule(teamform.replan(*before, {"now": 4.1, "tasks": [urgent]}))


@pytest.mark.parametrize(
    ("running", "urgent", "expected"),
    [
        ({"utility": 20}, {"deadline": 6}, {"urgent": (4, "a"), "t": (6, "a")}),
        ({"preemptible": False}, {"deadline": 6}, {"t": (0, "a")}),
        ({"utility": 20, "deadline": 12}, {"deadline": 6}, {"t": (0, "a")}),
        ({"utility": 5, "deadline": 12}, {"deadline": 6}, {"urgent": (4, "a")}),
        ({}, {}, {"t": (0, "a"), "urgent": (10, "a")}),
    ],
)
def test_a_running_task_is_interrupted_only_where_allowed_and_it_pays(running, urgent, expected):
    before = start([robot("a")], [job("t", **running)], {"t": (0, "a")})
    result = teamform.replan(*before, {"now": 4, "tasks": [job("urgent", duration=2, **urgent)]})
    assert schedule(result) == expected
    assert [run.status for run in result.runs] == ["ok"]


def test_consumables_stay_spent_when_a_task_is_cancelled():
    agent, needs = robot("a", resources={"foam": 5}), {"resources": {"foam": 3}}
    before = start([agent], [job("t", **needs)], {"t": (0, "a")}, consumable="foam")
    result = teamform.replan(*before, {"now": 1, "cancelled": ["t"], "tasks": [job("u", **needs)]})
    assert (schedule(result), kinds(result)) == ({}, {"t": "cancelled"})
    assert result.plan.unassigned[0].reason == "impossible: needs 3 foam; the team has 2"


def test_what_comes_after_a_cancelled_task_is_blocked():
    before = start([robot("a")], [job("t"), job("u", after="t")], {"t": (5, "a"), "u": (15, "a")})
    result = teamform.replan(*before, {"now": 1, "cancelled": "t"})
    assert {e.task: e.kind for e in result.plan.unassigned} == {"t": "cancelled", "u": "blocked"}
    assert not teamform.check(result.mission, before[1]).valid


def test_an_overrun_holds_up_what_was_due_to_have_started():
    before = start([robot("a")], [job("t"), job("u")], {"t": (0, "a"), "u": (10, "a")})
    result = teamform.replan(*before, {"now": 12, "ends": {"t": 15}})
    assert schedule(result) == {"t": (0, "a"), "u": (15, "a")}
    assert result.plan.coalitions[0].end == 15


def test_a_new_agent_starts_no_sooner_than_now():
    before = start([robot("a")], [job("t", 2, services="z")], {})
    result = teamform.replan(*before, {"now": 7, "agents": [robot("z", services="z")]})
    assert schedule(result) == {"t": (9, "z")}


def test_new_links_replace_those_of_the_agents_named():
    agents = [robot("a", links="hub"), robot("b"), {"id": "hub"}]
    tasks = [job("t", manager="hub"), job("u", manager="hub", release=20)]
    before = start(agents, tasks, {"t": (0, "a"), "u": (20, "a")})
    result = teamform.replan(*before, {"now": 12, "links": {"hub": ["b"]}})
    assert schedule(result) == {"t": (0, "a"), "u": (20, "b")}


def test_untimed_missions_keep_what_may_not_be_preempted():
    tasks = [{"id": "t", "services": "s", "preemptible": False}, {"id": "u", "services": "s"}]
    before = start([robot("a"), robot("b")], tasks, {"t": (0, "a"), "u": (0, "b")})
    rich = [{"id": name, "services": "s", "utility": 9 + k} for k, name in enumerate("vw")]
    assert schedule(teamform.replan(*before, {"tasks": rich})) == {
        "t": (None, "a"),
        "w": (None, "b"),
    }


def test_the_checker_holds_a_plan_to_the_past():
    mission, plan = start([robot("a"), robot("b")], [job("t")], {"t": (0, "a")})
    updated = teamform.replan(mission, plan, {"now": 12}).mission
    rewritten = start([robot("a"), robot("b")], [job("t")], {"t": (0, "b")})[1]
    for bad in (teamform.Plan(), rewritten):
        assert [v.rule for v in teamform.check(updated, bad).violations] == ["history"]


@pytest.mark.parametrize(
    ("events", "words"),
    [
        ("failed: [a]", "line 1: now: is missing"),
        ("now: 1\nfailed:\n  - aa", "line 3: failed[0]: unknown agent 'aa'; did you mean 'a'?"),
        ("now: 1\ntasks:\n- id: v\n- id: T", "line 4: tasks[1].id: the task id 'T' is repeated"),
        ("now: 1\nends: {u: 30}", "line 2: ends.u: u has not started"),
        ("now: 11\ncancelled: t", "line 2: cancelled: t is already done"),
        ("now: 1\nfailures: [a]", "did you mean 'failed'?"),
    ],
)  # fmt: skip
def test_bad_events(tmp_path, events, words):
    (tmp_path / "events.yaml").write_text(events)
    before = start([robot("a")], [job("t"), job("u")], {"t": (0, "a"), "u": (20, "a")})
    with pytest.raises(InputError) as error:
        teamform.replan(*before, tmp_path / "events.yaml")
    assert words in str(error.value)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_day_of_events_can_be_chained_through_files(tmp_path, family):
    rng = random.Random(family)
    mission = teamform.generate_mission(family, agents=7, tasks=10, seed=3)
    result = teamform.evaluate(mission, improve=family == "everything")
    horizon, failed = result.score.makespan, {}
    for step in (1, 2):
        old, now = result.plan, horizon * step / 3
        victim = rng.choice(mission.agents).id
        failed.setdefault(victim, now)
        teamform.save(result.mission, tmp_path / "m.yaml")
        teamform.save(old, tmp_path / "p.json")
        saved = teamform.load_mission(tmp_path / "m.yaml"), teamform.load_plan(tmp_path / "p.json")
        assert teamform.check(*saved).score == result.score
        result = teamform.replan(*saved, {"now": now, "failed": [victim]})
        new = result.plan.coalitions
        assert all(c in new for c in old.coalitions if mission.timed and c.end < now)
        assert all(c.span()[0] >= now - 1e-6 for c in new if c not in old.coalitions)
        for agent, time in failed.items():
            assert all(mission.timed and c.end <= time + 1e-6 for c in new if agent in c.agents)
        for agent in mission.agents if mission.timed else ():
            for name in mission.consumable:
                given = (
                    m.resources.get(name, 0) for c in new for m in c.members if m.agent == agent.id
                )
                assert sum(given) <= agent.resources.get(name, 0) + 1e-6


def test_no_task_is_held_back_to_keep_its_old_start():
    before = start([robot("a")], [job("t"), job("u")], {"t": (0, "a"), "u": (40, "a")})
    assert schedule(teamform.replan(*before, {"now": 3})) == {"t": (0, "a"), "u": (10, "a")}


def test_distance_counts_the_way_already_gone():
    before = start([robot("a", end_position=[0, 0])], [job("t", 10)], {"t": (10, "a")})
    result = teamform.replan(*before, {"now": 4, "cancelled": "t"})
    assert (result.score.distance, result.score.makespan) == (8, 8)


def test_events_of_format_1_keep_their_meaning():
    before, task = start([robot("a")], [job("t")], {}), {"id": "u", "position": [5, 0]}
    old, new = (
        teamform.replan(*before, {"now": 0, "tasks": [task]} | v) for v in ({"version": 1}, {})
    )
    assert (schedule(old)["u"][1:], schedule(new)["u"][1:]) == ((), ("a",))
