"""Resources that must come from one member, or from different ones."""

from itertools import chain

from teamform.core.fields import Groups
from teamform.core.model.features import Feature
from teamform.core.model.mission import Task
from teamform.core.rules.draft import Draft
from teamform.core.rules.reading import Reading
from teamform.core.rules.rule import Field, Rule
from teamform.errors import Location, unknown


def _field(key: str, description: str) -> Field:
    def read(groups: list[list[str]], reading: Reading, at: Location) -> object:
        spelled = (dict.fromkeys(map(reading.resources.respell, group)) for group in groups)
        return tuple(tuple(group) for group in spelled if group)

    def fault(task: Task) -> str | None:
        for name in chain(*getattr(task, key)):
            if name not in task.resources:
                return unknown("resource of this task", name, task.resources)
        return None

    return Field(key, Groups, description, read, fault=fault)


def _generate(draft: Draft) -> None:
    for task in draft.some([task for task in draft.work if "resources" in task], 0.6):
        needs, source = task["resources"], draft.sources[task["id"]]
        first, last = source[0]["resources"], source[-1]["resources"]
        pair = draft.rng.sample(list(first), 2)
        apart = len(source) > 1 and draft.rng.random() < 0.5
        if apart:
            pair[1] = draft.rng.choice([name for name in last if name != pair[0]])
        for name, holdings in zip(pair, (first, last if apart else first), strict=True):
            needs[name] = draft.rng.randint(1, holdings[name])
        task["apart" if apart else "together"] = [pair]


PLACEMENT = Rule(
    Feature.PLACEMENT,
    lambda mission: any(task.together or task.apart for task in mission.tasks),
    task=[
        _field("together", "Groups of resources that must come from one member."),
        _field("apart", "Groups of resources that must come from different members."),
    ],
    only_restricts=True,
    implies=[Feature.RESOURCES],
    generate=_generate,
)
