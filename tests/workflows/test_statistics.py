import numpy as np
import pytest
from scipy import stats

from teamform.workflows.experiments.statistics import (
    CampaignRun,
    estimate,
    holm,
    paired_tests,
    signed_rank_p,
    standings,
)


def run(entrant, mission, gap, status="ok", seconds=1.0):
    return CampaignRun(0, mission, entrant, entrant, {}, 0, status, None, None, seconds, 0, gap)


def test_holm_steps_down_and_never_falls():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.9]) == [1.0, 1.0]


def test_an_interval_is_students():
    values = [4.0, 5.0, 7.0, 6.5]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (estimate(values).low, estimate(values).high) == pytest.approx(expected)
    assert estimate([4.0]).low is None
    assert (estimate([0, 1], ceiling=1).low, estimate([0, 1], ceiling=1).high) == (0, 1)


@pytest.mark.parametrize("size", [2, 5, 8, 30])
def test_the_signed_rank_test_is_scipys(size):
    rng = np.random.default_rng(size)
    for sample in (rng.normal(0.5, 1, size), rng.choice([-1.0, 1.0, 2.0], size)):
        assert signed_rank_p([*sample, 0.0]) == pytest.approx(stats.wilcoxon(sample).pvalue)


def test_entrants_that_always_tie_do_not_differ():
    assert signed_rank_p([0.0] * 20) == 1


def test_seeds_are_not_counted_as_missions():
    runs = [run(e, m, gap) for e, gap in (("a", 0), ("b", 0.5)) for m in "xyz" for _ in range(20)]
    (test,) = paired_tests(runs, ["a", "b"])
    assert (test.missions, test.difference, test.p) == (3, -0.5, pytest.approx(2 / 2**3))


def test_failures_count_against_an_entrant_and_inapplicable_runs_do_not():
    a, b = standings(
        [
            *(run("a", "x", 0.0), run("a", "y", 0.0), run("a", "z", 1.0, "timeout", 60)),
            *(run("b", "x", 0.0), run("b", "y", None, "inapplicable"), run("b", "z", 1, "failed")),
        ]
    )
    assert (a.missions, a.wins, a.timeout, a.seconds.mean) == (3, 2, 1, 1.0)
    assert (b.missions, b.wins, b.failed, b.inapplicable) == (2, 1, 1, 1)
    assert (a.gap.mean, b.gap.mean) == pytest.approx((1 / 3, 1 / 2))
