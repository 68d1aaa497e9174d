"""Small pieces of the sentences that explain a plan."""

from collections.abc import Sequence


def listed(names: Sequence[str], most: int = 4) -> str:
    """Names as in `a, b and c`, or `a, b, c and 7 more`."""
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1:,} more"
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float) -> str:
    """Up to two decimals, or three digits of a small number."""
    return f"{value + 0.0:.3g}" if abs(value) < 1 else f"{value:,.2f}".rstrip("0").rstrip(".")


def as_typed(value: float) -> float:
    """A whole number without its decimal point, as people write it."""
    return int(value) if float(value).is_integer() else value
