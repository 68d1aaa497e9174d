"""What the report's figures share: scales, ticks, and labels that keep clear of each other."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from unicodedata import east_asian_width

WIDTH = 1000  # Of every wide figure, in the units of its SVG.
LETTER = 6.7  # About the width of one letter of a label.
LINE = 13
COLOURS = 8  # How many the stylesheet has.

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # Left, top, right, bottom.


class Scale(NamedTuple):
    """Maps the values from `low` to `high` onto the pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + min(1.0, max(0.0, share)) * (self.end - self.start), 1)

    def ticks(self, most: int = 12) -> list[tuple[float, str]]:
        """Round values, each as its pixel and its text."""
        step = round_step((self.high - self.low) / most)
        decimals = max(0, -math.floor(math.log10(step)))
        steps = range(math.ceil(self.low / step), math.floor(self.high / step + 1e-9) + 1)
        return [(self(k * step), f"{k * step:,.{decimals}f}") for k in steps]


class Label(NamedTuple):
    x: float
    y: float
    anchor: str
    text: str


def round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is at least this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - 1e-9))


def text_width(text: str) -> float:
    wide = sum(c in "…mwMW" or east_asian_width(c) in "WF" for c in text)
    narrow = sum(c in "fijlrt-., " for c in text)
    return LETTER * (len(text) + 0.7 * wide - 0.4 * narrow + 0.2 * sum(map(str.isupper, text)))


def fitted(text: str, width: float) -> str:
    """The text, cut in the middle to fit, as names often differ only at the end. Or nothing."""
    if text_width(text) <= width:
        return text
    for kept in range(min(len(text), int(width / LETTER)), 3, -1):
        if text_width(short := f"{text[: kept // 2]}…{text[kept // 2 - kept :]}") <= width:
            return short
    return ""


def wrapped(text: str, width: float, most_lines: int) -> list[str]:
    """The text in lines that break between its words, if it fits so, or else `fitted`."""
    lines = [""]
    for word in re.split(r"(?<=[-_ ])", text):
        if lines[-1] and text_width(lines[-1] + word) > width:
            lines.append("")
        lines[-1] += word
    if len(lines) <= most_lines and max(map(text_width, lines)) <= width:
        return lines
    return [*filter(None, [fitted(text, width)])]


def fit_points(points: Sequence[Point], most_height: float) -> tuple[list[Point], float, float]:
    """The points as pixels, north up and undistorted, with the height and the pixels to a unit."""
    side, margin = 110, 44
    xs, ys = zip(*points, strict=True)
    across, up = max(xs) - min(xs), max(ys) - min(ys)
    zoom = 1 / (max(across / (WIDTH - 2 * side), up / (most_height - 2 * margin), 1e-12))
    left = (WIDTH - across * zoom) / 2
    west, north = min(xs), max(ys)
    pixels = [
        (round(left + (x - west) * zoom, 1), round(margin + (north - y) * zoom, 1))
        for x, y in points
    ]
    return pixels, round(up * zoom + 2 * margin), zoom


def place_labels(
    wanted: Iterable[tuple[Point, str]], marks: Iterable[Point], radius: float
) -> list[Label]:
    """Each text beside its point, where it covers no mark or earlier text, or else left out."""
    taken: list[Box] = [(x - radius, y - radius, x + radius, y + radius) for x, y in marks]
    labels, gap = [], radius + 3
    for (x, y), whole in wanted:
        width = text_width(text := fitted(whole, 220))
        for left, top, anchor, at in (
            (x - width / 2, y + gap, "middle", x),
            (x - width / 2, y - gap - LINE, "middle", x),
            (x + gap, y - LINE / 2, "start", x + gap),
            (x - gap - width, y - LINE / 2, "end", x - gap),
        ):
            box = (left, top, left + width, top + LINE)
            if left > 0 and box[2] < WIDTH and not any(_meet(box, other) for other in taken):
                taken.append(box)
                labels.append(Label(round(at, 1), round(top + LINE / 2, 1), anchor, text))
                break
    return labels


def _meet(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
