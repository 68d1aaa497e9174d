"""Controllers: logistic networks of any shape, and their packing for the engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from teamform.errors import InputError
from teamform.simulation.engine import state
from teamform.simulation.engine.lanes import WIDTH, aligned_zeros

# The sources that a link may read, by number.
BLOCK_SENSORS = 0
DEMAND_SENSORS = 12
ROBOT_SENSORS = 15
PREVIOUS_OUTPUTS = 19
INPUTS = 22
BIAS = INPUTS
FIRST_NODE = BIAS + 1

OUTPUTS = 3
MAX_NODES = state.MAX_BANDS * WIDTH
MAX_WEIGHT = 1e6


class _Layout(NamedTuple):
    bands: NDArray[np.int64]  # A row for each band, with the fields of `state.BAND`.
    sources: NDArray[np.int64]  # The value that each row of weights multiplies.
    cells: NDArray[np.int64]  # Each link's place among the weights.
    first_kept: int
    outputs: int


@dataclass(frozen=True, eq=False)
class Topology:
    """A network's nodes and links. Networks that differ only in their weights share one.

    Sources 0 to 21 are the inputs, 22 is a bias of 1, and the nodes follow from 23, layer by
    layer. A link from an earlier layer reads this step's value, and any other the last step's.
    The outputs are the first three nodes of the last layer.
    """

    layers: tuple[int, ...]
    sources: NDArray[np.int64]
    targets: NDArray[np.int64]

    def __post_init__(self) -> None:
        if not self.layers or min(self.layers) < 1 or self.layers[-1] < OUTPUTS:
            raise InputError(f"a network needs layers of nodes, and {OUTPUTS} in the last")
        if sum(-(-size // WIDTH) for size in self.layers) > state.MAX_BANDS:
            raise InputError(f"a network may have {MAX_NODES} nodes, in groups of {WIDTH} a layer")
        end = FIRST_NODE + sum(self.layers)
        known = (self.sources >= 0) & (self.sources < end)
        if not np.all(known & (self.targets >= FIRST_NODE) & (self.targets < end)):
            raise InputError("a link joins nodes that its network does not have")
        if len(set((self.sources * end + self.targets).tolist())) < len(self.sources):
            raise InputError("a network has the same link twice")

    @cached_property
    def layout(self) -> _Layout:
        """Weights are kept in rows of sixteen: one row for each source that feeds a band."""
        sizes = np.array(self.layers)
        padded = -(-sizes // WIDTH) * WIDTH
        layer = np.repeat(np.arange(len(sizes)), sizes)
        slot = np.arange(len(layer)) + ((padded - sizes).cumsum() - (padded - sizes))[layer]
        outputs = int(slot[-sizes[-1]])
        value = np.concatenate([_INPUT_VALUES, state.BEFORE + slot])
        value[PREVIOUS_OUTPUTS:INPUTS] += outputs

        target = self.targets - FIRST_NODE
        fresh = (self.sources >= FIRST_NODE) & (
            layer[np.maximum(self.sources - FIRST_NODE, 0)] < layer[target]
        )
        reads = value[self.sources] + fresh * (state.NOW - state.BEFORE)
        # Each band has two runs of rows, the second for the sensors, which are mostly all zero.
        run = 2 * (slot[target] // WIDTH) + (reads < WIDTH)
        keys, row = np.unique(run << 16 | reads, return_inverse=True)
        counts = np.bincount(keys >> 16, minlength=2 * padded.sum() // WIDTH)
        spare = -counts % state.ROWS_AT_ONCE
        place = np.arange(len(keys)) + (spare.cumsum() - spare)[keys >> 16]
        ends = np.concatenate([[0], (counts + spare).cumsum()])
        sources = np.full(ends[-1], state.BIAS)
        sources[place] = keys & 0xFFFF
        bands = np.stack([ends[:-1:2], ends[1::2], ends[2::2]], axis=1)
        cells = place[row] * WIDTH + slot[target] % WIDTH
        first_kept = (reads[reads >= state.BEFORE] - state.BEFORE).min(initial=outputs) // WIDTH
        return _Layout(bands, sources, cells, int(first_kept), state.NOW + outputs)


_INPUT_VALUES = np.concatenate(
    [
        np.arange(12),
        state.DEMAND + np.arange(3),
        4 * state.ROBOT_KIND + np.arange(4),
        state.BEFORE + np.arange(OUTPUTS),
        [state.BIAS],
    ]
)


class Network(NamedTuple):
    """One robot's controller: a weight for each link of its topology."""

    topology: Topology
    weights: NDArray[np.float64]

    @classmethod
    def from_links(
        cls, layers: Sequence[int], links: Sequence[tuple[int, int, float]]
    ) -> "Network":
        """Build one from (source, target, weight) triples."""
        table = np.array(links, float).reshape(-1, 3)
        if not np.all(np.abs(table) <= MAX_WEIGHT):
            raise InputError(f"a link's numbers must lie within ±{MAX_WEIGHT:,.0f}")
        sources, targets = table[:, :2].T.astype(np.int64)
        return cls(Topology(tuple(layers), sources, targets), table[:, 2])

    def to_data(self) -> dict[str, Any]:
        """The arguments of `from_links`."""
        columns = self.topology.sources, self.topology.targets, self.weights
        links = zip(*(column.tolist() for column in columns), strict=True)
        return {"layers": list(self.topology.layers), "links": list(links)}


def pack(networks: Sequence[Network]) -> tuple[NDArray[np.void], tuple[Any, Any, Any]]:
    """The networks as the engine reads them: a `state.LAYOUT` each, and the wiring of them all."""
    rows = sum(len(network.topology.layout.sources) for network in networks)
    weights = aligned_zeros(rows * WIDTH, np.float32)
    layouts: list[tuple[int, ...]] = []
    bands, sources = [], []
    row = band = 0
    for topology, alike in groupby(networks, lambda network: network.topology):
        layout, genes = topology.layout, np.array([network.weights for network in alike])
        count, height, depth = len(genes), len(layout.sources), len(layout.bands)
        starts = row + height * np.arange(count)[:, None]
        # A previous output and its node are one value, so two links may share a cell.
        np.add.at(weights, (starts * WIDTH + layout.cells).ravel(), genes.astype("f4").ravel())
        bands.append((starts[:, None] + layout.bands).ravel())
        sources.append(np.tile(layout.sources, count))
        layouts += [
            (band + depth * copy, depth, layout.first_kept, layout.outputs) for copy in range(count)
        ]
        row, band = row + count * height, band + count * depth
    packed_bands = np.concatenate(bands).astype(np.uint32).view(state.BAND)
    wiring = packed_bands, np.concatenate(sources).astype(np.uint16), weights
    return np.array(layouts, state.LAYOUT), wiring
