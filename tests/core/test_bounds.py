from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog

from teamform import Coalition, Member, Plan, Score, check, generate_mission, parse_mission
from teamform.core.analysis.bounds import Bounds
from teamform.core.analysis.knapsack import knapsack_bound
from teamform.core.model.objective import Term
from teamform.core.transforms.simplified import Simplified
from teamform.missions.generators import FAMILIES
from teamform.workflows.planning.evaluate import evaluate
from tests.core.tiny_missions import solved, solved_with_levels


def bounds_of(mission):
    return Bounds(Simplified(mission).mission)


def bounds_for(agents, tasks, **rules):
    tasks = [{"id": f"t{t}"} | task for t, task in enumerate(tasks)]
    return bounds_of(parse_mission({"agents": agents, "tasks": tasks} | rules))


def lifters(count, **fields):
    return [{"id": "r", "count": count, "services": ["lift"]} | fields]


def lift(slots=1, **fields):
    return {"services": {"lift": slots}} | fields


@pytest.mark.parametrize("first", range(0, 300, 50))
def test_no_optimum_beats_the_ceiling_or_a_bound(first):
    seeds = range(first, first + 50)
    cases = [*(solved(seed, ("workloads",)) for seed in seeds), *map(solved_with_levels, seeds)]
    for mission, best in filter(None, cases):
        bounds, objective = bounds_of(mission), mission.objective
        assert bounds.ceiling.key(objective) >= best.score.key(objective), mission
        sign = objective.measure.sign
        # Each part of the best plan is a plan that the best one is at least as good as.
        for size in range(len(best.plan.coalitions) + 1):
            if score := check(mission, Plan(best.plan.coalitions[:size])).score:
                bound = bounds.bound(score)
                assert sign * bound.value >= sign * best.score.value(objective) - 1e-6, mission
                assert not bound.optimal or score.key(objective) == best.score.key(objective)


@pytest.mark.parametrize("family", FAMILIES)
def test_no_plan_for_a_family_beats_the_ceiling(family):
    """This reaches what brute force cannot: overlap in time, rewiring and more tasks."""
    mission = generate_mission(family, agents=6, tasks=9)
    for objective in (term for term in Term if mission.timed or not term.needs_time):
        variant = replace(mission, objective=objective)
        score = evaluate(variant).score
        assert bounds_of(variant).ceiling.key(objective) >= score.key(objective)


def test_impossible_tasks_and_those_after_them_earn_nothing():
    tasks = [lift(3, utility=9), lift(utility=7, after=["t0"]), lift(utility=2)]
    assert bounds_for(lifters(2), tasks).ceiling.utility == 2


def test_agents_are_a_knapsack():
    tasks = [lift(2, utility=10), lift(2, utility=8), lift(2, utility=5)]
    assert bounds_for(lifters(4), tasks).ceiling.utility == 18


def test_an_agent_with_two_services_fills_one_slot():
    agents = [{"id": "r", "services": ["lift", "cut"]}]
    assert bounds_for(agents, [lift(), {"services": ["cut"]}]).ceiling.tasks == 1


def test_a_required_task_takes_its_agents_first():
    bounds = bounds_for(lifters(1, cost=2), [lift(utility=1, required=True), lift(utility=50)])
    assert (bounds.ceiling.required, bounds.ceiling.utility) == (1, -1)
    assert bounds.bound(Score(utility=-1, tasks=1, cost=2, required=1)) == (-1, True)
    assert bounds.bound(Score(utility=48, tasks=1, cost=2)) == (48, False)


def test_work_must_fit_in_a_crowded_period():
    crowded = [lift(release=50, deadline=60, duration=6)] * 4
    assert bounds_for(lifters(1), [*crowded, lift(duration=1, deadline=100)]).ceiling.tasks == 2


def test_consumables_run_out():
    agents, task = [{"id": "r", "resources": {"foam": 5}}], {"resources": {"foam": 2}}
    assert bounds_for(agents, [task] * 4, consumable=["foam"], timed=True).ceiling.tasks == 2
    assert bounds_for(agents, [task] * 4, timed=True).ceiling.tasks == 4


def test_makespan_is_bounded_by_the_critical_path_and_by_work():
    chain = [lift(duration=3), lift(duration=4, after=["t0"])]
    assert bounds_for(lifters(2), chain, objective="makespan").ceiling.makespan == 7
    heap = [lift(duration=3)] * 5
    assert bounds_for(lifters(2), heap, objective="makespan").ceiling.makespan == 8


def test_makespan_counts_the_way_out_and_home():
    agents = lifters(1, position=[0, 0], end_position=[0, 0])
    bounds = bounds_for(agents, [lift(position=[3, 4], duration=2)], objective="makespan")
    assert bounds.ceiling.makespan == 12


def test_a_detour_may_be_quicker_than_the_table_says():
    mission = parse_mission(
        {
            "objective": "makespan",
            "places": {"a": [0, 0], "b": [1, 0], "c": [2, 0]},
            "travel": {"default": {"a": {"c": 100}}},
            "missing_trips": "straight",
            "agents": lifters(1, position="a"),
            "tasks": [lift(id="b", position="b"), lift(id="c", position="c")],
        }
    )
    team = (Member("r", "lift"),)
    plan = Plan((Coalition("b", team, 1, 1), Coalition("c", team, 2, 2)))
    assert bounds_of(mission).bound(check(mission, plan).score) == (2, True)
    assert bounds_of(mission).ceiling.makespan == 2


def test_overlapping_tasks_share_their_time():
    agents = [{"id": "r", "resources": {"cpu": 4}}]
    tasks = [{"resources": {"cpu": 2}, "duration": 5}] * 4
    assert bounds_for(agents, tasks, overlap=True, objective="makespan").ceiling.makespan == 10


def test_more_required_tasks_may_come_with_fewer_tasks_and_less_cost():
    tasks = [lift(), lift(), {"services": ["cut"], "required": True}]
    agents = [*lifters(2, cost=5), {"id": "c", "services": ["cut"], "cost": 1}]
    assert bounds_for(agents, tasks, objective="cost").bound(Score(tasks=2, cost=10)).value == 1


@pytest.mark.parametrize("objective", ["utility", "tasks", "cost", "makespan"])
def test_without_agents_or_tasks_the_empty_plan_is_optimal(objective):
    assert bounds_for([], [lift()], objective=objective).bound(Score()) == (0, True)
    assert bounds_for(lifters(1), [], objective=objective).bound(Score()) == (0, True)


@pytest.mark.parametrize("seed", range(5))
def test_the_knapsack_bound_is_just_above_the_linear_programme(seed):
    rng = np.random.default_rng(seed)
    values, weights = rng.uniform(1, 9, 60), rng.uniform(0, 9, (5, 60))
    capacities = weights.sum(axis=1) * rng.uniform(0.3, 0.5, 5)
    relaxed = -linprog(-values, weights, capacities, bounds=(0, 1)).fun
    assert relaxed - 1e-9 <= knapsack_bound(values, weights, capacities) <= 1.01 * relaxed
