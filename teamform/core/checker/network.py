"""Rules on the network: every coalition stays connected, and only existing links are moved."""

import math
from collections.abc import Iterator, Sequence

from teamform.core.checker.violation import Violation
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Rewire
from teamform.core.model.tolerance import exceeds

Links = dict[str, set[str]]


def network_violations(
    mission: Mission, coalitions: Sequence[Coalition], rewires: Sequence[Rewire]
) -> Iterator[Violation]:
    if rewires and not mission.rewire:
        yield Violation("rewire", "the plan moves links, and the mission has no `rewire: true`")
        return
    if not mission.networked and not rewires:
        return
    links = {agent.id: set(agent.links) for agent in mission.agents}
    moves = sorted(rewires, key=lambda rewire: rewire.time)
    waiting = sorted(coalitions, key=Coalition.span, reverse=True)
    active: list[Coalition] = []
    for k in range(len(moves) + 1):
        # The network stands as it is until the next move. Without time, all moves come first.
        until = math.inf if k == len(moves) else moves[k].time if mission.timed else 0.0
        if k == 0 or until > (moves[k - 1].time if mission.timed else 0.0):
            while waiting and (until == math.inf or exceeds(until, waiting[-1].span()[0])):
                active.append(waiting.pop())
            broken = {c.task for c in active if not _is_connected(mission, c, links)}
            for task in sorted(broken):
                yield Violation("network", f"{task}'s members are not connected", task)
            active = [c for c in active if c.task not in broken and exceeds(c.span()[1], until)]
        if k < len(moves):
            yield from _move(moves[k], links)


def _move(rewire: Rewire, links: Links) -> Iterator[Violation]:
    (a, b), (c, d) = rewire.drop, rewire.add
    if b not in links[a]:
        yield Violation("rewire", f"there is no link {a} - {b} to drop at {rewire.time:g}")
    elif c == d or d in links[c]:
        yield Violation("rewire", f"{c} - {d} is not a new link at {rewire.time:g}")
    else:
        links[a].remove(b)
        links[b].remove(a)
        links[c].add(d)
        links[d].add(c)


def _is_connected(mission: Mission, coalition: Coalition, links: Links) -> bool:
    unreached = set(coalition.agents)
    if manager := mission.task(coalition.task).manager:
        unreached.add(manager)
    frontier = [unreached.pop()] if unreached else []
    while frontier:
        found = unreached & links[frontier.pop()]
        unreached -= found
        frontier += found
    return not unreached
