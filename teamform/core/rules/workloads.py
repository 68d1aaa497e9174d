"""Work that goes faster with more members, each of which starts when it arrives."""

from teamform.core.fields import Amount, Positive
from teamform.core.model.features import Feature
from teamform.core.model.mission import Task
from teamform.core.rules.draft import Draft
from teamform.core.rules.rule import Field, Rule


def _fault(task: Task) -> str | None:
    if task.duration or task.construction:
        other = "duration" if task.duration else "construction"
        return f"give either a workload or a {other}, not both"
    return None


def _generate(draft: Draft) -> None:
    for agent in draft.agents:
        agent["rate"] = draft.rng.choice((1, 1, 2))
    needs_other = not draft.uses.isdisjoint({Feature.SERVICES, Feature.RESOURCES})
    for task in draft.some(draft.work, draft.recipe.laborious if needs_other else 1):
        task["workload"] = max(1, task.pop("duration")) * len(draft.sources[task["id"]])
        if "services" in task:
            task["services"] = dict.fromkeys(task["services"], 1)


WORKLOADS = Rule(
    Feature.WORKLOADS,
    lambda mission: any(task.workload for task in mission.tasks),
    agent=[Field("rate", Amount, "Work per unit of time.")],
    task=[
        Field("workload", Positive, "Work, in place of a duration.", fault=_fault, needs_time=True)
    ],
    implies=[Feature.TIMED],
    generate=_generate,
)
