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
from teamform.taxonomy.criteria import parse_criteria
from teamform.workflows.planning.evaluation import Evaluation, finalise, store
from teamform.workflows.planning.explain import valid_plan
from teamform.workflows.planning.lineup import Lineup, choose, open_context
from teamform.workflows.planning.preparation import Prepared, prepare
from teamform.workflows.planning.search import Context, Search
from teamform.workflows.selection.binding import certain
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
        main = replanner.first()
        advice = recommend(main.search.mission, all=True, options=options, db=db, plugins=plugins)
        lineup = choose(main.search, advice, algorithm, improve=improve)
        lineup = replace(lineup, optimizers=[o for o in lineup.optimizers if o.replans])
        if lineup.optimizers:  # Mending the old plan pays better than making more new ones.
            lineup = replace(lineup, algorithms=lineup.algorithms[:1])
        best = replanner.solve(main, lineup)
        result = finalise(best.search, best.prepared, advice, lineup)
        stopped = past.broken.union(best.interrupted)
        found = tuple(changes(old, result.plan, past.events.cancelled, stopped))
        # An algorithm's plan is judged on the mission that it was given, without the interruptions.
        runs = result.runs or tuple(map(main.prepared.restore_attempt, main.search.runs))
        replanned = Replanning(**vars(replace(result, runs=runs)), changes=found)
        asked = {
            "algorithm": algorithm,
            "improve": improve,
            "time_limit": time_limit,
            "options": options,
        }
        return replace(replanned, run_id=store(replanned, context, "replan", asked))


_Start = tuple[Plan, str | None]  # A plan to begin from, and what made it.


class _Variant(NamedTuple):
    """The search for the rest of the plan, given which running tasks are interrupted."""

    interrupted: Collection[str]
    prepared: Prepared
    search: Search

    @property
    def plan(self) -> Plan:
        """For the user's mission."""
        return self.prepared.restore(self.search.plan)

    def key(self) -> tuple[float, ...]:
        mission = self.prepared.original
        score = check(mission, self.plan).score
        return score.key(mission.objective) if score else ()


class _Replanner:
    def __init__(self, past: Past, old: Plan, context: Context) -> None:
        self.past, self.context = past, context
        self.sizes = {c.task: c.sizing for c in old.coalitions if c.sizing}
        rewires = (m for m in old.rewires if past.mission.timed and m.time >= past.now)
        self.future = Plan(past.future, (), tuple(rewires))
        stated = certain(parse_criteria(past.mission.criteria), context.catalogue.domains)
        self.preempts = stated.get("preemption") != "no"

    @property
    def stoppable(self) -> list[Coalition]:
        running = (c for c in self.past.running.values() if c.task not in self.past.broken)
        return [c for c in running if c.members and self._is_preemptible(c)]

    def _is_preemptible(self, coalition: Coalition) -> bool:
        return self.preempts and self.past.mission.task(coalition.task).preemptible

    def first(self) -> _Variant:
        """The variant that interrupts nothing, but for tasks whose members can no longer come."""
        while (main := self.variant(())).search.produced_by is None:
            mission = main.prepared.original
            faults = check(mission, Plan(tuple(mission.started.values()))).violations
            if not (lost := {fault.task for fault in faults if fault.task in self.past.running}):
                break
            self.past.broken = self.past.broken.union(filter(None, lost))
        return main

    def variant(self, interrupted: Collection[str], start: _Start | None = None) -> _Variant:
        """A search that begins from what can be kept of the old plan, and of another."""
        prepared = self._prepare(interrupted)
        mission, previous = prepared.mission, prepared.apply(self.future)
        if not mission.timed:
            [kept] = carried_over(mission, previous)
            mission = pinned(mission, [c for c in kept.coalitions if not self._is_preemptible(c)])
        search = Search(mission, self.context, previous, prepared.keeps_the_past)
        _offer(search, previous, PREVIOUS)
        if search.produced_by is None:
            _offer(search, prepared.apply(Plan()), PREVIOUS)
        if start is not None:
            _offer(search, prepared.apply(start[0]), start[1] or PREVIOUS)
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
            trial = self._tried(
                fewer, (best.plan, best.search.produced_by), lineup, stop.share(0.2)
            )
            best = trial if trial.key() >= best.key() else best
        best.search.improve(lineup.optimizers, stop, EFFORT)
        return best

    def _suggestion(self, main: _Variant, lineup: Lineup, stop: Stop) -> tuple[list[str], _Start]:
        """The running tasks that a search disturbs when it is free to, and that search's plan."""
        prepared = self._prepare([coalition.task for coalition in self.stoppable])
        now = self.past.now - prepared.shifted.zero
        applied = prepared.apply(Plan(tuple(self.stoppable))).coalitions
        stoppable = [c for c in applied if c.task in self.past.running]
        mission, running = reopened(prepared.mission, stoppable, now)
        ahead = prepared.apply(main.plan)
        others = (c for c in ahead.coalitions if c.task not in self.past.running)
        previous = replace(ahead, coalitions=(*running, *others))
        search = Search(mission, self.context, previous)
        _offer(search, previous, PREVIOUS)
        lineup.run(search, stop, running, 2 * TRIAL_EFFORT)
        return disturbed(running, search.plan, now), (
            prepared.restore(search.plan),
            search.produced_by,
        )

    def _tried(self, interrupted: list[str], start: _Start, lineup: Lineup, stop: Stop) -> _Variant:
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


def _offer(search: Search, plan: Plan, name: str) -> None:
    for carried in carried_over(search.mission, plan):
        search.consider(carried, name)
