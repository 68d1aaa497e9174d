"""Rewrites the pages that come from the product. Run it with `make docs`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from docs.algorithm_page import algorithm_page
from teamform.cli.app import app

INTRODUCTION = """\
# The command line

<!-- Made from the commands' help by `make docs`. -->

Results go to stdout, and progress and diagnostics to stderr. The exit status is 0 when done, 1 on a
negative verdict, and 2 on bad input. Data lives in the user's data folder, or in `TEAMFORM_HOME`.
"""


def cli_page() -> str:
    return "\n".join([INTRODUCTION, *_sections(typer.main.get_command(app), "teamform")])


def _sections(command: Any, path: str) -> Iterator[str]:
    context = typer.Context(command, info_name=path, terminal_width=100, max_content_width=100)
    if path == "teamform" or not hasattr(command, "commands"):
        yield f"## {path}\n\n```text\n{command.get_help(context)}\n```\n"
    for name, child in getattr(command, "commands", {}).items():
        yield from _sections(child, f"{path} {name}")


PAGES = {"cli.md": cli_page, "algorithms.md": algorithm_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (Path(__file__).parent / name).write_text(page(), encoding="utf-8")
