from itertools import permutations, product

import pytest

from teamform.core.checker import check
from teamform.core.formats.mission_reader import parse_mission
from teamform.core.model.plan import Coalition, Member, Plan
from teamform.missions.generators import mission_with
from teamform.testing.brute_force import OutOfReach, doable, optimum


def mission(agents, tasks, **rules):
    agents = [{"id": f"r{i + 1}"} | agent for i, agent in enumerate(agents)]
    tasks = [{"id": f"t{t + 1}"} | task for t, task in enumerate(tasks)]
    return parse_mission({"agents": agents, "tasks": tasks} | rules)


A, SLOT = {"services": ["a"]}, {"services": {"a": 1}}
WORKED = {
    "two small tasks beat a large one": (
        mission(
            [A] * 4, [{"services": {"a": k}, "utility": u} for k, u in ((3, 9), (2, 5), (2, 5))]
        ),
        10,
    ),
    "a first gift is taken back for a task with no other giver": (
        mission(
            [{"resources": {"x": 3}}] * 2,
            [{"resources": {"x": 4}}, {"resources": {"x": 2}, "forbid": ["r2"]}],
            overlap=True,
        ),
        2,
    ),
    "a poor task unlocks a rich one, under overlap": (
        mission(
            [A] * 2,
            [{"services": {"a": 2}, "utility": 5}, SLOT, SLOT | {"after": ["t2"], "utility": 9}],
            overlap=True,
        ),
        10,
    ),
    "an idle member is paid to relay": (
        mission(
            [A | {"links": ["r2"]}, {"links": ["r3"], "cost": 2}, A],
            [{"services": {"a": 2}, "utility": 9}],
        ),
        7,
    ),
    "the near task first, when rewards decay": (
        mission(
            [A | {"position": [0, 0]}],
            [
                SLOT | {"position": [8, 0], "utility": 10, "decay": 0.5, "duration": 1},
                SLOT | {"position": [2, 0], "utility": 5, "decay": 0.25, "duration": 1},
            ],
        ),
        9.25,
    ),
    "a ride on a delivery makes a deadline": (
        mission(
            [A | {"position": [0, 0]}, {"services": ["b"], "position": [0, 0]}],
            [
                SLOT
                | {"position": [0, 0], "end_position": [50, 0], "duration": 1, "conveyed": True},
                {"services": {"b": 1}, "position": [50, 0], "deadline": 2},
            ],
        ),
        2,
    ),
    "a late worker shortens a workload": (
        mission([A, A | {"available": 2}], [SLOT | {"workload": 6, "utility": 10, "decay": 1}]),
        6,
    ),
    "a consumable is spent once": (
        mission(
            [{"resources": {"x": 5}}],
            [{"resources": {"x": x}, "utility": x, "duration": 1} for x in (4, 3, 2)],
            consumable=["x"],
        ),
        5,
    ),
    "only one agent has both": (
        mission(
            [{"resources": {"x": 1}}, {"resources": {"y": 1}}, {"resources": {"x": 1, "y": 1}}],
            [{"resources": {"x": 1, "y": 1}, "together": [["x", "y"]]}] * 2,
        ),
        1,
    ),
}


@pytest.mark.parametrize("case", WORKED)
def test_worked_cases(case):
    problem, utility = WORKED[case]
    best = optimum(problem)
    assert best.score.utility == pytest.approx(utility)
    assert check(problem, best.plan).score == best.score


def every_plan(problem):
    """With no pruning at all: any role for any agent in any task, in any order."""
    for count in range(len(problem.tasks) + 1):
        for order in permutations(problem.tasks, count):
            for teams in product(*(every_team(problem, task) for task in order)):
                yield scheduled(problem, order, teams)


def every_team(problem, task):
    roles = [[None, Member(a.id), *(Member(a.id, s) for s in a.services)] for a in problem.agents]
    for team in product(*roles):
        members = tuple(filter(None, team))
        if sorted(m.service for m in members if m.service) == sorted(
            service for service, count in task.services.items() for _ in range(count)
        ):
            yield members


def scheduled(problem, order, teams):
    state = {agent.id: (agent.position, agent.available) for agent in problem.agents}
    ends, coalitions = {}, []
    for task, members in zip(order, teams, strict=True):
        start = max([task.release, *(ends.get(name, 0) for name in task.after)])
        for name, *_ in members:
            at, free = state[name]
            start = max(start, free + problem.travel_time(problem.agent(name), at, task.position))
        ends[task.id] = start + task.duration
        for name, *_ in members:
            state[name] = (task.end_position or task.position or state[name][0], ends[task.id])
        times = (start, ends[task.id]) if problem.timed else ()
        coalitions.append(Coalition(task.id, members, *times))
    return Plan(tuple(coalitions))


@pytest.mark.parametrize("objective", ["utility", "cost", "makespan"])
@pytest.mark.parametrize(
    "features",
    [
        "costs prerequisites network required",
        "claims prerequisites costs",
        "travel windows decay costs milestones prerequisites",
        "deliveries travel_tables shifts assign forbid",
    ],
)
def test_pruning_loses_nothing(features, objective):
    if "claims" in features and objective == "makespan":
        objective = "tasks"  # Overlap in time is out of reach.
    for seed in range(4):
        problem = mission_with(features.split(), agents=3, tasks=3, seed=seed, objective=objective)
        valid = [(p, v.score) for p in every_plan(problem) if (v := check(problem, p)).valid]
        assert optimum(problem).score.key(objective) == max(s.key(objective) for _, s in valid)
        assert doable(problem) == {c.task for plan, _ in valid for c in plan.coalitions}


@pytest.mark.parametrize("features", ["overlap timed", "rewire", "workloads network"])
def test_it_refuses_what_it_cannot_do_exactly(features):
    with pytest.raises(OutOfReach):
        optimum(mission_with(features.split()))


def test_it_gives_up_rather_than_guess():
    with pytest.raises(OutOfReach, match="steps"):
        optimum(mission_with(["travel"], objective="makespan"), steps=5)
