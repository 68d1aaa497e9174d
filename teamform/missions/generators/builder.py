"""Builds the data of a mission from a recipe, in time linear in its size.

Each task's needs are drawn from a source of actual agents, so most tasks can be done alone and the
difficulty lies in choosing among them. Each rule then adds its own fields.
"""

import math
from collections import Counter

from teamform.core.model.features import Feature
from teamform.core.rules import RULES
from teamform.core.rules.draft import Draft, Entry, Recipe

SERVICE_NAMES = ("scan", "lift", "relay", "cut", "carry", "dig", "weld", "treat")
RESOURCE_NAMES = ("power", "water", "payload", "sensing")


def build(recipe: Recipe, agents: int, tasks: int, seed: int) -> Entry:
    draft = Draft(recipe, agents, tasks, seed)
    rules = [rule for rule in RULES if rule.feature in recipe.features]
    _equip(draft)
    for rule in rules:
        if rule.prepare:
            rule.prepare(draft)
    for task in draft.work:
        _draw_needs(draft, task)
    _stretch(draft)
    for rule in rules:
        if rule.generate:
            rule.generate(draft)
    return {"objective": recipe.objective, "timed": Feature.TIMED in recipe.features} | draft.data


def _kinds(draft: Draft, names: tuple[str, ...], counts: tuple[int, int]) -> list[str]:
    count = min(draft.rng.randint(*counts), len(names))
    return sorted(draft.rng.sample(names, count), key=names.index)


def _equip(draft: Draft) -> None:
    recipe = draft.recipe
    for i, agent in enumerate(draft.agents):
        if Feature.SERVICES in draft.uses:
            agent["services"] = _kinds(draft, SERVICE_NAMES[: recipe.services], recipe.offered)
        if Feature.RESOURCES in draft.uses:
            names = _kinds(draft, RESOURCE_NAMES[: recipe.resources], recipe.held)
            agent["resources"] = {name: draft.rng.randint(1, 9) for name in names}
        if recipe.hierarchy and i:
            agent["reports_to"] = draft.agents[(i - 1) // 4]["id"]


def _source(draft: Draft) -> list[Entry]:
    rng, count = draft.rng, len(draft.agents)
    size = min(rng.randint(*draft.recipe.members), count)
    if Feature.NETWORK not in draft.uses:
        return [draft.agents[i] for i in rng.sample(range(count), size)]
    around = draft.neighbours[first := rng.randrange(count)]
    return [draft.agents[i] for i in (first, *rng.sample(around, min(size - 1, len(around))))]


def _draw_needs(draft: Draft, task: Entry) -> None:
    rng = draft.rng
    source = draft.sources[task["id"]] = _source(draft)
    task["utility"] = rng.randint(4 * len(source), 16 * len(source))
    models = [model for model in ("services", "resources") if model in source[0]]
    if len(models) == 2 and task is not draft.work[0]:
        models = rng.choice([models, models[:1], models[1:]])
    if "services" in models:
        task["services"] = dict(Counter(rng.choice(agent["services"]) for agent in source))
    if "resources" in models:
        pooled: Counter[str] = sum((Counter(agent["resources"]) for agent in source), Counter())
        names = _kinds(draft, tuple(pooled), (2, 3))
        task["resources"] = {n: math.ceil(pooled[n] * rng.uniform(0.4, 0.95)) for n in names}


def _stretch(draft: Draft) -> None:
    for task in draft.work:
        needs = task.get("services") or task.get("resources")
        if needs and draft.rng.random() < draft.recipe.stretched:
            needs[draft.rng.choice(list(needs))] *= 2
