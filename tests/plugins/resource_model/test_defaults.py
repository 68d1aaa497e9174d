"""What all the algorithms that pool resources do with no options given."""

import pytest

from tests.plugins.resource_model.cases import mission, run

POOLING = ["A1", "A2", "A4", "A5", "A6", "A8", "A9", "A19"]


@pytest.mark.parametrize("code", POOLING)
def test_tasks_of_six_members_from_forty_specialists_are_all_done(code):
    agents = [({name: 1}, {"count": 10}) for name in "wxyz"]
    tasks = [({"w": 2, "x": 2, "y": 1, "z": 1}, 5 + t) for t in range(5)]
    assert run(code, mission(agents, tasks)).score.tasks == 5


@pytest.mark.parametrize("code", POOLING)
@pytest.mark.parametrize("unit", [1e-4, 0.1, 1e9 + 0.25])
def test_amounts_that_just_add_up_are_enough(code, unit):
    assert run(code, mission([unit, 2 * unit], [(3 * unit, 1)])).score.tasks == 1


@pytest.mark.parametrize("code", sorted({*POOLING} - {"A5"}))
def test_a_coalition_may_have_hundreds_of_members(code):
    result = run(code, mission([(1, {"count": 400})], [(300, 1)]))
    assert len(result.plan.coalitions[0].members) == 300
