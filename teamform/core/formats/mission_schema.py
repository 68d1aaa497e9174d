"""The mission file's format. These models check each field alone, and give the JSON Schema."""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter, WrapValidator

from teamform.core.fields import (
    Amount,
    Amounts,
    Count,
    Counts,
    Flag,
    FreeForm,
    Groups,
    Keyword,
    List,
    Map,
    Name,
    Names,
    Number,
    Positive,
    Section,
    current,
)
from teamform.core.formats.mission_writer import MISSION_VERSION
from teamform.core.formats.plan_reader import CoalitionSection
from teamform.core.model.mission import Objective

MAX_AGENTS = 250_000
MAX_TASKS = 100_000

Point = Annotated[List[Number], Field(min_length=2, max_length=3)]
_POINT, _PLACE = TypeAdapter[list[float]](Point), TypeAdapter[str](Name)


def _where(value: Any, _: object) -> Any:
    # Choosing the branch here gives one error, where a union gives one for each branch.
    return (_POINT if isinstance(value, list | tuple | dict) else _PLACE).validate_python(value)


Where = Annotated[Point | Name, WrapValidator(_where)]
Extra = Map[Name, FreeForm]
Table = Map[Name, Map[Name, Amount]]


def _many(description: str, kind: type = list, **limits: Any) -> Any:
    return Field(default_factory=kind, description=description, **limits)


class AgentSection(Section):
    id: Name
    count: Count = Field(1, description="Above 1, makes the copies id-1, id-2 and so on.")
    kind: Name = Field("robot", description="A label, such as robot or human.")
    travel_class: Name = Field("default", alias="class", description="Picks a travel table.")
    services: Names = _many("The slots that it can fill.")
    resources: Amounts = _many("What it holds.", dict)
    cost: Amount = Field(0.0, description="Paid for each coalition that it joins.")
    position: Where | None = Field(None, description="Where it starts.")
    end_position: Where | None = Field(None, description="Where it goes after its last task.")
    speed: Positive = Field(1.0, description="Distance per unit of time.")
    available: Amount | None = Field(None, description="When its shift starts.")
    until: Amount | None = Field(None, description="When its shift ends.")
    rate: Amount = Field(1.0, description="Work per unit of time.")
    links: Names = _many("Its neighbours in the network.")
    reports_to: Name | None = Field(None, description="Its parent in the organisation.")
    extra: Extra = _many("Free-form data, under a plugin's name.", dict)


class ConstructionSection(Section):
    letters: Name = Field(alias="schema", description="Block types in order, or 1 to 10.")
    service: Name = Field(description="The service of the slots whose number is unknown.")
    rules: Counts = _many("How many robots join a pair of block types, as in {AC: 2}.", dict)


class TaskSection(Section):
    id: Name
    utility: Amount = Field(1.0, description="Earned when it is done.")
    decay: Amount | None = Field(None, description="Utility lost per unit of its end time.")
    services: Counts = _many("The slots to fill.", dict)
    resources: Amounts = _many("The amounts that its members pool.", dict)
    together: Groups = _many("Groups of resources that must come from one member.")
    apart: Groups = _many("Groups of resources that must come from different members.")
    position: Where | None = Field(None, description="Where its members meet.")
    end_position: Where | None = Field(None, description="Where its members are when it ends.")
    duration: Amount | None = Field(None, description="How long its members stay.")
    workload: Positive | None = Field(None, description="Work to do, in place of a duration.")
    release: Amount | None = Field(None, description="Its earliest start.")
    deadline: Amount | None = Field(None, description="Its latest end.")
    after: Names = _many("Tasks that must be done first.")
    required: Flag = Field(False, description="Required tasks come before the objective.")
    assign: Names = _many("Agents that must be members.")
    forbid: Names = _many("Agents that must not be members.")
    manager: Name | None = Field(None, description="The agent at which it arises.")
    preemptible: Flag = Field(True, description="Whether replanning may interrupt it.")
    construction: ConstructionSection | None = Field(None, description="Slots to be counted.")
    extra: Extra = _many("Free-form data, under a plugin's name.", dict)


class StateSection(Section):
    position: Where | None = None
    available: Amount = 0.0
    resources: Amounts = Field(default_factory=dict)
    failed: Flag = False


class HistorySection(Section):
    now: Amount
    coalitions: List[CoalitionSection] = _many("Finished or running.")
    agents: Map[Name, StateSection] = _many("Where each now is.", dict)
    cancelled: Names = _many("Cancelled tasks that others come after.")


class MissionSection(Section, title="Mission"):
    version: Annotated[int, current(MISSION_VERSION)] = MISSION_VERSION
    name: Name | None = None
    objective: Annotated[Objective, Keyword] = Field("utility", description="What to seek.")
    timed: Flag | None = Field(None, description="By default, true if any field implies time.")
    agents: List[AgentSection] = _many("The robots and people.", max_length=MAX_AGENTS)
    tasks: List[TaskSection] = _many("The work.", max_length=MAX_TASKS)
    places: Map[Name, Point] = _many("Named positions.", dict)
    travel: Map[Name, Table] = _many("Distances, for each class.", dict)
    max_coalition_size: Annotated[Count, Field(ge=1)] | None = None
    overlap: Flag = Field(False, description="An agent may be in several coalitions at once.")
    claims: Map[Name, Amounts] = _many("What a slot takes.", dict)
    consumable: Names = _many("The resources that are used up.")
    rewire: Flag = Field(False, description="A plan may move links.")
    criteria: Map[Name, Any] = _many("Guides the choice of algorithm.", dict)
    extra: Extra = _many("Free-form data, under a plugin's name.", dict)
    history: HistorySection | None = Field(None, description="The past, written by replan.")
