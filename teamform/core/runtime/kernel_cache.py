"""Where compiled kernels are kept: under a key that any environment with the same source shares."""

import hashlib
import inspect
import os
import platform
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from numbers import Number
from pathlib import Path
from types import CodeType
from typing import Any

import numba
from llvmlite.binding import get_host_cpu_name
from platformdirs import user_cache_path


def cache_folder(function: Callable[..., Any]) -> Path:
    """numba's own key misses a change to a callee in another file, and holds the install path."""
    target = numba.__version__, platform.machine(), get_host_cpu_name()
    digest = hashlib.sha256(repr((target, os.environ.get("NUMBA_BOUNDSCHECK"))).encode())
    files = {Path(__file__).with_name("compiling.py"): None}
    for name, value in _reached(function, set()):
        if isinstance(value, Number | tuple):
            digest.update(f"{name}={value!r}".encode())
        elif callee := getattr(value, "py_func", None) or getattr(value, "_defn", None):
            files[Path(inspect.getfile(callee))] = None  # A step, or one that emits LLVM code.
    for path in (Path(inspect.getfile(function)), *files):
        digest.update(path.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("teamform")
    return Path(root, digest.hexdigest()[:16])


def locked(path: Path) -> AbstractContextManager[object]:
    """Keeps two processes from compiling one kernel. Where nothing can be written, each must."""
    from filelock import FileLock

    stack = ExitStack()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        stack.enter_context(FileLock(path))
    return stack


def _reached(function: Callable[..., Any], seen: set[object]) -> Iterator[tuple[str, object]]:
    """The globals that a function names, and those of the kernels among them."""
    for name in _names(function.__code__):
        value = function.__globals__.get(name)
        yield name, value
        if (callee := getattr(value, "py_func", None)) and callee not in seen:
            seen.add(callee)
            yield from _reached(callee, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
