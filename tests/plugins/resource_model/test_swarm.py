"""A19, the particle swarm."""

from collections import Counter

import pytest

from tests.plugins.resource_model.cases import mission, random_mission, run, teams


def test_agents_are_divided_among_coalitions():
    case = mission([3, 3], [(2, 5), (2, 5), (2, 5), (5, 9)], overlap=True)
    result = run("A19", case, generations=20)
    assert (set(teams(result)), result.score.utility, result.messages) == (
        {"T1", "T2", "T3"},
        15,
        0,
    )
    assert Counter(name for team in teams(result).values() for name in team) == {"a1": 2, "a2": 2}
    assert run("A1", case).score.utility == 9


def test_pair_costs_favour_a_lone_agent():
    case = mission([1, 1, 2], [(2, 10)], extra={"overlapping-pso": {"pair_cost": 3}})
    result = run("A19", case, generations=20)
    assert (teams(result), result.details["fitness"]) == ({"T1": {"a3"}}, 10)


def test_the_swarm_finds_the_pair_that_costs_least():
    dear = (1, {"extra": {"overlapping-pso": {"pair_costs": {"a2": 4, "a3": 3}}}})
    assert teams(run("A19", mission([dear, 1, 1], [(2, 10)]))) == {"T1": {"a2", "a3"}}


def test_a_task_that_does_not_pay_for_its_resources_is_cleared():
    prices = {"overlapping-pso": {"prices": {"X": 2}}}
    result = run("A19", mission([9], [(3, 5), (1, 5)], overlap=True, extra=prices))
    assert (list(teams(result)), result.details["fitness"]) == (["T2"], 3)


def test_the_swarm_escapes_its_greedy_start():
    knapsack = mission([10], [(6, 7), (5, 5), (5, 5)], overlap=True)
    assert run("A19", knapsack).score.utility == 10


def test_a_size_limit_sends_repair_to_the_strong_agents():
    case = mission([1] * 30 + [5] * 5, [(5, 1, {"duration": 1})] * 5, max_coalition_size=1)
    assert run("A19", case).score.makespan == 1


@pytest.mark.parametrize("seed", range(6))
def test_the_best_fitness_never_falls_and_is_what_the_plan_earns(seed):
    case = random_mission(seed, costs=True, overlap=seed % 2 == 0)
    results = [run("A19", case, generations=count, particles=3) for count in (1, 3, 10, 30)]
    fitness = [result.details["fitness"] for result in results]
    assert fitness == sorted(fitness) == pytest.approx([r.score.utility for r in results])
