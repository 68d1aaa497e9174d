"""From any result to plain data."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any


def to_data(value: Any) -> Any:
    """JSON data for a result: its `to_data()` if it has one, or else its fields."""
    if hasattr(value, "to_data"):
        return value.to_data()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if is_dataclass(value):
        return {f.name: to_data(getattr(value, f.name)) for f in fields(value) if _is_shown(f)}
    if hasattr(value, "_asdict"):
        return to_data(value._asdict())
    if isinstance(value, Mapping):
        return {str(key): to_data(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        return to_data(value.tolist())
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return [
        to_data(item) for item in (sorted(value) if isinstance(value, frozenset | set) else value)
    ]


def _is_shown(field: Any) -> bool:
    """A field declared with `metadata={"json": False}` stays out of the data."""
    return field.metadata.get("json", True)


def to_json(value: Any, indent: int | None = None) -> str:
    # `default` meets only the numpy scalars that a plugin may have left in its plan.
    return json.dumps(to_data(value), indent=indent, ensure_ascii=False, default=to_data)
