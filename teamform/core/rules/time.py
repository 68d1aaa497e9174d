"""Whether a mission is timed, and how long its tasks take."""

from dataclasses import replace
from typing import Any

from teamform.core.fields import Amount, Flag
from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission
from teamform.core.rules.draft import Draft
from teamform.core.rules.reading import Reading
from teamform.core.rules.rule import Field, Rule
from teamform.errors import FieldError


def _complete(mission: Mission, reading: Reading) -> Mission:
    needs_time, stated = reading.needs_time, reading.source.timed
    if mission.objective.needs_time:
        needs_time = needs_time or ("objective",)
    if mission.history and (mission.history.now or mission.history.coalitions):
        needs_time = needs_time or ("history", "now")
    if stated is None:
        placed = any(task.position or task.end_position for task in mission.tasks)
        return replace(mission, timed=bool(needs_time) or reading.implies_time or placed)
    if needs_time and not stated:
        raise FieldError(needs_time, "needs time, but the mission says `timed: false`")
    return replace(mission, timed_is_stated=True)


def _amend(mission: Mission, data: dict[str, Any]) -> None:
    """A mission that only happens to be untimed does not say so, as events may bring time."""
    placed = any(task.position or task.end_position for task in mission.tasks)
    if not mission.timed and (mission.timed_is_stated or placed):
        data["timed"] = False


def _generate(draft: Draft) -> None:
    for task in draft.work:
        task["duration"] = draft.rng.randint(*draft.recipe.durations)


TIMED = Rule(
    Feature.TIMED,
    lambda mission: mission.timed,
    task=[
        Field("duration", Amount, "How long its members stay.", needs_time=True),
        Field("preemptible", Flag, "Whether replanning may interrupt it."),
    ],
    mission=[Field("timed", Flag, "By default, true if any field implies time.")],
    complete=_complete,
    amend=_amend,
    generate=_generate,
)
UNTIMED = Rule(Feature.UNTIMED, lambda mission: not mission.timed)
