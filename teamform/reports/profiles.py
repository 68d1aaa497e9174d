"""Performance profiles, after Dolan and Moré (2002)."""

import io
from itertools import cycle, product
from pathlib import Path

from teamform.errors import InputError
from teamform.files import StrPath, write_atomically
from teamform.workflows.experiments.campaign import Campaign
from teamform.workflows.experiments.statistics import (
    Means,
    least_by_mission,
    mean_gaps,
    mean_seconds,
)

FORMATS = ("png", "svg", "pdf")
INSTANT = 1e-6  # Seconds: a floor that keeps the ratios finite.


def profile_format(path: StrPath) -> str:
    if (suffix := Path(path).suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"cannot draw {path}: its name must end in .png, .svg or .pdf")
    return suffix


def ratios(costs: Means) -> dict[str, list[float]]:
    """For each entrant, its cost over the least on each mission where it has one, in order."""
    least = least_by_mission(costs)
    return {name: sorted(cost / least[m] for m, cost in own.items()) for name, own in costs.items()}


def score_ratios(campaign: Campaign) -> dict[str, list[float]]:
    return ratios(
        {
            name: {mission: 1 / (1 - gap) for mission, gap in own.items() if gap < 1}
            for name, own in mean_gaps(campaign.runs).items()
        }
    )


def time_ratios(campaign: Campaign) -> dict[str, list[float]]:
    return ratios(
        {
            name: {mission: max(seconds, INSTANT) for mission, seconds in own.items()}
            for name, own in mean_seconds(campaign.runs).items()
        }
    )


def save_profile(campaign: Campaign, path: StrPath) -> None:
    """Draw the share of all missions on which each entrant is within a factor of the best."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import StrMethodFormatter

    figure = Figure(figsize=(11, 4.5), layout="constrained")
    panels = {"score": score_ratios(campaign), "time": time_ratios(campaign)}
    names = [standing.entrant for standing in campaign.summary if standing.ok]
    for axes, (measure, curves) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        edge = 1.05 * max((ratio for curve in curves.values() for ratio in curve), default=1)
        styles = cycle(product(("-", "--", ":", "-."), range(10)))
        for name, (dashes, colour) in zip(names, styles, strict=False):
            shares = [count / len(campaign.missions) for count in range(len(curves[name]) + 1)]
            steps = [1, *curves[name], edge], [*shares, shares[-1]]
            axes.step(*steps, where="post", linestyle=dashes, color=f"C{colour}")
        if edge > 4:
            axes.set_xscale("log", base=2)
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.set(xlim=(1, edge), ylim=(0, 1.02), ylabel="Share of missions")
        axes.set_xlabel(f"Within this factor of the best {measure}")
    legend = figure.legend(
        axes.lines, names, loc="outside right upper", fontsize="small", ncols=1 + len(names) // 24
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    image = io.BytesIO()
    figure.savefig(image, format=profile_format(path), dpi=150)
    write_atomically(path, image.getvalue())
