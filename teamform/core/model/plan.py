"""Who does what, and when."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from frozendict import frozendict

PLAN_VERSION = 1
NOTHING: Mapping[Any, Any] = frozendict()


class Member(NamedTuple):
    agent: str
    service: str | None = None  # The slot that it fills.
    resources: Mapping[str, float] = NOTHING  # What it gives, without its service's claim.
    start: float | None = None  # Only on a workload: when it starts to work.

    def to_data(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "agent": self.agent,
            "service": self.service,
            "resources": dict(self.resources),
        }
        if self.start is not None:
            data["start"] = self.start
        return data


class Sizing(NamedTuple):
    """How many slots a construction task has, and who found that number."""

    size: int
    method: str
    success: float


class Coalition(NamedTuple):
    task: str
    members: tuple[Member, ...] = ()
    start: float | None = None  # None on an untimed mission.
    end: float | None = None
    sizing: Sizing | None = None

    @property
    def agents(self) -> tuple[str, ...]:
        return tuple(member.agent for member in self.members)

    def span(self, member: Member | None = None) -> tuple[float, float]:
        """Its start and end, or those of one member's visit. Without time, both are 0."""
        start = self.start if member is None or member.start is None else member.start
        return start or 0.0, self.end or 0.0

    def to_data(self) -> dict[str, Any]:
        members = [member.to_data() for member in self.members]
        sizing = {"sizing": self.sizing._asdict()} if self.sizing else {}
        return {
            "task": self.task,
            "start": self.start,
            "end": self.end,
            "members": members,
        } | sizing


class Unassigned(NamedTuple):
    task: str
    reason: str
    kind: str | None = None  # Which kind of reason, where teamform worked it out.


class Rewire(NamedTuple):
    time: float
    drop: tuple[str, str]
    add: tuple[str, str]


@dataclass(frozen=True)
class Plan:
    """An agent's tasks of no duration at one instant happen in the order of `coalitions`."""

    coalitions: tuple[Coalition, ...] = ()
    unassigned: tuple[Unassigned, ...] = ()
    rewires: tuple[Rewire, ...] = ()

    def to_data(self) -> dict[str, Any]:
        rewires = [{"time": r.time, "drop": list(r.drop), "add": list(r.add)} for r in self.rewires]
        return {
            "version": PLAN_VERSION,
            "coalitions": [coalition.to_data() for coalition in self.coalitions],
            "unassigned": [entry._asdict() for entry in self.unassigned],
        } | ({"rewires": rewires} if rewires else {})
