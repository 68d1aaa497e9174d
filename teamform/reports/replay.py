"""An episode as an animation: a GIF, or a page with a slider."""

import math
from collections.abc import Iterator
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from teamform.errors import InputError
from teamform.files import StrPath, write_atomically

if TYPE_CHECKING:
    from teamform.workflows.teams.evolve import Replay

_PIXELS = 480
_GIF_FRAMES = 600
_GIF_MILLISECONDS = 40
_BLOCK = 0.012
_BLOCK_COLOURS = {"A": "#009e73", "B": "#0072b2", "C": "#e69f00"}
_ZONE, _CALLING_ZONE, _ROBOT, _HOLDING_ROBOT = "#e8e8e8", "#f9d6cc", "#777777", "#d55e00"


class _Shape(NamedTuple):
    """In pixels from the top left."""

    round: bool
    x: int
    y: int
    radius: int
    colour: str


class _Picture(NamedTuple):
    caption: str
    shapes: list[_Shape]


def check_animation_path(path: StrPath) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm", ".gif"):
        raise InputError(f"cannot write {path}: an animation's name ends in .html or .gif")


def write_animation(replay: "Replay", path: StrPath) -> None:
    check_animation_path(path)
    is_gif = Path(path).suffix.lower() == ".gif"
    write_atomically(path, _gif(replay) if is_gif else _page(replay))


def render_replay(replay: "Replay") -> str:
    return (
        f"A team of {replay.team_size} joined {replay.blocks_joined} of the "
        f"{len(replay.schema)} blocks of {replay.schema} in {replay.steps[-1].step} steps."
    )


def _pictures(replay: "Replay") -> Iterator[_Picture]:
    schema, world = replay.schema, replay.world
    structure: list[int] = []
    for frame in replay.steps:
        structure += [join.block for join in frame.joins]
        calling = frame.waiting is not None
        shapes = [_shape(True, 0.5, 0.5, world.zone_diameter, _CALLING_ZONE if calling else _ZONE)]
        for (x, y), held in zip(frame.robots, frame.grips, strict=True):
            colour = _ROBOT if held is None else _HOLDING_ROBOT
            shapes.append(_shape(True, x, y, world.diameter, colour))
        for block, (x, y) in enumerate(frame.blocks):
            if block in structure:  # Drawn in a row across the zone, in the order of joining.
                x, y = 0.5 + _BLOCK * (structure.index(block) - (len(schema) - 1) / 2), 0.5
            shapes.append(_shape(False, x, y, _BLOCK, _BLOCK_COLOURS[schema[block]]))
        caption = f"Step {frame.step}: {len(structure)} of {len(schema)} joined"
        yield _Picture(caption + ", calling for help" * calling, shapes)


def _shape(is_round: bool, x: float, y: float, size: float, colour: str) -> _Shape:
    left, top, radius = (round(length * _PIXELS) for length in (x, 1 - y, size / 2))
    return _Shape(is_round, left, top, radius, colour)


def _gif(replay: "Replay") -> bytes:
    from PIL import Image, ImageDraw

    pictures = list(_pictures(replay))
    images = []
    for caption, shapes in [*pictures[: -1 : math.ceil(len(pictures) / _GIF_FRAMES)], pictures[-1]]:
        images.append(Image.new("P", (_PIXELS, _PIXELS), (255, 255, 255)))
        pen = ImageDraw.Draw(images[-1])
        for is_round, x, y, radius, colour in shapes:
            draw = pen.ellipse if is_round else pen.rectangle
            draw((x - radius, y - radius, x + radius, y + radius), fill=colour)
        pen.text((6, 4), caption, fill="black")
    first, *rest = images
    durations = [_GIF_MILLISECONDS] * len(rest) + [2000]
    first.save(
        gif := BytesIO(), "GIF", save_all=True, append_images=rest, duration=durations, loop=0
    )
    return gif.getvalue()


def _page(replay: "Replay") -> str:
    from jinja2 import Template

    # Most shapes stay as they are from step to step, so each is listed once.
    numbers: dict[_Shape, int] = {}
    pictures = [
        (caption, [numbers.setdefault(shape, len(numbers)) for shape in shapes])
        for caption, shapes in _pictures(replay)
    ]
    source = files(__package__).joinpath("templates", "replay.html").read_text("utf-8")
    return Template(source, autoescape=True).render(
        summary=render_replay(replay),
        pixels=_PIXELS,
        colours=_BLOCK_COLOURS,
        pictures=pictures,
        shapes=list(numbers),
    )
