"""`teamform algorithms`."""

from typing import Annotated

import typer

from teamform.cli.common import AsJson, Database, PluginFiles, group, pairs, show

app = group("Query the catalogue.\n\nExample: teamform algorithms list --where overlap=yes")

Name = Annotated[str, typer.Argument(help="A plugin's name, or a code such as A3.")]


@app.command("list")
def list_(
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="ATTR=VALUE", help="Keep those with this value. May be repeated."),
    ] = None,
    kind: Annotated[str | None, typer.Option(help="algorithm, team-size or optimizer.")] = None,
    plugin: PluginFiles = None,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """List the algorithms, team-size methods and optimizers.

    Example: teamform algorithms list --where technique=auction --where preemption=yes
    """
    from teamform.reports.catalogue import render_entries
    from teamform.workflows.selection.algorithms import list_algorithms

    wanted = [pair for condition in where or () for pair in pairs([condition]).items()]
    show(list_algorithms(wanted, kind=kind, db=db, plugins=plugin or ()), as_json, render_entries)


@app.command("show")
def show_(
    name: Name, plugin: PluginFiles = None, db: Database = None, as_json: AsJson = False
) -> None:
    """Show one plugin's attributes, features and options.

    Example: teamform algorithms show rachna
    """
    from teamform.reports.catalogue import render_profile
    from teamform.workflows.selection.algorithms import show_algorithm

    show(show_algorithm(name, db=db, plugins=plugin or ()), as_json, render_profile)


@app.command()
def diff(
    first: Name,
    second: Name,
    plugin: PluginFiles = None,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Show where two plugins differ.

    Example: teamform algorithms diff A1 A9
    """
    from teamform.reports.catalogue import render_difference
    from teamform.workflows.selection.algorithms import diff_algorithms

    show(diff_algorithms(first, second, db=db, plugins=plugin or ()), as_json, render_difference)


@app.command()
def tree(plugin: PluginFiles = None, db: Database = None, as_json: AsJson = False) -> None:
    """Show the algorithms' clusters, and which attributes tell them apart best.

    Example: teamform algorithms tree
    """
    from teamform.reports.catalogue import render_taxonomy
    from teamform.workflows.selection.algorithms import algorithm_tree

    show(algorithm_tree(db=db, plugins=plugin or ()), as_json, render_taxonomy)
