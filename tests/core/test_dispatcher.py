"""An algorithm that plans one instant, on missions that need more."""

import pytest

import teamform
from teamform.core.contract import Algorithm, Outcome
from teamform.core.dispatch.applicability import DISPATCHED, applicability
from teamform.core.dispatch.attempt import attempt
from teamform.core.loader import load_plugins
from teamform.core.model.features import Feature
from teamform.core.model.plan import Coalition, Member, Plan
from teamform.missions.generators import mission_with


def first_fit(run):
    """Takes agents in the mission's order: it knows nothing of pools, time or `forbid`."""
    free, coalitions = list(run.mission.agents), []
    for task in run.mission.tasks:
        left, members = list(free), []
        for service in (name for name, count in task.services.items() for _ in range(count)):
            if agent := next((agent for agent in left if service in agent.services), None):
                left.remove(agent)
                members.append(Member(agent.id, service))
        if len(members) == task.slots:
            free = left
            coalitions.append(Coalition(task.id, tuple(members)))
    return Outcome(Plan(tuple(coalitions)), messages=1)


def algorithm(run=first_fit):
    features = frozenset({Feature.UNTIMED, Feature.SERVICES})
    return Algorithm(name="first-fit", summary="", run=run, features=features)


def planned(agents, tasks, chosen=None, **rest):
    mission = teamform.parse_mission({"agents": agents, "tasks": tasks, **rest})
    result = attempt(chosen or algorithm(), mission)
    assert result.status == "ok", result.reason
    return {c.task: (c.start, *c.agents) for c in result.plan.coalitions}


FAR = {"id": "far", "services": "s", "position": [10, 0]}
NEAR = {"id": "near", "services": "s", "position": [1, 0]}
TASK = {"id": "t", "services": "s", "position": [0, 0], "duration": 2}


def test_agents_are_reused_after_travel_and_prerequisites():
    later = TASK | {"id": "u", "position": [0, 3], "after": "t"}
    assert planned([NEAR], [later, TASK]) == {"t": (1, "near"), "u": (6, "near")}


def test_a_coalition_that_would_be_late_is_offered_again():
    assert planned([FAR, NEAR], [TASK]) == {"t": (10, "far")}
    assert planned([FAR, NEAR], [TASK | {"deadline": 5}]) == {"t": (1, "near")}


def test_a_pool_lists_the_nearest_first():
    greedy = load_plugins().find("A11", Algorithm)
    assert planned([FAR, NEAR], [TASK], greedy) == {"t": (1, "near")}


def test_agents_set_out_before_a_release():
    assert planned([FAR], [TASK | {"release": 12}]) == {"t": (12, "far")}


def test_untimed_prerequisites_come_in_waves_without_reusing_agents():
    tasks = [{"id": k, "services": "s", "after": [k - 1][: k > 0]} for k in (2, 1, 0)]
    assert planned([FAR, NEAR], tasks) == {"0": (None, "far"), "1": (None, "near")}


def test_a_required_task_and_its_prerequisite_come_first():
    tasks = [
        {"id": "rich", "services": "s", "utility": 100},
        {"id": "key", "services": "s", "utility": 0},
        {"id": "duty", "required": True, "after": "key"},
    ]
    assert planned([NEAR], tasks, load_plugins().find("A11", Algorithm)).keys() == {"key", "duty"}


def test_resources_in_whole_agents_are_slots():
    agents = [{"id": "r", "count": 3, "resources": {"lift": 4}}]
    assert planned(agents, [{"id": "t", "resources": {"lift": 5}}]) == {"t": (None, "r-1", "r-2")}


def test_single_services_are_resources():
    pooling = load_plugins().find("A9", Algorithm)
    assert planned([FAR, NEAR], [{"id": "t", "services": {"s": 2}}], pooling) == {
        "t": (None, "far", "near")
    }


@pytest.mark.parametrize(
    ("agents", "task", "reason"),
    [
        ([NEAR | {"links": "far"}, FAR], TASK, "cannot keep coalitions connected"),
        ([NEAR], {"id": "t", "workload": 2}, "cannot plan workloads"),
        (
            [{"id": k, "resources": {"x": k}} for k in (1, 2)],
            {"id": "t", "resources": {"x": 3}},
            "cannot pool resources",
        ),
    ],
)
def test_what_cannot_be_bridged_has_a_reason(agents, task, reason):
    mission = teamform.parse_mission({"agents": agents, "tasks": [task]})
    assert reason in applicability(algorithm(), mission).reason


@pytest.mark.parametrize("seed", range(30))
def test_every_bridged_feature_gives_valid_plans(seed):
    features = DISPATCHED - {Feature.CONSUMABLES} | {Feature.SERVICES, Feature.REQUIRED}
    result = attempt(algorithm(), mission_with(features, agents=8, tasks=12, seed=seed))
    assert (result.status, result.route) == ("ok", "dispatcher"), result.reason
    assert result.score.tasks and result.messages == result.details["offers"]


def test_a_faulty_plan_is_not_repaired():
    def short_handed(run):
        return Outcome(Plan(tuple(Coalition(task.id) for task in run.mission.tasks)))

    result = attempt(
        algorithm(short_handed), teamform.parse_mission({"agents": [NEAR], "tasks": [TASK]})
    )
    assert (result.status, result.plan) == ("failed", None)
    assert "needs 1 x s" in result.reason
