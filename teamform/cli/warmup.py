"""The command that compiles ahead of time."""

import teamform
from teamform.cli.common import AsJson, Database, progress_bar, show


def warmup(as_json: AsJson = False, db: Database = None) -> None:
    """Compile everything now, so that no later command waits. Run it when you build an image.

    Kernels go to the user's cache folder, or to NUMBA_CACHE_DIR, and suit one kind of processor.

    Example: teamform warmup
    """
    with progress_bar() as progress:
        names = teamform.warmup(db=db, progress=progress)
    show(names, as_json, lambda names: f"Compiled: {', '.join(names)}.")
