"""How a new plan differs from the one before it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from teamform.core.model.mission import TOLERANCE
from teamform.core.model.plan import Coalition, Plan
from teamform.core.wording import listed, number

Kind = Literal["added", "dropped", "cancelled", "interrupted", "reassigned", "retimed"]


@dataclass(frozen=True)
class Change:
    task: str
    kind: Kind
    description: str
    before: Coalition | None
    after: Coalition | None


def changes(
    old: Plan, new: Plan, cancelled: Collection[str] = (), interrupted: Collection[str] = ()
) -> Iterator[Change]:
    before = {coalition.task: coalition for coalition in old.coalitions}
    after = {coalition.task: coalition for coalition in new.coalitions}
    for task in before | after:
        was, now = before.get(task), after.get(task)
        if task in cancelled:
            yield Change(task, "cancelled", "is cancelled", was, now)
        elif task in interrupted:
            sequel = f"restarts {_who_and_when(now)}" if now else "is not restarted"
            yield Change(task, "interrupted", f"stops now, and {sequel}", was, now)
        elif now is None:
            yield Change(task, "dropped", "is left out", was, now)
        elif was is None:
            yield Change(task, "added", f"is done {_who_and_when(now)}", was, now)
        elif parts := [*_member_changes(was, now), *_time_changes(was, now)]:
            kind: Kind = "reassigned" if any(_member_changes(was, now)) else "retimed"
            yield Change(task, kind, "; ".join(parts), was, now)


def disruption(old: Plan, new: Plan) -> tuple[int, int]:
    """How many memberships differ, and then how many tasks: the less, the steadier."""
    a, b = ({(c.task, name) for c in plan.coalitions for name in c.agents} for plan in (old, new))
    return len(a ^ b), sum(1 for _ in changes(old, new))


def _who_and_when(coalition: Coalition) -> str:
    when = "" if coalition.start is None else f"at {number(coalition.start)} "
    return f"{when}with {listed(coalition.agents) or 'no members'}"


def _member_changes(was: Coalition, now: Coalition) -> Iterator[str]:
    old, new = ({member.agent: member[1:3] for member in c.members} for c in (was, now))
    if left := [name for name in old if name not in new]:
        yield f"loses {listed(left)}"
    if joined := [name for name in new if name not in old]:
        yield f"gains {listed(joined)}"
    if recast := [name for name in new if name in old and new[name] != old[name]]:
        yield f"asks something else of {listed(recast)}"


def _time_changes(was: Coalition, now: Coalition) -> Iterator[str]:
    for verb, old, new in zip(("starts", "ends"), was.span(), now.span(), strict=True):
        if abs(new - old) > TOLERANCE:
            yield f"{verb} at {number(new)}, not {number(old)}"
            return
