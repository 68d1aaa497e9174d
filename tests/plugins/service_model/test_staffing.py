import random
from collections import Counter
from itertools import permutations

import pytest

from teamform.core.scheduling.matching import staff


@pytest.mark.parametrize("seed", range(60))
def test_a_pool_in_order_of_price_gives_the_cheapest_team(seed):
    draw = random.Random(seed)
    offers = [tuple(draw.sample("abcd", draw.randint(0, 3))) for _ in range(6)]
    slots = draw.choices("abcd", k=draw.randint(1, 5))
    prices = [
        sum(agents)
        for agents in permutations(range(6), len(slots))
        if all(slot in offers[agent] for agent, slot in zip(agents, slots, strict=True))
    ]

    team = staff(Counter(slots), range(6), offers)

    assert (team and sum(team)) == min(prices, default=None)
    if team:
        assert sorted(team.values()) == sorted(slots)
        assert all(service in offers[agent] for agent, service in team.items())


def test_thousands_of_members_change_slots_to_make_room():
    offers = [("a", "b")] * 3000 + [("b", "c")] * 3000 + [("a",)] * 3000

    team = staff({"a": 3000, "b": 3000, "c": 3000}, range(9000), offers)

    assert [team[agent] for agent in range(9000)] == ["b"] * 3000 + ["c"] * 3000 + ["a"] * 3000
