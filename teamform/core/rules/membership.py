"""Who must be in a coalition, who must not, and how many may."""

from teamform.core.fields import Names, PositiveCount
from teamform.core.model.features import Feature
from teamform.core.model.mission import Task
from teamform.core.rules.draft import Draft
from teamform.core.rules.reading import Reading
from teamform.core.rules.rule import Field, Rule
from teamform.errors import Location


def _assigned(names: list[str], reading: Reading, at: Location) -> tuple[str, ...]:
    return reading.many_agents(names, at)


def _forbidden(names: list[str], reading: Reading, at: Location) -> frozenset[str]:
    return frozenset(reading.many_agents(names, at))


def _fault(task: Task) -> str | None:
    both = [name for name in task.assign if name in task.forbid]
    return f"{both[0]!r} is both assigned and forbidden" if both else None


def _assign(draft: Draft) -> None:
    for task in draft.some(draft.work, 0.15):
        # Now and then it is an agent that the task has no use for.
        pool = draft.agents if draft.rng.random() < 0.2 else draft.sources[task["id"]]
        task["assign"] = [draft.rng.choice(pool)["id"]]


def _forbid(draft: Draft) -> None:
    for task in draft.some(draft.work, 0.3):
        names = (agent["id"] for agent in draft.rng.sample(draft.agents, min(2, len(draft.agents))))
        task["forbid"] = [name for name in names if name not in task.get("assign", ())][:1]


def _limit_size(draft: Draft) -> None:
    draft.data["max_coalition_size"] = max(1, draft.recipe.members[1] - 1)


ASSIGN = Rule(
    Feature.ASSIGN,
    lambda mission: any(task.assign for task in mission.tasks),
    task=[Field("assign", Names, "Agents that must be members.", _assigned)],
    only_restricts=True,
    generate=_assign,
)
FORBID = Rule(
    Feature.FORBID,
    lambda mission: any(task.forbid for task in mission.tasks),
    task=[Field("forbid", Names, "Agents that must not be members.", _forbidden, fault=_fault)],
    only_restricts=True,
    bars=lambda _, task: {"the task forbids": task.forbid},
    generate=_forbid,
)
SIZE_LIMIT = Rule(
    Feature.SIZE_LIMIT,
    lambda mission: mission.max_coalition_size is not None,
    mission=[Field("max_coalition_size", PositiveCount, "The most members in one coalition.")],
    only_restricts=True,
    generate=_limit_size,
)
