"""Positions, and the time that it takes to get from one to the next."""

from collections.abc import Mapping

from frozendict import frozendict

from teamform.core.fields import Map, Name, Point, Positive, Where
from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission
from teamform.core.model.travel import Position
from teamform.core.rules.draft import Draft
from teamform.core.rules.reading import Reading
from teamform.core.rules.rule import Field, Rule
from teamform.errors import Location


def position_field(key: str, description: str) -> Field:
    return Field(key, Where, description, lambda where, reading, at: reading.position(where, at))


def travels(mission: Mission) -> bool:
    placed = any(task.position or task.end_position for task in mission.tasks)
    return mission.timed and (placed or any(agent.end_position for agent in mission.agents))


def _places(stated: object, reading: Reading, at: Location) -> Mapping[str, Position]:
    return frozendict({name: p for name, p in reading.places.items() if p.located})


def _points(places: Mapping[str, Position]) -> dict[str, list[float]]:
    return {name: position.coordinates for name, position in places.items()}


def _generate(draft: Draft) -> None:
    rng = draft.rng
    if draft.uses & {Feature.TRAVEL_TABLES, Feature.OVERLAP}:  # Sharing needs shared places.
        count = min(2 + len(draft.tasks) // 3, 24)
        draft.data["places"] = {f"p{k + 1}": draft.point() for k in range(count)}
    for entry in (*draft.agents, *draft.work):
        if rng.random() >= draft.recipe.unplaced or entry is draft.work[0]:
            entry["position"] = draft.where()
    for agent in draft.agents:
        agent["speed"] = rng.choice((5, 5, 8, 10))
    for agent in draft.some(draft.agents, draft.recipe.homing):
        agent["end_position"] = agent.get("position") or draft.where()


TRAVEL = Rule(
    Feature.TRAVEL,
    travels,
    agent=[
        position_field("position", "Where it starts."),
        position_field("end_position", "Where it goes after its last task."),
        Field("speed", Positive, "Distance per unit of time."),
    ],
    task=[position_field("position", "Where its members meet.")],
    mission=[Field("places", Map[Name, Point], "Named positions.", _places, _points)],
    implies=[Feature.TIMED],
    generate=_generate,
)
