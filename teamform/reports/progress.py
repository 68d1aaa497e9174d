"""A progress bar with a time estimate, on stderr."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars

from teamform.core.runtime.progress import Progress
from teamform.reports.terminal import console


@contextmanager
def live_progress() -> Iterator[Progress]:
    columns = (
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
    )
    screen = console(stderr=True)
    with bars.Progress(*columns, console=screen, transient=True, redirect_stdout=False) as bar:

        def update(step: str, done: float = 0, total: float | None = None) -> None:
            if bar.tasks and (bar.tasks[0].total != total or done < bar.tasks[0].completed):
                bar.remove_task(bar.task_ids[0])
            if not bar.tasks:
                bar.add_task(step, total=total, completed=int(done))
            bar.update(bar.task_ids[0], description=step, completed=done)

        yield update
