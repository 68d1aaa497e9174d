"""The look that all terminal output shares. Plain strings are never read as markup."""

import re
import sys

from rich import box
from rich.console import Console
from rich.table import Table

from teamform.core.wording import number

__all__ = ["console", "number", "printable", "table"]

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else 120
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def table(*columns: str, title: str | None = None) -> Table:
    """An empty table. A column whose heading starts with ">" is aligned to the right."""
    result = Table(
        title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD, show_edge=False
    )
    for column in columns:
        justify = "right" if column.startswith(">") else "left"
        result.add_column(column.lstrip(">"), justify=justify, overflow="fold")  # type: ignore[arg-type]
    return result


def printable(text: str) -> str:
    """Text from outside a mission, such as an exception's, without terminal control codes."""
    return _CONTROL.sub("\ufffd", text)
