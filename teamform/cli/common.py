"""The options and the output that all commands share. Every command imports this: keep it light."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from teamform.core.runtime.progress import Progress, silent
from teamform.errors import InputError

if TYPE_CHECKING:
    from rich.console import RenderableType

Result = TypeVar("Result")

MissionFile = Annotated[Path, typer.Argument(metavar="MISSION", help="A mission, in YAML or JSON.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[
    int, typer.Option(min=0, max=2**63 - 1, help="The same seed gives the same result.")
]
Database = Annotated[
    str | None,
    typer.Option("--db", metavar="URL", help="A SQLAlchemy URL, in place of the default."),
]
PluginFiles = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Load a plugin for this command only."),
]
Options = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="[PLUGIN.]NAME=VALUE", help="Set a plugin's option."),
]
TimeLimit = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="The time for all solving together.")
]


def group(help: str) -> typer.Typer:
    """A group of commands, with plain help: rich's takes longer than most commands do."""
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def pairs(assignments: list[str] | None) -> dict[str, str]:
    """NAME=VALUE arguments as a mapping."""
    result: dict[str, str] = {}
    for assignment in assignments or ():
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"{assignment!r} is not NAME=VALUE")
        if result.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice")
    return result


def show(result: Result, as_json: bool, render: Callable[[Result], "RenderableType"]) -> None:
    """Print a result on stdout, for a program or for a person."""
    if as_json:
        from teamform.core.model.data import to_json

        sys.stdout.write(to_json(result, indent=2 if sys.stdout.isatty() else None) + "\n")
    else:
        from teamform.reports.terminal import console

        console().print(render(result))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show long work's progress on stderr, if a person is watching."""
    if not sys.stderr.isatty():
        yield silent
        return
    from teamform.reports.progress import live_progress

    with live_progress() as progress:
        yield progress
