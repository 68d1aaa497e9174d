"""The plan file's format."""

from typing import Annotated, Any

from frozendict import frozendict
from pydantic import Field

from teamform.core.fields import Count, List, Map, Name, Real, Section, current
from teamform.core.model.plan import (
    PLAN_VERSION,
    Coalition,
    Member,
    Plan,
    Rewire,
    Sizing,
    Unassigned,
)
from teamform.errors import FieldError


class MemberSection(Section):
    agent: Name
    service: Name | None = None
    resources: Map[Name, Real] = Field(default_factory=dict)
    start: Real | None = None


class SizingSection(Section):
    size: Count
    method: Name
    success: Real


class CoalitionSection(Section):
    task: Name
    members: List[MemberSection] = Field(default_factory=list)
    start: Real | None = None
    end: Real | None = None
    sizing: SizingSection | None = None

    def build(self) -> Coalition:
        members = (
            Member(m.agent, m.service, frozendict(m.resources), m.start) for m in self.members
        )
        sizing = Sizing(**dict(self.sizing)) if self.sizing else None
        return Coalition(self.task, tuple(members), self.start, self.end, sizing)


class UnassignedSection(Section):
    task: Name
    reason: str = ""
    kind: str | None = None


class RewireSection(Section):
    time: Real = 0.0
    drop: tuple[Name, Name]
    add: tuple[Name, Name]


class PlanSection(Section):
    version: Annotated[int, current(PLAN_VERSION)] = PLAN_VERSION
    coalitions: List[CoalitionSection]
    unassigned: List[UnassignedSection] = Field(default_factory=list)
    rewires: List[RewireSection] = Field(default_factory=list)


def parse_plan(data: Any) -> Plan:
    """A plan from its data, or from all that `evaluate --json` prints. It is not yet checked."""
    if isinstance(data, dict) and "plan" in data and "coalitions" not in data:
        try:
            return parse_plan(data["plan"])
        except FieldError as error:
            raise FieldError(["plan", *error.location], error.cause) from None
    plan = PlanSection.read(data)
    return Plan(
        tuple(coalition.build() for coalition in plan.coalitions),
        tuple(Unassigned(**dict(entry)) for entry in plan.unassigned),
        tuple(Rewire(**dict(rewire)) for rewire in plan.rewires),
    )
