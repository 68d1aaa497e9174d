"""The checker's verdict, for the terminal."""

from rich.console import Group, RenderableType
from rich.text import Text

from teamform.core.checker import Verdict
from teamform.core.wording import counted, listed, number
from teamform.reports.terminal import table

MOST_VIOLATIONS = 50


def render_verdict(verdict: Verdict) -> RenderableType:
    if (score := verdict.score) is None:
        faults = table("Rule", "Violation")
        for violation in verdict.violations[:MOST_VIOLATIONS]:
            faults.add_row(violation.rule, violation.message)
        if len(verdict.violations) > MOST_VIOLATIONS:
            faults.add_row("", "and more: --json lists them all")
        count = counted(len(verdict.violations), "violation")
        return Group(Text.assemble(("Invalid", "bold red"), f": {count}"), "", faults)
    measures = (
        f": {counted(score.tasks, 'task')}, utility {number(score.utility)}, "
        f"cost {number(score.cost)}, makespan {number(score.makespan)}"
    )
    if score.distance:
        measures += f", distance {number(score.distance)}"
    if verdict.missing:
        missing = f"\nRequired but not done: {listed(verdict.missing)}"
        return Text.assemble(("Valid but incomplete", "bold red"), measures, missing)
    return Text.assemble(("Valid", "bold green"), measures)
