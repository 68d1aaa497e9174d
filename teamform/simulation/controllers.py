"""Two controllers that nobody evolves: an untrained network, and a scripted one."""

import numpy as np

from teamform.simulation.network import (
    BIAS,
    BLOCK_SENSORS,
    DEMAND_SENSORS,
    FIRST_NODE,
    INPUTS,
    OUTPUTS,
    PREVIOUS_OUTPUTS,
    Network,
    Topology,
)

_HIDDEN = 10
_FIRST_OUTPUT = FIRST_NODE + _HIDDEN

FIXED_TOPOLOGY = Network.from_links(
    (_HIDDEN, OUTPUTS),
    [(source, node, 0) for node in range(FIRST_NODE, _FIRST_OUTPUT) for source in range(INPUTS)]
    + [
        (source, node, 0)
        for node in range(_FIRST_OUTPUT, _FIRST_OUTPUT + OUTPUTS)
        for source in range(FIRST_NODE, _FIRST_OUTPUT)
    ],
).topology
"""The paper's 22-10-3 network without biases: 250 links, listed node by node."""


def untrained(rng: np.random.Generator, topology: Topology = FIXED_TOPOLOGY) -> Network:
    """A network with weights drawn evenly from -1 to 1."""
    return Network(topology, rng.uniform(-1, 1, len(topology.sources)))


def scripted() -> Network:
    """Flies straight, and works its gripper on seeing a block of the type that is next.

    It is wired by hand from nodes that act as logic gates, so it plays by everyone's rules.
    """
    gain = 200
    sees, wanted, (east, _, grip) = (
        FIRST_NODE,
        FIRST_NODE + 3,
        range(FIRST_NODE + 6, FIRST_NODE + 9),
    )
    links: list[tuple[int, int, float]] = [(BIAS, east, 2)]
    for kind in range(3):
        links += [(BLOCK_SENSORS + 4 * kind + side, sees + kind, gain) for side in range(4)]
        links += [
            (BIAS, sees + kind, -gain / 8),
            (sees + kind, wanted + kind, gain),
            (DEMAND_SENSORS + kind, wanted + kind, gain),
            (BIAS, wanted + kind, -1.75 * gain),
            (wanted + kind, grip, gain),
        ]
    # Never twice running, or it would stand between two such blocks for ever.
    links += [(BIAS, grip, -gain / 2), (PREVIOUS_OUTPUTS + 2, grip, -gain)]
    return Network.from_links((3, 3, OUTPUTS), links)
