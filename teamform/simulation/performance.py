"""The figures by which a team is judged."""

from dataclasses import dataclass
from typing import Any

EPISODES = 200
SUCCESS = 0.9
"""A team is large enough when it finishes this share of its episodes."""


@dataclass(frozen=True)
class Performance:
    """How teams of one size did, with 95% intervals: Student's for blocks, Wilson's for success."""

    size: int
    blocks_mean: float
    blocks_interval: tuple[float, float]
    success: float
    """The share of episodes in which the structure was finished."""
    success_interval: tuple[float, float]

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Performance":
        fields: Any = {k: tuple(v) if isinstance(v, list) else v for k, v in data.items()}
        return cls(**fields)
