"""Which agents of a large pool are worth asking, since recruiting from all of them is slow."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from teamform.core.instance.arrays import Bools, Floats, Ints
from teamform.core.model.mission import Mission, Task
from teamform.core.model.network import anchors_of, spread
from teamform.core.model.tolerance import TOLERANCE

FEW = 32  # A pool of up to this many is asked whole.
LARGE_TEAM = 128  # With more agents, fewer starts and parts of the network are tried.
ROOTS = 3

Need = tuple[float, Floats]  # Its size, and what each agent of the pool has of it.


def first_holders(needs: Sequence[Need], orders: Sequence[Floats], spares: int) -> Bools:
    """In each rising order, the agents that first meet each need, and that many more."""
    asked = np.zeros(len(orders[0]), dtype=bool)
    for keys in orders:
        order = np.argsort(keys, kind="stable")
        for need, has in needs:
            holders = order[has[order] > 0]
            asked[holders[: np.searchsorted(has[holders].cumsum(), need) + 1 + spares]] = True
    return asked


def strength(needs: Sequence[Need]) -> Floats:
    return np.sum([np.minimum(has, need) / (need or 1) for need, has in needs], axis=0)


def neighbourhood(mission: Mission, task: Task, pool: Ints, needs: Sequence[Need]) -> Bools:
    """Enough agents around the task's anchor in the network, or else around a few strong ones."""
    place = np.full(len(mission.agents), -1)
    place[pool] = np.arange(len(pool))
    anchors = anchors_of(mission, task)
    roots = anchors[:1] or pool[np.argsort(-strength(needs), kind="stable")].tolist()
    unreached, asked, found = set(pool.tolist()), np.zeros(len(pool), dtype=bool), 0
    for root in roots:
        if root not in unreached and not anchors:
            continue
        outward, near = spread(mission, root, unreached), np.empty(0, dtype=np.intp)
        while more := list(islice(outward, max(FEW, len(near)))):
            near = np.append(near, place[more][place[more] >= 0])
            if _suffice(needs, near, 2):  # With some choice, as totals do not make a coalition.
                break
        if _suffice(needs, near, 1):
            asked[near], found = True, found + 1
        if found == ROOTS:
            break
    return asked


def _suffice(needs: Sequence[Need], agents: Ints, times: int) -> bool:
    return all(has[agents].sum() >= min(times * need, has.sum()) - TOLERANCE for need, has in needs)
