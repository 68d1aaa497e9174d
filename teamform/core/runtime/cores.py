"""How many cores there are to use."""

from functools import cache


@cache
def cores() -> int:
    """Within the process's affinity, and a container's quota."""
    from loky import cpu_count

    return cpu_count()
