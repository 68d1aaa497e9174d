"""A new plan after things have changed, as close to the old one as the objective allows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from teamform.core.checker import check
from teamform.core.documents import load_document
from teamform.core.mission import Mission
from teamform.core.plan import Coalition, Plan
from teamform.core.progress import Progress, silent
from teamform.core.replanning.carrying import carried_over
from teamform.core.replanning.changes import Change, changes
from teamform.core.replanning.events import parse_events
from teamform.core.replanning.past import Past
from teamform.core.replanning.preemption import disturbed, pinned, reopened
from teamform.core.stopping import Stop
from teamform.files import StrPath
from teamform.workflows.choice import Choice, choose, open_means
from teamform.workflows.evaluation import Evaluation, conclude, store
from teamform.workflows.explain import valid_plan
from teamform.workflows.preparation import Prepared, prepare
from teamform.workflows.recommend import recommend
from teamform.workflows.solving import Means, Search

PREVIOUS = "the previous plan"
# Of an optimizer's default effort: for the first search and the last, and for each trial between.
EFFORT, TRIAL_EFFORT = 0.3, 0.04
MAX_REPRIEVES = 4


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
    means = open_means(mission, db, plugins, algorithm, options, seed, time_limit, progress)
    with means.stop.on_ctrl_c():
        replanner = _Replanner(past, old, means)
        main = replanner.variant(())
        advice = recommend(main.search.mission, all=True, options=options, db=db, plugins=plugins)
        choice = choose(main.search, advice, algorithm, improve=improve)
        choice = replace(choice, optimizers=[o for o in choice.optimizers if o.replans])
        if choice.optimizers:  # Mending the old plan pays better than making more new ones.
            choice = replace(choice, algorithms=choice.algorithms[:1])
        best = replanner.solve(main, choice)
        result = conclude(best.search, best.prepared, advice)
        stopped = past.broken.union(best.interrupted)
        found = tuple(changes(old, result.plan, past.events.cancelled, stopped))
        replanned = Replanning(**vars(result), changes=found)
        asked = {
            "algorithm": algorithm,
            "improve": improve,
            "time_limit": time_limit,
            "options": options,
        }
        return replace(replanned, run_id=store(replanned, means, "replan", asked))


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
    def __init__(self, past: Past, old: Plan, means: Means) -> None:
        self.past, self.means = past, means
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

    def solve(self, main: _Variant, choice: Choice) -> _Variant:
        stop = self.means.stop
        running = () if main.search.mission.timed else main.search.plan.coalitions
        if not self.stoppable:
            choice.run(main.search, stop, running, 2 * EFFORT)
            return main
        choice.run(main.search, stop.share(0.4), running, EFFORT)
        if stop():
            return main
        # An algorithm alone is asked each time. Otherwise the optimizers adapt the plan at hand.
        choice = Choice([], [], choice.optimizers) if choice.optimizers else choice
        best, (suggested, start) = main, self._suggestion(main, choice, stop.share(0.2))
        if suggested:
            trial = self._tried(suggested, start, choice, stop.share(0.2))
            best = trial if trial.key() > main.key() else main
        for task in list(best.interrupted)[:MAX_REPRIEVES]:
            fewer = [other for other in best.interrupted if other != task]
            trial = self._tried(fewer, best.search, choice, stop.share(0.2))
            best = trial if trial.key() >= best.key() else best
        best.search.improve(choice.optimizers, stop, EFFORT)
        best.search.runs = best.search.runs or main.search.runs
        return best

    def _suggestion(self, main: _Variant, choice: Choice, stop: Stop) -> tuple[list[str], Search]:
        """The running tasks that a search disturbs when it is free to, and that search."""
        everything = self._prepare([coalition.task for coalition in self.stoppable]).mission
        mission, running = reopened(everything, self.stoppable, self.past.now)
        search = self._search(mission, (*running, *main.search.plan.coalitions))
        choice.run(search, stop, running, 2 * TRIAL_EFFORT)
        return disturbed(running, search.plan, self.past.now), search

    def _tried(self, interrupted: list[str], start: Search, choice: Choice, stop: Stop) -> _Variant:
        variant = self.variant(interrupted, start)
        choice.run(variant.search, stop, effort=TRIAL_EFFORT)
        return variant

    def _prepare(self, interrupted: Collection[str]) -> Prepared:
        means = self.means
        prepared = prepare(
            self.past.updated(interrupted),
            means.catalogue,
            seed=means.seed,
            stop=means.stop.share(0.5),
            progress=means.progress,
            settings=means.settings,
            known=self.sizes,
        )
        self.sizes |= {task.task: task.sizing for task in prepared.sized.tasks if task.sizing}
        return prepared

    def _search(self, mission: Mission, previous: Sequence[Coalition]) -> Search:
        ahead = Plan(tuple(c for c in previous if c.task in mission.task_index))
        search = Search(mission, self.means, previous=ahead)
        self._offer(search, previous, PREVIOUS)
        return search

    def _offer(self, search: Search, coalitions: Sequence[Coalition], name: str) -> None:
        for plan, score in carried_over(search.mission, coalitions, self.rewires):
            search.consider(plan, score, name)
