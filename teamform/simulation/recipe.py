"""What decides an evolution. It is light, so that stored answers are found without numba."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from teamform.core.contract import TeamSizeMethod
from teamform.core.model.construction import Schema
from teamform.core.runtime.options import resolve_options
from teamform.errors import InputError

GENERATIONS = 500
SIZING_GENERATIONS = 50
MAX_GENERATIONS = 100_000
WORLD_VERSION = 1
"""Raise it when the rules or the evaluation change, so that stored answers are found anew."""


@dataclass(frozen=True)
class Recipe:
    """Everything that decides how an evolution goes."""

    method: TeamSizeMethod
    schema: Schema
    seed: int
    settings: Mapping[str, Any]

    @classmethod
    def of(
        cls,
        method: TeamSizeMethod,
        schema: Schema,
        seed: int = 0,
        options: Mapping[str, object] | None = None,
    ) -> "Recipe":
        """A recipe with the method's default settings, overridden by `options`."""
        return cls(method, schema, seed, resolve_options([method], options)[method.name])

    def to_data(self) -> dict[str, Any]:
        return {
            "method": self.method.name,
            "method_version": self.method.version,
            "world_version": WORLD_VERSION,
            "schema": self.schema.letters,
            "rules": dict(self.schema.rules),
            "seed": self.seed,
            "settings": dict(self.settings),
        }


def check_generations(generations: int) -> None:
    if not 1 <= generations <= MAX_GENERATIONS:
        raise InputError(f"generations must be from 1 to {MAX_GENERATIONS:,}, not {generations}")
