"""Small missions for the resource-model algorithms, and a way to run one through the checker."""

import random
from itertools import combinations

from teamform.core.dispatch.attempt import attempt
from teamform.core.formats.mission_reader import parse_mission
from teamform.plugins.resource_model import teamform_register

ALGORITHMS = {algorithm.code: algorithm for algorithm in teamform_register()}


def mission(holdings, tasks, **rules):
    """Agents a1, a2, ... and tasks T1, T2, ... A bare number is an amount of the resource x.

    An agent is its holdings, or those and its other fields. A task is its needs, its utility and
    perhaps its other fields.
    """
    agents = [agent if isinstance(agent, tuple) else (agent,) for agent in holdings]
    return parse_mission(
        {
            "agents": [_entry(f"a{i}", *agent) for i, agent in enumerate(agents, 1)],
            "tasks": [
                _entry(f"T{t}", needs, *fields) | {"utility": utility}
                for t, (needs, utility, *fields) in enumerate(tasks, 1)
            ],
            **rules,
        }
    )


def _entry(name, amounts, fields=()):
    amounts = amounts if isinstance(amounts, dict) else {"x": amounts}
    return {"id": name, "resources": amounts, **dict(fields)}


def random_mission(seed, *, costs=False, density=None, **rules):
    """Seven agents and five tasks over three resources, in halves so that sums are exact."""
    rng = random.Random(seed)

    def amounts(most):
        return {name: rng.randint(1, most) / 2 for name in rng.sample("xyz", rng.randint(1, 3))}

    # Every set of agents has its own cost, so that the cheapest is never a tie.
    prices = rng.sample([2**i / 16 for i in range(7)], 7) if costs else [0] * 7
    fields = [{"cost": price, "position": [rng.random(), rng.random()]} for price in prices]
    tasks = [(amounts(12), rng.randint(1, 12), {}) for _ in range(5)]
    if density:
        pairs = [(0, 1), *(pair for pair in combinations(range(7), 2) if rng.random() < density)]
        for i, j in dict.fromkeys(pairs):
            fields[i].setdefault("links", []).append(f"a{j + 1}")
    return mission([(amounts(6), own) for own in fields], tasks, **rules)


def run(code, mission, seed=0, **options):
    result = attempt(ALGORITHMS[code], mission, seed=seed, options=options)
    assert result.status == "ok", result.reason
    return result


def teams(result):
    return {coalition.task: set(coalition.agents) for coalition in result.plan.coalitions}


def covers(holdings, task):
    return all(sum(own.get(x, 0) for own in holdings) >= need for x, need in task.resources.items())


def subsets(items, most):
    """By size, and then in order."""
    return [team for size in range(1, most + 1) for team in combinations(items, size)]
