"""The Gantt chart: a row for each agent, in panels that fit a printed page."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from teamform.core.model.itinerary import Visit
from teamform.core.model.mission import Mission
from teamform.core.model.tolerance import TOLERANCE
from teamform.core.wording import number
from teamform.reports.html.drawing import WIDTH, Scale, fitted, text_width, wrapped
from teamform.reports.html.journeys import Journey

ROWS = 34  # In one panel.
VISITS = 20  # Side by side, before time goes on in another panel.
MAX_SPANS = 8
MAX_LANES = 6
AXIS = 24
TALL, SHORT = 34, 20  # The height of a lane, with few agents and with many.


class Bar(NamedTuple):
    x: float
    width: float
    lane: int
    task: int
    colour: int
    label: list[str]
    title: str


class Row(NamedTuple):
    agent: int
    name: str
    label: str
    y: float
    height: float
    bars: list[Bar]
    travel: str  # As SVG paths.
    waiting: str


class Panel(NamedTuple):
    rows: list[Row]
    ticks: list[tuple[float, str]]
    left: float
    height: float
    lane: float  # The height of one.
    now: float | None


def panels(
    mission: Mission, journeys: Sequence[Journey], colours: Mapping[str, int]
) -> list[Panel]:
    if not mission.timed or not journeys:
        return []
    left = 14 + min(170, max(text_width(_name(mission, journey)) for journey in journeys))
    lane = TALL if len(journeys) <= 16 else SHORT
    groups = math.ceil(len(journeys) / ROWS)
    size = math.ceil(len(journeys) / groups)
    drawn = []
    for low, high in _spans(mission, journeys):
        scale = Scale(low, high, round(left), WIDTH - 16)
        now = mission.history.now if mission.history else -math.inf
        for first in range(0, len(journeys), size):
            rows, y = [], float(AXIS)
            for journey in journeys[first : first + size]:
                rows.append(_row(mission, journey, scale, colours, y, lane))
                y += rows[-1].height
            ticks = scale.ticks(12 if high < 1e6 else 6)
            line = scale(now) if low <= now <= high else None
            drawn.append(Panel(rows, ticks, scale.start, y + 4, lane, line))
    return drawn


def _spans(mission: Mission, journeys: Sequence[Journey]) -> Iterator[tuple[float, float]]:
    """The stretches of time, each of which has its own panels."""
    trips = [trip for journey in journeys for trip in journey.trips]
    ends = [visit.end for journey in journeys for visit in journey.visits]
    ends += [trip.arrival for trip in trips if trip.arrival > trip.departure]
    high = max([*ends, mission.history.now if mission.history else 0.0])
    # Times may be those of a clock, with nothing happening for long after 0.
    low = min(journey.visits[0].start for journey in journeys)
    low -= max((trip.arrival - trip.departure for trip in trips), default=0.0)
    low = 0.0 if low < high / 4 else low
    length = max(high - low, 1e-9 * high) * 1.01 or 1.0
    count = min(MAX_SPANS, math.ceil(max(len(journey.visits) for journey in journeys) / VISITS))
    return pairwise(low + length * k / count for k in range(count + 1))


def _name(mission: Mission, journey: Journey) -> str:
    return journey.agent.id + (" (failed)" if journey.agent.id in mission.failed else "")


def _row(
    mission: Mission,
    journey: Journey,
    scale: Scale,
    colours: Mapping[str, int],
    y: float,
    lane: int,
) -> Row:
    bars: list[Bar] = []
    lane_ends: list[float] = []
    for visit in journey.visits:
        if visit.start >= scale.high or visit.end < scale.low:
            continue
        k = next((k for k, end in enumerate(lane_ends) if end <= visit.start + TOLERANCE), None)
        if k is None:
            k = len(lane_ends)
            lane_ends.append(0.0)
        lane_ends[k] = visit.end
        x = scale(visit.start)
        width = max(2.5, round(scale(visit.end) - x, 1))
        task, colour = mission.task_index[visit.task.id], colours.get(visit.member.service or "", 0)
        label = wrapped(visit.task.id, width, 2 if lane == TALL else 1)
        bars.append(Bar(x, width, k % MAX_LANES, task, colour, label, _title(visit)))

    def path(spans: Iterator[tuple[float, float]]) -> str:
        pixels = ((scale(start), scale(end)) for start, end in spans)
        return "".join(f"M{start},{lane / 2:g}H{end}" for start, end in pixels if end > start)

    name = _name(mission, journey)
    return Row(
        agent=mission.agent_index[journey.agent.id],
        name=name,
        label=fitted(name, scale.start - 10),
        y=y,
        height=lane * min(MAX_LANES, len(lane_ends) or 1),
        bars=bars,
        travel=path((trip.departure, trip.arrival) for trip in journey.trips),
        waiting=path((trip.arrival, trip.needed) for trip in journey.trips),
    )


def _title(visit: Visit) -> str:
    role = f" as {fitted(visit.member.service, 200)}" if visit.member.service else ""
    return f"{fitted(visit.task.id, 400)}{role}, {number(visit.start)} to {number(visit.end)}"
