"""A new plan after things have changed, as close to the old one as the objective allows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from teamform.core.checker import check
from teamform.core.formats.documents import load_document
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Plan
from teamform.core.replanning.carrying import carried_over
from teamform.core.replanning.changes import Change, changes
from teamform.core.replanning.events import parse_events
from teamform.core.replanning.past import Past
from teamform.core.replanning.preemption import disturbed, pinned, reopened
from teamform.core.runtime.progress import Progress, silent
from teamform.core.runtime.stopping import Stop
from teamform.files import StrPath
from teamform.workflows.planning.evaluation import Evaluation, finalise, store
from teamform.workflows.planning.explain import valid_plan
from teamform.workflows.planning.lineup import Lineup, choose, open_context
from teamform.workflows.planning.preparation import Prepared, prepare
from teamform.workflows.planning.search import Context, Search
from teamform.workflows.selection.recommend import recommend

PREVIOUS = "the previous plan"
# Of an optimizer's default effort: for the first search and the last, and for each trial between.
EFFORT, TRIAL_EFFORT = 0.3, 0.04
MAX_TRIALS = 4


@dataclass(frozen=True, kw_only=True)
class Replanning(Evaluation):
    mission: Mission = field()  # Updated, with its history: `check` and the next `replan` take it.
    changes: tuple[Change, ...] = field(repr=False)


def replan(
    mission: Mission,
    plan: Plan,
    events: Mapping[str, Any] | StrPath,
    *,
    algorithm: str | None = None,
    improve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    options: Mapping[str, object] | None = None,
    db: str | None = None,
    plugins: Sequence[StrPath] = (),
    progress: Progress = silent,
) -> Replanning:
    """Plan again after the events, given as data or as a file. The rest is as for `evaluate`.

    The past stays fixed, and a running task is interrupted only where that gives a better plan.
    """
    old = valid_plan(mission, plan)

    def settle(data: Any) -> Past:
        return Past(old, parse_events(data, mission, old))

    past = settle(dict(events)) if isinstance(events, Mapping) else load_document(events, settle)
    context = open_context(mission, db, plugins, algorithm, options, seed, time_limit, progress)
    with context.stop.on_ctrl_c():
        replanner = _Replanner(past, old, context)
        main = replanner.variant(())
        advice = recommend(main.search.mission, all=True, options=options, db=db, plugins=plugins)
        lineup = choose(main.search, advice, algorithm, improve=improve)
        lineup = replace(lineup, optimizers=[o for o in lineup.optimizers if o.replans])
        if lineup.optimizers:  # Mending the old plan pays better than making more new ones.
            lineup = replace(lineup, algorithms=lineup.algorithms[:1])
        best = replanner.solve(main, lineup)
        result = finalise(best.search, best.prepared, advice)
        stopped = past.broken.union(best.interrupted)
        found = tuple(changes(old, result.plan, past.events.cancelled, stopped))
        replanned = Replanning(**vars(result), changes=found)
        asked = {
            "algorithm": algorithm,
            "improve": improve,
            "time_limit": time_limit,
            "options": options,
        }
        return replace(replanned, run_id=store(replanned, context, "replan", asked))


class _Variant(NamedTuple):
    """The search for the rest of the plan, given which running tasks are interrupted."""

    interrupted: Collection[str]
    prepared: Prepared
    search: Search

    def key(self) -> tuple[float, ...]:
        mission = self.prepared.original
        score = check(mission, self.prepared.restore(self.search.plan)).score
        return score.key(mission.objective) if score else ()


class _Replanner:
    def __init__(self, past: Past, old: Plan, context: Context) -> None:
        self.past, self.context = past, context
        self.sizes = {c.task: c.sizing for c in old.coalitions if c.sizing}
        self.rewires = [m for m in old.rewires if past.mission.timed and m.time >= past.now]
        self.stoppable = [
            coalition
            for task, coalition in past.running.items()
            if task not in past.broken and coalition.members and past.mission.task(task).preemptible
        ]

    def variant(self, interrupted: Collection[str], start: Search | None = None) -> _Variant:
        """A search that begins from what can be kept of another's plan, or else of the old one."""
        prepared = self._prepare(interrupted)
        mission = prepared.mission
        if not mission.timed:
            [(kept, _)] = carried_over(mission, self.past.future)
            fixed = [c for c in kept.coalitions if not mission.task(c.task).preemptible]
            mission = pinned(mission, fixed)
        search = self._search(mission, self.past.future)
        if start is not None:
            self._offer(search, start.plan.coalitions, start.produced_by or PREVIOUS)
        return _Variant(interrupted, prepared, search)

    def solve(self, main: _Variant, lineup: Lineup) -> _Variant:
        stop = self.context.stop
        running = () if main.search.mission.timed else main.search.plan.coalitions
        if not self.stoppable:
            lineup.run(main.search, stop, running, 2 * EFFORT)
            return main
        lineup.run(main.search, stop.share(0.4), running, EFFORT)
        if stop():
            return main
        # An algorithm alone is asked each time. Otherwise the optimizers adapt the plan at hand.
        lineup = Lineup([], [], lineup.optimizers) if lineup.optimizers else lineup
        best, (suggested, start) = main, self._suggestion(main, lineup, stop.share(0.2))
        if suggested:
            trial = self._tried(suggested, start, lineup, stop.share(0.2))
            best = trial if trial.key() > main.key() else main
        for task in list(best.interrupted)[:MAX_TRIALS]:
            fewer = [other for other in best.interrupted if other != task]
            trial = self._tried(fewer, best.search, lineup, stop.share(0.2))
            best = trial if trial.key() >= best.key() else best
        best.search.improve(lineup.optimizers, stop, EFFORT)
        best.search.runs = best.search.runs or main.search.runs
        return best

    def _suggestion(self, main: _Variant, lineup: Lineup, stop: Stop) -> tuple[list[str], Search]:
        """The running tasks that a search disturbs when it is free to, and that search."""
        everything = self._prepare([coalition.task for coalition in self.stoppable]).mission
        mission, running = reopened(everything, self.stoppable, self.past.now)
        search = self._search(mission, (*running, *main.search.plan.coalitions))
        lineup.run(search, stop, running, 2 * TRIAL_EFFORT)
        return disturbed(running, search.plan, self.past.now), search

    def _tried(self, interrupted: list[str], start: Search, lineup: Lineup, stop: Stop) -> _Variant:
        variant = self.variant(interrupted, start)
        lineup.run(variant.search, stop, effort=TRIAL_EFFORT)
        return variant

    def _prepare(self, interrupted: Collection[str]) -> Prepared:
        context = self.context
        prepared = prepare(
            self.past.updated(interrupted),
            context.catalogue,
            seed=context.seed,
            stop=context.stop.share(0.5),
            progress=context.progress,
            settings=context.settings,
            known=self.sizes,
        )
        self.sizes |= {task.task: task.sizing for task in prepared.sized.tasks if task.sizing}
        return prepared

    def _search(self, mission: Mission, previous: Sequence[Coalition]) -> Search:
        ahead = Plan(tuple(c for c in previous if c.task in mission.task_index))
        search = Search(mission, self.context, previous=ahead)
        self._offer(search, previous, PREVIOUS)
        return search

    def _offer(self, search: Search, coalitions: Sequence[Coalition], name: str) -> None:
        for plan, score in carried_over(search.mission, coalitions, self.rewires):
            search.consider(plan, score, name)
