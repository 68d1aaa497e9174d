"""A plan for the terminal: the answer first, and no more than fits a screen."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from teamform.core.dispatch.attempt import Attempt
from teamform.core.model.features import Feature
from teamform.core.model.objective import Term
from teamform.core.model.plan import Coalition
from teamform.core.wording import counted, listed, number
from teamform.reports.teams import render_sizing
from teamform.reports.terminal import printable, table
from teamform.workflows.planning.evaluation import Evaluation

COLOURS = {"optimal": "green", "feasible": "cyan", "incomplete": "red"}
MOST_COALITIONS, MOST_UNASSIGNED, MOST_CHANGES, MOST_MEMBERS, MOST_LOADS = 12, 5, 8, 5, 10


def render_evaluation(result: Evaluation, *, full: bool = False) -> RenderableType:
    """With `full`, no table is cut short."""
    return Group(*_sections(result, full))


def _sections(result: Evaluation, full: bool) -> Iterator[RenderableType]:
    yield _headline(result)
    yield f"Checked. {result.verdict}"
    yield from _loads(result, full)
    if result.missing:
        yield Text(f"Required but not done: {listed(result.missing)}", style="red")
    if result.interrupted:
        yield "Stopped by Ctrl-C: this is the best checked plan so far."
    now = result.mission.history.now if result.mission.history else 0.0
    ahead = sorted(
        (c for c in result.plan.coalitions if not now or c.span()[1] > now), key=Coalition.span
    )
    if (changes := getattr(result, "changes", None)) is not None:
        rows = [(change.task, change.description) for change in changes]
        yield from _table(["Changed", "How"], rows, None if full else MOST_CHANGES)
        if not rows:
            yield from ("", "Nothing in the plan changes.")
    yield from _coalitions(result, ahead, full, MOST_COALITIONS // (2 if changes else 1))
    left_out = sorted(result.plan.unassigned, key=lambda entry: _loss(result, entry.task))
    rows = [(entry.task, printable(entry.reason)) for entry in left_out]
    yield from _table(["Left out", "Why"], rows, None if full else MOST_UNASSIGNED)
    for sizing in result.sizings:
        yield from ("", render_sizing(sizing))
    yield ""
    yield from _origin(result)


def _headline(result: Evaluation) -> Text:
    score, total = result.score, counted(len(result.mission.tasks), "task")
    measures = [f"{score.tasks:,} of {total} done"]
    measures += [
        f"{term.replace('_', ' ')} {number(getattr(score, term))}" for term in shown_terms(result)
    ]
    status = (result.status, f"bold {COLOURS[result.status]}")
    return Text.assemble((result.mission.name, "bold"), ": ", status, f", {', '.join(measures)}")


def shown_terms(result: Evaluation) -> list[Term]:
    """Beside the count of tasks: the objective's, and those that any operator asks for."""
    terms = result.objective.terms
    if result.score.cost:
        terms.append(Term.COST)
    if result.mission.timed:
        terms.append(Term.MAKESPAN)
    if Feature.TRAVEL in result.mission.features:
        terms.append(Term.DISTANCE)
    return [term for term in dict.fromkeys(terms) if term is not Term.TASKS]


def _loads(result: Evaluation, full: bool) -> Iterator[str]:
    """How long each agent travels and works, the busiest first."""
    working = {name: route for name, route in result.routes.items() if route.stops or route.busy}
    names = sorted(working, key=lambda name: -working[name].busy)
    loads = [f"{name} {number(round(working[name].busy, 1))}" for name in names]
    if len(loads) > MOST_LOADS and not full:
        loads[MOST_LOADS - 2 : -1] = [f"{len(loads) - MOST_LOADS + 1:,} more"]
    idle = [
        name for name in result.routes if name not in working and name not in result.mission.failed
    ]
    if loads:
        rest = f". Idle: {listed(idle, len(idle) if full else 4)}" if idle else ""
        yield f"Busy time: {', '.join(loads)}{rest}."


def _loss(result: Evaluation, name: str) -> tuple[bool, float]:
    task = result.mission.task(name)
    return not task.required, -task.utility


def _coalitions(
    result: Evaluation, coalitions: Sequence[Coalition], full: bool, most: int
) -> Iterator[RenderableType]:
    timed = result.mission.timed
    shown = coalitions if full else coalitions[:most]
    rows = [(c.task, *(map(number, c.span()) if timed else ()), _members(c, full)) for c in shown]
    headings = ["Task", *([">Start", ">End"] if timed else []), "Members"]
    yield from _table(headings, rows, None, hidden=len(coalitions) - len(shown))


def _members(coalition: Coalition, full: bool) -> str:
    members = coalition.members if full else coalition.members[:MOST_MEMBERS]
    names = []
    for member in members:
        parts = [member.service] if member.service else []
        parts += [f"{number(amount)} {name}" for name, amount in member.resources.items()]
        names.append(f"{member.agent} ({', '.join(parts)})" if parts else member.agent)
    if more := len(coalition.members) - len(members):
        names.append(f"and {more:,} more")
    sized = f"; sized by {coalition.sizing.method}" if coalition.sizing else ""
    return (", ".join(names) or "none needed") + sized


def _table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], most: int | None, hidden: int = 0
) -> Iterator[RenderableType]:
    if not rows:
        return
    result: Table = table(*headings)
    for row in rows[:most]:
        result.add_row(*row)
    yield from ("", result)
    if hidden := hidden + len(rows) - len(rows[:most]):
        yield Text(f" and {hidden:,} more (--full shows all)", style="dim")


def _origin(result: Evaluation) -> Iterator[str]:
    """Why these algorithms, what they earned, and what the optimizers added."""
    utilities = {e.algorithm: e.expected_utility for e in result.recommendation.ranking}
    runs = [
        f"{run.algorithm} ({_fit(run, utilities)}): {_earned(run, result)}" for run in result.runs
    ]
    if runs:
        yield f"Algorithms: {'; '.join(runs)}"
    elif result.recommendation.excluded and not result.ranking:
        yield "No algorithm can run this mission, so an optimizer planned it."
    elif result.improvements:
        yield "No algorithm was run, as an optimizer plans so many tasks sooner and better."
    if result.improvements:
        steps = (f"{run.algorithm}: {_earned(run, result)}" for run in result.improvements)
        yield f"Optimizers: {'; then '.join(steps)}"
    for run in result.runs:
        if run.algorithm == result.produced_by:
            yield from (f"Note: {printable(str(note))}" for note in run.notes[:3])
    stored = f", stored as run {result.run_id}" if result.run_id else ""
    if result.produced_by:
        yield f"Plan from {result.produced_by}{stored}. {_reason(result)}"


def _fit(run: Attempt, utilities: dict[str, float]) -> str:
    way = {"native": "native", "dispatcher": "dispatched"}.get(run.route or "")
    fit = f"fit {utilities[run.algorithm]:.2f}" if run.algorithm in utilities else None
    return ", ".join(filter(None, [fit, way]))


def _earned(run: Attempt, result: Evaluation) -> str:
    if run.score is None:
        return run.status
    objective = result.objective
    value = f"{objective.measure.name} {number(run.score.value(objective))}"
    fewer = objective.depth and run.score.tasks != result.score.tasks
    return f"{value} with {counted(run.score.tasks, 'task')}" if fewer else value


def _reason(result: Evaluation) -> str:
    """What the first choice offers that the mission is known to need."""
    if not result.ranking:
        return ""
    first = result.ranking[0]
    matches = [
        f"{name}={value}"
        for name, belief in result.recommendation.criteria.items()
        if belief.source != "inferred"
        and (value := first.attributes.get(name)) not in ("no", "none", None)
        and belief.probabilities.get(str(value), 0) > 0.5
    ]
    because = f", matching {listed(matches)}" if matches else ""
    return f"{first.algorithm} ranked first{because}; `teamform recommend` says more."
