"""Builds the data of a mission from a recipe, in time linear in its size.

Each task's needs are drawn from a crew of actual agents, so most tasks can be done alone and the
difficulty lies in choosing among them.
"""

import math
from collections import Counter
from collections.abc import Callable
from itertools import combinations
from random import Random
from typing import Any

from teamform.core.model.features import Feature
from teamform.missions.generators.recipe import Recipe

Entry = dict[str, Any]

SERVICES = ("scan", "lift", "relay", "cut", "carry", "dig", "weld", "treat")
RESOURCES = ("power", "water", "payload", "sensing")
SIDE = 100  # Of the square on which everything lies.
TRIP = 8  # The usual time between two points of it.
NEAR = 8  # Links and prerequisites mostly join agents, or tasks, this close in the list.


class Builder:
    def __init__(self, recipe: Recipe, agents: int, tasks: int, seed: int) -> None:
        self.recipe, self.uses, self.rng = recipe, recipe.features, Random(seed)
        self.agents: list[Entry] = [{"id": f"r{i + 1}"} for i in range(agents)]
        self.tasks: list[Entry] = [{"id": f"t{t + 1}"} for t in range(tasks)]
        self.rules: Entry = {"objective": recipe.objective, "timed": Feature.TIMED in self.uses}
        self.neighbours: list[list[int]] = [[] for _ in self.agents]
        self.crews: dict[str, list[Entry]] = {}
        self.work = self.tasks  # The tasks that are not milestones.
        # How long the agents would take over all the tasks.
        rounds = tasks * sum(recipe.members) / 2 / agents
        self.span = rounds * (sum(recipe.durations) / 2 + TRIP * (Feature.TRAVEL in self.uses))

    def build(self) -> Entry:
        self._equip()
        self._apply(
            (Feature.NETWORK, self._link),
            (Feature.MILESTONES, self._set_milestones_aside),
        )
        for task in self.work:
            self._draw_needs(task)
        self._stretch()
        self._apply(
            (Feature.TIMED, self._durations),
            (Feature.WORKLOADS, self._workloads),
            (Feature.PLACEMENT, self._placement),
            (Feature.PREREQUISITES, self._prerequisites),
            (Feature.NETWORK, self._managers),
            (Feature.ASSIGN, self._assign),
            (Feature.FORBID, self._forbid),
            (Feature.CLAIMS, self._claims),
            (Feature.CONSUMABLES, self._consumables),
            (Feature.TRAVEL, self._positions),
            (Feature.WINDOWS, self._windows),
            (Feature.SHIFTS, self._shifts),
            (Feature.COSTS, self._costs),
            (Feature.DECAY, self._decay),
            (Feature.REQUIRED, self._required),
        )
        self.rules["overlap"] = Feature.OVERLAP in self.uses
        self.rules["rewire"] = Feature.REWIRE in self.uses
        if Feature.SIZE_LIMIT in self.uses:
            self.rules["max_coalition_size"] = max(1, self.recipe.members[1] - 1)
        return self.rules | {"agents": self.agents, "tasks": self.tasks}

    def _apply(self, *steps: tuple[Feature, Callable[[], None]]) -> None:
        for feature, step in steps:
            if feature in self.uses:
                step()

    def _some(self, entries: list[Entry], share: float) -> list[Entry]:
        return self.rng.sample(entries, math.ceil(share * len(entries)))

    def _kinds(self, names: tuple[str, ...], counts: tuple[int, int]) -> list[str]:
        count = min(self.rng.randint(*counts), len(names))
        return sorted(self.rng.sample(names, count), key=names.index)

    def _equip(self) -> None:
        recipe = self.recipe
        for i, agent in enumerate(self.agents):
            if Feature.SERVICES in self.uses:
                agent["services"] = self._kinds(SERVICES[: recipe.services], recipe.offered)
            if Feature.RESOURCES in self.uses:
                names = self._kinds(RESOURCES[: recipe.resources], recipe.held)
                agent["resources"] = {name: self.rng.randint(1, 9) for name in names}
            if recipe.hierarchy and i:
                agent["reports_to"] = self.agents[(i - 1) // 4]["id"]

    def _link(self) -> None:
        """A connected small world: cliques among near agents, and some far links."""
        rng = self.rng
        for i, agent in enumerate(self.agents[1:], 1):
            count = (self.recipe.degree + rng.randint(0, 1)) // 2
            reach = (i if rng.random() < 0.2 else min(i, NEAR) for _ in range(count))
            others = sorted({i - rng.randint(1, most) for most in reach})
            agent["links"] = [self.agents[j]["id"] for j in others]
            self.neighbours[i] += others
            for j in others:
                self.neighbours[j].append(i)

    def _set_milestones_aside(self) -> None:
        milestones = {task["id"] for task in self._some(self.tasks[1:], 0.1)}
        self.work = [task for task in self.tasks if task["id"] not in milestones]

    def _crew(self) -> list[Entry]:
        rng, count = self.rng, len(self.agents)
        size = min(rng.randint(*self.recipe.members), count)
        if Feature.NETWORK not in self.uses:
            return [self.agents[i] for i in rng.sample(range(count), size)]
        around = self.neighbours[first := rng.randrange(count)]
        return [self.agents[i] for i in (first, *rng.sample(around, min(size - 1, len(around))))]

    def _draw_needs(self, task: Entry) -> None:
        rng = self.rng
        crew = self.crews[task["id"]] = self._crew()
        task["utility"] = rng.randint(4 * len(crew), 16 * len(crew))
        models = [model for model in ("services", "resources") if model in crew[0]]
        if len(models) == 2 and task is not self.work[0]:
            models = rng.choice([models, models[:1], models[1:]])
        if "services" in models:
            task["services"] = dict(Counter(rng.choice(agent["services"]) for agent in crew))
        if "resources" in models:
            pooled: Counter[str] = sum((Counter(agent["resources"]) for agent in crew), Counter())
            names = self._kinds(tuple(pooled), (2, 3))
            task["resources"] = {n: math.ceil(pooled[n] * rng.uniform(0.4, 0.95)) for n in names}

    def _stretch(self) -> None:
        for task in self.work:
            needs = task.get("services") or task.get("resources")
            if needs and self.rng.random() < self.recipe.stretched:
                needs[self.rng.choice(list(needs))] *= 2

    def _durations(self) -> None:
        for task in self.work:
            task["duration"] = self.rng.randint(*self.recipe.durations)

    def _workloads(self) -> None:
        for agent in self.agents:
            agent["rate"] = self.rng.choice((1, 1, 2))
        needs_other = not self.uses.isdisjoint({Feature.SERVICES, Feature.RESOURCES})
        for task in self._some(self.work, self.recipe.laborious if needs_other else 1):
            task["workload"] = max(1, task.pop("duration")) * len(self.crews[task["id"]])
            if "services" in task:
                task["services"] = dict.fromkeys(task["services"], 1)

    def _placement(self) -> None:
        for task in self._some([task for task in self.work if "resources" in task], 0.6):
            needs, crew = task["resources"], self.crews[task["id"]]
            first, last = crew[0]["resources"], crew[-1]["resources"]
            pair = self.rng.sample(list(first), 2)
            apart = len(crew) > 1 and self.rng.random() < 0.5
            if apart:
                pair[1] = self.rng.choice([name for name in last if name != pair[0]])
            for name, holdings in zip(pair, (first, last if apart else first), strict=True):
                needs[name] = self.rng.randint(1, holdings[name])
            task["apart" if apart else "together"] = [pair]

    def _prerequisites(self) -> None:
        later = range(1, len(self.tasks))
        for t in self.rng.sample(later, math.ceil(self.recipe.ordered * len(later))):
            earlier = self.tasks[max(0, t - NEAR) : t]
            chosen = self.rng.sample(earlier, min(t, self.rng.choice((1, 1, 2))))
            self.tasks[t]["after"] = [task["id"] for task in chosen]

    def _managers(self) -> None:
        for task in self._some(self.work, self.recipe.managed):
            task["manager"] = self.crews[task["id"]][0]["id"]

    def _assign(self) -> None:
        for task in self._some(self.work, 0.15):
            # Now and then it is an agent that the task has no use for.
            pool = self.agents if self.rng.random() < 0.2 else self.crews[task["id"]]
            task["assign"] = [self.rng.choice(pool)["id"]]

    def _forbid(self) -> None:
        for task in self._some(self.work, 0.3):
            names = (
                agent["id"] for agent in self.rng.sample(self.agents, min(2, len(self.agents)))
            )
            task["forbid"] = [name for name in names if name not in task.get("assign", ())][:1]

    def _claims(self) -> None:
        offered = sorted({name for agent in self.agents for name in agent["services"]})
        claiming = self.rng.sample(offered, max(1, len(offered) - 1))
        self.rules["claims"] = {name: {"cpu": self.rng.randint(2, 6)} for name in claiming}
        for agent in self.agents:
            agent.setdefault("resources", {})["cpu"] = self.rng.randint(6, 12)

    def _consumables(self) -> None:
        needed = dict.fromkeys(name for task in self.work for name in task.get("resources", ()))
        self.rules["consumable"] = list(needed)[: max(1, len(needed) - 1)]

    def _point(self) -> list[int]:
        return [self.rng.randint(0, SIDE), self.rng.randint(0, SIDE)]

    def _where(self) -> list[int] | str:
        places = self.rules.get("places")
        return self.rng.choice(list(places)) if places else self._point()

    def _positions(self) -> None:
        rng = self.rng
        if self.uses & {Feature.TRAVEL_TABLES, Feature.OVERLAP}:  # Sharing needs shared places.
            count = min(2 + len(self.tasks) // 3, 24)
            self.rules["places"] = {f"p{k + 1}": self._point() for k in range(count)}
        for entry in (*self.agents, *self.work):
            if rng.random() >= self.recipe.unplaced or entry is self.work[0]:
                entry["position"] = self._where()
        for agent in self.agents:
            agent["speed"] = rng.choice((5, 5, 8, 10))
        for agent in self._some(self.agents, self.recipe.homing):
            agent["end_position"] = agent.get("position") or self._where()
        if Feature.DELIVERIES in self.uses:
            for task in self._some(self.work, 0.4):
                task["end_position"] = self._where()
        if Feature.TRAVEL_TABLES in self.uses:
            self.rules["travel"] = {"default": self._table(1.3), "heavy": self._table(2.0)}
            for agent in self._some(self.agents, 0.3):
                agent["class"] = "heavy"

    def _table(self, detour: float) -> dict[str, dict[str, int]]:
        table: dict[str, dict[str, int]] = {}
        for (start, a), (end, b) in combinations(self.rules["places"].items(), 2):
            distance = math.dist(a, b) * self.rng.uniform(1, detour)
            table.setdefault(start, {})[end] = math.ceil(distance)
        return table

    def _windows(self) -> None:
        """Tasks open in the order listed, and leave time for their prerequisites."""
        rng, ends = self.rng, dict[str, int]()
        releases = sorted(int(rng.uniform(0, self.span / self.recipe.load)) for _ in self.tasks)
        for task, release in zip(self.tasks, releases, strict=True):
            start = max([release, *(ends[name] for name in task.get("after", ()))])
            shared = task.get("workload", 0) // len(self.crews.get(task["id"], [task]))
            ends[task["id"]] = start + task.get("duration", shared)
            task["release"] = release
            task["deadline"] = ends[task["id"]] + rng.randint(*self.recipe.slack)

    def _shifts(self) -> None:
        day = self.span / self.recipe.load + self.recipe.slack[1]
        for agent in self._some(self.agents, 0.6):
            agent["available"] = int(self.rng.uniform(0, day / 3))
            agent["until"] = agent["available"] + math.ceil(self.rng.uniform(day / 2, day))

    def _costs(self) -> None:
        for agent in self._some(self.agents, 0.8):
            agent["cost"] = self.rng.randint(1, 6)

    def _decay(self) -> None:
        horizon = self.span + self.recipe.durations[1] + 2 * TRIP
        for task in self._some(self.work, 0.9):
            task["decay"] = float(f"{task['utility'] / horizon * self.rng.uniform(0.5, 1.5):.3g}")

    def _required(self) -> None:
        for task in self._some(self.work, 0.05):
            task["required"] = True
