"""Random numbers, heaps and travel."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.common.records import NONE

_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)


@inlined
def uniform(s: Any) -> float:
    """In [0, 1), from the high bits of Knuth's linear congruential generator."""
    s.scratch.random = np.uint64(s.scratch.random) * _MULTIPLIER + _INCREMENT
    return (s.scratch.random >> 11) * 2.0**-53 + 0.5


@inlined
def below(s: Any, count: int) -> int:
    return int(uniform(s) * count)


@inlined
def new_stamp(s: Any) -> int:
    """A number that no mark holds yet, which saves clearing them."""
    s.scratch.stamp += 1
    return s.scratch.stamp


@step
def push(heap: NDArray[Any], key: float, item: int) -> None:
    """Add to a binary heap with its least key at index 1, and its size at index 0."""
    heap[0].item += 1
    at = np.uint64(heap[0].item)
    while at > 1 and heap[at >> np.uint64(1)].key > key:
        heap[at] = heap[at >> np.uint64(1)]
        at >>= np.uint64(1)
    heap[at].key, heap[at].item = key, item


@step
def pop(heap: NDArray[Any]) -> int:
    item, size, one = heap[1].item, np.uint64(heap[0].item), np.uint64(1)
    heap[0].item -= 1
    key, at, child = heap[size].key, one, np.uint64(2)
    while child < size:
        child += np.uint64(heap[child + one].key < heap[child].key)
        if heap[child].key >= key:
            break
        heap[at] = heap[child]
        at, child = child, child + child
    heap[at] = heap[size]
    return item


@inlined
def straight_line(s: Any, origin: int, target: int) -> float:
    if origin == NONE or target == NONE:
        return 0.0
    a, b = s.points[np.uint64(origin)], s.points[np.uint64(target)]
    x, y, z = a.x - b.x, a.y - b.y, a.z - b.z
    return math.sqrt(x * x + y * y + z * z)


@inlined
def trip_length(s: Any, table: int, origin: int, target: int) -> float:
    if max(origin, target) < s.tables.shape[1] and min(origin, target) != NONE:
        listed = s.tables[table, origin, target]
        if not math.isnan(listed):
            return listed
    return straight_line(s, origin, target)


@inlined
def travel(s: Any, agent: Any, origin: int, target: int) -> float:
    return trip_length(s, agent.table, origin, target) * agent.pace
