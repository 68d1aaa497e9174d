"""The mission file's format, put together from the fields of the rules."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import pydantic
from frozendict import deepfreeze, frozendict

from teamform.core.fields import (
    Amount,
    Amounts,
    Count,
    Flag,
    FreeForm,
    Keyword,
    List,
    Map,
    Name,
    Names,
    Positive,
    Section,
    Where,
    current,
)
from teamform.core.formats.plan_reader import CoalitionSection
from teamform.core.model.objective import Term
from teamform.core.rules import RULES
from teamform.core.rules.reading import MAX_AGENTS, MAX_TASKS, Reading
from teamform.core.rules.rule import Field
from teamform.errors import FieldError, InputError, Location, fold
from teamform.taxonomy.criteria import parse_criteria

MISSION_VERSION = 2


def _extra(extra: Mapping[str, Any], reading: Reading, at: Location) -> Mapping[str, Any]:
    return frozendict({fold(name): data for name, data in extra.items()})


def _criteria(stated: Mapping[str, Any], reading: Reading, at: Location) -> Mapping[str, Any]:
    criteria: dict[str, Any] = {}
    for attribute, value in stated.items():
        try:
            criteria |= parse_criteria({attribute: value})
        except InputError as error:
            raise FieldError((*at, attribute), str(error)) from None
    return deepfreeze(criteria)


def _objective(value: Any, _: object) -> Any:
    # Choosing the branch here gives one error, where a union gives one for each branch.
    if isinstance(value, list | tuple):
        return _LEVELS.validate_python(value)
    if isinstance(value, str) and "," in value:
        raise ValueError(f"write several levels as a list: [{value}]")
    return [_level(value, None)]


def _level(value: Any, _: object) -> Any:
    return (_WEIGHTS if isinstance(value, dict) else _TERM).validate_python(value)


_NAMES: Any = Literal[tuple(map(str, Term))]
_Term = Annotated[_NAMES, Keyword]
_Weights = Annotated[Map[_Term, Positive], pydantic.Field(min_length=1)]
_Level = Annotated[_Term | _Weights, pydantic.WrapValidator(_level)]
_Levels = Annotated[List[_Level], pydantic.Field(min_length=1, max_length=len(Term))]
_TERM, _WEIGHTS = pydantic.TypeAdapter[Any](_Term), pydantic.TypeAdapter[Any](_Weights)
_LEVELS = pydantic.TypeAdapter[Any](_Levels)
_Objective = Annotated[_Term | _Weights | _Levels, pydantic.WrapValidator(_objective)]

_EXTRA = Field("extra", Map[Name, FreeForm], "Free-form data, under a plugin's name.", _extra)
AGENT_FIELDS = [
    Field("kind", Name, "A label, such as robot or human."),
    *(field for rule in RULES for field in rule.agent),
    _EXTRA,
]
TASK_FIELDS = [*(field for rule in RULES for field in rule.task), _EXTRA]
MISSION_FIELDS = [
    Field(
        "objective", _Objective, "A term, or levels of weighted terms, the most important first."
    ),
    *(field for rule in RULES for field in rule.mission),
    Field("criteria", Map[Name, Any], "Guides the choice of algorithm.", _criteria),
    _EXTRA,
]


def _section(name: str, fields: Sequence[Field], /, **own: Any) -> Any:
    """A field that the file does not give is None."""
    stated: dict[str, Any] = {
        field.key: (field.type | None, pydantic.Field(None, description=field.description))
        for field in fields
    }
    return pydantic.create_model(name, __base__=Section, **own, **stated)


def _many(section: Any, description: str, most: int) -> Any:
    return List[section], pydantic.Field([], description=description, max_length=most)


class StateSection(Section):
    position: Where | None = None
    available: Amount = 0.0
    resources: Amounts = pydantic.Field({})
    failed: Flag = False
    distance: Amount | None = None


class HistorySection(Section):
    now: Amount
    coalitions: List[CoalitionSection] = pydantic.Field([], description="Finished or running.")
    agents: Map[Name, StateSection] = pydantic.Field({}, description="Where each now is.")
    cancelled: Names = pydantic.Field([], description="Cancelled tasks that others come after.")


_COUNT = pydantic.Field(1, description="Above 1, makes the copies id-1, id-2 and so on.")
AgentSection = _section("AgentSection", AGENT_FIELDS, id=(Name, ...), count=(Count, _COUNT))
TaskSection = _section("TaskSection", TASK_FIELDS, id=(Name, ...))
AGENTS = _many(AgentSection, "The robots and people.", MAX_AGENTS)
TASKS = _many(TaskSection, "The work.", MAX_TASKS)
MissionSection = _section(
    "Mission",
    MISSION_FIELDS,
    version=(Annotated[int, current(MISSION_VERSION)], MISSION_VERSION),
    name=(Name | None, None),
    agents=AGENTS,
    tasks=TASKS,
    history=(HistorySection | None, pydantic.Field(None, description="Written by replan.")),
)
