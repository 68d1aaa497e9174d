"""A campaign's summary: for the terminal, and as CSV, Markdown and LaTeX."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, fields
from typing import NamedTuple

from rich.console import Group, RenderableType

from teamform.core.model.objective import Score
from teamform.core.wording import counted
from teamform.reports.spreadsheet import to_csv
from teamform.reports.terminal import number, printable, table
from teamform.workflows.experiments.campaign import Campaign
from teamform.workflows.experiments.statistics import Estimate

COUNTS = ("ok", "failed", "timeout", "inapplicable")
ESTIMATES = ("gap", "seconds", "messages")
METHOD = (
    "Means over the missions that each algorithm can run, with 95% intervals. A run that fails "
    "or times out has a gap of 100%. Tests are Wilcoxon's signed-rank test, paired by mission, "
    "with Holm's correction over all pairs."
)
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # After a row's end they would be its argument.
)


class _Table(NamedTuple):
    title: str
    columns: Sequence[str]  # As `terminal.table` takes them.
    rows: list[list[str]]

    @property
    def headings(self) -> list[str]:
        return [column.lstrip(">") for column in self.columns]


def render_campaign(campaign: Campaign) -> RenderableType:
    parts: list[RenderableType] = []
    for content in _tables(campaign):
        shown = table(*content.columns, title=content.title)
        shown.columns[0].no_wrap = True
        for row in content.rows:
            shown.add_row(*map(printable, row))
        parts += [shown, ""]
    work = f"Made {counted(campaign.computed, 'run')}, and found {campaign.reused:,} stored."
    if campaign.learned:
        work += f" Later rankings will use {counted(campaign.learned, 'mission')} of these."
    return Group(*parts, METHOD, work)


def campaign_markdown(campaign: Campaign) -> str:
    def line(cells: Sequence[str]) -> str:
        escaped = (re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", _one_line(cell)) for cell in cells)
        return f"| {' | '.join(escaped)} |"

    lines = []
    for content in _tables(campaign):
        rule = "|".join("--:" if column.startswith(">") else "---" for column in content.columns)
        lines += [f"### {content.title}", "", line(content.headings), f"|{rule}|"]
        lines += [*map(line, content.rows), ""]
    return "\n".join([*lines, METHOD, ""])


def campaign_latex(campaign: Campaign) -> str:
    """One `tabular` for each table. They need no package."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(_one_line(cell).translate(_LATEX) for cell in cells) + r" \\"

    lines = [f"% {METHOD}"]
    for content in _tables(campaign):
        alignment = "".join("r" if column.startswith(">") else "l" for column in content.columns)
        lines += [f"% {content.title}", rf"\begin{{tabular}}{{{alignment}}}", r"\hline"]
        lines += [line(content.headings), r"\hline", *map(line, content.rows)]
        lines += [r"\hline", r"\end{tabular}", ""]
    return "\n".join(lines)


def summary_csv(campaign: Campaign) -> str:
    plain = ("entrant", "algorithm", "missions", "wins", *COUNTS)
    spans = [f"{name}{part}" for name in ESTIMATES for part in ("", "_low", "_high")]
    rows: list[Sequence[object]] = [[*plain, *spans]]
    for standing in campaign.summary:
        estimates = (getattr(standing, name) for name in ESTIMATES)
        values = [value for e in estimates for value in (astuple(e) if e else [None] * 3)]
        rows.append([*(getattr(standing, name) for name in plain), *values])
    return to_csv(rows)


def runs_csv(campaign: Campaign) -> str:
    plain = ("id", "mission", "entrant", "algorithm", "seed", "status", "reason", *ESTIMATES)
    measures = [field.name for field in fields(Score)]
    rows = (
        [*(getattr(run, name) for name in plain), *(getattr(run.score, m, None) for m in measures)]
        for run in campaign.runs
    )
    return to_csv([[*plain, *measures], *rows])


def _tables(campaign: Campaign) -> Iterator[_Table]:
    tables = _standings(campaign), _effort(campaign), _tests(campaign), _faults(campaign)
    return (content for content in tables if content.rows)


def _standings(campaign: Campaign) -> _Table:
    size = f"{counted(len(campaign.missions), 'mission')}, {counted(len(campaign.seeds), 'seed')}"
    columns = ">Missions", ">Wins", ">Gap to best, %", ">Failed", ">Timeout", ">Inapplicable"
    rows = [
        [
            row.entrant,
            *(f"{count:,}" for count in (row.missions, row.wins)),
            _span(row.gap, lambda gap: f"{100 * gap:.1f}"),
            *(f"{count:,}" for count in (row.failed, row.timeout, row.inapplicable)),
        ]
        for row in campaign.summary
    ]
    return _Table(size, ["Algorithm", *columns], rows)


def _effort(campaign: Campaign) -> _Table:
    rows = [
        [row.entrant, _span(row.seconds, "{:.4f}".format), _span(row.messages, "{:,.0f}".format)]
        for row in campaign.summary
        if row.ok
    ]
    return _Table("Effort", ["Algorithm", ">Seconds", ">Messages"], rows)


def _tests(campaign: Campaign) -> _Table:
    columns = "Algorithm", "Against", ">Missions", ">Gap difference, %", ">p (Holm)", "Significant"
    rows = [
        [
            test.first,
            test.second,
            f"{test.missions:,}",
            f"{100 * test.difference:+.1f}",
            number(test.p_holm),
            "yes" if test.significant else "no",
        ]
        for test in campaign.tests
        if test.first == campaign.summary[0].entrant
    ]
    return _Table("The leader against the others", columns, rows)


def _faults(campaign: Campaign) -> _Table:
    faults = [run for run in campaign.runs if run.status in ("failed", "timeout")]
    counts = Counter((run.entrant, run.status) for run in faults)
    examples = {(run.entrant, run.status): run for run in reversed(faults)}
    rows = [
        [*key, f"{count:,}", f"{examples[key].mission}: {examples[key].reason}"]
        for key, count in counts.items()
    ]
    return _Table("Failures", ["Algorithm", "Status", ">Runs", "The first"], rows)


def _span(estimate: Estimate | None, write: Callable[[float], str]) -> str:
    if estimate is None:
        return "-"
    if estimate.low is None or estimate.high is None or write(estimate.low) == write(estimate.high):
        return write(estimate.mean)
    return f"{write(estimate.mean)} ({write(estimate.low)}-{write(estimate.high)})"


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
