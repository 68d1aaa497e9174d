"""A recommendation, with its reasons, for the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table

from teamform.reports.catalogue import describe_values
from teamform.reports.terminal import printable, table
from teamform.taxonomy.selector import MEASURED
from teamform.workflows.selection.recommend import Belief, MethodRanking, Ranked, Recommendation

EXPLAINED = 3  # How many of the best get a column in the table of utility terms.
SOURCES = {"stated": "stated", "data": "the data", "inferred": "inferred"}


def render_recommendation(result: Recommendation) -> RenderableType:
    return Group(*[piece for section in _sections(result) for piece in ("", section)][1:])


def _sections(result: Recommendation) -> Iterator[RenderableType]:
    if result.ranking:
        yield _ranking(result.ranking)
        yield _terms(result)
    else:
        yield "No algorithm can run this mission."
    if result.binding:
        demands = ", ".join(f"{name}={value}" for name, value in result.binding.items())
        best = ", ".join(result.eligible) or "none"
        yield f"Only a plugin with {demands} may make the plan. The best algorithms with it: {best}"
    if result.unweighted:
        yield f"Not among the 14 attributes that the ranking weighs: {', '.join(result.unweighted)}"
    steps = [describe_values(marks) or "(nothing more in common)" for marks in result.cluster_path]
    path = "\n  > ".join(["Cluster path: all algorithms", *steps])
    yield f"{path}\nIn that cluster: {', '.join(result.cluster)}"
    if result.excluded:
        yield _excluded(result)
    yield from map(_methods, result.team_size_methods)


def describe_belief(belief: Belief) -> str:
    """The likeliest value with its probability."""
    most = max(belief.probabilities.values())
    if most - min(belief.probabilities.values()) < 1e-9:
        return "any"
    likeliest = " or ".join(v for v, p in belief.probabilities.items() if p > most - 1e-9)
    return likeliest if most > 0.995 else f"{likeliest} {most:.0%}"


def _ranking(ranking: tuple[Ranked, ...]) -> Table:
    columns = {
        ">#": [str(place + 1) for place in range(len(ranking))],
        "Algorithm": [entry.algorithm for entry in ranking],
        "Code": [printable(entry.code or "") for entry in ranking],
        ">Expected utility": [f"{entry.expected_utility:.3f}" for entry in ranking],
        ">Predicted share of the best": [_share(entry) for entry in ranking],
        "Runs": [entry.route or "" for entry in ranking],
        "Falls short in": [", ".join(entry.falls_short) for entry in ranking],
        "": ["" if entry.shortlisted else "below the shortlist" for entry in ranking],
    }
    filled = {heading: cells for heading, cells in columns.items() if any(cells)}
    result = table(*filled, title="Ranking")
    for row in zip(*filled.values(), strict=True):
        result.add_row(*row)
    return result


def _terms(result: Recommendation) -> Table:
    best = result.ranking[:EXPLAINED]
    headings = (entry.algorithm for entry in best)
    title = "Why: what each offers, and the points (of 100) that this earned and lost"
    terms = table("Attribute", "Needed", "From", *headings, title=title)
    for term, weight in result.weights.items():
        if term == MEASURED:
            need = ["the best score", "like missions"]
            offers = [_share(entry) or "unmeasured" for entry in best]
        else:
            need = [describe_belief(result.criteria[term]), SOURCES[result.criteria[term].source]]
            offers = [entry.attributes[term] for entry in best]
        points = (_points(entry.earned[term], weight) for entry in best)
        terms.add_row(term, *need, *map(" ".join, zip(offers, points, strict=True)))
    return terms


def _points(earned: float, weight: float) -> str:
    parts = (("+", earned), ("-", weight - earned))
    return " ".join(f"{sign}{100 * part:.1f}" for sign, part in parts if part >= 0.0005)


def _share(entry: Ranked) -> str:
    return "" if entry.predicted_share is None else f"{entry.predicted_share:.1%}"


def _excluded(result: Recommendation) -> str:
    by_reason: dict[str, list[str]] = {}
    for entry in result.excluded:
        by_reason.setdefault(entry.reason, []).append(entry.algorithm)
    lines = (f"  {printable(why)}:\n    {', '.join(names)}" for why, names in by_reason.items())
    return "\n".join(["Excluded", *lines])


def _methods(methods: MethodRanking) -> Table:
    title = f"Team-size methods for {methods.schema}" if methods.schema else "Team-size methods"
    result = table("Method", ">Expected utility", *methods.criteria, title=title)
    result.add_row("(needed)", "", *map(describe_belief, methods.criteria.values()), style="dim")
    for entry in methods.ranking:
        offers = (entry.attributes[attribute] for attribute in methods.criteria)
        result.add_row(entry.algorithm, f"{entry.expected_utility:.3f}", *offers)
    return result
