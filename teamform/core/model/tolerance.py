"""How far a limit may be overstepped. Each planner's slack is inside the checker's tolerance."""

TOLERANCE = 1e-6  # The checker's.
SOLVER_SLACK = 9e-7  # A solver's whole numbers: their rounding takes the rest of the tolerance.
SEARCH_SLACK = 4e-7  # A search that updates times in place, and so gathers more rounding.
SLACK = 1e-9  # One sum of floats.


def rounding(value: float) -> float:
    """What a float of this size may be off by. It matters only for large ones, as timestamps."""
    return 1e-15 * abs(value)


def exceeds(value: float, limit: float) -> bool:
    return value - limit > TOLERANCE + rounding(limit)
