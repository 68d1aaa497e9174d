"""The parameters of the world and of evolution. Defaults are Nitschke and Tolkamp's Table III."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class World(BaseModel):
    """Lengths are fractions of the side of the square."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    steps: int = Field(4000, ge=1, le=40_000, description="The length of an episode.")
    patience: int = Field(50, ge=1, le=40_000, description="Steps that a call for help lasts (Z).")
    zone_diameter: float = Field(0.16, ge=0.01, le=0.9, description="The construction zone.")
    reach: float = Field(0.04, le=1, description="The range of sensors and gripper.")
    diameter: float = Field(0.02, ge=0.001, description="The size of a robot.")
    stride: float = Field(0.01, ge=0.001, description="How far a robot moves in a step.")
    reward_a: float = Field(2, ge=0, le=1e6, description="The reward for joining an A block.")
    reward_b: float = Field(5, ge=0, le=1e6, description="The reward for joining a B block.")
    reward_c: float = Field(10, ge=0, le=1e6, description="The reward for joining a C block.")

    @model_validator(mode="after")
    def _sees_before_it_collides(self) -> Self:
        if self.reach < self.diameter + self.stride:
            raise ValueError("reach must be at least diameter + stride")
        return self


class EvolutionOptions(World):
    """The options that every team-size method has. A method's own options extend these."""

    population: int = Field(
        100, ge=4, le=2000, description="Genotypes in a population, and teams in a generation."
    )
    epochs: int = Field(3, ge=1, le=100, description="Episodes that each team plays.")
    elite: float = Field(0.2, gt=0, le=1, description="The share of a population that breeds.")
    mutation_rate: float = Field(0.05, ge=0, le=1, description="The chance that a weight mutates.")
    mutation_scale: float = Field(0.3, ge=0, le=10, description="The scale of its Cauchy step.")
    mutation_range: float = Field(1, ge=0, le=10, description="The largest such step.")
    initial_range: float = Field(1, gt=0, le=10, description="New weights lie within ± this.")

    @property
    def world(self) -> World:
        return World(**self.model_dump(include=set(World.model_fields)))
