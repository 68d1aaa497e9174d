"""A mission that is being generated, which each rule gives its own fields."""

import math
from dataclasses import dataclass
from random import Random
from typing import Any

from teamform.core.model.features import Feature
from teamform.core.model.objective import Stated

Entry = dict[str, Any]

SIDE = 100  # Of the square on which everything lies.
TRIP = 8  # The usual time between two points of it.
NEAR = 8  # Links and prerequisites mostly join agents, or tasks, this close in the list.


@dataclass(frozen=True)
class Recipe:
    """A range holds both of its ends. A share above 0 comes to at least one agent or task."""

    summary: str
    features: frozenset[Feature]
    objective: Stated = "utility"
    services: int = 5  # How many kinds there are.
    resources: int = 3
    offered: tuple[int, int] = (1, 2)  # Services of one agent.
    held: tuple[int, int] = (2, 3)  # Kinds of resource of one agent.
    members: tuple[int, int] = (1, 4)  # The agents from which a task's needs are drawn.
    durations: tuple[int, int] = (5, 20)
    slack: tuple[int, int] = (15, 50)  # How much longer than its task a window is.
    load: float = 1.5  # The work that arrives, over the time that the agents have for it.
    degree: int = 6  # The mean number of links.
    hierarchy: bool = False
    ordered: float = 0.3  # The share of tasks with prerequisites.
    managed: float = 0.5  # ... with a manager.
    laborious: float = 0.3  # ... with a workload.
    stretched: float = 0.0  # ... that need more than those agents have, and may be impossible.
    homing: float = 0.0  # The share of agents with an end position.
    unplaced: float = 0.0  # The chance that an agent or a task has no position.


class Draft:
    def __init__(self, recipe: Recipe, agents: int, tasks: int, seed: int) -> None:
        self.recipe, self.uses, self.rng = recipe, recipe.features, Random(seed)
        self.agents: list[Entry] = [{"id": f"r{i + 1}"} for i in range(agents)]
        self.tasks: list[Entry] = [{"id": f"t{t + 1}"} for t in range(tasks)]
        self.data: Entry = {"agents": self.agents, "tasks": self.tasks}
        self.work = self.tasks  # The tasks that have needs.
        self.neighbours: list[list[int]] = [[] for _ in self.agents]
        self.sources: dict[str, list[Entry]] = {}  # The agents that each task's needs came from.
        # How long the agents would take over all the tasks.
        trip = TRIP if Feature.TRAVEL in self.uses else 0
        self.span = tasks * sum(recipe.members) / 2 / agents * (sum(recipe.durations) / 2 + trip)

    def some(self, entries: list[Entry], share: float) -> list[Entry]:
        return self.rng.sample(entries, math.ceil(share * len(entries)))

    def set_aside(self, share: float) -> list[Entry]:
        """Some tasks that are to have no needs. The first always has them."""
        chosen = self.some(self.work[1:], share)
        ids = {task["id"] for task in chosen}
        self.work = [task for task in self.work if task["id"] not in ids]
        return chosen

    def point(self) -> list[int]:
        return [self.rng.randint(0, SIDE), self.rng.randint(0, SIDE)]

    def where(self) -> list[int] | str:
        places = self.data.get("places")
        return self.rng.choice(list(places)) if places else self.point()
