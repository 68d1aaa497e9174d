"""`teamform missions`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teamform.cli.common import AsJson, Seed, group, show
from teamform.errors import InputError
from teamform.files import check_outputs, write_atomically

if TYPE_CHECKING:
    from teamform.core.model.mission import Mission

app = group("Print missions to start from.\n\nExample: teamform missions example flood")

Out = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write it here: as JSON if the name ends in .json."),
]


@app.command()
def example(
    name: Annotated[str | None, typer.Argument(help="Without it, list the examples.")] = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Print a bundled mission, with its comments.

    Example: teamform missions example flood --out flood.yaml
    """
    from teamform.missions.examples import example_path
    from teamform.reports.missions import render_choices
    from teamform.workflows.missions import example_mission, list_examples

    if name is None:
        _refuse_out(out, "an example")
        show(list_examples(), as_json, render_choices)
    elif _wants_json(out, as_json):
        _put_mission(example_mission(name), out, as_json)
    else:
        _put(example_path(name).read_text(encoding="utf-8"), out)


@app.command()
def generate(
    family: Annotated[str | None, typer.Argument(help="Without it, list the families.")] = None,
    agents: Annotated[int, typer.Option(help="How many agents.")] = 20,
    tasks: Annotated[int, typer.Option(help="How many tasks.")] = 30,
    seed: Seed = 0,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Print a seeded random mission of a named family.

    Example: teamform missions generate windows --agents 40 --tasks 150 --seed 1
    """
    from teamform.missions.generators import generate_mission
    from teamform.reports.missions import render_choices
    from teamform.workflows.missions import list_families

    if family is None:
        _refuse_out(out, "a family")
        show(list_families(), as_json, render_choices)
    else:
        check_outputs([out])
        _put_mission(generate_mission(family, agents=agents, tasks=tasks, seed=seed), out, as_json)


@app.command("import")
def import_(
    format: Annotated[
        str,
        typer.Argument(
            help="heteromrta, dcmrta, mspsp, mknap, toptw, vrptw, rcpsp, jobshop or fjsp."
        ),
    ],
    file: Annotated[Path, typer.Argument(help="A file of that benchmark set.")],
    index: Annotated[
        int | None, typer.Option(help="Which of the file's problems, counting from 0.")
    ] = None,
    agents: Annotated[
        int | None, typer.Option(help="How many vehicles, for a routing set.")
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Print a published benchmark problem as a mission.

    Example: teamform missions import mknap mknap1.txt --index 2 --out mission.yaml
    """
    from teamform.missions.importers import import_mission

    check_outputs([out], [file])
    _put_mission(import_mission(format, file, index, agents=agents), out, as_json)


@app.command()
def schema(
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it here.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="A schema is always JSON.")] = True,
) -> None:
    """Print the JSON Schema of mission files.

    Example: teamform missions schema --out mission.schema.json
    """
    from teamform.core.model.data import to_json
    from teamform.workflows.missions import mission_schema

    _put(to_json(mission_schema(), indent=2) + "\n", out)


def _refuse_out(out: Path | None, what: str) -> None:
    if out is not None:
        raise InputError(f"name {what} to write to {out}")


def _wants_json(out: Path | None, as_json: bool) -> bool:
    return as_json or (out is not None and out.suffix.lower() == ".json")


def _put_mission(mission: "Mission", out: Path | None, as_json: bool) -> None:
    from teamform.core.model.data import to_json
    from teamform.missions.files import to_yaml

    _put(to_json(mission) + "\n" if _wants_json(out, as_json) else to_yaml(mission), out)


def _put(text: str, out: Path | None) -> None:
    if out is None:
        sys.stdout.write(text)
    else:
        write_atomically(out, text)
