import signal

import pytest
from scipy import stats

from teamform.core.model.construction import parse_schema
from teamform.errors import InputError
from teamform.simulation.performance import Performance
from teamform.workflows.teams.evolve import evolve_team
from teamform.workflows.teams.study import compare_methods

QUICK = {"generations": 8, "options": {"population": 12, "steps": 300}}


def interrupted(method, out):
    def ctrl_c_at_the_fifth(step, done=0, total=None):
        if done == 5:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        evolve_team(method, 6, out=out, progress=ctrl_c_at_the_fifth, **QUICK)
    return out.with_name(f"{out.name}.checkpoint")


@pytest.mark.parametrize("method", ["cone2", "neat"])
def test_after_ctrl_c_the_same_call_resumes_and_ends_as_an_unbroken_one(method, tmp_path):
    resumed, unbroken, seen = tmp_path / "resumed.json", tmp_path / "unbroken.json", []
    checkpoint = interrupted(method, resumed)
    assert not resumed.exists()
    evolve_team(method, 6, out=resumed, progress=lambda _, done, total: seen.append(done), **QUICK)
    evolve_team(method, 6, out=unbroken, **QUICK)
    assert seen == [5, 6, 7, 8]
    assert resumed.read_bytes() == unbroken.read_bytes()
    assert not checkpoint.exists()


def test_a_checkpoint_that_does_not_fit_is_refused_and_kept(tmp_path):
    checkpoint = interrupted("cone2", out := tmp_path / "team.json")
    saved = checkpoint.read_bytes()
    with pytest.raises(InputError, match="differs in its schema and seed"):
        evolve_team("cone2", 7, seed=1, out=out, **QUICK)
    with pytest.raises(InputError, match="already at generation 5"):
        evolve_team("cone2", 6, out=out, **QUICK | {"generations": 4})
    assert checkpoint.read_bytes() == saved
    newer = saved.replace(b'"version": 1', b'"version": 2', 1)
    for content, cause in [(saved[:-9], "damaged"), (b"\xff", "damaged"), (newer, "newer")]:
        checkpoint.write_bytes(content)
        with pytest.raises(InputError, match=cause):
            evolve_team("cone2", 6, out=out, **QUICK)


def runs(sizes, blocks):
    return [Performance(n, b, (b, b), 0, (0, 0)) for n, b in zip(sizes, blocks, strict=True)]


def test_the_studys_statistics_agree_with_scipy():
    sizes, few, many = [3, 4, 4, 6], [6.0, 7.5, 7.0, 8.5], [9.0, 9.5, 10.0, 9.9]
    row = compare_methods(parse_schema(6), {"cone2": runs(sizes, few), "neat": runs([9] * 4, many)})
    assert (row.t, row.p) == pytest.approx(stats.ttest_ind(few, many))
    assert (row.name, row.ahead) == ("6", "neat")
    assert row.methods[0].pearson == pytest.approx(stats.pearsonr(sizes, few).statistic)
    assert row.methods[1].pearson is None


def test_runs_that_never_vary_have_no_test():
    same = runs([5, 5], [10.0, 10.0])
    row = compare_methods(parse_schema("AB"), {"cone2": same, "neat": same})
    assert (row.t, row.p, row.ahead) == (None, None, None)
