"""The commands that make and check plans."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import teamform
from teamform.cli.common import (
    AsJson,
    Database,
    MissionFile,
    Options,
    PluginFiles,
    Seed,
    TimeLimit,
    pairs,
    progress_bar,
    show,
)
from teamform.files import check_outputs

if TYPE_CHECKING:
    from teamform.workflows.planning.evaluation import Evaluation

PlanFile = Annotated[Path, typer.Argument(metavar="PLAN", help="A plan, as --out writes it.")]
AlgorithmName = Annotated[
    str | None, typer.Option(metavar="NAME", help="Run this one alone, unimproved.")
]
NoImprove = Annotated[bool, typer.Option("--no-improve", help="Do not run the optimizers.")]
Out = Annotated[
    Path | None, typer.Option(metavar="PLAN", help="Write the plan: as .json, .yaml or .csv.")
]
Csv = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the plan as CSV.")]
Report = Annotated[Path | None, typer.Option(metavar="HTML", help="Write a report, as one page.")]
Full = Annotated[bool, typer.Option("--full", help="Print every row, past one screen.")]


def evaluate(
    mission: MissionFile,
    algorithm: AlgorithmName = None,
    no_improve: NoImprove = False,
    time_limit: TimeLimit = None,
    seed: Seed = 0,
    option: Options = None,
    out: Out = None,
    csv: Csv = None,
    report: Report = None,
    full: Full = False,
    as_json: AsJson = False,
    db: Database = None,
    plugin: PluginFiles = None,
) -> None:
    """Choose algorithms for a mission, and return a checked plan.

    Exits with 1 when a required task is left undone.

    Example: teamform evaluate flood.yaml --out plan.json --report plan.html
    """
    check_outputs([out, csv, report], [mission, *(plugin or ())])
    with progress_bar() as progress:
        result = teamform.evaluate(
            teamform.load_mission(mission),
            algorithm=algorithm,
            improve=not no_improve,
            time_limit=time_limit,
            seed=seed,
            options=pairs(option),
            db=db,
            plugins=plugin or (),
            progress=progress,
        )
    _deliver(result, out, csv, report, full=full, as_json=as_json)


def replan(
    mission: MissionFile,
    plan: PlanFile,
    events: Annotated[Path, typer.Argument(metavar="EVENTS", help="What has happened.")],
    algorithm: AlgorithmName = None,
    no_improve: NoImprove = False,
    time_limit: TimeLimit = None,
    seed: Seed = 0,
    option: Options = None,
    out: Out = None,
    out_mission: Annotated[
        Path | None,
        typer.Option(
            metavar="MISSION",
            help="Write the updated mission. Beside --out X.json, it is X.mission.json by default.",
        ),
    ] = None,
    csv: Csv = None,
    report: Report = None,
    full: Full = False,
    as_json: AsJson = False,
    db: Database = None,
    plugin: PluginFiles = None,
) -> None:
    """Plan again after failures, delays and new tasks.

    The past stays fixed, and the rest changes no more than pays. The new plan belongs to an updated
    mission: give that pair to check, or to the next replan.

    Example: teamform replan flood.yaml plan.json events.yaml --out noon.json
    """
    if out and out.name and not out_mission:
        out_mission = out.with_suffix(".mission.json")
    check_outputs([out, out_mission, csv, report], [mission, plan, events, *(plugin or ())])
    with progress_bar() as progress:
        result = teamform.replan(
            teamform.load_mission(mission),
            teamform.load_plan(plan),
            events,
            algorithm=algorithm,
            improve=not no_improve,
            time_limit=time_limit,
            seed=seed,
            options=pairs(option),
            db=db,
            plugins=plugin or (),
            progress=progress,
        )
    if out_mission:
        teamform.save(result.mission, out_mission)
        print(f"The updated mission is in {out_mission}.", file=sys.stderr)
    _deliver(result, out, csv, report, full=full, as_json=as_json)


def check(mission: MissionFile, plan: PlanFile, as_json: AsJson = False) -> None:
    """Hold a plan to every rule of its mission, and score it.

    Exits with 1 when the plan is invalid, or leaves a required task undone.

    Example: teamform check flood.yaml plan.json
    """
    from teamform.reports.verdict import render_verdict

    verdict = teamform.check(teamform.load_mission(mission), teamform.load_plan(plan))
    show(verdict, as_json, render_verdict)
    raise typer.Exit(0 if verdict.status == "feasible" else 1)


def _deliver(
    result: "Evaluation",
    out: Path | None,
    csv: Path | None,
    report: Path | None,
    *,
    full: bool,
    as_json: bool,
) -> None:
    from teamform.reports.evaluation import render_evaluation

    try:
        if out:
            write = teamform.export_csv if out.suffix.lower() == ".csv" else teamform.save
            write(result.plan, out)
        if csv:
            teamform.export_csv(result.plan, csv)
        if report:
            teamform.report(result, report)
    finally:  # A file that cannot be written must not cost the user the answer.
        show(result, as_json, partial(render_evaluation, full=full))
    raise typer.Exit(1 if result.missing else 0)
