"""The rules of the construction world. docs/team-sizing.md states them in words."""

from typing import Any

import numpy as np

from teamform.core.runtime.compiling import inlined, kernel, step
from teamform.simulation.engine.forward_pass import forget, forward_pass, reset, stride_along
from teamform.simulation.engine.lanes import (
    WIDTH,
    Lanes,
    at_most,
    larger,
    load,
    lowest_bit,
    put,
    spread,
    store,
    with_lane,
)
from teamform.simulation.engine.state import BIAS, DEMAND, MAX_BODIES, NOTHING, ROBOT_KIND

_CENTRE = np.float32(0.5)
_ANGLE_BITS = 10
_ANGLES = np.linspace(0, 2 * np.pi, 2**_ANGLE_BITS, endpoint=False)
_COSINES, _SINES = np.cos(_ANGLES).astype(np.float32), np.sin(_ANGLES).astype(np.float32)


@kernel
def play_episodes(
    worlds: Any,
    robots: Any,
    layouts: Any,
    wiring: Any,
    teams: Any,
    seeds: Any,
    steps: int,
    out: Any,
) -> None:
    """Play each team on the seed beside it, and write what happened to the arrays in `out`."""
    joined, lengths, fitness, unanswered = out
    world = worlds[0]
    for episode in range(len(seeds)):
        begin(worlds, robots, layouts, teams[episode], seeds[episode])
        advance(worlds, robots, wiring, steps)
        joined[episode], lengths[episode] = world.joined, world.step
        for seat in range(world.robots):
            fitness[episode, seat] = world.fitness[seat]
            unanswered[episode, seat] = world.unanswered[seat]


@kernel
def begin(worlds: Any, robots: Any, layouts: Any, team: Any, seed: Any) -> None:
    """Lay out an episode. Blocks come first, so that they lie alike for teams of any size."""
    world = worlds[0]
    world.random, world.robots = seed, len(team)
    world.step = world.joined = world.visible = 0
    world.waiting = NOTHING
    for block in range(world.blocks):
        _scatter(world, block)
    for seat in range(world.robots):
        robot, body = robots[seat], world.blocks + seat
        _scatter(world, body)
        world.kind[body] = ROBOT_KIND
        world.fitness[seat] = world.unanswered[seat] = 0
        robot.x, robot.y, robot.held = world.x[body], world.y[body], NOTHING
        _turn(world, robot)
        reset(robot, layouts[team[seat]])
    _announce_demand(world)


@kernel
def advance(worlds: Any, robots: Any, wiring: Any, until: int) -> None:
    """Play on to step `until`, or until the structure is complete."""
    world = worlds[0]
    while world.step < until and world.joined < world.blocks:
        world.step += 1
        for seat in range(np.uint64(world.robots)):
            _act(world, robots, seat, wiring)
        if world.waiting != NOTHING and world.step >= world.call_ends:
            world.unanswered[world.caller] += 1
            _send_back(world, robots, world.waiting)


@inlined
def _act(world: Any, robots: Any, seat: Any, wiring: Any) -> None:
    robot, body = robots[seat], world.blocks + np.int64(seat)
    near = _in_range(world, robot) & ~(1 << body)
    if robot.held != NOTHING:
        near &= ~(1 << robot.held)
    forward_pass(world, robot, _sense(world, robot, near), wiring)
    if robot.grips[robot.activation]:
        if robot.held != NOTHING:
            _let_go(world, robots, robot)
        elif near:
            _grip(world, robots, robot, near)
    elif robot.held == NOTHING or robot.held != world.waiting:
        _move(world, robot, body, near >> world.blocks << world.blocks)
    if robot.held != NOTHING and robot.held != world.waiting and _in_zone(world, robot.x, robot.y):
        _deliver(world, robots, seat)


@inlined
def _in_range(world: Any, robot: Any) -> int:
    near = _in_range_of_sixteen(world, robot, 0)
    for first in range(WIDTH, MAX_BODIES, WIDTH):
        if not world.visible >> first:
            break
        near |= _in_range_of_sixteen(world, robot, first) << first
    return near & world.visible


@inlined
def _in_range_of_sixteen(world: Any, robot: Any, first: int) -> int:
    dx, dy = load(world.x, first) - robot.x, load(world.y, first) - robot.y
    return at_most(dx * dx + dy * dy, spread(world.reach * world.reach))


@inlined
def _sense(world: Any, robot: Any, near: int) -> Lanes:
    """For each kind of body, the nearest to the north, south, east and west of the frame."""
    sensors = spread(0)
    touching = world.diameter * world.diameter
    while near:
        body = np.uint64(lowest_bit(near))
        near &= near - 1
        dx, dy = world.x[body] - robot.x, world.y[body] - robot.y
        east, north = dx * robot.cos + dy * robot.sin, dy * robot.cos - dx * robot.sin
        sideways = abs(east) > abs(north)
        quadrant = 2 * sideways + ((east if sideways else north) < 0)
        reading = touching / max(dx * dx + dy * dy, touching)
        sensors = larger(sensors, with_lane(spread(0), 4 * world.kind[body] + quadrant, reading))
    return sensors


@inlined
def _move(world: Any, robot: Any, body: int, neighbours: int) -> None:
    if robot.held != NOTHING:
        dx, dy = stride_along(world, _CENTRE - robot.x, _CENTRE - robot.y)
    elif world.waiting != NOTHING:
        block = world.waiting
        dx, dy = stride_along(world, world.x[block] - robot.x, world.y[block] - robot.y)
    else:
        east, north = robot.step_east[robot.activation], robot.step_north[robot.activation]
        dx, dy = east * robot.cos - north * robot.sin, east * robot.sin + north * robot.cos
    x, y = robot.x + dx, robot.y + dy
    if _blocked(world, robot, x, y, neighbours):
        _turn(world, robot)
        x, y = robot.x + world.stride * robot.cos, robot.y + world.stride * robot.sin
        if _blocked(world, robot, x, y, neighbours):
            return
    robot.x, robot.y = x, y
    _place(world, body, x, y)


@inlined
def _blocked(world: Any, robot: Any, x: Any, y: Any, neighbours: int) -> bool:
    blocked = max(abs(x - _CENTRE), abs(y - _CENTRE)) > _CENTRE
    while neighbours:
        other = np.uint64(lowest_bit(neighbours))
        neighbours &= neighbours - 1
        after = _squared_distance(world, other, x, y)
        before = _squared_distance(world, other, robot.x, robot.y)
        blocked |= after < min(before, world.diameter * world.diameter)
    return blocked


@inlined
def _grip(world: Any, robots: Any, robot: Any, near: int) -> None:
    if world.waiting != NOTHING and near >> world.waiting & 1:
        robot.held = world.waiting
        world.holders += 1
        _join_or_wait(world, robots)
        return
    loose = near & ((1 << world.blocks) - 1)
    nearest = np.float32(np.inf)
    while loose:
        block = lowest_bit(loose)
        loose &= loose - 1
        distance = _squared_distance(world, block, robot.x, robot.y)
        if distance < nearest:
            nearest, robot.held = distance, block
    if robot.held != NOTHING:
        world.visible &= ~(1 << robot.held)
        if world.first_gripped[robot.held] == NOTHING:
            world.first_gripped[robot.held] = world.step


@inlined
def _let_go(world: Any, robots: Any, robot: Any) -> None:
    block, robot.held = robot.held, NOTHING
    if block != world.waiting:
        _show(world, block, robot.x, robot.y)
    elif world.holders > 1:
        world.holders -= 1
    else:
        _send_back(world, robots, block)


@step
def _deliver(world: Any, robots: Any, seat: Any) -> None:
    robot = robots[seat]
    if world.waiting != NOTHING or world.kind[robot.held] != world.kind[world.joined]:
        _send_back(world, robots, robot.held)
        return
    world.waiting, world.caller, world.holders = robot.held, seat, 1
    _show(world, robot.held, robot.x, robot.y)
    _join_or_wait(world, robots)


@step
def _join_or_wait(world: Any, robots: Any) -> None:
    if world.holders < world.joints[world.joined]:
        world.call_ends = world.step + world.patience
        return
    block = world.waiting
    reward = world.rewards[world.kind[block]] / (world.step - world.first_gripped[block] + 1)
    world.structure[world.joined], world.joined_by[world.joined] = block, 0
    for seat in range(world.robots):
        forget(robots[seat])
        if robots[seat].held == block:
            robots[seat].held = NOTHING
            world.fitness[seat] += reward
            world.joined_by[world.joined] |= 1 << seat
    world.visible &= ~(1 << block)
    world.waiting = NOTHING
    world.joined += 1
    _announce_demand(world)


@step
def _announce_demand(world: Any) -> None:
    """Blocks are numbered in the schema's order, so their kinds also spell the schema."""
    store(world.values, DEMAND, with_lane(spread(0), BIAS - DEMAND, 1))
    for ahead, demand in ((1, 0.5), (0, 1.0)):
        if world.joined + ahead < world.blocks:
            world.values[DEMAND + world.kind[world.joined + ahead]] = demand


@step
def _send_back(world: Any, robots: Any, block: int) -> None:
    for seat in range(world.robots):
        if robots[seat].held == block:
            robots[seat].held = NOTHING
    if world.waiting == block:
        world.waiting = NOTHING
    _scatter(world, block)


@step
def _scatter(world: Any, body: int) -> None:
    x = y = _CENTRE
    while _in_zone(world, x, y):
        x = np.float32(_random_bits(world, 24) / 2**24)
        y = np.float32(_random_bits(world, 24) / 2**24)
    _show(world, body, x, y)
    world.first_gripped[body] = NOTHING


@inlined
def _show(world: Any, body: int, x: Any, y: Any) -> None:
    _place(world, body, x, y)
    world.visible |= 1 << body


@inlined
def _place(world: Any, body: int, x: Any, y: Any) -> None:
    put(world.x, body, x)
    put(world.y, body, y)


@inlined
def _turn(world: Any, robot: Any) -> None:
    angle = _random_bits(world, _ANGLE_BITS)
    robot.cos, robot.sin = _COSINES[angle], _SINES[angle]


@inlined
def _in_zone(world: Any, x: Any, y: Any) -> bool:
    dx, dy = x - _CENTRE, y - _CENTRE
    return dx * dx + dy * dy <= world.zone_radius * world.zone_radius


@inlined
def _squared_distance(world: Any, body: Any, x: Any, y: Any) -> Any:
    dx, dy = world.x[body] - x, world.y[body] - y
    return dx * dx + dy * dy


@inlined
def _random_bits(world: Any, count: int) -> Any:
    """The top bits of the episode's own generator: Knuth's 64-bit linear congruential one."""
    world.random = world.random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return world.random >> np.uint64(64 - count)
