"""Running a robot's network, and not running it when the answer is already known.

With nothing in sight a network soon comes to rest, or falls into a short loop. Once its nodes
repeat bit for bit, the robot replays its activations for as long as its sensors repeat too.
"""

from typing import Any

import numpy as np

from teamform.core.runtime.compiling import inlined, step
from teamform.simulation.engine.lanes import (
    WIDTH,
    Lanes,
    checksum,
    load,
    logistic,
    lowest_bit,
    put,
    spread,
    store,
    unequal,
)
from teamform.simulation.engine.state import BEFORE, NOW, ROWS_AT_ONCE

_HALF = np.float32(0.5)
_ALL_LANES = 2**WIDTH - 1
_FORGOTTEN = -1
_EXACT_IN_FLOAT32 = 2**24 - 1


@step
def reset(robot: Any, layout: Any) -> None:
    """Give the robot a network with every node at zero."""
    robot.first_band, robot.bands = layout.first_band, layout.bands
    robot.first_kept, robot.outputs = layout.first_kept, layout.outputs
    robot.activation = 0
    for band in range(robot.bands):
        store(robot.nodes, _kept(0, band), spread(0))
    forget(robot)


@inlined
def forget(robot: Any) -> None:
    """Drop the cached activations: an input other than the sensors changed, or a loop broke."""
    robot.looping = False
    store(robot.checksums, 0, spread(_FORGOTTEN))


@inlined
def forward_pass(world: Any, robot: Any, sensors: Lanes, wiring: Any) -> None:
    """Move `robot.activation` on to the activation that these sensor readings lead to."""
    if robot.looping:
        follower = robot.follower[robot.activation]
        if not unequal(sensors, load(robot.sensed, follower * WIDTH)):
            robot.activation = follower
            return
        forget(robot)
    _activate(world.values, robot, sensors, wiring)
    _remember(world, robot, sensors)


@inlined
def _activate(values: Any, robot: Any, sensors: Lanes, wiring: Any) -> None:
    bands, sources, weights = wiring
    store(values, 0, sensors)
    for band in range(robot.first_kept, robot.bands):
        store(values, BEFORE + band * WIDTH, load(robot.nodes, _kept(robot.activation, band)))
    seeing = unequal(sensors, spread(0))
    for band in range(robot.bands):
        rows = bands[np.uint32(robot.first_band + band)]
        sums = spread(0)
        for row in range(rows.start, rows.end if seeing else rows.blind_end, ROWS_AT_ONCE):
            sums = sums + (
                (_term(values, sources, weights, row) + _term(values, sources, weights, row + 1))
                + (
                    _term(values, sources, weights, row + 2)
                    + _term(values, sources, weights, row + 3)
                )
            )
        store(values, NOW + band * WIDTH, logistic(sums))


@inlined
def _term(values: Any, sources: Any, weights: Any, row: int) -> Lanes:
    return load(weights, row * WIDTH) * values[sources[np.uint64(row)]]


@inlined
def _remember(world: Any, robot: Any, sensors: Lanes) -> None:
    """Keep the new activation and its decision, and notice if the robot has had it before."""
    activation = (robot.activation + 1) & (WIDTH - 1)
    robot.follower[robot.activation] = activation
    robot.activation = activation
    store(robot.sensed, activation * WIDTH, sensors)
    total = 0
    for band in range(robot.first_kept, robot.bands):
        nodes = load(world.values, NOW + band * WIDTH)
        store(robot.nodes, _kept(activation, band), nodes)
        total += checksum(nodes)
    _decide(world, robot, activation)

    mark = np.float32(total & _EXACT_IN_FLOAT32)
    alike = _ALL_LANES & ~unequal(load(robot.checksums, 0), spread(mark)) & ~(1 << activation)
    put(robot.checksums, activation, mark)
    if alike and _same_nodes(robot, activation, lowest_bit(alike)):
        robot.follower[activation] = robot.follower[lowest_bit(alike)]
        robot.looping = True


@inlined
def _same_nodes(robot: Any, one: int, other: int) -> bool:
    differences = 0
    for band in range(robot.first_kept, robot.bands):
        differences |= unequal(
            load(robot.nodes, _kept(one, band)),
            load(robot.nodes, _kept(other, band)),
        )
    return differences == 0


@inlined
def _kept(activation: int, band: int) -> int:
    return (band * WIDTH + activation) * WIDTH


@inlined
def _decide(world: Any, robot: Any, activation: int) -> None:
    values, first = world.values, robot.outputs
    robot.grips[activation] = values[first + 2] > max(values[first], values[first + 1])
    east, north = values[first] - _HALF, values[first + 1] - _HALF
    robot.step_east[activation], robot.step_north[activation] = stride_along(world, east, north)


@inlined
def stride_along(world: Any, x: Any, y: Any) -> tuple[Any, Any]:
    """One stride in this direction, or none if it is no direction."""
    length = np.sqrt(x * x + y * y)
    scale = world.stride / length if length > 0 else length
    return x * scale, y * scale
