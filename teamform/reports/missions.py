"""The bundled examples and generated families, for the terminal."""

from collections.abc import Sequence

from rich.console import RenderableType

from teamform.reports.terminal import table
from teamform.workflows.missions import Choice


def render_choices(choices: Sequence[Choice]) -> RenderableType:
    rows = table("Name", "What it is")
    for choice in choices:
        rows.add_row(choice.name, choice.summary)
    return rows
