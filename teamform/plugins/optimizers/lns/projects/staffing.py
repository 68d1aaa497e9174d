"""Filling a task's slots from kinds of agent that offer several services, by augmenting paths."""

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.common.records import NONE
from teamform.plugins.optimizers.lns.projects.state import TRIAL, State

UNSEEN = -2


@inlined
def _admit(s: State, kind: int) -> bool:
    """Add one agent of a kind, moving members between services if that makes room."""
    count, done = 0, 0
    for service in range(len(s.vacant)):
        s.sources[service, 0] = UNSEEN
        if s.offers[kind, service]:
            s.sources[service, 0], s.sources[service, 1], s.frontier[count] = NONE, kind, service
            count += 1
    while done < count:
        service, done = s.frontier[done], done + 1
        if s.vacant[service]:
            s.vacant[service] -= 1
            while service != NONE:
                source, mover = s.sources[service, 0], s.sources[service, 1]
                s.filled[service, mover] += 1
                if source != NONE:
                    s.filled[source, mover] -= 1
                service = source
            return True
        for mover in range(len(s.spare)):
            if s.filled[service, mover]:
                for other in range(len(s.vacant)):
                    if s.offers[mover, other] and s.sources[other, 0] == UNSEEN:
                        s.sources[other, 0], s.sources[other, 1] = service, mover
                        s.frontier[count], count = other, count + 1
        s.scratch.work += 10 + len(s.spare)
    return False


@step
def staff(s: State, t: int, first: int, end: float) -> bool:
    """Choose members that are free from a moment until a time. Leaves their sum in `taken`."""
    kinds, short, at = len(s.spare), 0, first
    for kind in range(kinds):
        s.spare[kind], s.members[t, kind] = s.counts[kind], 0
    while s.moments[at].time < end:
        for kind in range(kinds):
            s.spare[kind] = min(s.spare[kind], s.free_kinds[at, kind])
        at = s.moments[at].next
        s.scratch.work += 4 + kinds
    for service in range(len(s.vacant)):
        s.vacant[service], short = s.slots[t, service], short + s.slots[t, service]
        for kind in range(kinds):
            s.filled[service, kind] = 0
    for word in range(len(s.taken)):
        s.taken[word] = 0
    for rank in range(kinds):
        kind = s.preferences[TRIAL, t, rank]
        while short and s.members[t, kind] < s.spare[kind] and _admit(s, kind):
            s.members[t, kind] += 1
            short -= 1
            for word in range(len(s.taken)):
                s.taken[word] += s.supplies[kind, word]
    s.scratch.work += 60 + 12 * kinds
    return not short
