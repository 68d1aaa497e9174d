"""Evolved teams, their validation and their size curves, for the terminal."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.table import Table

from teamform.reports.terminal import printable, table
from teamform.simulation.performance import SUCCESS, Performance

if TYPE_CHECKING:
    from teamform.workflows.teams.evolve import Evolved, Validation
    from teamform.workflows.teams.sizing import TaskSizing

_FIGURES = (">Robots", ">Blocks joined", ">95% interval", ">Finished", ">95% interval")


def render_evolved(result: "Evolved") -> RenderableType:
    return printable(
        f"{result.method} evolved a team of {result.team_size} for {result.schema} in "
        f"{result.generations} generations.\nOn unseen episodes it joins {result.blocks_mean:.2f} "
        f"of {len(result.schema)} blocks, and finishes {result.success:.1%} of the time."
        + (f"\nWrote {result.out}." if result.out else "")
    )


def render_validation(result: "Validation") -> RenderableType:
    title = f"{result.method} on {result.schema}, over {result.episodes} unseen episodes"
    teams = table("Team", *_FIGURES, title=title)
    teams.add_row("evolved", *_cells(result.evolved))
    teams.add_row("untrained", *_cells(result.untrained))
    if result.sufficient_size:
        verdict = f"The smallest team that finishes {SUCCESS:.0%} has {result.sufficient_size}."
    else:
        verdict = f"No team of up to {len(result.size_curve)} finishes {SUCCESS:.0%}."
    return Group(teams, "", _curve(result.size_curve, "Size curve"), "", verdict)


def render_sizing(task: "TaskSizing") -> RenderableType:
    """A construction task's size, or the curves that show why it has none."""
    if sizing := task.sizing:
        return (
            f"{task.task} takes {sizing.size} robots: a {sizing.method} team of that size "
            f"finishes {sizing.success:.1%} of unseen episodes."
        )
    curves = (curve for curve in task.curves if curve.points)
    return Group(*(_curve(c.points, f"{task.task}: size curve of {c.method}") for c in curves))


def _curve(points: Iterable[Performance], title: str) -> Table:
    curve = table(*_FIGURES, title=title)
    for point in points:
        curve.add_row(*_cells(point))
    return curve


def _cells(point: Performance) -> list[str]:
    return [
        str(point.size),
        f"{point.blocks_mean:.2f}",
        "{:.2f} to {:.2f}".format(*point.blocks_interval),
        f"{point.success:.1%}",
        "{:.1%} to {:.1%}".format(*point.success_interval),
    ]
