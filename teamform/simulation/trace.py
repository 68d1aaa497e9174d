"""Following one episode step by step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from teamform.simulation.engine.rules import advance, begin
from teamform.simulation.engine.state import NOTHING
from teamform.simulation.episodes import Arena
from teamform.simulation.network import Network, pack

_DECIMALS = 5


@dataclass(frozen=True)
class Join:
    block: int
    robots: list[int]


@dataclass(frozen=True)
class Frame:
    """The world after a step. Blocks are numbered as in the schema, and robots by seat."""

    step: int
    robots: list[list[float]]
    blocks: list[list[float]]
    grips: list[int | None]
    """The block that each robot holds."""
    waiting: int | None
    """The block for which help is called."""
    joins: list[Join]
    """The blocks that were joined in this step."""


class Episode:
    """An episode that is played a step at a time. `world` and `robots` are the engine's records."""

    def __init__(self, arena: Arena, team: Sequence[Network], seed: int) -> None:
        self._steps = arena.world.steps
        self._worlds, self.robots = arena.records(len(team))
        self.world: Any = self._worlds[0]
        layouts, self._wiring = pack(team)
        begin(self._worlds, self.robots, layouts, np.arange(len(team)), np.uint64(seed))

    def step(self) -> Frame:
        joined = int(self.world["joined"])
        advance(self._worlds, self.robots, self._wiring, int(self.world["step"]) + 1)
        return self._frame(joined)

    def play(self) -> list[Frame]:
        """The world as it is, and after every step to the end."""
        world = self.world
        frames = [self._frame(int(world["joined"]))]
        while world["step"] < self._steps and world["joined"] < world["blocks"]:
            frames.append(self.step())
        return frames

    def _frame(self, joined_before: int) -> Frame:
        world, seats = self.world, range(len(self.robots))
        places = np.stack([world["x"], world["y"]], axis=1).astype(float).round(_DECIMALS)
        bodies = places[: world["blocks"] + len(seats)].tolist()
        blocks, robots = bodies[: world["blocks"]], bodies[world["blocks"] :]
        grips = [_or_none(block) for block in self.robots["held"]]
        waiting = _or_none(world["waiting"])
        for seat, block in enumerate(grips):
            if block is not None and block != waiting:
                blocks[block] = robots[seat]
        joins = [
            Join(int(world["structure"][at]), [s for s in seats if world["joined_by"][at] >> s & 1])
            for at in range(joined_before, world["joined"])
        ]
        return Frame(int(world["step"]), robots, blocks, grips, waiting, joins)


def _or_none(block: Any) -> int | None:
    return None if block == NOTHING else int(block)
