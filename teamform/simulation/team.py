"""An evolved team, and the file that holds it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from itertools import cycle, islice
from typing import Annotated, Any

from pydantic import Field

from teamform.core.fields import Count, Counts, List, Name, Section, current
from teamform.core.formats.documents import load_document
from teamform.core.model.construction import MAX_ROBOTS, Schema, check_size, parse_schema
from teamform.errors import FieldError, InputError, unknown
from teamform.files import StrPath, write_atomically
from teamform.simulation.network import Network
from teamform.simulation.options import World

TEAM_VERSION = 1
_FORMAT = "teamform-team"


@dataclass(frozen=True)
class Team:
    """Controllers, the fittest first, with the task that they were evolved for and how."""

    members: tuple[Network, ...] = field(repr=False)
    schema: Schema
    world: World = field(default_factory=World, repr=False)
    method: str = "unknown"
    generations: int = 0
    seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def lineup(self, size: int) -> list[Network]:
        """The fittest `size` members, repeated in order beyond the evolved size."""
        check_size(size)
        return list(islice(cycle(self.members), size))

    def to_data(self) -> dict[str, Any]:
        world = asdict(self.world)
        return {
            "format": _FORMAT,
            "version": TEAM_VERSION,
            "schema": self.schema.letters,
            "rules": dict(self.schema.rules),
            "world": world,
            "method": self.method,
            "generations": self.generations,
            "seed": self.seed,
            "settings": {name: value for name, value in self.settings.items() if name not in world},
            "members": [member.to_data() for member in self.members],
        }


def save_team(team: Team, path: StrPath) -> None:
    write_atomically(path, json.dumps(team.to_data()) + "\n")


def load_team(path: StrPath) -> Team:
    """Read a team file. Playing it needs nothing of the method that evolved it."""
    return load_document(path, _parse_team)


class _Header(Section):
    version: Annotated[int, current(TEAM_VERSION)]


class _NetworkSection(Section):
    layers: List[Count]
    links: List[tuple[Count, Count, float]]


class _TeamSection(_Header):
    format: str
    letters: Name = Field(alias="schema")
    rules: Counts = Field(default_factory=dict)
    world: dict[str, Any]
    method: Name
    generations: Count
    seed: int
    settings: dict[str, Any] = Field(default_factory=dict)
    members: Annotated[List[_NetworkSection], Field(min_length=1, max_length=MAX_ROBOTS)]


def _parse_team(data: Any) -> Team:
    if not isinstance(data, dict) or data.get("format") != _FORMAT:
        raise FieldError((), "this is not a team file; `teamform teams evolve` writes one")
    # A newer file may differ in any field, so its version is the fault to report.
    _Header.read({"version": data.get("version")})
    team = _TeamSection.read(data)
    members = tuple(
        _at(("members", seat), Network.from_links, member.layers, member.links)
        for seat, member in enumerate(team.members)
    )
    schema = _at(("schema",), parse_schema, team.letters, team.rules)
    world = _at(("world",), _parse_world, team.world)
    return Team(members, schema, world, team.method, team.generations, team.seed, team.settings)


def _parse_world(given: Mapping[str, Any]) -> World:
    options = {option.name: option for option in World.options()}
    for name in given.keys() - options.keys():
        raise InputError(unknown("key", name, options))
    return World(**{name: options[name].parse(value) for name, value in given.items()})


def _at(location: tuple[str | int, ...], parse: Any, *arguments: Any) -> Any:
    try:
        return parse(*arguments)
    except InputError as error:
        raise FieldError(location, str(error)) from None
