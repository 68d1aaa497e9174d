"""Real numbers as the whole numbers that the solver needs."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from teamform.core.parts import SOLVER_SLACK

# A chain of dozens of roundings at this many decimals stays within the tolerance.
MAX_DECIMALS = 8


class Scale:
    """The fewest decimals that hold these values exactly, or else as many as there is room for.

    `room` is the greatest factor that the model's largest sum can bear.
    """

    def __init__(self, values: ArrayLike, room: float) -> None:
        most = min(MAX_DECIMALS, math.floor(math.log10(room)))
        for decimals in range(min(0, most), most + 1):
            self.factor = 10.0**decimals
            scaled = np.asarray(values, dtype=float) * self.factor
            if (abs(scaled - scaled.round()) <= _noise(scaled)).all():
                break

    def down(self, value: float) -> int:
        scaled = value * self.factor
        return (
            round(scaled) if abs(scaled - round(scaled)) <= _noise(scaled) else math.floor(scaled)
        )

    def up(self, value: float) -> int:
        return -self.down(-value)

    def need(self, value: float) -> int:
        """The least that meets a need."""
        return max(0, self.down(value) - int(SOLVER_SLACK * self.factor))

    def limit(self, value: float) -> int:
        """The most that keeps a limit."""
        return self.down(value + SOLVER_SLACK)


def _noise(scaled: Any) -> Any:
    """What binary fractions can add to a number, or an array, that is whole in decimals."""
    return 1e-9 + 1e-15 * abs(scaled)
