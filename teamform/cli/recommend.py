"""`teamform recommend`."""

from pathlib import Path
from typing import Annotated

import typer

from teamform.cli.common import AsJson, Database, Options, PluginFiles, pairs, show


def recommend(
    mission: Annotated[
        Path | None, typer.Argument(metavar="[MISSION]", help="A mission, in YAML or JSON.")
    ] = None,
    criteria: Annotated[
        list[str] | None,
        typer.Option(metavar="ATTR=VALUE[:P]", help="State a need, with its probability."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Rank every algorithm, not only the shortlist.")
    ] = False,
    cluster_only: Annotated[
        bool, typer.Option("--cluster-only", help="Look only in the mission's cluster.")
    ] = False,
    taxonomy_only: Annotated[
        bool, typer.Option("--taxonomy-only", help="Leave out what was measured.")
    ] = False,
    option: Options = None,
    plugin: PluginFiles = None,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Rank the algorithms for a mission, and say why. Nothing is run.

    Example: teamform recommend flood.yaml --criteria communication=low:0.8
    """
    from teamform.taxonomy.criteria import parse_assignments
    from teamform.workflows.selection.recommend import recommend

    loaded = None
    if mission:
        from teamform.missions.files import load_mission

        loaded = load_mission(mission)
    result = recommend(
        loaded,
        parse_assignments(criteria or ()),
        all=everything,
        cluster_only=cluster_only,
        taxonomy_only=taxonomy_only,
        options=pairs(option),
        db=db,
        plugins=plugin or (),
    )
    from teamform.reports.recommendation import render_recommendation

    show(result, as_json, render_recommendation)
    if not result.ranking:
        raise typer.Exit(1)
