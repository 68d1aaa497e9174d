"""The building blocks of the bundled plugins, which any plugin may use.

The names are listed in `__init__.pyi`, and each is imported when it is first used. Most bring in
numpy, so import them from the module that runs, and not from the one that holds the descriptor.
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import Any

# Not lazy_loader, which cannot reach the modules beside a package.
_HOMES = {
    alias.name: statement.module
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if not (home := _HOMES.get(name)):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(home), name)
