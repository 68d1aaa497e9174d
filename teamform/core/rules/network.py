"""Links that keep a coalition connected, the organisation tree, and moving links."""

from teamform.core.fields import Flag, Name, Names
from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission
from teamform.core.rules.draft import NEAR, Draft
from teamform.core.rules.reading import Reading, refuse_cycle
from teamform.core.rules.rule import Field, Rule
from teamform.errors import FieldError, Location


def _links(names: list[str], reading: Reading, at: Location) -> tuple[str, ...]:
    return reading.many_agents(names, at, times=reading.source.agents[at[1]].count)


def _agent(name: str, reading: Reading, at: Location) -> str:
    return reading.one_agent(name, at)


def _complete(mission: Mission, reading: Reading) -> Mission:
    tree = {agent.id: [agent.reports_to] for agent in mission.agents if agent.reports_to}
    refuse_cycle(tree, lambda name: ("agents", reading.entry_of(name), "reports_to"))
    links = [(agent.id, other) for agent in mission.agents for other in agent.links]
    if links and reading.source.networked is False:
        raise FieldError(["networked"], "is false, but agents have links")
    return mission.linked(links) if links else mission


def _link(draft: Draft) -> None:
    """A connected small world: cliques among near agents, and some far links."""
    rng = draft.rng
    for i, agent in enumerate(draft.agents[1:], 1):
        count = (draft.recipe.degree + rng.randint(0, 1)) // 2
        reach = (i if rng.random() < 0.2 else min(i, NEAR) for _ in range(count))
        others = sorted({i - rng.randint(1, most) for most in reach})
        agent["links"] = [draft.agents[j]["id"] for j in others]
        draft.neighbours[i] += others
        for j in others:
            draft.neighbours[j].append(i)


def _choose_managers(draft: Draft) -> None:
    for task in draft.some(draft.work, draft.recipe.managed):
        task["manager"] = draft.sources[task["id"]][0]["id"]


def _allow_rewiring(draft: Draft) -> None:
    draft.data["rewire"] = True


NETWORK = Rule(
    Feature.NETWORK,
    lambda mission: mission.networked,
    agent=[
        Field("links", Names, "Its neighbours in the network.", _links),
        Field("reports_to", Name, "Its parent in the organisation.", _agent),
    ],
    task=[Field("manager", Name, "The agent at which it arises.", _agent)],
    mission=[Field("networked", Flag, "Coalitions must be connected, even if no link is left.")],
    complete=_complete,
    only_restricts=True,
    prepare=_link,
    generate=_choose_managers,
)
REWIRE = Rule(
    Feature.REWIRE,
    lambda mission: mission.rewire and mission.networked,
    mission=[Field("rewire", Flag, "A plan may move links.")],
    implies=[Feature.NETWORK],
    generate=_allow_rewiring,
)
