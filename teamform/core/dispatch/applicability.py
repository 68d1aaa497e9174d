"""How an algorithm meets a mission: natively, through the dispatcher, or not at all."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from teamform.core.contract import Algorithm
from teamform.core.model.features import OPTIONAL, SCHEDULING, Feature
from teamform.core.model.mission import Mission
from teamform.core.transforms.translation import Translation, translation_for

# What the dispatcher sees to, for an algorithm that plans one instant.
DISPATCHED = SCHEDULING | {
    Feature.PREREQUISITES,
    Feature.MILESTONES,
    Feature.ASSIGN,
    Feature.FORBID,
    Feature.SIZE_LIMIT,
}
_REASONS = {
    Feature.NETWORK: "cannot keep coalitions connected",
    Feature.WORKLOADS: "cannot plan workloads",
    Feature.UNTIMED: "plans only timed missions",
    Feature.TIMED: "plans neither timed missions nor single instants",
    Feature.SERVICES: "cannot fill service slots, and agents offer several services",
    Feature.RESOURCES: "cannot pool resources, and these are not equivalent to slots",
    Feature.PLACEMENT: "cannot keep resources together or apart",
    Feature.CLAIMS: "cannot account for claims on resources that tasks share or use up",
    Feature.MILESTONES: "cannot plan tasks that need no members",
}


@dataclass(frozen=True)
class Applicability:
    translation: Translation | None = None
    dispatched: bool = False
    reason: str | None = None  # Why the algorithm cannot run the mission.

    @property
    def name(self) -> Literal["native", "dispatcher"] | None:
        if self.reason:
            return None
        return "dispatcher" if self.dispatched or self.translation else "native"


def applicability(
    algorithm: Algorithm, mission: Mission, settings: Mapping[str, Any] | None = None
) -> Applicability:
    """Decide from the algorithm's declared features alone, without importing its code."""
    translation = translation_for(mission, algorithm.features)
    needed = translation.features if translation else mission.features
    lacking = needed - algorithm.features - OPTIONAL
    bridged = DISPATCHED if Feature.UNTIMED in algorithm.features else frozenset()
    if Feature.WORKLOADS in needed:
        bridged = frozenset()  # A workload is no instant's business.
    if unmet := lacking - bridged:
        first = next((feature for feature in _REASONS if feature in unmet), min(unmet))
        return Applicability(
            reason=_REASONS.get(first, f"does not honour {first.replace('_', ' ')}")
        )
    if algorithm.declines:
        defaults = {option.name: option.default for option in algorithm.options}
        seen = translation.mission if translation else mission
        if reason := algorithm.declines(seen, settings or defaults):
            return Applicability(reason=reason)
    return Applicability(translation, dispatched=bool(lacking))
