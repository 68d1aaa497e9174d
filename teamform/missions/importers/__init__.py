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
from teamform.missions.importers.schedules import read_fjsp, read_jobshop, read_rcpsp
from teamform.missions.importers.windows import read_toptw, read_vrptw

# Each reader returns the file's problems, as the data of mission files.
FORMATS: Mapping[str, Callable[[StrPath], Sequence[dict[str, Any]]]] = {
    "heteromrta": read_heteromrta,
    "dcmrta": read_dcmrta,
    "mspsp": read_mspsp,
    "mknap": read_mknap,
    "toptw": read_toptw,
    "vrptw": read_vrptw,
    "rcpsp": read_rcpsp,
    "jobshop": read_jobshop,
    "fjsp": read_fjsp,
}


def import_mission(
    format: str, path: StrPath, index: int | None = None, *, agents: int | None = None
) -> Mission:
    """Read one problem of a benchmark file as a mission.

    `index` counts a file's problems from 0. Without it the first is taken, and a warning says so
    if there are others. `agents` replaces the size of a fleet of like vehicles. An InputError names
    the file and what is wrong in it.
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
    if agents is not None:
        if len(fleets := problems[chosen]["agents"]) != 1 or "count" not in fleets[0]:
            raise InputError(f"{path} has no one fleet whose size could be set")
        fleets[0]["count"] = agents
    name = Path(path).stem.strip()[:180] or "mission"
    try:
        return parse_mission(problems[chosen], f"{name}-{chosen}" if count > 1 else name)
    except FieldError as error:
        raise InputError(f"{path} does not make a valid mission: {error}") from None
