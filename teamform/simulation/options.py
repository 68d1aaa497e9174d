"""The parameters of the world and of evolution. Defaults are Nitschke and Tolkamp's Table III."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from teamform.core.runtime.options import Option
from teamform.errors import InputError


def setting(default: float, least: float, most: float, help: str) -> Any:
    """A field of `Settings`."""
    return field(default=default, metadata={"minimum": least, "maximum": most, "help": help})


@dataclass(frozen=True)
class Settings:
    """A dataclass whose fields are also a plugin's options."""

    @classmethod
    def options(cls) -> tuple[Option, ...]:
        declared: Any = fields(cls)
        return tuple(Option(f.name, f.type, f.type(f.default), **f.metadata) for f in declared)

    @classmethod
    def among(cls, settings: Mapping[str, Any]) -> Self:
        """Take this class's settings from a mapping that may hold others too."""
        return cls(**{f.name: settings[f.name] for f in fields(cls) if f.name in settings})


@dataclass(frozen=True)
class World(Settings):
    """Lengths are fractions of the side of the square."""

    steps: int = setting(4000, 1, 40_000, "The length of an episode.")
    patience: int = setting(50, 1, 40_000, "Steps until a call for help is unanswered (Z).")
    zone_diameter: float = setting(0.16, 0.01, 0.9, "The size of the construction zone.")
    reach: float = setting(0.04, 0.002, 1, "The range of the sensors and the gripper.")
    diameter: float = setting(0.02, 0.001, 0.5, "The size of a robot.")
    stride: float = setting(0.01, 0.001, 0.5, "How far a robot moves in a step.")
    reward_a: float = setting(2, 0, 1e6, "The reward for joining an A block.")
    reward_b: float = setting(5, 0, 1e6, "The reward for joining a B block.")
    reward_c: float = setting(10, 0, 1e6, "The reward for joining a C block.")

    def __post_init__(self) -> None:
        if self.reach < self.diameter + self.stride - 1e-9:
            raise InputError("reach must be at least diameter + stride: robots see what they hit")


@dataclass(frozen=True)
class Evaluation(World):
    """What teamform reads of a method's options, to play its teams."""

    population: int = setting(100, 4, 2000, "Genotypes in a population, and teams in a generation.")
    epochs: int = setting(3, 1, 100, "Episodes that each team plays.")
