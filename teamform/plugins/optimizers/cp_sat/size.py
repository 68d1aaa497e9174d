"""How large a mission's model would be, and so what it is worth trying. Nothing here is heavy."""

from teamform.core.api import Feature, Mission, Task

MAX_ARCS = 12_000
MAX_CHOICES = 6_000  # Pairs of a task and a kind of agent, or a link.
MAX_TIMED_TASKS = 300


def shares_coalition(mission: Mission, task: Task) -> bool:
    """Whether only the task's slots matter, so that it needs no variables for its own members."""
    personal = mission.timed or mission.overlap or mission.networked
    return not (personal or task.resources or task.assign or task.forbid)


def is_compact(mission: Mission) -> bool:
    return all(shares_coalition(mission, task) for task in mission.tasks)


def is_routed(mission: Mission, kinds: int) -> bool:
    """Whether the model follows that many kinds of agent from task to task."""
    tasks = mission.tasks
    # Counting the agents at work does not see a task that takes no time.
    instant = mission.timed and any(not (t.duration or t.needs_nothing) for t in tasks)
    if not (instant or Feature.TRAVEL in mission.features):
        return False
    placed = sum(bool(task.position or task.end_position) for task in tasks)
    nodes = placed + (len(tasks) - placed) * (placed + 1)
    return kinds * nodes * len(tasks) <= MAX_ARCS


def is_within_reach(mission: Mission, kinds: int) -> bool:
    if mission.timed and (mission.overlap or len(mission.tasks) > MAX_TIMED_TASKS):
        return False
    own_coalitions = sum(not shares_coalition(mission, task) for task in mission.tasks)
    links = sum(map(len, mission.neighbours)) if mission.networked else 0
    return bool(mission.tasks) and own_coalitions * (kinds + links) <= MAX_CHOICES
