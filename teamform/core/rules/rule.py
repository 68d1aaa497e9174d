"""What a rule of the mission format is made of."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from teamform.core.model.data import to_data
from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission, Task
from teamform.core.rules.draft import Draft
from teamform.core.rules.reading import Reading
from teamform.errors import Location


def _as_it_is(value: Any, reading: Reading, at: Location) -> Any:
    return value


@dataclass(frozen=True)
class Field:
    """A key of a mission file. Its default is that of the model's attribute of the same name."""

    key: str
    type: Any  # Validates the value alone, and gives the JSON Schema.
    description: str
    read: Callable[[Any, Reading, Location], Any] = _as_it_is  # Resolves the names in it.
    write: Callable[[Any], Any] = to_data
    fault: Callable[[Any], str | None] | None = None  # What is wrong, given the agent or task.
    needs_time: bool = False
    attribute: str | None = None  # Where the key is no Python name.


@dataclass(frozen=True)
class Rule:
    """One feature of the format. What a rule does not say of itself, nothing assumes of it."""

    feature: Feature
    is_used: Callable[[Mission], bool]
    agent: Sequence[Field] = ()
    task: Sequence[Field] = ()
    mission: Sequence[Field] = ()
    # Once every field is read: settles what spans several entries, or raises FieldError.
    complete: Callable[[Mission, Reading], Mission] | None = None
    # Once every field is written: amends the data, so that it reads back as the same mission.
    amend: Callable[[Mission, dict[str, Any]], None] | None = None

    # It only takes plans away and changes no score, so a proof that overlooks it is still true.
    only_restricts: bool = False
    # The agents that it keeps out of a task, under a phrase that follows "which".
    bars: Callable[[Mission, Task], Mapping[str, frozenset[str]]] | None = None

    # For generated missions: what comes with it, and its steps before and after needs are drawn.
    implies: Collection[Feature] = ()
    prepare: Callable[[Draft], None] | None = None
    generate: Callable[[Draft], None] | None = None
