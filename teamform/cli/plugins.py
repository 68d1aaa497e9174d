"""`teamform plugins`."""

from pathlib import Path
from typing import Annotated

import typer

from teamform.cli.common import AsJson, Database, PluginFiles, group, progress_bar, show

app = group("Write, test and list plugins.\n\nExample: teamform plugins new thrifty")


@app.command("list")
def list_(plugin: PluginFiles = None, db: Database = None, as_json: AsJson = False) -> None:
    """Show which plugins loaded, from where, and why any did not.

    Example: teamform plugins list
    """
    from teamform.reports.catalogue import render_sources
    from teamform.workflows.selection.algorithms import list_plugins

    show(list_plugins(db=db, plugins=plugin or ()), as_json, render_sources)


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="Lower-case letters, digits and hyphens.")],
    directory: Annotated[
        Path | None, typer.Option("--dir", help="The package's folder. By default, NAME.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write an installable package with a working algorithm and its test.

    Example: teamform plugins new thrifty --dir thrifty
    """
    from teamform.reports.plugins import render_new_plugin
    from teamform.workflows.plugins import new_plugin

    show(new_plugin(name, directory), as_json, render_new_plugin)


@app.command()
def test(
    name: Annotated[str, typer.Argument(help="A plugin's name, or a code such as A3.")],
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The time for each check.")
    ] = None,
    plugin: PluginFiles = None,
    as_json: AsJson = False,
) -> None:
    """Run the conformance suite. Exits with 1 if a check fails.

    Example: teamform plugins test thrifty --plugin thrifty/teamform_thrifty.py
    """
    from teamform.reports.plugins import render_conformance
    from teamform.workflows.plugins import check_conformance

    with progress_bar() as progress:
        result = check_conformance(
            name, time_limit=time_limit, plugins=plugin or (), progress=progress
        )
    show(result, as_json, render_conformance)
    raise typer.Exit(0 if result.passed else 1)
