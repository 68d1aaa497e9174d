"""Keeping coalitions connected through their own members."""

from collections.abc import Iterable, Iterator

from teamform.core.model.mission import Mission, Task


def is_connected(mission: Mission, task: int, members: Iterable[int]) -> bool:
    """Whether these members, with the task's manager, satisfy the mission's network rule."""
    if not mission.networked:
        return True
    group = set(members)
    if manager := mission.tasks[task].manager:
        group.add(mission.agent_index[manager])
    return not group or len(component(mission, min(group), group)) == len(group)


def anchors_of(mission: Mission, task: Task) -> list[int]:
    """The agents that any coalition for the task must reach: its manager, then those assigned."""
    return [mission.agent_index[name] for name in (task.manager, *task.assign) if name]


def component(mission: Mission, root: int, among: Iterable[int]) -> list[int]:
    """The agents that `root` reaches through those in `among`, nearest first, with itself."""
    return list(spread(mission, root, set(among)))


def spread(mission: Mission, root: int, unreached: set[int]) -> Iterator[int]:
    """The same one at a time, taking those that it finds out of `unreached`."""
    unreached.discard(root)
    reached = [root]
    for agent in reached:
        yield agent
        found = [other for other in mission.neighbours[agent] if other in unreached]
        unreached.difference_update(found)
        reached += found
