"""The one checker: it holds every rule of the mission format, and computes every score.

It imports only the model, so a fault in a planner or a transform cannot hide itself.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from teamform.core.checker.agents import itinerary_violations, sharing_violations
from teamform.core.checker.coalitions import coalition_violations, order_violations
from teamform.core.checker.history import history_violations
from teamform.core.checker.network import network_violations
from teamform.core.checker.references import reference_violations, respell
from teamform.core.checker.scoring import score_of
from teamform.core.checker.violation import Violation
from teamform.core.model.itinerary import (
    Itinerary,
    Visit,
    in_order,
    itineraries,
    visits_by_agent,
)
from teamform.core.model.mission import Agent, Mission
from teamform.core.model.objective import Score
from teamform.core.model.plan import NOTHING, Plan

__all__ = ["Verdict", "Violation", "check", "coalition_violations", "has_room", "respell"]


@dataclass(frozen=True)
class Verdict:
    valid: bool
    status: Literal["feasible", "incomplete", "invalid"]
    violations: tuple[Violation, ...]
    score: Score | None  # None for an invalid plan, so that it cannot win a comparison.
    missing: tuple[str, ...] = ()  # The required tasks that are left undone.


def check(mission: Mission, plan: Plan) -> Verdict:
    """Hold a plan to every rule of its mission, and score it if it passes."""
    plan = respell(mission, plan)
    if violations := tuple(reference_violations(mission, plan)):
        return Verdict(False, "invalid", violations, None)
    days = list(itineraries(mission, plan.coalitions).values()) if mission.timed else []
    if violations := tuple(_violations(mission, plan, days)):
        return Verdict(False, "invalid", violations, None)
    done = {coalition.task for coalition in plan.coalitions}
    missing = tuple(task.id for task in mission.tasks if task.required and task.id not in done)
    status: Literal["feasible", "incomplete"] = "incomplete" if missing else "feasible"
    return Verdict(True, status, (), score_of(mission, plan, days), missing)


def has_room(mission: Mission, agent: Agent, visits: Iterable[Visit]) -> bool:
    """Whether an agent keeps its own rules in these visits."""
    ordered = in_order(mission, visits)
    if mission.timed:
        return not any(itinerary_violations(Itinerary(mission, agent, ordered)))
    return not any(sharing_violations(mission, agent.id, agent.resources, ordered))


def _violations(mission: Mission, plan: Plan, days: list[Itinerary]) -> Iterator[Violation]:
    yield from history_violations(mission, plan)
    ahead = [coalition for coalition in plan.coalitions if coalition.task not in mission.started]
    for coalition in ahead:
        yield from coalition_violations(mission, coalition)
    yield from order_violations(mission, ahead)
    for day in days:
        yield from itinerary_violations(day)
    if not mission.timed:
        states = mission.history.agents if mission.history else NOTHING
        for name, visits in visits_by_agent(mission, ahead).items():
            held = states.get(name, mission.agent(name)).resources
            yield from sharing_violations(mission, name, held, visits)
    yield from network_violations(mission, ahead, plan.rewires)
