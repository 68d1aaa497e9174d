"""What a campaign shows. The mission is the unit: an entrant's seeds on it are averaged first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import inf, sqrt
from statistics import fmean, stdev
from typing import Any

from teamform.core.model.objective import Score

CONFIDENCE = 0.95
TIE_DIGITS = 9  # Gaps that agree to this many decimals are equal.
EXACT_PAIRS = 13  # Up to here scipy tries every choice of signs when ranks are tied.


@dataclass(frozen=True)
class CampaignRun:
    id: int  # In the history.
    mission: str
    entrant: str  # The algorithm, with the options that set it apart.
    algorithm: str
    options: Mapping[str, Any]
    seed: int
    status: str
    reason: str | None
    score: Score | None
    seconds: float
    messages: int
    gap: float | None  # 1 less its share of the best score: 1 without a plan, None if inapplicable.


@dataclass(frozen=True)
class Estimate:
    """A mean over missions, and its 95% Student's t interval if there are two or more."""

    mean: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Standing:
    """One entrant's results. Seconds and messages are those of the runs that gave a plan."""

    entrant: str
    algorithm: str
    missions: int  # How many it could run.
    wins: int  # On how many its gap was the least, ties included.
    gap: Estimate | None
    seconds: Estimate | None
    messages: Estimate | None
    ok: int
    failed: int
    timeout: int
    inapplicable: int


@dataclass(frozen=True)
class PairedTest:
    """Wilcoxon's two-sided signed-rank test of two entrants' gaps, on the missions both can run."""

    first: str
    second: str
    missions: int
    difference: float  # The first's mean gap less the second's.
    p: float
    p_holm: float  # Corrected for all of the campaign's tests.

    @property
    def significant(self) -> bool:
        return self.p_holm < 1 - CONFIDENCE


Means = dict[str, dict[str, float]]  # By entrant, then mission.


def mean_gaps(runs: Iterable[CampaignRun]) -> Means:
    return _means(runs, lambda run: run.gap)


def mean_seconds(runs: Iterable[CampaignRun]) -> Means:
    return _means(runs, lambda run: run.seconds if run.status == "ok" else None)


def standings(runs: Sequence[CampaignRun]) -> tuple[Standing, ...]:
    """The entrants by wins, then by gap."""
    gaps, seconds = mean_gaps(runs), mean_seconds(runs)
    messages = _means(runs, lambda run: run.messages if run.status == "ok" else None)
    counts = Counter((run.entrant, run.status) for run in runs)
    least = least_by_mission(gaps)
    rows = [
        Standing(
            entrant,
            algorithm,
            missions=len(gaps[entrant]),
            wins=sum(
                round(gaps[entrant][mission] - least[mission], TIE_DIGITS) == 0
                for mission in seconds[entrant]
            ),
            gap=estimate(list(gaps[entrant].values()), ceiling=1.0),
            seconds=estimate(list(seconds[entrant].values())),
            messages=estimate(list(messages[entrant].values())),
            **{s: counts[entrant, s] for s in ("ok", "failed", "timeout", "inapplicable")},
        )
        for entrant, algorithm in {run.entrant: run.algorithm for run in runs}.items()
    ]
    return tuple(sorted(rows, key=lambda row: (-row.wins, row.gap.mean if row.gap else inf)))


def least_by_mission(means: Means) -> dict[str, float]:
    least: dict[str, float] = {}
    for values in means.values():
        for mission, value in values.items():
            least[mission] = min(value, least.get(mission, inf))
    return least


def estimate(values: Sequence[float], ceiling: float = inf) -> Estimate | None:
    """The interval is cut to the values that are possible: from 0 to `ceiling`."""
    if len(values) < 2:
        return Estimate(values[0]) if values else None
    from scipy.special import stdtrit

    mean, error = fmean(values), stdev(values) / sqrt(len(values))
    margin = float(stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2)) * error
    return Estimate(mean, max(0.0, mean - margin), min(ceiling, mean + margin))


def paired_tests(runs: Sequence[CampaignRun], order: Sequence[str]) -> tuple[PairedTest, ...]:
    """A test for each pair of entrants that share two missions or more."""
    gaps = mean_gaps(runs)
    pairs = {
        (a, b): [round(gaps[a][m] - gaps[b][m], TIE_DIGITS) for m in gaps[a] if m in gaps[b]]
        for a, b in combinations(order, 2)
    }
    pairs = {pair: differences for pair, differences in pairs.items() if len(differences) > 1}
    raw = [signed_rank_p(differences) for differences in pairs.values()]
    return tuple(
        PairedTest(*pair, len(differences), fmean(differences), p, corrected)
        for (pair, differences), p, corrected in zip(pairs.items(), raw, holm(raw), strict=True)
    )


def signed_rank_p(differences: Sequence[float]) -> float:
    """Missions on which the two tie are left out, as in Wilcoxon's own test."""
    untied = [difference for difference in differences if difference]
    if len(untied) < 2:
        return 1.0
    import numpy as np
    from scipy import stats

    if len(untied) > EXACT_PAIRS:
        return float(stats.wilcoxon(untied).pvalue)
    # The same answer as `wilcoxon`, which would rank the sample again for every choice of signs.
    ranks = np.sign(untied) * stats.rankdata(np.abs(untied))
    test = stats.permutation_test((ranks,), np.sum, permutation_type="samples", n_resamples=inf)
    return float(test.pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, which holds however the tests depend on each other."""
    corrected, floor = [1.0] * len(p_values), 0.0
    for rank, i in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = corrected[i] = min(1.0, max(floor, (len(p_values) - rank) * p_values[i]))
    return corrected


def _means(runs: Iterable[CampaignRun], measure: Callable[[CampaignRun], float | None]) -> Means:
    samples: dict[tuple[str, str], list[float]] = defaultdict(list)
    means: Means = {}
    for run in runs:
        means.setdefault(run.entrant, {})
        if (value := measure(run)) is not None:
            samples[run.entrant, run.mission].append(value)
    for (entrant, mission), values in samples.items():
        means[entrant][mission] = fmean(values)
    return means
