"""The `teamform` command."""

import atexit
import gc
import logging
import os
import sys
from typing import Annotated

import typer

from teamform.cli import algorithms, missions, plugins, runs, teams
from teamform.cli.benchmark import benchmark
from teamform.cli.common import group
from teamform.cli.compare import compare
from teamform.cli.planning import check, evaluate, replan
from teamform.cli.recommend import recommend
from teamform.cli.warmup import warmup
from teamform.errors import TeamformError

app = group(
    "Decide which robots should work together on which task.\n\n"
    "Example: teamform missions example flood > flood.yaml && teamform evaluate flood.yaml"
)
for _command in (evaluate, recommend, compare, check, replan, benchmark, warmup):
    app.command()(_command)
for _group in (algorithms, plugins, missions, teams, runs):
    app.add_typer(_group.app, name=_group.__name__.rpartition(".")[2])


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"teamform {version('teamform')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Show the traceback of a plugin that fails.")
    ] = False,
) -> None:
    logging.getLogger("teamform").setLevel(logging.DEBUG if verbose else logging.INFO)


class _Diagnostics(logging.Handler):
    """Writes to whatever stderr is now, so that a progress bar can keep its place."""

    def emit(self, record: logging.LogRecord) -> None:
        _say(self.format(record))


def _say(message: str) -> None:
    from teamform.reports.terminal import printable

    print(printable(message), file=sys.stderr)


def main() -> None:
    """Exit with 0 when done, 1 on a negative verdict, and 2 on bad input."""
    gc.set_threshold(100_000)  # Modules, missions and plans are many objects, and few are garbage.
    atexit.register(gc.freeze)  # Collecting them on the way out would take a tenth of a second.
    logging.getLogger("teamform").addHandler(_Diagnostics())
    logging.getLogger("teamform").propagate = False
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        try:
            app(prog_name="teamform")
        finally:
            sys.stdout.flush()
    except TeamformError as error:
        _say(f"error: {error}")
        sys.exit(error.exit_status)
    except MemoryError:
        _say("error: there is not enough memory for this")
        sys.exit(2)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            _say(f"error: {error}")
        # Python would report the same fault again as it flushes stdout on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141 if isinstance(error, BrokenPipeError) else 2)
