"""`teamform teams`: evolving, validating, replaying and studying construction teams."""

from pathlib import Path
from typing import Annotated

import typer

from teamform.cli.common import (
    AsJson,
    Database,
    Options,
    PluginFiles,
    Seed,
    group,
    pairs,
    progress_bar,
    show,
)

app = group("Find how many robots a construction task needs.")

TeamFile = Annotated[Path, typer.Argument(metavar="TEAM", help="A file from `teams evolve`.")]
Generations = Annotated[int, typer.Option(min=1, help="How long to evolve.")]
Threads = Annotated[
    int | None,
    typer.Option(min=1, max=1024, help="One for each core by default. It changes no result."),
]


@app.command()
def evolve(
    method: Annotated[str, typer.Option(help="cone2, neat, or a plugin's name.")],
    schema: Annotated[str, typer.Option(help="1 to 10, or the letters A, B and C in order.")],
    out: Annotated[Path, typer.Option(metavar="TEAM", help="The team file to write.")],
    generations: Generations = 500,
    seed: Seed = 0,
    rule: Annotated[
        list[str] | None,
        typer.Option(metavar="PAIR=ROBOTS", help="The robots that a joint takes, as in AC=2."),
    ] = None,
    option: Options = None,
    threads: Threads = None,
    plugin: PluginFiles = None,
    as_json: AsJson = False,
) -> None:
    """Evolve a team and its size. After Ctrl-C, the same command resumes.

    Example: teamform teams evolve --method cone2 --schema 6 --generations 50 --out team.json
    """
    from teamform.reports.teams import render_evolved
    from teamform.workflows.teams.evolve import evolve_team

    with progress_bar() as progress:
        result = evolve_team(
            method,
            schema,
            generations=generations,
            seed=seed,
            out=out,
            rules=pairs(rule),
            options=pairs(option),
            threads=threads,
            plugins=plugin or (),
            progress=progress,
        )
    show(result, as_json, render_evolved)


@app.command()
def validate(
    team: TeamFile,
    episodes: Annotated[int, typer.Option(help="Episodes for each size.")] = 200,
    seed: Seed = 0,
    max_size: Annotated[int, typer.Option(help="The largest team on the size curve.")] = 20,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Play a team on unseen episodes, beside untrained teams, and at other sizes.

    Example: teamform teams validate team.json --episodes 500
    """
    from teamform.reports.teams import render_validation
    from teamform.workflows.teams.evolve import validate_team

    with progress_bar() as progress:
        result = validate_team(
            team,
            episodes=episodes,
            seed=seed,
            max_size=max_size,
            threads=threads,
            progress=progress,
        )
    show(result, as_json, render_validation)


@app.command()
def replay(
    team: TeamFile,
    out: Annotated[
        Path | None,
        typer.Option(help="An .html or .gif file. Without --json, TEAM.replay.html by default."),
    ] = None,
    seed: Seed = 0,
    size: Annotated[int | None, typer.Option(help="Robots, if not as many as evolved.")] = None,
    as_json: AsJson = False,
) -> None:
    """Animate one episode. With --json, print each step's positions, grips and joins.

    Example: teamform teams replay team.json --out episode.gif
    """
    from teamform.files import check_outputs
    from teamform.reports.replay import check_animation_path, render_replay, write_animation
    from teamform.workflows.teams.evolve import replay_team

    if out:
        check_animation_path(out)
    elif not as_json:
        out = team.parent / f"{team.stem}.replay.html"
    check_outputs([out], [team])
    result = replay_team(team, seed=seed, size=size)
    if out:
        write_animation(result, out)
    show(result, as_json, lambda episode: f"{render_replay(episode)}\nWrote {out}.")


@app.command()
def study(
    schemas: Annotated[
        str, typer.Option(help="Numbers or letters, with commas between.")
    ] = "1,2,3,4,5,6,7,8,9,10",
    runs: Annotated[int, typer.Option(help="Runs of each method on each schema.")] = 10,
    generations: Generations = 500,
    seed: Seed = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where to write study.md and study.png.")
    ] = None,
    option: Options = None,
    workers: Annotated[int | None, typer.Option(help="One for each core by default.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Compare CONE-2 and NEAT as their paper does. Finished runs are stored, so it resumes.

    Example: teamform teams study --schemas 1,6,10 --runs 3 --generations 50 --out study
    """
    from teamform.reports.study import render_study, write_study
    from teamform.workflows.teams.study import study_teams

    if out:
        out.mkdir(parents=True, exist_ok=True)
    with progress_bar() as progress:
        result = study_teams(
            schemas.replace(",", " ").split(),
            runs=runs,
            generations=generations,
            seed=seed,
            options=pairs(option),
            workers=workers,
            scheduler=scheduler,
            db=db,
            progress=progress,
        )
    if out:
        write_study(result, out)
    show(result, as_json, render_study)
