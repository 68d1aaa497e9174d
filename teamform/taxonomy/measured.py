"""The measured term: an algorithm's share of the best score, predicted from similar missions."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypedDict

import numpy as np

SHIPPED_TABLE = Path(__file__).with_name("measurements.json")
FORMAT = 1  # Raise it when a trait changes its meaning: what was learned is then left out.

# A measurement weighs (SOFTENING + its squared distance) ** -FALL_OFF.
SOFTENING = 0.3
FALL_OFF = 3
LEARNED_WEIGHT = 20.0  # A user's own mission says more of their next than a generated one does.


class Measurement(TypedDict):
    """One mission's traits, and the share of each `name@version` that could run it."""

    format: int
    mission: str
    traits: dict[str, float]
    shares: dict[str, float]


def label(name: str, version: str) -> str:
    return f"{name}@{version}"


def shipped_measurements() -> list[Measurement]:
    return json.loads(SHIPPED_TABLE.read_bytes())


class Predictor:
    """A mean of the measured shares in which the nearest missions weigh most (Shepard's method).

    `versions` gives each algorithm's version: measurements of any other are not used.
    """

    def __init__(
        self,
        versions: Mapping[str, str],
        shipped: Sequence[Measurement],
        learned: Sequence[Measurement] = (),
    ) -> None:
        rows = [*shipped, *(row for row in learned if row["format"] == FORMAT)]
        self._names = list(versions)
        self._traits = sorted({trait for row in rows for trait in row["traits"]})
        labels = [label(*pair) for pair in versions.items()]
        self._points = _table([row["traits"] for row in rows], self._traits, 0.0)
        shares = _table([row["shares"] for row in rows], labels, np.nan)
        self._known = np.isfinite(shares).astype(float)
        self._known[len(shipped) :] *= LEARNED_WEIGHT
        self._shares = np.nan_to_num(shares) * self._known

    def predict(self, traits: Mapping[str, float], names: Iterable[str]) -> dict[str, float]:
        """The share of each named algorithm that has any measurement."""
        gaps = self._points - [traits.get(trait, 0.0) for trait in self._traits]
        weights = (SOFTENING + np.einsum("ij,ij->i", gaps, gaps)) ** -FALL_OFF
        sums, totals = (weights @ self._shares).tolist(), (weights @ self._known).tolist()
        wanted = set(names)
        return {
            name: round(part / total, 6)
            for name, part, total in zip(self._names, sums, totals, strict=True)
            if total and name in wanted
        }


def _table(rows: Sequence[Mapping[str, float]], columns: Sequence[str], blank: float) -> np.ndarray:
    cells = [[row.get(column, blank) for column in columns] for row in rows]
    return np.array(cells, float).reshape(len(rows), len(columns))
