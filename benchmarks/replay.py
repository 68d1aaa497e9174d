"""Published routes as plans, so that the checker can time them as their authors did."""

import math
from collections import Counter, defaultdict
from graphlib import TopologicalSorter
from itertools import pairwise

from teamform import Coalition, Member, Plan


def replay(mission, routes):
    """Each route lists one agent's tasks, counted from 1, with 0 for its depot."""
    teams, order = defaultdict(list), TopologicalSorter()
    # DCMRTA's robots are identical, and those that stay at the depot have no route.
    for agent, route in zip(mission.agents, routes, strict=False):
        visits = [number - 1 for number in route if number]
        for t in visits:
            teams[t].append(agent)
            order.add(t)
        for earlier, later in pairwise(visits):
            order.add(later, earlier)
    whereabouts = {agent.id: (agent.position, 0.0) for agent in mission.agents}
    coalitions = []
    for t in order.static_order():
        task, open_slots = mission.tasks[t], Counter(mission.tasks[t].services)
        members, start = [], 0.0
        for agent in teams[t]:
            position, free = whereabouts[agent.id]
            start = max(start, free + math.dist(position[:2], task.position[:2]) / agent.speed)
            [service] = agent.services
            members.append(Member(agent.id, service if open_slots[service] > 0 else None))
            open_slots[service] -= 1
        end = start + task.duration
        whereabouts.update((agent.id, (task.position, end)) for agent in teams[t])
        coalitions.append(Coalition(task.id, tuple(members), start, end))
    return Plan(tuple(coalitions))
