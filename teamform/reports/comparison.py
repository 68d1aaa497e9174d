"""A comparison, for the terminal."""

from rich.console import Group, RenderableType

from teamform.core.model.objective import Term
from teamform.reports.terminal import number, printable, table
from teamform.workflows.experiments.compare import Comparison


def render_comparison(comparison: Comparison) -> RenderableType:
    runs, objective, required = comparison.runs, comparison.objective, comparison.required
    title = f"{comparison.mission}, by {objective}"
    measures = list(
        dict.fromkeys([*objective.measure.weights, *objective.terms, Term.TASKS, Term.UTILITY])
    )
    headings = [f">{name.capitalize()}" for name in measures]
    if required:
        headings.append(">Required")
    plans = table("Algorithm", *headings, ">Seconds", ">Messages", "Route", title=title)
    others = table("Algorithm", "Status", "Reason", title="Without a plan")
    for run in runs:
        if run.score is None:
            others.add_row(run.algorithm, run.status, printable(run.reason or ""))
            continue
        values = [number(run.score.value(name)) for name in measures]
        if required:
            values.append(f"{run.score.required} of {required}")
        plans.add_row(run.algorithm, *values, f"{run.seconds:.3f}", f"{run.messages:,}", run.route)
    parts: list[RenderableType] = [plans if plans.rows else "No algorithm gave a plan.", ""]
    if notes := [printable(f"{run.algorithm}: {note}") for run in runs for note in run.notes]:
        parts += [*notes, ""]
    if others.rows:
        parts += [others, ""]
    if comparison.run_id is not None:
        parts.append(f"Stored as run {comparison.run_id}.")
    return Group(*parts)
