"""How a new plan differs from the one before it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from teamform.core.analysis.pools import approaches
from teamform.core.instance.calendar import Calendar
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Plan
from teamform.core.model.tolerance import TOLERANCE, exceeds
from teamform.core.wording import listed, number

Kind = Literal["added", "dropped", "cancelled", "interrupted", "reassigned", "retimed"]
CHANGE_SHARE = 0.3
DELAY = 0.25  # What a later start counts for, where a member that comes or goes counts for 1.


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


def change_price(mission: Mission) -> float:
    """What one agent's joining or leaving a task must gain in the tie-break.

    It is a share of what one task adds to a fleet's day. So an idle robot is put to work, and a
    route is not redrawn for a moment's gain.
    """
    if not mission.timed or not mission.tasks or not mission.agents:
        return 1.0
    calendar = mission.derived(Calendar)
    rate = max(agent.rate for agent in mission.agents) or 1.0
    times = calendar.duration + calendar.workload / rate + 2 * mission.derived(approaches).time
    return CHANGE_SHARE * (float(times.mean()) or 1.0) / len(mission.agents)


def change_cost(mission: Mission, old: Plan, new: Plan) -> float:
    """What the changes to the old plan's tasks add to the tie-break. An earlier start is free."""
    after = {coalition.task: coalition for coalition in new.coalitions}
    count = 0.0
    for was in old.coalitions:
        now = after.get(was.task, Coalition(was.task))
        count += len(set(was.agents) ^ set(now.agents))
        if exceeds(now.span()[0], was.span()[0]):
            count += DELAY
    return count * mission.derived(change_price)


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
