"""The options that NEAT has beyond those of every team-size method."""

from pydantic import Field

from teamform.simulation.options import EvolutionOptions


class NeatOptions(EvolutionOptions):
    add_node: float = Field(0.2, ge=0, le=1, description="The chance that a child gains a node.")
    add_connection: float = Field(0.3, ge=0, le=1, description="The same for a connection.")
    unmatched_coefficient: float = Field(
        2, ge=0, description="The weight of disjoint and excess genes in the distance."
    )
    weight_coefficient: float = Field(1, ge=0, description="That of the mean weight difference.")
    threshold: float = Field(6, gt=0, description="The first compatibility threshold.")
    threshold_step: float = Field(
        0.3, gt=0, description="How far it moves in a generation, and its least value."
    )
    target_species: int = Field(10, ge=1, description="The number of species that it aims at.")
    max_stagnation: int = Field(
        15, ge=1, description="Generations that a species may go without improving."
    )
