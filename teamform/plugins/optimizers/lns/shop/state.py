"""The records of a shop: each agent, or machine, has a sequence of tasks.

Nodes are the tasks, the machines, and one for no machine. A sequence is a ring through its
machine's node, which ends when the machine is available, and has no tail.
"""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from teamform.plugins.optimizers.lns.common.records import INDEX, INT, REAL, record

NODE = record(
    prev=INDEX,
    next=INDEX,
    machine=INT,  # NONE for a task that needs none.
    rank=INT,  # Its place in `State.order`.
    duration=REAL,
    end=REAL,  # As early as it can be.
    tail=REAL,  # The least time from its start to the makespan.
    opens=REAL,  # The earliest start that its release and prerequisites allow.
    closes=REAL,  # The least time that its successors take after its end.
)
SCRATCH = record(
    random=INT,
    work=INT,  # Done so far, in about nanoseconds.
    stamp=INT,
    iterations=INT,
    patience=INT,  # How many more may pass without a better plan in this episode.
    makespan=REAL,
    # The best move so far: a task goes after a node.
    estimate=REAL,
    ties=INT,
    task=INT,
    prev=INT,
)
# The copies of the plan: the episode's best, the one that it set out from, and the best of all.
EPISODE, BASE, BEST = range(3)


class State(NamedTuple):
    tasks: NDArray[Any]  # This and the next three are the problem's.
    needs: NDArray[Any]
    capabilities: NDArray[Any]
    lists: NDArray[Any]
    finals: NDArray[Any]  # The tasks that have no successor.

    nodes: NDArray[Any]
    order: NDArray[Any]  # The tasks, each after its prerequisites and its machine's earlier ones.
    orders: NDArray[Any]  # [copy, rank]: with `machines`, all that a plan is.
    machines: NDArray[Any]  # [copy, task]
    makespans: NDArray[Any]  # [copy]
    tabu: NDArray[Any]  # [task, node]: until when it may not precede a task, or join a machine.

    target: NDArray[Any]
    best: NDArray[Any]
    weights: NDArray[Any]
    settings: Any
    scratch: Any
    path: NDArray[Any]  # A critical path.
    buffer: NDArray[Any]
    ends: NDArray[Any]  # Of the tasks in the buffer, after the move that is being estimated.
    marks: NDArray[Any]
