"""Missions from the files of published benchmark sets."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from teamform.core.formats.mission_reader import parse_mission
from teamform.core.model.mission import Mission
from teamform.errors import FieldError, InputError, fold, unknown
from teamform.files import StrPath
from teamform.missions.importers.mknap import read_mknap
from teamform.missions.importers.mspsp import read_mspsp
from teamform.missions.importers.routing import read_dcmrta, read_heteromrta

# Each reader returns the file's problems, as the data of mission files.
FORMATS: Mapping[str, Callable[[StrPath], Sequence[dict[str, Any]]]] = {
    "heteromrta": read_heteromrta,
    "dcmrta": read_dcmrta,
    "mspsp": read_mspsp,
    "mknap": read_mknap,
}


def import_mission(format: str, path: StrPath, index: int | None = None) -> Mission:
    """Read one problem of a benchmark file as a mission.

    `index` counts a file's problems from 0. Without it the first is taken, and a warning says so
    if there are others. An InputError names the file and what is wrong in it.
    """
    if fold(format) not in FORMATS:
        raise InputError(unknown("format", format, FORMATS))
    problems = FORMATS[fold(format)](path)
    count, chosen = len(problems), index or 0
    holds = f"{path} holds " + (f"problems 0 to {count - 1}" if count > 1 else "only problem 0")
    if not 0 <= chosen < count:
        raise InputError(f"there is no problem {index}: {holds}")
    if index is None and count > 1:
        logging.getLogger(__name__).warning("%s; taking 0, as no index was given", holds)
    name = Path(path).stem.strip()[:180] or "mission"
    try:
        return parse_mission(problems[chosen], f"{name}-{chosen}" if count > 1 else name)
    except FieldError as error:
        raise InputError(f"{path} does not make a valid mission: {error}") from None
