"""Tasks that must be done, and have ended, before another starts."""

import math

from teamform.core.fields import Names
from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission
from teamform.core.rules.draft import NEAR, Draft
from teamform.core.rules.reading import Reading, refuse_cycle
from teamform.core.rules.rule import Field, Rule
from teamform.errors import Location


def _read(names: list[str], reading: Reading, at: Location) -> tuple[str, ...]:
    return tuple(dict.fromkeys(reading.tasks.find(n, (*at, k)) for k, n in enumerate(names)))


def _complete(mission: Mission, reading: Reading) -> Mission:
    graph = {task.id: task.after for task in mission.tasks if task.after}
    refuse_cycle(graph, lambda name: ("tasks", mission.task_index[name], "after"))
    return mission


def _generate(draft: Draft) -> None:
    later = range(1, len(draft.tasks))
    for t in draft.rng.sample(later, math.ceil(draft.recipe.ordered * len(later))):
        earlier = draft.tasks[max(0, t - NEAR) : t]
        chosen = draft.rng.sample(earlier, min(t, draft.rng.choice((1, 1, 2))))
        draft.tasks[t]["after"] = [task["id"] for task in chosen]


PREREQUISITES = Rule(
    Feature.PREREQUISITES,
    lambda mission: any(task.after for task in mission.tasks),
    task=[Field("after", Names, "Tasks that must be done first.", _read)],
    complete=_complete,
    only_restricts=True,
    generate=_generate,
)
