"""Stating, in today's terms, what a file of an earlier format meant."""

from collections.abc import Iterable
from typing import Any


def migrate_mission(source: Any) -> None:
    if source.version == 1 and source.travel:
        source.missing_trips = source.missing_trips or "straight"
    migrate_tasks(source.version, source.tasks)


def migrate_tasks(version: int, tasks: Iterable[Any]) -> None:
    """In format 1 a task without needs took nobody, and a delivery moved at any speed."""
    if version > 1:
        return
    for task in tasks:
        task.services = task.services or {}
        if task.end_position is not None and task.conveyed is None:
            task.conveyed = True
