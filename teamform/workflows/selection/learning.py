"""Turning the scores of a campaign into measurements for the ranking's measured term."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from teamform.core.formats.mission_writer import digest
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Objective, Score
from teamform.files import StrPath
from teamform.store import documents, tables
from teamform.taxonomy.measured import FORMAT, Measurement, label
from teamform.workflows.selection.catalogue import Catalogue, close_catalogues, open_catalogue
from teamform.workflows.selection.recommend import recommend
from teamform.workflows.selection.traits import traits_of

# For each algorithm that could run a mission, its score on each seed, or None where it failed.
Scores = Mapping[str, Sequence[Score | None]]


def mean_shares(scores: Scores, objective: Objective) -> dict[str, float]:
    """Each algorithm's share over its seeds, scaled so that the best algorithm has 1."""
    valid = [score for runs in scores.values() for score in runs if score]
    if not valid:
        return {}
    best = max(valid, key=lambda score: score.key(objective))
    means = {
        name: fmean(objective.share(score, best) if score else 0.0 for score in runs)
        for name, runs in scores.items()
        if runs
    }
    return {name: mean / max(means.values()) for name, mean in means.items()}


def measurement(catalogue: Catalogue, mission: Mission, shares: Mapping[str, float]) -> Measurement:
    plugins = catalogue.registry.plugins
    labelled = {label(name, plugins[name].version): round(s, 3) for name, s in shares.items()}
    return {
        "format": FORMAT,
        "mission": mission.name,
        "traits": traits_of(mission),
        "shares": labelled,
    }


def learn(
    mission: Mission, scores: Scores, *, db: str | None = None, plugins: Sequence[StrPath] = ()
) -> bool:
    """Let these results weigh on later rankings. Returns whether they could teach anything.

    Learning from the same mission and algorithms again replaces what was learned before.
    """
    shares = mean_shares(scores, mission.objective)
    if len(shares) < 2 or not (mission.agents and mission.tasks):
        return False
    # The best of a few is not the best of all: it keeps the standing that was predicted for it.
    ranking = recommend(mission, all=True, db=db, plugins=plugins).ranking
    predicted = {
        e.algorithm: 1.0 if e.predicted_share is None else e.predicted_share for e in ranking
    }
    standing = 1.0
    if predicted.keys() - shares.keys():
        standing = max(predicted.get(name, 1.0) for name in shares)
    catalogue = open_catalogue(db, plugins)
    row = measurement(catalogue, mission, {name: s * standing for name, s in shares.items()})
    documents.put(catalogue.database, tables.measurements, [digest(mission), sorted(shares)], row)
    close_catalogues()
    return True
