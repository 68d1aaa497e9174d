"""What tasks earn, what members cost, and which tasks come before the objective."""

from teamform.core.fields import Amount, Flag
from teamform.core.model.features import Feature
from teamform.core.rules.draft import TRIP, Draft
from teamform.core.rules.rule import Field, Rule


def _draw_costs(draft: Draft) -> None:
    for agent in draft.some(draft.agents, 0.8):
        agent["cost"] = draft.rng.randint(1, 6)


def _draw_decay(draft: Draft) -> None:
    horizon = draft.span + draft.recipe.durations[1] + 2 * TRIP
    for task in draft.some(draft.work, 0.9):
        task["decay"] = float(f"{task['utility'] / horizon * draft.rng.uniform(0.5, 1.5):.3g}")


def _require_some(draft: Draft) -> None:
    for task in draft.some(draft.work, 0.05):
        task["required"] = True


COSTS = Rule(
    Feature.COSTS,
    lambda mission: any(agent.cost for agent in mission.agents),
    agent=[Field("cost", Amount, "Paid for each coalition that it joins.")],
    generate=_draw_costs,
)
DECAY = Rule(
    Feature.DECAY,
    lambda mission: any(task.decay for task in mission.tasks),
    task=[
        Field("utility", Amount, "Earned when it is done."),
        Field("decay", Amount, "Utility lost per unit of its end time.", needs_time=True),
    ],
    implies=[Feature.TIMED],
    generate=_draw_decay,
)
REQUIRED = Rule(
    Feature.REQUIRED,
    lambda mission: any(task.required for task in mission.tasks),
    task=[Field("required", Flag, "Required tasks come before the objective.")],
    generate=_require_some,
)
