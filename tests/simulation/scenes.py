"""Small fixed scenes, and controllers that do one thing."""

import math

import numpy as np

from teamform.core.model.construction import parse_schema
from teamform.simulation.engine import state
from teamform.simulation.episodes import Arena
from teamform.simulation.network import BIAS, FIRST_NODE, PREVIOUS_OUTPUTS, Network
from teamform.simulation.options import World
from teamform.simulation.trace import Episode

EAST, NORTH, GRIP = range(FIRST_NODE, FIRST_NODE + 3)


def wired(*links):
    return Network.from_links([3], links)


STILL = wired((BIAS, GRIP, -9))
EASTWARD = wired((BIAS, EAST, 1), (BIAS, GRIP, -9))
ALWAYS_GRIPS = wired((BIAS, GRIP, 9))
# Its east output is below 0.9 only in the first step.
GRIPS_ONCE = wired((BIAS, EAST, 4), (BIAS, GRIP, 30), (PREVIOUS_OUTPUTS, GRIP, -60))


def scene(schema, blocks, robots, **world):
    """An episode laid out by hand. A robot is (network, x, y) or (network, x, y, degrees)."""
    arena = Arena(parse_schema(schema), World(**world))
    episode = Episode(arena, [robot[0] for robot in robots], seed=1)
    for body, (x, y) in enumerate([*blocks, *(robot[1:3] for robot in robots)]):
        episode.world["x"][body], episode.world["y"][body] = x, y
    for record, (_, x, y, *degrees) in zip(episode.robots, robots, strict=True):
        angle = math.radians(sum(degrees))
        record["x"], record["y"] = x, y
        record["cos"], record["sin"] = math.cos(angle), math.sin(angle)
    return episode


def steps(episode, count):
    return [episode.step() for _ in range(count)]


def sensors(episode, seat=0):
    """What a robot last sensed: twelve block readings, then four of robots."""
    robot = episode.robots[seat]
    return robot["sensed"].reshape(16, 16)[robot["activation"]].astype(float)


def demand(episode):
    return episode.world["values"][state.DEMAND : state.DEMAND + 3].tolist()


def outputs(episode, seat=0):
    robot = episode.robots[seat]
    band = (robot["outputs"] - state.NOW) // 16
    return robot["nodes"].reshape(-1, 16, 16)[band, robot["activation"], :3].astype(float)


def follow_inputs(episode, count):
    """Step a lone robot, and yield the first 19 inputs that it had and the outputs that it gave."""
    for _ in range(count):
        wanted = demand(episode)
        if episode.world["joined"] == episode.world["blocks"]:
            return
        episode.step()
        seen = sensors(episode)
        yield np.concatenate([seen[:12], wanted, seen[12:]]), outputs(episode)
