"""Resources that are used up, and do not come back when a task ends."""

from teamform.core.fields import Names
from teamform.core.model.features import Feature
from teamform.core.rules.draft import Draft
from teamform.core.rules.reading import Reading
from teamform.core.rules.rule import Field, Rule
from teamform.errors import Location


def _read(names: list[str], reading: Reading, at: Location) -> frozenset[str]:
    return frozenset(reading.in_use(reading.resources, n, (*at, k)) for k, n in enumerate(names))


def _generate(draft: Draft) -> None:
    needed = dict.fromkeys(name for task in draft.work for name in task.get("resources", ()))
    draft.data["consumable"] = list(needed)[: max(1, len(needed) - 1)]


CONSUMABLES = Rule(
    Feature.CONSUMABLES,
    lambda mission: mission.timed and not mission.consumable.isdisjoint(mission.resources),
    mission=[Field("consumable", Names, "The resources that are used up.", _read)],
    only_restricts=True,
    implies=[Feature.TIMED, Feature.RESOURCES],
    generate=_generate,
)
