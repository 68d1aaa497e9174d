"""Which algorithms suit a mission, and why. Nothing is run."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from teamform.core.contract import Algorithm, Plugin
from teamform.core.dispatch.applicability import Applicability, applicability
from teamform.core.model.construction import Schema
from teamform.core.model.mission import Mission
from teamform.core.runtime.options import resolve_options
from teamform.core.transforms.simplified import Simplified
from teamform.files import StrPath
from teamform.taxonomy.attributes import PROMINENT_ATTRIBUTES, TEAM_SIZE_ATTRIBUTES
from teamform.taxonomy.criteria import Criteria, parse_criteria
from teamform.taxonomy.selector import Question, Selector, shortlist
from teamform.workflows.selection.binding import binding, falls_short
from teamform.workflows.selection.catalogue import Catalogue, Cluster, open_catalogue
from teamform.workflows.selection.criteria import mission_criteria, schema_criteria
from teamform.workflows.selection.traits import traits_of


@dataclass(frozen=True)
class Belief:
    """What the mission is taken to need of one attribute."""

    source: Literal["stated", "data", "inferred"]  # By the user, the mission, or the diagram.
    probabilities: dict[str, float]


@dataclass(frozen=True)
class Ranked:
    algorithm: str
    code: str | None
    expected_utility: float
    shortlisted: bool
    route: str | None  # "native" or "dispatcher", given a mission with data.
    predicted_share: float | None  # Of the best score, where there are measurements.
    earned: dict[str, float]  # By each utility term. What is left of the term's weight is lost.
    attributes: Mapping[str, str] = field(repr=False)
    falls_short: tuple[str, ...] = ()  # The binding criteria that it does not meet.


@dataclass(frozen=True)
class Excluded:
    algorithm: str
    reason: str


@dataclass(frozen=True)
class MethodRanking:
    """The team-size methods for one schema, best first."""

    schema: str | None
    ranking: tuple[Ranked, ...]
    criteria: dict[str, Belief]


@dataclass(frozen=True)
class Recommendation:
    ranking: tuple[Ranked, ...]  # Best first: the shortlist, or all that can run.
    cluster: tuple[str, ...]  # The members of the mission's cluster.
    excluded: tuple[Excluded, ...]
    criteria: dict[str, Belief]
    binding: dict[str, str]  # The stated criteria that a plugin must meet to make the plan.
    eligible: tuple[str, ...]  # The shortlist among those that meet them.
    weights: dict[str, float]  # Of the utility terms. They sum to 1.
    unweighted: tuple[str, ...]  # Stated attributes that are not among the diagram's fourteen.
    cluster_path: tuple[dict[str, str], ...]  # What each cluster below the root has in common.
    team_size_methods: tuple[MethodRanking, ...]
    tree: Cluster = field(repr=False, metadata={"json": False})

    @property
    def shortlist(self) -> list[str]:
        return [entry.algorithm for entry in self.ranking if entry.shortlisted]


def recommend(
    mission: Mission | None = None,
    criteria: Mapping[str, object] | None = None,
    *,
    all: bool = False,
    cluster_only: bool = False,
    taxonomy_only: bool = False,
    options: Mapping[str, object] | None = None,
    db: str | None = None,
    plugins: Sequence[StrPath] = (),
) -> Recommendation:
    """Rank the algorithms that can run the mission by their expected utility.

    `criteria` override the mission's own, and those override what its data shows. `all` ranks
    past the shortlist. `cluster_only` looks only in the mission's cluster, as the paper does (or
    in the nearest one above it that can run the mission). `taxonomy_only` leaves out the measured
    term. `options` matter where they decide whether an algorithm declines a mission.
    """
    catalogue = open_catalogue(db, plugins)
    selector = catalogue.selector
    mission = Simplified(mission or Mission()).mission
    stated = parse_criteria(mission.criteria) | parse_criteria(criteria or {})
    demands = binding(stated, catalogue.domains)

    settings = resolve_options(catalogue.registry.plugins.values(), options) if options else {}
    routes = {
        algorithm.name: _route(algorithm, mission, settings.get(algorithm.name))
        for algorithm in (catalogue.algorithms if mission.tasks else ())
    }
    excluded = {name: way.reason for name, way in routes.items() if way.reason}
    runnable = set(selector.names).difference(excluded)
    shares = {}
    if mission.agents and mission.tasks and not taxonomy_only:
        shares = catalogue.predictor.predict(traits_of(mission), runnable)

    shown = mission_criteria(mission)
    question = selector.ask(stated, shown, shares)
    path = selector.path(question)
    if cluster_only:
        while len(path) > 1 and runnable.isdisjoint(selector.members(path[-1])):
            path.pop()
        runnable.intersection_update(selector.members(path[-1]))
    lacks = {name: falls_short(catalogue.registry.plugins[name], demands) for name in runnable}
    if all:
        utilities = selector.rank(question, runnable)
    else:
        utilities = selector.search(question, path, runnable)

    listed = eligible = shortlist(utilities)
    if demands:
        eligible = shortlist(selector.rank(question, {n for n in runnable if not lacks[n]}))
    ranking = tuple(
        replace(
            _ranked(catalogue.registry.plugins[name], selector, question, listed, routes, shares),
            falls_short=lacks[name],
        )
        for name in (utilities if all else listed)
    )
    return Recommendation(
        ranking=ranking,
        cluster=tuple(selector.members(path[-1])),
        excluded=tuple(Excluded(*item) for item in excluded.items()),
        criteria=_beliefs(selector, question, stated, shown),
        binding=demands,
        eligible=tuple(eligible),
        weights=question.weights,
        unweighted=tuple(
            a for a in stated if a not in {*PROMINENT_ATTRIBUTES, *TEAM_SIZE_ATTRIBUTES}
        ),
        cluster_path=tuple(selector.marks(concept) for concept in path[1:]),
        team_size_methods=_method_rankings(catalogue, mission, stated),
        tree=catalogue.tree,
    )


def rank_methods(
    catalogue: Catalogue, schema: Schema | None, criteria: Mapping[str, object] | None = None
) -> MethodRanking:
    """Rank the team-size methods, with cooperation taken from the schema unless it is stated."""
    selector = catalogue.method_selector
    stated, shown = parse_criteria(criteria or {}), schema_criteria(schema) if schema else {}
    question = selector.ask(stated, shown)
    utilities = selector.rank(question, selector.names)
    listed = shortlist(utilities)
    plugins = catalogue.registry.plugins
    return MethodRanking(
        schema.letters if schema else None,
        tuple(_ranked(plugins[name], selector, question, listed, {}, {}) for name in utilities),
        _beliefs(selector, question, stated, shown),
    )


def _method_rankings(
    catalogue: Catalogue, mission: Mission, stated: Criteria
) -> tuple[MethodRanking, ...]:
    schemas: list[Schema | None] = [t.construction.schema for t in mission.tasks if t.construction]
    if not schemas and stated.keys() & TEAM_SIZE_ATTRIBUTES.keys():
        schemas = [None]
    return tuple(rank_methods(catalogue, schema, stated) for schema in dict.fromkeys(schemas))


def _route(
    algorithm: Algorithm, mission: Mission, settings: Mapping[str, Any] | None
) -> Applicability:
    try:
        return applicability(algorithm, mission, settings)
    except Exception as error:  # `declines` is the plugin's code, and its fault is its own.
        return Applicability(
            reason=f"failed when shown the mission: {type(error).__name__}: {error}"
        )


def _ranked(
    plugin: Plugin,
    selector: Selector,
    question: Question,
    listed: Collection[str],
    routes: Mapping[str, Applicability],
    shares: Mapping[str, float],
) -> Ranked:
    return Ranked(
        algorithm=plugin.name,
        code=plugin.code,
        expected_utility=selector.utility(question, plugin.name),
        shortlisted=plugin.name in listed,
        route=routes[plugin.name].name if routes else None,
        predicted_share=shares.get(plugin.name),
        earned=selector.parts(question, plugin.name),
        attributes=plugin.attributes,
    )


def _beliefs(
    selector: Selector, question: Question, stated: Criteria, shown: Criteria
) -> dict[str, Belief]:
    return {
        attribute: Belief(
            "stated" if attribute in stated else "data" if attribute in shown else "inferred",
            dict(zip(values, question.beliefs[attribute], strict=True)),
        )
        for attribute, values in selector.diagram.domains.items()
    }
