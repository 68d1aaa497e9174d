"""Who takes part in a comparison: algorithms, each with one setting of its options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from teamform.core.contract import Algorithm
from teamform.core.loader import Registry
from teamform.core.runtime.options import resolve_options
from teamform.errors import InputError

MAX_GRID = 10_000


@dataclass(frozen=True)
class Entrant:
    name: str  # The algorithm's, followed by the options that are varied or not at their default.
    algorithm: Algorithm
    settings: Mapping[str, Any]

    @property
    def has_defaults(self) -> bool:
        return all(self.settings[o.name] == o.default for o in self.algorithm.options)


def choose_algorithms(registry: Registry, names: Sequence[str] | None) -> list[Algorithm]:
    """The algorithms with these names or codes, or else all of them."""
    if names is None:
        return registry.of_kind(Algorithm)
    if not names:
        raise InputError("name at least one algorithm")
    found = (registry.find(name, Algorithm) for name in names)
    return list({algorithm.name: algorithm for algorithm in found}.values())


def entrants_of(algorithms: Sequence[Algorithm], grid: Mapping[str, object]) -> list[Entrant]:
    """Each algorithm, once for each setting that the grid gives it. A list holds several values."""
    axes = {key: v if isinstance(v, list | tuple | range) else [v] for key, v in grid.items()}
    if not 0 < (size := prod(map(len, axes.values()))) <= MAX_GRID:
        raise InputError(f"the options give {size:,} combinations; give 1 to {MAX_GRID:,}")
    distinct: dict[str, dict[object, dict[str, Any]]] = {a.name: {} for a in algorithms}
    for values in product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        for name, settings in resolve_options(algorithms, point).items():
            distinct[name][tuple(settings.values())] = settings
    entrants = []
    for algorithm in algorithms:
        variants = distinct[algorithm.name].values()
        shown = [o.name for o in algorithm.options if any(v[o.name] != o.default for v in variants)]
        for settings in variants:
            name = " ".join([algorithm.name, *(f"{key}={settings[key]}" for key in shown)])
            entrants.append(Entrant(name, algorithm, settings))
    return entrants
