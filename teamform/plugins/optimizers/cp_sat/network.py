"""Keeping each coalition connected: a root sends a unit of flow to each member, through members."""

from collections import defaultdict

from teamform.plugins.optimizers.cp_sat.coalitions import Coalitions
from teamform.plugins.optimizers.cp_sat.solver import IntVar, total


def connect(coalitions: Coalitions, t: int) -> None:
    """On a network, each agent is a kind of its own."""
    model, mission = coalitions.model, coalitions.mission
    model.keep_time()
    manager = mission.agent_index.get(mission.tasks[t].manager or "")
    members = {i: member for i, member in coalitions.members[t].items() if i != manager}
    group = members if manager is None else members | {manager: coalitions.done[t]}
    roots = {i: model.flag() for i in members} if manager is None else {}
    model.add_at_most_one(roots.values())
    most = mission.max_coalition_size or len(members)
    sent: dict[int, list[IntVar]] = defaultdict(list)
    received: dict[int, list[IntVar]] = defaultdict(list)
    for i, member in group.items():
        for j in mission.neighbours[i]:
            if j in members:
                sent[i].append(flow := model.count(most))
                received[j].append(flow)
        model.add(total(sent[i]) <= most * member)
    for i, member in members.items():
        root = roots.get(i, 0)
        model.add(total(received[i]) - total(sent[i]) + (most + 1) * root >= member)
        # Implied by the flow, but far quicker to reason with.
        model.add(total([group[j] for j in mission.neighbours[i] if j in group]) + root >= member)
