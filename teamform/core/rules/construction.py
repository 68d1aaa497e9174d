"""Tasks whose number of slots is unknown. Team sizing finds it before any plugin runs."""

from typing import Any

import pydantic

from teamform.core.fields import Counts, Name, Section
from teamform.core.model.construction import parse_schema
from teamform.core.model.mission import Construction, Task
from teamform.core.rules.reading import Reading
from teamform.core.rules.rule import Field
from teamform.errors import FieldError, InputError, Location


class ConstructionSection(Section):
    letters: Name = pydantic.Field(alias="schema", description="Block types in order, or 1 to 10.")
    service: Name = pydantic.Field(description="The service of the slots whose number is unknown.")
    rules: Counts = pydantic.Field({}, description="How many robots join a pair, as in {AC: 2}.")


def _read(site: ConstructionSection, reading: Reading, at: Location) -> Construction:
    try:
        return Construction(
            parse_schema(site.letters, site.rules), reading.services.add(site.service)
        )
    except InputError as error:
        raise FieldError((*at, "schema"), str(error)) from None


def _write(site: Construction) -> dict[str, Any]:
    rules = {"rules": dict(site.schema.rules)} if site.schema.rules else {}
    return {"schema": site.schema.letters, "service": site.service} | rules


def _fault(task: Task) -> str | None:
    if task.construction and (service := task.construction.service) in task.services:
        return f"it finds the number of {service} slots; drop it from services"
    return None


CONSTRUCTION = Field("construction", ConstructionSection, "Slots to count.", _read, _write, _fault)
