"""When tasks may be done, and when agents work."""

import math

from teamform.core.fields import Amount
from teamform.core.model.features import Feature
from teamform.core.model.mission import Agent, Mission
from teamform.core.rules.draft import Draft
from teamform.core.rules.rule import Field, Rule


def _fault(agent: Agent) -> str | None:
    return "the shift ends before it starts" if agent.until < agent.available else None


def _has_shifts(mission: Mission) -> bool:
    return mission.timed and any(a.available or a.until < math.inf for a in mission.agents)


def _draw_windows(draft: Draft) -> None:
    """Tasks open in the order listed, and leave time for their prerequisites."""
    rng, ends = draft.rng, dict[str, int]()
    releases = sorted(int(rng.uniform(0, draft.span / draft.recipe.load)) for _ in draft.tasks)
    for task, release in zip(draft.tasks, releases, strict=True):
        start = max([release, *(ends[name] for name in task.get("after", ()))])
        shared = task.get("workload", 0) // len(draft.sources.get(task["id"], [task]))
        ends[task["id"]] = start + task.get("duration", shared)
        task["release"] = release
        task["deadline"] = ends[task["id"]] + rng.randint(*draft.recipe.slack)


def _draw_shifts(draft: Draft) -> None:
    day = draft.span / draft.recipe.load + draft.recipe.slack[1]
    for agent in draft.some(draft.agents, 0.6):
        agent["available"] = int(draft.rng.uniform(0, day / 3))
        agent["until"] = agent["available"] + math.ceil(draft.rng.uniform(day / 2, day))


WINDOWS = Rule(
    Feature.WINDOWS,
    lambda mission: any(task.release or task.deadline < math.inf for task in mission.tasks),
    task=[
        Field("release", Amount, "Its earliest start.", needs_time=True),
        Field("deadline", Amount, "Its latest end.", needs_time=True),
    ],
    implies=[Feature.TIMED],
    generate=_draw_windows,
)
SHIFTS = Rule(
    Feature.SHIFTS,
    _has_shifts,
    agent=[
        Field("available", Amount, "When its shift starts.", needs_time=True),
        Field("until", Amount, "When its shift ends.", fault=_fault, needs_time=True),
    ],
    only_restricts=True,
    implies=[Feature.TIMED],
    generate=_draw_shifts,
)
