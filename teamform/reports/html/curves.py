"""A sizing curve: how often teams of each size finished a structure."""

from typing import NamedTuple

from teamform.reports.html.drawing import Scale
from teamform.workflows.teams.sizing import SizeCurve


class Mark(NamedTuple):
    size: int
    x: float
    y: float
    low: float
    high: float
    success: float
    chosen: bool


SUCCESS_SCALE = Scale(0, 1, 170, 14)


def marks(curve: SizeCurve) -> list[Mark]:
    across = Scale(0.5, max(4, len(curve.points)) + 0.5, 44, 470)
    chosen = curve.sizing.size if curve.sizing else None
    return [
        Mark(
            point.size,
            across(point.size),
            SUCCESS_SCALE(point.success),
            SUCCESS_SCALE(point.success_interval[0]),
            SUCCESS_SCALE(point.success_interval[1]),
            point.success,
            point.size == chosen,
        )
        for point in curve.points
    ]
