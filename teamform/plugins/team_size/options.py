"""The options of the bundled team-size methods."""

from dataclasses import dataclass

from teamform.simulation.options import Evaluation, setting


@dataclass(frozen=True)
class Breeding(Evaluation):
    elite: float = setting(0.2, 0.01, 1, "The share of a population that breeds.")
    mutation_rate: float = setting(0.05, 0, 1, "The chance that a weight mutates.")
    mutation_scale: float = setting(0.3, 0, 10, "The scale of a mutation's Cauchy step.")
    mutation_range: float = setting(1, 0, 10, "The largest such step.")
    initial_range: float = setting(1, 0.01, 10, "New weights lie between minus and plus this.")


@dataclass(frozen=True)
class NeatBreeding(Breeding):
    add_node: float = setting(0.2, 0, 1, "The chance that a child gains a node.")
    add_connection: float = setting(0.3, 0, 1, "The chance that a child gains a connection.")
    unmatched_coefficient: float = setting(2, 0, 100, "What unmatched genes add to a distance.")
    weight_coefficient: float = setting(1, 0, 100, "What unlike weights add to a distance.")
    threshold: float = setting(6, 0.01, 100, "The first distance at which species split.")
    threshold_step: float = setting(0.3, 0.01, 100, "Its move a generation, and its least value.")
    target_species: int = setting(10, 1, 100, "The number of species that the threshold aims at.")
    max_stagnation: int = setting(15, 1, 10**6, "Generations a species may go without improving.")
