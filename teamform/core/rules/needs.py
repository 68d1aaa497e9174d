"""What a task needs of its members: slots of services, amounts of resources, or nothing at all."""

from collections.abc import Mapping

from teamform.core.fields import Amounts, Counts, Names
from teamform.core.model.features import Feature
from teamform.core.rules.construction import CONSTRUCTION
from teamform.core.rules.draft import Draft
from teamform.core.rules.reading import Reading
from teamform.core.rules.rule import Field, Rule
from teamform.core.wording import as_typed
from teamform.errors import Location


def _offered(names: list[str], reading: Reading, at: Location) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(reading.services.add, names)))


def _slots(counts: Mapping[str, int], reading: Reading, at: Location) -> Mapping[str, int]:
    return reading.services.add_amounts(counts)


def _amounts(amounts: Mapping[str, float], reading: Reading, at: Location) -> Mapping[str, float]:
    return reading.resources.add_amounts(amounts)


def _written(amounts: Mapping[str, float]) -> dict[str, float]:
    return {name: as_typed(amount) for name, amount in amounts.items()}


def _set_aside(draft: Draft) -> None:
    draft.set_aside(0.1)


SERVICES = Rule(
    Feature.SERVICES,
    lambda mission: any(task.services or task.construction for task in mission.tasks),
    agent=[Field("services", Names, "The slots that it can fill.", _offered)],
    task=[Field("services", Counts, "The slots to fill.", _slots), CONSTRUCTION],
)
RESOURCES = Rule(
    Feature.RESOURCES,
    lambda mission: any(task.resources for task in mission.tasks),
    agent=[Field("resources", Amounts, "What it holds.", _amounts, _written)],
    task=[Field("resources", Amounts, "The amounts that its members pool.", _amounts, _written)],
)
MILESTONES = Rule(
    Feature.MILESTONES,
    lambda mission: any(task.needs_nothing for task in mission.tasks),
    prepare=_set_aside,
)
