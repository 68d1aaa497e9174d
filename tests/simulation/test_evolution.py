import numpy as np
import pytest
from hypothesis import given, strategies as st

from teamform.core.contract import TeamSizeMethod
from teamform.core.model.construction import parse_schema
from teamform.errors import TeamformError
from teamform.simulation.controllers import scripted
from teamform.simulation.evolution import Evolution, draw_teams
from teamform.simulation.recipe import Recipe
from tests.simulation.scenes import STILL


@given(st.lists(st.integers(1, 6), min_size=1, max_size=60), st.integers(0, 9))
def test_every_genotype_plays_and_no_team_has_two_of_a_seat(sizes, seed):
    count = sum(sizes) if len(sizes) > 20 else max(sizes)
    teams = draw_teams(sizes, count, np.random.default_rng(seed))
    assert teams.shape == (count, min(20, len(sizes)))
    assert set(teams.ravel()) == set(range(sum(sizes)))
    assert (np.diff(np.repeat(range(len(sizes)), sizes)[teams]) > 0).all()


@pytest.mark.parametrize("sizes", [[], [0], [11], [1] * 21])
def test_seats_that_cannot_all_be_tried_are_refused(sizes):
    with pytest.raises(TeamformError, match="cannot try out"):
        draw_teams(sizes, 10, np.random.default_rng(0))


def test_the_result_is_the_best_recent_champion_then_the_smallest_with_its_fittest_first():
    good = scripted()
    champions = [[good]] + [[STILL]] * 7 + [[STILL, good], [STILL, STILL, good], [STILL]]

    class Listed:
        def __init__(self, rng):
            self.champions = iter(champions)

        def seats(self):
            return [[STILL, good]]

        def breed(self, trial, rng):
            assert trial.fitness[0][0] == 0
            return next(self.champions)

    method = TeamSizeMethod(name="listed", summary="", run=Listed)
    evolution = Evolution(Recipe.of(method, parse_schema("BA")))
    for _ in champions:
        evolution.advance()
    members = evolution.best_team().members
    assert [member is good for member in members] == [True, False]
