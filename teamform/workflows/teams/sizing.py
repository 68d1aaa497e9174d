"""Finding how many robots each construction task of a mission needs."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from frozendict import frozendict

from teamform.core.contract import TeamSizeMethod
from teamform.core.model.construction import MAX_ROBOTS, Schema
from teamform.core.model.data import to_data
from teamform.core.model.mission import Construction, Mission, Task
from teamform.core.model.plan import NOTHING, Plan, Sizing, Unassigned
from teamform.core.rules import barred
from teamform.core.runtime.progress import Progress, silent
from teamform.core.runtime.stopping import Stop
from teamform.simulation.performance import EPISODES, SUCCESS, Performance
from teamform.simulation.recipe import SIZING_GENERATIONS, Recipe
from teamform.store.sizings import get_sizing, put_sizing
from teamform.workflows.selection.catalogue import Catalogue
from teamform.workflows.selection.recommend import rank_methods

logger = logging.getLogger(__name__)

_EVOLVING_SHARE = 0.8


@dataclass(frozen=True)
class SizeCurve:
    """One method's team at sizes 1, 2, ..., up to the first that is large enough."""

    method: str
    points: tuple[Performance, ...]

    @property
    def sizing(self) -> Sizing | None:
        enough = (point for point in self.points if point.success >= SUCCESS)
        return next((Sizing(point.size, self.method, point.success) for point in enough), None)


@dataclass(frozen=True)
class TaskSizing:
    """A task's size, or else the reason that it has none, and the curves of the methods tried."""

    task: str
    sizing: Sizing | None
    reason: str | None = None
    curves: tuple[SizeCurve, ...] = ()


@dataclass(frozen=True)
class SizedMission:
    mission: Mission = field(metadata={"json": False})
    """Its construction tasks have plain slots: too many to fill, where no size was found."""
    tasks: tuple[TaskSizing, ...] = ()

    def at_best(self, original: Mission) -> Mission | None:
        """If a size was not found: the mission in which the smallest conceivable team will do."""
        unsized = {task.task for task in self.tasks if task.sizing is None}
        tasks = list(self.mission.tasks)
        for t, task in enumerate(original.tasks):
            if task.id in unsized and task.construction:
                tasks[t] = _with_slots(
                    task, task.construction, max(task.construction.schema.joints)
                )
        return replace(self.mission, tasks=tuple(tasks)) if unsized else None

    def annotate(self, plan: Plan) -> Plan:
        """Make a plan for `mission` one for the original, with its sizes and their sources."""
        sizings = {task.task: task.sizing for task in self.tasks}
        reasons = {t.task: Unassigned(t.task, t.reason, "sizing") for t in self.tasks if t.reason}
        coalitions = (c._replace(sizing=sizings.get(c.task, c.sizing)) for c in plan.coalitions)
        unassigned = {entry.task: entry for entry in plan.unassigned} | reasons
        return replace(plan, coalitions=tuple(coalitions), unassigned=tuple(unassigned.values()))


def size_tasks(
    mission: Mission,
    catalogue: Catalogue,
    *,
    seed: int = 0,
    stop: Stop | None = None,
    progress: Progress = silent,
    generations: int = SIZING_GENERATIONS,
    options: Mapping[str, Mapping[str, object]] = NOTHING,
    criteria: Mapping[str, object] | None = None,
    known: Mapping[str, Sizing] = NOTHING,
) -> SizedMission:
    """Give each construction task the smallest team that finishes 90% of unseen episodes.

    Methods are tried in their ranked order, and their curves are stored. `options` are by method.
    Tasks in `known`, or in the mission's history, keep the size that they have.
    """
    if not any(task.construction for task in mission.tasks):
        return SizedMission(mission)
    stop = stop or Stop()
    known = {**known, **{c.task: c.sizing for c in mission.started.values() if c.sizing}}

    @cache
    def ranked(schema: Schema) -> list[str]:
        stated = mission.criteria if criteria is None else criteria
        return [entry.algorithm for entry in rank_methods(catalogue, schema, stated).ranking]

    @cache
    def curve(name: str, schema: Schema) -> SizeCurve:
        method = catalogue.registry.find(name, TeamSizeMethod)
        recipe = Recipe.of(method, schema, seed, options.get(name))
        return _stored_curve(catalogue, recipe, generations, stop, progress)

    tasks, sizings = list(mission.tasks), []
    for index, task in enumerate(mission.tasks):
        if (site := task.construction) is None:
            continue
        robots = _robots_for(mission, task, site)
        if task.id in known:
            sized = TaskSizing(task.id, known[task.id])
        else:
            curves = (curve(name, site.schema) for name in ranked(site.schema))
            sized = _first_that_fits(task, site, robots, curves)
        slots = sized.sizing.size if sized.sizing else robots + 1
        tasks[index] = _with_slots(task, site, slots)
        sizings.append(sized)
    return SizedMission(replace(mission, tasks=tuple(tasks)), tuple(sizings))


def _with_slots(task: Task, site: Construction, slots: int) -> Task:
    services = frozendict({**task.services, site.service: slots})
    return task._replace(services=services, construction=None)


def _robots_for(mission: Mission, task: Task, site: Construction) -> int:
    """The most slots of the service that the task could have filled."""
    kept_out = frozenset[str]().union(*barred(mission, task).values())
    able = sum(site.service in a.services and a.id not in kept_out for a in mission.agents)
    if mission.max_coalition_size is None:
        return able
    return min(able, max(0, mission.max_coalition_size - task.slots))


def _first_that_fits(
    task: Task, site: Construction, robots: int, curves: Iterable[SizeCurve]
) -> TaskSizing:
    tried: list[SizeCurve] = []
    for curve in curves:
        tried.append(curve)
        if curve.sizing and curve.sizing.size <= robots:
            return TaskSizing(task.id, curve.sizing, None, tuple(tried))
    reason = (
        f"no team of up to {robots} x {site.service} was found to finish {site.schema} "
        f"in {SUCCESS:.0%} of episodes: {'; '.join(map(_shortfall, tried))}"
    )
    return TaskSizing(task.id, None, reason, tuple(tried))


def _shortfall(curve: SizeCurve) -> str:
    if curve.sizing:
        return f"{curve.method} needs {curve.sizing.size}"
    if len(curve.points) < MAX_ROBOTS:
        return f"{curve.method} ran out of time"
    best = max(curve.points, key=lambda point: point.success)
    return f"{curve.method} finishes at best {best.success:.0%}, with {best.size}"


def _stored_curve(
    catalogue: Catalogue, recipe: Recipe, generations: int, stop: Stop, progress: Progress
) -> SizeCurve:
    question = {"size_curve": recipe.to_data(), "generations": generations, "episodes": EPISODES}
    # A plugin that is loaded from a file may be edited without a new version.
    keep = any(recipe.method.name in s.plugins for s in catalogue.registry.sources if s.installed)
    if keep and (stored := get_sizing(catalogue.database, question)):
        return SizeCurve(recipe.method.name, tuple(map(Performance.from_data, stored)))
    curve, whole = _measure_curve(recipe, generations, stop, progress)
    if keep and whole:
        put_sizing(catalogue.database, question, to_data(curve.points))
    return curve


def _measure_curve(
    recipe: Recipe, generations: int, stop: Stop, progress: Progress
) -> tuple[SizeCurve, bool]:
    """The curve, and whether it is whole: a time limit may cut evolution or the curve short."""
    from teamform.simulation.evolution import Evolution
    from teamform.simulation.validation import Validator
    from teamform.workflows.teams.evolve import run_evolution

    curve = SizeCurve(recipe.method.name, ())
    if stop():
        return curve, False
    logger.info("Evolving a team for %s with %s, to find its size.", recipe.schema, curve.method)
    evolution = Evolution(recipe)
    run_evolution(evolution, generations, stop.share(_EVOLVING_SHARE), progress)
    if not evolution.generation:
        return curve, False
    validator = Validator(evolution.best_team(), seed=recipe.seed)
    while not curve.sizing and (size := len(curve.points) + 1) <= MAX_ROBOTS:
        if stop():
            return curve, False
        progress(f"Playing a team of {size}")
        curve = replace(curve, points=(*curve.points, validator.trained(size)))
    return curve, evolution.generation == generations
