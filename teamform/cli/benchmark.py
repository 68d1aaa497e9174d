"""`teamform benchmark`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from teamform.cli.common import AsJson, Database, PluginFiles, pairs, progress_bar, show
from teamform.cli.compare import Algorithms, RunLimit, Workers, items
from teamform.errors import InputError
from teamform.files import check_outputs, write_atomically


def _file(help: str) -> Any:
    return typer.Option(metavar="FILE", help=help)


def benchmark(
    missions: Annotated[
        list[Path], typer.Argument(metavar="MISSIONS...", help="Mission files, or folders of them.")
    ],
    algorithms: Algorithms = None,
    seeds: Annotated[
        str, typer.Option(metavar="N|A,B,...", help="How many seeds, from 0, or a list of them.")
    ] = "1",
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="[PLUGIN.]NAME=A,B", help="Try each of these values of an option."),
    ] = None,
    time_limit: RunLimit = None,
    retry: Annotated[
        bool, typer.Option("--retry", help="Repeat stored failures and timeouts.")
    ] = False,
    learn: Annotated[
        bool, typer.Option("--learn", help="Let the results weigh on later rankings.")
    ] = False,
    csv: Annotated[Path | None, _file("Write the summary as CSV.")] = None,
    runs_csv: Annotated[Path | None, _file("Write every run as CSV.")] = None,
    markdown: Annotated[Path | None, _file("Write the summary as Markdown.")] = None,
    latex: Annotated[Path | None, _file("Write the summary as LaTeX.")] = None,
    profile: Annotated[Path | None, _file("Draw performance profiles: PNG, SVG or PDF.")] = None,
    workers: Workers = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    plugin: PluginFiles = None,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Run a campaign of missions x algorithms x seeds x options, with statistics.

    Each result is stored as it arrives. Repeat the command to resume.

    Example: teamform benchmark missions/ --seeds 5 --latex table.tex --profile profile.pdf
    """
    from teamform.reports import campaign as reports
    from teamform.reports.profiles import profile_format, save_profile
    from teamform.store.database import open_database
    from teamform.workflows.experiments.campaign import benchmark, mission_files

    files = [file for path in missions for file in mission_files(path)]
    inputs: list[Path | str] = [*files, *(plugin or ()), open_database(db).name]
    check_outputs([csv, runs_csv, markdown, latex, profile], inputs)
    if profile:
        profile_format(profile)
    with progress_bar() as progress:
        result = benchmark(
            files,
            algorithms=items(algorithms) if algorithms else None,
            seeds=_seeds(seeds),
            options=_grid(option or []),
            time_limit=time_limit,
            retry=retry,
            learn=learn,
            workers=workers,
            scheduler=scheduler,
            db=db,
            plugins=plugin or (),
            progress=progress,
        )
    for path, export in (
        (csv, reports.summary_csv),
        (runs_csv, reports.runs_csv),
        (markdown, reports.campaign_markdown),
        (latex, reports.campaign_latex),
    ):
        if path:
            write_atomically(path, export(result))
    if profile:
        save_profile(result, profile)
    show(result, as_json, reports.render_campaign)


def _seeds(text: str) -> int | list[int]:
    if not all(re.fullmatch("[0-9]{1,20}", item) for item in items([text])):
        raise InputError(f"--seeds takes a count, such as 5, or a list, such as 3,7; not {text!r}")
    seeds = [int(item) for item in items([text])]
    return seeds[0] if seeds and "," not in text else seeds


def _grid(assignments: list[str]) -> dict[str, list[str]]:
    grid: dict[str, list[str]] = {}
    for assignment in assignments:
        for name, values in pairs([assignment]).items():
            grid.setdefault(name, []).extend(value.strip() for value in values.split(","))
    return grid
