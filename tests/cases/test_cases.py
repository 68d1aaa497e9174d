"""Small missions that planners have been known to get wrong. Each stands for a whole kind."""

from functools import cache
from pathlib import Path

import pytest

import teamform
from teamform import InputError, check, evaluate, load_mission, load_plan, parse_mission, replan

HERE = Path(__file__).parent


def mission_of(name):
    return load_mission(HERE / f"{name}.yaml")


@cache
def planned(name):
    return evaluate(mission_of(name))


def replanned(name, events):
    given = HERE / f"{name}.plan.json"
    plan = load_plan(given) if given.exists() else planned(name).plan
    return replan(mission_of(name), plan, HERE / f"{events}.events.yaml")


def reasons(result):
    return {entry.task: entry.reason for entry in result.plan.unassigned}


@pytest.mark.parametrize(
    ("name", "limits"),
    [
        ("line-values", {"distance": 80}),
        ("one-way-loop", {"makespan": 24}),
        ("waiting", {"makespan": 105}),
        ("lunch", {"makespan": 100}),
        ("tour60", {"distance": 770, "makespan": 276}),
        ("slack-tour-makespan", {"distance": 805}),
        ("matrix-only", {"makespan": 8}),
        ("unix-workload", {}),
    ],
)
def test_every_task_is_done_without_waste(name, limits):
    result = planned(name)
    assert (result.status, result.plan.unassigned) == ("optimal", ())
    for term, most in limits.items():
        assert getattr(result.score, term) <= most + 1e-6


def test_agents_with_slack_still_finish_early():
    routes = planned("slack-tour-makespan").routes
    assert (
        max(route.stops[-1].end for name, route in routes.items() if name != "mast" and route.stops)
        <= 290
    )


def test_one_more_task_changes_little():
    result = replanned("tour60", "tour60-add")
    assert result.score.tasks == 61
    assert sum(change.kind == "reassigned" for change in result.changes) <= 2
    assert result.score.makespan <= planned("tour60").score.makespan + 20


@pytest.mark.parametrize(
    ("name", "events", "finish"),
    [("solo", "solo-early", 156), ("solo", "solo-help", 56), ("no-jobs-yet", "no-jobs-yet", 20)],
)
def test_news_is_put_to_use(name, events, finish):
    result = replanned(name, events)
    assert (result.score.makespan, result.plan.unassigned) == (pytest.approx(finish), ())


@pytest.mark.parametrize("name", ["late-join", "same-instant", "empty-tank"])
def test_no_news_changes_nothing_and_what_is_written_checks(name, tmp_path):
    result = replanned(name, "nothing")
    assert result.changes == ()
    teamform.save(result.mission, tmp_path / "mission.json")
    assert check(load_mission(tmp_path / "mission.json"), result.plan).status == "feasible"


def test_a_task_that_cannot_be_staffed_costs_no_other():
    result = planned("claims")
    assert [coalition.task for coalition in result.plan.coalitions] == ["easy"]
    assert {run.status for run in result.improvements} == {"ok"}


def test_what_would_be_called_missed_is_added():
    assert planned("totes").score.tasks >= 2


@pytest.mark.parametrize("algorithm", [None, "cocoa"])
def test_the_clock_changes_no_result(algorithm):
    data = mission_of("epoch-s-makespan60").to_data()
    data["tasks"] = data["tasks"][: 8 if algorithm else None]
    late = evaluate(parse_mission(data), algorithm=algorithm)
    data["agents"][0] |= {"available": 0, "until": 54_000}
    early = evaluate(parse_mission(data), algorithm=algorithm)
    assert late.score.makespan - 1.8e9 == pytest.approx(early.score.makespan)
    assert late.gap == pytest.approx(early.gap) and late.gap > 0.01


def test_decay_on_a_clock_is_refused():
    with pytest.raises(InputError, match="`decay` counts from time 0"):
        planned("epoch-decay")


def test_a_task_that_states_no_needs_is_visited():
    result = planned("no-skills")
    assert [len(coalition.members) for coalition in result.plan.coalitions] == [1] * 4
    assert result.score.distance > 100


def test_a_gap_in_a_table_needs_a_meaning(tmp_path):
    with pytest.raises(InputError, match="no distance from 'a' to 'c'"):
        mission_of("sparse-graph")
    text = (HERE / "sparse-graph.yaml").read_text()
    for meaning, starts in {"shortest_path": [12], "straight": [0.4], "closed": []}.items():
        (tmp_path / "m.yaml").write_text(f"missing_trips: {meaning}\n{text}")
        assert [
            c.start for c in evaluate(load_mission(tmp_path / "m.yaml")).plan.coalitions
        ] == starts


def test_a_size_that_was_not_found_bounds_nothing():
    result = evaluate(mission_of("three-builders"), time_limit=1e-3)
    assert (result.score.utility, result.bound, result.status) == (0, 100, "feasible")


def test_reasons_name_the_real_cause():
    assert "its trip takes 500; its deadline is 10" in reasons(planned("delivery-teleport"))["haul"]
    assert reasons(planned("why-load")) == {
        "big-b": "crowded out by big-a, over load: van has 4 left, and would need 6"
    }
    why = reasons(planned("why-left-out"))
    assert why["after-shift"].endswith(
        "van's shift ends at 100, and the task cannot end before 121"
    )
    assert why["no-way-home"].endswith("home from it before 121, and its shift ends at 100")
    assert "without a, which has failed" in reasons(replanned("breakdown", "breakdown"))["weld"]


@pytest.mark.parametrize("name", ["one-way-shift16", "planted-200"])
def test_every_task_is_found_to_fit(name):
    assert planned(name).plan.unassigned == ()


def test_a_huge_prize_does_not_hide_the_small_ones():
    small, big = (
        sum(
            utility
            for c in result.plan.coalitions
            if (utility := result.mission.task(c.task).utility) < 100
        )
        for result in map(planned, ("prize60-1", "prize60-big"))
    )
    assert big >= 154 and small >= 154
