"""The missions on which a plugin is checked. Each says how to make it again."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from teamform.core.formats.mission_reader import parse_mission
from teamform.core.model.features import OPTIONAL, REWRITTEN, Feature
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Objective, Stated, Term
from teamform.missions.generators import completed, mission_with

Features = frozenset[Feature]
Size = tuple[int, int]  # Agents and tasks.

SIZES = ((3, 3), (4, 3), (5, 4), (2, 5), (6, 4), (8, 5), (6, 2), (9, 3))
PLAIN = (Term.UTILITY.value,)
MODELS = (Feature.SERVICES, Feature.RESOURCES, Feature.WORKLOADS)


class Case(NamedTuple):
    mission: Mission
    source: str  # The call that makes the mission.

    def require(self, condition: object, fault: str) -> None:
        if not condition:
            raise AssertionError(f"{fault}, on {self.source}")


def simplest(declared: Features, *wanted: Feature) -> Features:
    """The wanted features, with as few others as make a mission of the declared kind."""
    features = set(wanted)
    if Feature.UNTIMED not in declared:
        features.add(Feature.TIMED)
    if features.isdisjoint({*MODELS, Feature.PLACEMENT, Feature.CONSUMABLES}):
        features.update([model for model in MODELS if model in declared][:1])
    return completed(features - {Feature.UNTIMED})


def usable(declared: Features) -> list[Feature]:
    """The declared features that need no undeclared one, as consumables need resources."""
    declared -= REWRITTEN  # No plugin is shown one.
    return [f for f in Feature if f in declared and simplest(declared, f) - OPTIONAL <= declared]


def fullest(declared: Features) -> list[Features]:
    """All the declared features at once: without time, and with it."""
    untimed = {f for f in usable(declared) if Feature.TIMED not in completed([f])}
    timed = set(usable(declared))
    kinds = ((Feature.UNTIMED, untimed), (Feature.TIMED, timed))
    return [simplest(declared, *features) for kind, features in kinds if kind in declared]


def samples(
    features: Iterable[Feature],
    sizes: Sequence[Size] = SIZES,
    objectives: Sequence[Stated] = PLAIN,
) -> Iterator[Case]:
    """A generated mission of each size, with the objectives in turn."""
    names = sorted(map(str, features))
    for seed, (agents, tasks) in enumerate(sizes):
        objective = objectives[seed % len(objectives)]
        arguments: dict[str, Any] = {"agents": agents, "tasks": tasks, "seed": seed}
        if Objective(objective).needs_time and Feature.TIMED not in completed(names):
            continue
        if objectives is not PLAIN:
            arguments["objective"] = objective
        mission = mission_with(names, **arguments)
        spelled = ", ".join(f"{key}={value!r}" for key, value in arguments.items())
        yield Case(mission, f"mission_with({names}, {spelled})")


def plain(declared: Features, agents: int, needs: Sequence[int]) -> Iterator[Case]:
    """For each declared model, identical agents, and tasks that need so many of them."""
    for model in (model for model in MODELS if model in declared):
        timed = model is Feature.WORKLOADS or Feature.UNTIMED not in declared
        tasks = [
            {"id": f"t{t + 1}", "utility": 10} | _needing(model, count, declared, timed)
            for t, count in enumerate(needs)
        ]
        agent = {"id": "r", "count": agents, "services": ["lift"], "resources": {"power": 2}}
        data = {"timed": timed, "agents": [agent] if agents else [], "tasks": tasks}
        yield Case(parse_mission(data), f"parse_mission({data})")


def _needing(model: Feature, count: int, declared: Features, timed: bool) -> dict[str, Any]:
    if model is Feature.WORKLOADS:
        return {"workload": 5 * count} | ({"deadline": 9} if Feature.WINDOWS in declared else {})
    need = {"lift": count} if model is Feature.SERVICES else {"power": 2 * count}
    return {model.value: need} | ({"duration": 5} if timed else {})
