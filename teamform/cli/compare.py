"""`teamform compare`, and the options that `benchmark` shares with it."""

from typing import Annotated

import typer

from teamform.cli.common import (
    AsJson,
    Database,
    MissionFile,
    Options,
    PluginFiles,
    Seed,
    pairs,
    progress_bar,
    show,
)

Algorithms = Annotated[
    list[str] | None,
    typer.Option("--algorithms", metavar="NAME,...", help="Names or codes. The default is all."),
]
RunLimit = Annotated[
    float | None,
    typer.Option(
        "--time-limit",
        metavar="SECONDS",
        help="The time for each run. Without it, a run that takes 60 s is ended.",
    ),
]
Workers = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Runs at once. The default is one a core.")
]


def items(lists: list[str]) -> list[str]:
    """The items of some comma-separated lists."""
    return [item.strip() for text in lists for item in text.split(",") if item.strip()]


def compare(
    mission: MissionFile,
    algorithms: Algorithms = None,
    time_limit: RunLimit = None,
    seed: Seed = 0,
    option: Options = None,
    workers: Workers = None,
    plugin: PluginFiles = None,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Run every algorithm that can, side by side, and say why the others cannot.

    Example: teamform compare flood.yaml --time-limit 5
    """
    from teamform.missions.files import load_mission
    from teamform.reports.comparison import render_comparison
    from teamform.workflows.experiments.compare import compare

    with progress_bar() as progress:
        result = compare(
            load_mission(mission),
            algorithms=items(algorithms) if algorithms else None,
            time_limit=time_limit,
            seed=seed,
            options=pairs(option),
            workers=workers,
            db=db,
            plugins=plugin or (),
            progress=progress,
        )
    show(result, as_json, render_comparison)
