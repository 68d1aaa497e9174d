"""A plan as a spreadsheet: one row for each member of each task."""

from collections.abc import Iterator

from teamform.core.model.plan import Coalition, Member, Plan
from teamform.files import StrPath, write_atomically
from teamform.reports.spreadsheet import to_csv


def export_csv(plan: Plan, path: StrPath) -> None:
    """Write the plan with a column for each resource. A task with no members has one row."""
    members = (member for coalition in plan.coalitions for member in coalition.members)
    resources = list(dict.fromkeys(name for member in members for name in member.resources))
    headings = ["task", "agent", "service", "start", "end", *(f"gives {r}" for r in resources)]
    rows = (row for coalition in plan.coalitions for row in _rows(coalition, resources))
    write_atomically(path, to_csv([headings, *rows]))


def _rows(coalition: Coalition, resources: list[str]) -> Iterator[list[object]]:
    for member in coalition.members or (Member(""),):
        start = coalition.start if member.start is None else member.start
        amounts = (member.resources.get(name) for name in resources)
        yield [coalition.task, member.agent, member.service, start, coalition.end, *amounts]
