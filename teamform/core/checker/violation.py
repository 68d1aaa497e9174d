"""A broken rule, and the tolerance within which none is broken."""

from dataclasses import dataclass

from teamform.core.model.mission import TOLERANCE


@dataclass(frozen=True)
class Violation:
    rule: str
    message: str
    task: str | None = None
    agent: str | None = None


def exceeds(value: float, limit: float) -> bool:
    # The relative term is only the rounding of large floats, such as timestamps.
    return value - limit > TOLERANCE + 1e-15 * abs(limit)
