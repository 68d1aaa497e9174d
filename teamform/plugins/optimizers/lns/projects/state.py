"""The records of project scheduling.

A plan is a list of the tasks, which are scheduled one by one as early as they can be: forward from
time 0, or backward from the end. Agents that offer the same services are one kind. What is free
over time is a profile: a linked list of the moments at which it changes.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from teamform.plugins.optimizers.lns.common.records import INDEX, INT, REAL, record

FORWARD, BACKWARD = range(2)
# Counts of free agents are packed four to a word, each with a top bit that only a shortfall clears.
PER_WORD, GUARDS = 4, np.uint64(0x8000_8000_8000_8000)
MOMENT = record(
    time=REAL,
    next=INDEX,
    ending=INT,  # The last task scheduled that ends then. `JOB.peer` leads to the others.
)
JOB = record(end=INDEX, peer=INT, start=REAL)  # A scheduled task. Its end is a moment.
PLAN = record(direction=INT, makespan=REAL)
TRIAL, ACCEPTED, BEST = range(3)  # The copies of the plan.
SCRATCH = record(random=INT, work=INT, stamp=INT, moments=INT)


class State(NamedTuple):
    durations: NDArray[Any]
    ranges: NDArray[Any]  # [direction, task, 2]: in `lists`, the tasks that it must follow.
    lists: NDArray[Any]
    demands: NDArray[Any]  # [task, word]: its slots of each service, and then of all.
    supplies: NDArray[Any]  # [kind, word]: what one agent adds to those.
    slots: NDArray[Any]  # [task, service]
    offers: NDArray[Any]  # [kind, service]. Without rows if no agent offers two.
    counts: NDArray[Any]  # [kind]
    values: NDArray[Any]  # [kind]: how much other tasks may miss one of its agents.

    moments: NDArray[Any]
    free: NDArray[Any]  # [moment, word]
    free_kinds: NDArray[Any]  # [moment, kind]
    jobs: NDArray[Any]
    members: NDArray[Any]  # [task, kind]

    plans: NDArray[Any]  # [copy]
    orders: NDArray[Any]  # [copy, rank]
    preferences: NDArray[
        Any
    ]  # [copy, task, rank]: the kinds, in the order that the task takes them.
    best_starts: NDArray[Any]
    best_members: NDArray[Any]

    target: NDArray[Any]
    best: NDArray[Any]
    weights: NDArray[Any]
    settings: Any
    scratch: Any
    marks: NDArray[Any]
    heap: NDArray[Any]
    # Of the task that is being staffed:
    spare: NDArray[Any]  # [kind]
    filled: NDArray[Any]  # [service, kind]
    vacant: NDArray[Any]  # [service]
    sources: NDArray[Any]  # [service, 2]: the service and kind from which a path has reached it.
    frontier: NDArray[Any]
    taken: NDArray[Any]  # [word]
