"""`teamform runs`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from teamform.cli.common import AsJson, Database, group, show
from teamform.files import check_outputs, write_atomically

app = group("Look at the stored runs.\n\nExample: teamform runs list")
RunId = Annotated[int, typer.Argument(metavar="RUN", help="Its number in `runs list`.")]
SCREENFUL = 20


@app.command("list")
def list_runs(
    limit: Annotated[
        int | None,
        typer.Option(min=1, help=f"How many. The default is {SCREENFUL}, or all with --json."),
    ] = None,
    command: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only the runs of this command.")
    ] = None,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """List the runs, latest first.

    Example: teamform runs list --command evaluate
    """
    from teamform.reports.runs import render_runs
    from teamform.workflows.experiments.runs import list_runs

    entries = list_runs(limit=limit or (None if as_json else SCREENFUL), command=command, db=db)
    show(entries, as_json, render_runs)
    if not (limit or as_json) and len(entries) == SCREENFUL:
        print(f"These are the latest {SCREENFUL}. Give --limit for more.", file=sys.stderr)


@app.command("show")
def show_run(run: RunId, db: Database = None, as_json: AsJson = False) -> None:
    """Show a run's options, seed, versions and plan.

    Example: teamform runs show 12
    """
    from teamform.reports.runs import render_run
    from teamform.workflows.experiments.runs import show_run

    show(show_run(run, db=db), as_json, render_run)


@app.command("export")
def export_run(
    run: RunId,
    part: Annotated[
        Literal["run", "mission", "plan"], typer.Option(help="The whole run, or one part of it.")
    ] = "run",
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write to a file, in place of stdout.")
    ] = None,
    db: Database = None,
    _: Annotated[bool, typer.Option("--json", help="It is always JSON.")] = True,
) -> None:
    """Print a run as JSON: all that is needed to repeat it, or only its mission or plan.

    Example: teamform runs export 12 --part mission --out flood.json
    """
    from teamform.core.model.data import to_json
    from teamform.store.database import open_database
    from teamform.workflows.experiments.runs import export_run

    check_outputs([out], [open_database(db).name])
    text = to_json(export_run(run, part, db=db), indent=1) + "\n"
    if out:
        write_atomically(out, text)
    else:
        sys.stdout.write(text)
