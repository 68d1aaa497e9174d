"""A4, A5 and A6, whose agents know only their part of an organisation or a network."""

from itertools import combinations

import pytest

from tests.plugins.resource_model.cases import covers, mission, random_mission, run, subsets, teams


def linked(holdings, edges):
    links = [[f"a{j}" for k, j in edges if k == i] for i in range(1, len(holdings) + 1)]
    return [(own, {"links": others}) for own, others in zip(holdings, links, strict=True)]


@pytest.mark.parametrize("seed", range(3))
def test_a4_learns_to_save_the_strong_agent(seed):
    case = mission([4, 2], [(2, 2), (4, 10)])
    assert teams(run("A4", case, episodes=0)) == {"T1": {"a1"}}
    trained = run("A4", case, seed)
    assert teams(trained) == {"T1": {"a2"}, "T2": {"a1"}}
    assert (trained.score.utility, trained.messages) == (12, 6)
    assert trained.details["training_messages"] >= 3 * trained.details["episodes"] == 1500


def test_a4_asks_down_the_chain_of_command():
    agents = [0, (0, {"reports_to": "a1"}), (1, {"reports_to": "a2"}), (1, {"reports_to": "a2"})]
    result = run("A4", mission(agents, [(2, 1)]))
    assert (teams(result), result.messages, result.notes) == ({"T1": {"a3", "a4"}}, 9, ())


def test_a4_releases_a_coalition_that_is_too_large():
    result = run("A4", mission([1, 1, 1], [(3, 9), (2, 1)], max_coalition_size=2))
    assert list(teams(result)) == ["T2"]


def test_a4_takes_a_chain_deeper_than_the_call_stack():
    agents = [1, *((1, {"reports_to": f"a{i}"}) for i in range(1, 1500))]
    assert run("A4", mission(agents, [(1500, 1)]), episodes=0).score.tasks == 1


def test_a5_forms_cliques_in_two_rounds():
    agents = linked([1] * 5, [(1, 2), (1, 3), (2, 3), (3, 4), (4, 5)])
    result = run("A5", mission(agents, [(3, 10), (2, 4), (4, 100)]))
    assert teams(result) == {"T1": {"a1", "a2", "a3"}, "T2": {"a4", "a5"}}
    assert (result.score.utility, result.messages, result.details["rounds"]) == (14, 23, 2)


def test_a5_keeps_surplus_members():
    triangle = mission(linked([1] * 3, [(1, 2), (1, 3), (2, 3)]), [(1, 1)])
    assert teams(run("A5", triangle)) == {"T1": {"a1", "a2", "a3"}}


def synchronous_cliques(case, k):
    """A5 as its agents would play it, message by message."""
    everyone = range(len(case.agents))
    links = {i: set(case.neighbours[i] if case.networked else everyone) - {i} for i in everyone}

    def able(clique):
        held = [case.agents[i].resources for i in clique]
        return sorted((t for t in case.tasks if covers(held, t)), key=lambda t: -t.utility)

    def rank(clique):
        return -max((task.utility for task in able(clique)), default=0), -len(clique), clique

    cliques = [c for c in subsets(everyone, k) if all(j in links[i] for i, j in combinations(c, 2))]
    cliques.sort(key=rank)
    undecided, groups, messages = set(everyone), [], sum(map(len, links.values()))
    while undecided:
        best = {i: next(c for c in cliques if i in c and undecided >= set(c)) for i in undecided}
        formed = {c for c in best.values() if all(best[i] == c for i in c)}
        messages += sum(len(links[i] & undecided) for i in undecided)
        undecided -= {i for clique in formed for i in clique}
        messages += sum(len(links[i] & undecided) for clique in formed for i in clique)
        groups += formed
    bound = {}
    for group in sorted(groups, key=rank):
        if task := next((task for task in able(group) if task.id not in bound), None):
            bound[task.id] = {case.agents[i].id for i in group}
    return bound, messages


@pytest.mark.parametrize("density", [0.3, 0.7, None])
def test_a5_gives_what_its_rounds_would(density):
    for seed in range(20):
        case, k = random_mission(seed, density=density), 1 + seed % 4
        result = run("A5", case, k=k)
        assert (teams(result), result.messages) == synchronous_cliques(case, k), seed


def test_a6_serves_the_most_efficient_request_and_never_looks_two_hops_away():
    agents = linked([4, 0, 0, 100], [(1, 2), (1, 3), (1, 4)])
    tasks = [(4, 8, {"manager": "a2"}), (1, 3, {"manager": "a3"})]
    result = run("A6", mission(agents, tasks, overlap=True))
    assert teams(result) == {"T2": {"a1"}}
    assert (result.score.utility, result.details["rounds"], result.messages) == (3, 2, 7)
    assert result.plan.unassigned[0].reason == "a2 and its neighbours cannot cover it"


def test_a6_makes_a_default_manager_a_member_to_connect_the_others():
    result = run("A6", mission(linked([0, 1, 1], [(1, 2), (1, 3)]), [(2, 1)]))
    assert teams(result) == {"T1": {"a1", "a2", "a3"}}
    assert result.notes == ("Tasks that name no manager were dealt out among the agents.",)


def test_a6_draws_the_largest_offers_under_a_size_limit():
    assert teams(run("A6", mission([1, 1, 3], [(3, 1)], max_coalition_size=2))) == {"T1": {"a3"}}


@pytest.mark.parametrize("density", [0.3, None])
def test_a6_settles_a_task_in_every_round(density):
    for seed in range(20):
        case = random_mission(seed, density=density, overlap=seed % 2 == 0)
        result = run("A6", case)
        assert result.details["rounds"] <= len(case.tasks)
        assert result.score.tasks + len(result.plan.unassigned) == len(case.tasks)
