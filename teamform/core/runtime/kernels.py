"""Compiling numba kernels: where they are cached, and what compiling does to the clock."""

import hashlib
import inspect
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import config, event
from platformdirs import user_cache_path

from teamform.core.runtime.stopping import clock

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**flags: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **flags: Any) -> Any:
    """`numba.njit` without the GIL, cached in the user's cache folder.

    numba's own cache goes stale when a callee in another file changes, so this one is keyed by
    every source file in the kernel's folder. Keep kernels that call each other in one folder.
    """
    if function is None:
        return lambda function: cast(Any, kernel)(function, **flags)
    compiled = numba.njit(nogil=True, **flags)(function)
    settings = cast(Any, config)
    chosen = settings.CACHE_DIR
    root = Path(chosen) if chosen else user_cache_path("teamform")
    settings.CACHE_DIR = str(root / _digest(Path(inspect.getfile(function)).parent))
    with suppress(RuntimeError):  # No folder is writable: compile in every process.
        compiled.enable_caching()
    settings.CACHE_DIR = chosen
    return compiled


@cache
def _digest(folder: Path) -> str:
    sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(sources).hexdigest()[:16]


class _CompileListener(event.Listener):
    announced = False

    def on_start(self, _: event.Event) -> None:
        clock.pause()
        if not self.announced:
            self.announced = True
            logging.getLogger(__name__).info(
                "Compiling for this machine. This happens once, outside any time limit."
            )

    def on_end(self, _: event.Event) -> None:
        clock.resume()


event.register("numba:compile", _CompileListener())
