"""Which plugins a command runs on a mission, and running them in turn."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from teamform.core.contract import Algorithm, Optimizer
from teamform.core.loader import Registry
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition
from teamform.core.runtime.options import resolve_options
from teamform.core.runtime.progress import Progress
from teamform.core.runtime.stopping import Stop, check_time_limit
from teamform.core.wording import listed
from teamform.errors import CriteriaError, InputError, TeamformError
from teamform.files import StrPath
from teamform.workflows.planning.search import Context, Search
from teamform.workflows.selection.binding import falls_short
from teamform.workflows.selection.catalogue import open_catalogue
from teamform.workflows.selection.recommend import Recommendation

logger = logging.getLogger(__name__)

# Of a time limit, when optimizers follow. Most algorithms need far less.
ALGORITHMS_SHARE = 0.1
# When optimizers follow, the algorithms that run times the agents and tasks stay within this.
ALGORITHMS_SIZE = 6_000
# And none runs on more timed tasks than this: it would take longer than the optimizers, for less.
MAX_TIMED_TASKS = 1_000


def open_context(
    mission: Mission,
    db: str | None,
    plugins: Sequence[StrPath],
    algorithm: str | None,
    options: Mapping[str, object] | None,
    seed: int,
    time_limit: float | None,
    progress: Progress,
) -> Context:
    """Open the catalogue, validate what the user asked for, and start the clock."""
    catalogue = open_catalogue(db, plugins)
    registry = catalogue.registry
    if seed < 0:
        raise InputError(f"the seed must not be negative, and is {seed}")
    check_time_limit(time_limit)
    if algorithm is not None:
        resolve_options([registry.find(algorithm, Algorithm)], options)
    settings = resolve_options(list(registry.plugins.values()), options)
    _ = catalogue.selector, catalogue.tree  # A first use compiles these, which is not solving.
    stop = Stop(time_limit and max(time_limit / 2, time_limit - _time_to_finalise(mission)))
    return Context(catalogue, plugins, settings, seed, stop, progress)


def _time_to_finalise(mission: Mission) -> float:
    """Roughly what explaining, checking and storing a large mission's plan add to a time limit."""
    return max(0.0, 3e-5 * len(mission.agents) + 1e-4 * len(mission.tasks) - 0.2)


@dataclass(frozen=True)
class Lineup:
    algorithms: Sequence[Algorithm]
    reserves: Sequence[Algorithm]  # Tried in turn only while no plan has passed the checker.
    optimizers: Sequence[Optimizer]

    def run(
        self, search: Search, stop: Stop, running: tuple[Coalition, ...] = (), effort: float = 1.0
    ) -> None:
        first = stop.share(ALGORITHMS_SHARE) if self.optimizers else stop
        search.run(self.algorithms, first, running)
        for reserve in self.reserves:
            if search.produced_by is None and not stop():
                search.run([reserve], stop.share(0.5), running)
        search.improve(self.optimizers, stop, effort)


def choose(
    search: Search, recommendation: Recommendation, algorithm: str | None, *, improve: bool
) -> Lineup:
    """The named algorithm alone, or else the shortlist and the optimizers. Criteria may bind."""
    registry, mission = search.context.catalogue.registry, search.mission
    excluded = {entry.algorithm: entry.reason for entry in recommendation.excluded}
    if algorithm is None:
        lineup = _shortlisted(mission, registry, recommendation, improve=improve)
    else:
        named = registry.find(algorithm, Algorithm)
        if named.name in excluded:
            raise InputError(f"{named.name} cannot run this mission: {excluded[named.name]}")
        if lacks := falls_short(named, recommendation.binding):
            needs = _demands(recommendation, lacks)
            raise CriteriaError(f"the mission's criteria demand {needs}, which {named.name} lacks")
        lineup = Lineup([named], [], [])
    chosen = {plugin.name for plugin in (*lineup.algorithms, *lineup.optimizers)}
    for name in sorted(mission.extras - chosen):
        why = excluded.get(name, "it is not run" if name in registry.plugins else "no such plugin")
        logger.warning("the plan takes no account of the extra data for %s: %s", name, why)
    return lineup


def _shortlisted(
    mission: Mission, registry: Registry, recommendation: Recommendation, *, improve: bool
) -> Lineup:
    ranking = [entry for entry in recommendation.ranking if not entry.falls_short]
    ranked = [registry.find(entry.algorithm, Algorithm) for entry in ranking]
    optimizers = [
        optimizer
        for optimizer in registry.of_kind(Optimizer)
        if improve
        and mission.features <= optimizer.features
        and not falls_short(optimizer, recommendation.binding)
    ]
    if not ranked and not optimizers:
        raise _nothing_can_run(recommendation, improve=improve)
    # Only a plugin's own plans keep the rules in its `extra` data.
    if readers := [plugin for plugin in ranked if plugin.name in mission.extras]:
        return Lineup(readers, [], [])
    if optimizers and mission.timed and len(mission.tasks) > MAX_TIMED_TASKS:
        return Lineup([], [], optimizers)
    count, size = len(recommendation.eligible), len(mission.agents) + len(mission.tasks)
    if optimizers and size * count > ALGORITHMS_SIZE:
        count = max(1, ALGORITHMS_SIZE // size)
    return Lineup(ranked[:count], ranked[count:], optimizers)


def _nothing_can_run(recommendation: Recommendation, *, improve: bool) -> TeamformError:
    reasons = listed(list(dict.fromkeys(entry.reason for entry in recommendation.excluded)))
    if not recommendation.binding:
        who = "no plugin can" if improve else "only an optimizer can"
        return InputError(f"{who} plan this mission; each algorithm {reasons}")
    nearest = "only an optimizer, which is centralized, can run it"
    if recommendation.ranking:
        entry = min(recommendation.ranking, key=lambda entry: len(entry.falls_short))
        has = listed([f"{name}: {entry.attributes[name]}" for name in entry.falls_short])
        nearest = f"the nearest is {entry.algorithm}, which has {has}"
    demands = _demands(recommendation, recommendation.binding)
    return CriteriaError(
        f"nothing that can run this mission has {demands}; {nearest}. "
        "A criterion with a probability below 1 is only a preference"
    )


def _demands(recommendation: Recommendation, attributes: Iterable[str]) -> str:
    return listed([f"{name}: {recommendation.binding[name]}" for name in attributes])
