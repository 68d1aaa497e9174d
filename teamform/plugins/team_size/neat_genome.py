"""The genome that neat-python evolves here, and the network that it stands for.

Only weights evolve, so the genes are leaner than neat-python's own, whose general attributes
would take longer to breed than the teams take to play.
"""

import math
from collections import defaultdict
from functools import cached_property
from random import random, uniform
from typing import Any, Self

import numpy as np
from neat.genome import DefaultGenome, DefaultGenomeConfig
from numpy.typing import NDArray

from teamform.plugins.team_size.options import NeatBreeding
from teamform.simulation.network import (
    BIAS,
    BLOCK_SENSORS,
    DEMAND_SENSORS,
    FIRST_NODE,
    MAX_NODES,
    OUTPUTS,
    ROBOT_SENSORS,
    Network,
)

_FIRST_INPUTS = BLOCK_SENSORS, DEMAND_SENSORS, ROBOT_SENSORS, BIAS
_STEEPNESS = 5  # neat-python's sigmoid is the logistic function of five times its argument.
_STAYS_DISABLED = 0.75


class _Gene:
    """neat-python asks each kind of gene for the settings that it reads. These read none."""

    __slots__ = ()

    @classmethod
    def get_config_params(cls) -> list[Any]:
        return []

    @classmethod
    def validate_attributes(cls, config: Any) -> None:
        pass


class Node(_Gene):
    """A sigmoid node. The bias is an input, so there is nothing to mutate, cross or copy."""

    activation, aggregation, bias, response = "sigmoid", "sum", 0.0, 1.0

    def __init__(self, key: int) -> None:
        self.key = key

    def copy(self, _: object = None) -> Self:
        return self

    crossover = mutate = init_attributes = copy


class Connection(_Gene):
    __slots__ = "enabled", "innovation", "key", "weight"

    def __init__(
        self, key: tuple[int, int], innovation: int, weight: float = 0, enabled: bool = True
    ) -> None:
        self.key, self.innovation, self.weight, self.enabled = key, innovation, weight, enabled

    def init_attributes(self, config: Any) -> None:
        self.weight = uniform(-config.options.initial_range, config.options.initial_range)

    def mutate(self, config: Any) -> None:
        options = config.options
        if random() < options.mutation_rate:
            step = options.mutation_scale * math.tan(math.pi * (random() - 0.5))
            self.weight += max(-options.mutation_range, min(step, options.mutation_range))

    def copy(self) -> "Connection":
        return Connection(self.key, self.innovation, self.weight, self.enabled)

    def crossover(self, other: "Connection") -> "Connection":
        weight = self.weight if random() < 0.5 else other.weight
        enabled = self.enabled and other.enabled
        if self.enabled != other.enabled:
            enabled = random() >= _STAYS_DISABLED
        return Connection(self.key, self.innovation, weight, enabled)


class Genome(DefaultGenome):
    """neat-python numbers inputs -1, -2, ..., outputs 0 to 2, and hidden nodes from 3."""

    def configure_new(self, config: Any) -> None:
        super().configure_new(config)
        for source in _FIRST_INPUTS:
            for output in range(OUTPUTS):
                key = -1 - source, output
                innovation = config.innovation_tracker.get_innovation_number(*key)
                self.connections[key] = self.create_connection(config, *key, innovation)

    def mutate_add_node(self, config: Any) -> None:
        if len(self.nodes) < MAX_NODES:
            super().mutate_add_node(config)

    def distance(self, other: "Genome", config: Any) -> float:
        (keys, weights), (other_keys, other_weights) = self._genes, other._genes
        nearest = other_keys[:-1].searchsorted(keys)
        # Every genome keeps the connections that it started with, so some always match.
        gaps = (weights - other_weights[nearest])[keys == other_keys[nearest]]
        unmatched = len(keys) + len(other_keys) - 2 * len(gaps)
        return float(
            config.compatibility_disjoint_coefficient * unmatched / max(len(keys), len(other_keys))
            + config.compatibility_weight_coefficient * np.abs(gaps).sum() / len(gaps)
        )

    @cached_property
    def _genes(self) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Connections as sorted numbers, and their weights. A genome is not changed once born."""
        keys = np.array([(source << 32) + target for source, target in self.connections])
        weights = np.array([gene.weight for gene in self.connections.values()])
        order = keys.argsort()
        return keys[order], weights[order]

    def network(self) -> Network:
        """The same function as neat-python's `RecurrentNetwork`, without the nodes that idle."""
        feeds = defaultdict(list)
        for (source, target), gene in self.connections.items():
            if gene.enabled:
                feeds[target].append((source, _STEEPNESS * gene.weight))
        number = {-1 - source: source for source in range(FIRST_NODE)}
        nodes = list(range(OUTPUTS))
        number |= {node: FIRST_NODE + node for node in nodes}
        links = []
        for node in nodes:  # The list grows as nodes that feed it are found.
            # neat-python leaves a node without connections at zero.
            for source, weight in feeds.get(node, [(-1 - BIAS, -100.0)]):
                if source not in number:
                    number[source] = FIRST_NODE + len(nodes)
                    nodes.append(source)
                links.append((number[source], number[node], weight))
        return Network.from_links([len(nodes)], links)

    def save(self) -> list[Any]:
        genes = self.connections.values()
        connections = [[*gene.key, gene.innovation, gene.weight, gene.enabled] for gene in genes]
        return [self.key, list(self.nodes), connections]

    @classmethod
    def restore(cls, saved: list[Any]) -> Self:
        key, nodes, connections = saved
        genome = cls(key)
        genome.nodes = {node: Node(node) for node in nodes}
        genome.connections = {(a, b): Connection((a, b), *rest) for a, b, *rest in connections}
        return genome


def genome_config(options: NeatBreeding) -> Any:
    config = DefaultGenomeConfig(
        {
            "num_inputs": FIRST_NODE,
            "num_outputs": OUTPUTS,
            "num_hidden": 0,
            "feed_forward": "false",
            "single_structural_mutation": "false",
            "compatibility_disjoint_coefficient": options.unmatched_coefficient,
            "compatibility_weight_coefficient": options.weight_coefficient,
            "conn_add_prob": options.add_connection,
            "node_add_prob": options.add_node,
            "conn_delete_prob": 0,
            "node_delete_prob": 0,
            "node_gene_type": Node,
            "connection_gene_type": Connection,
        }
    )
    config.options = options
    return config
