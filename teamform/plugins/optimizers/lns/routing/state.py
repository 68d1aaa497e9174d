"""The records of plain routing.

Nodes are the tasks, then each agent's start, and then each agent's end. A route is a linked list
from a start to its end. Times are kept only where tasks have windows: otherwise totals are enough.
"""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from teamform.plugins.optimizers.lns.common.records import INDEX, INT, REAL, record
from teamform.plugins.optimizers.lns.common.terms import TERMS

OVERTIME, FAULTS = TERMS, TERMS + 1  # Further places in `State.sums`.
SUMS = TERMS + 2

RULES = record(
    tasks=INT,  # How many. Also the first agent's start.
    ends=INT,  # The first agent's end.
    windows=INT,
    prior_tasks=INT,
    prior_wait=REAL,
    prior_makespan=REAL,
    previous_members=INT,  # Of the plan that is being replaced.
)
STOP = record(  # What the mission says of a node.
    site=INT,
    end_site=INT,
    release=REAL,
    latest_start=REAL,
    duration=REAL,
    driven=INT,
    kind=INT,  # Its row of `State.may_serve`.
    required=INT,
    previous=INT,  # Its agent in the plan that is being replaced.
    previous_start=REAL,
    waits_from=REAL,
    utility=REAL,
    priority=REAL,
    size=REAL,
    remoteness=REAL,  # From the nearest agent's start.
)
NODE = record(
    prev=INDEX,
    next=INDEX,
    route=INT,  # NONE for a task that is not done.
    trip=REAL,  # The distance from the node before.
    end=REAL,  # As early as it can be.
    latest_start=REAL,  # That makes nothing late.
    tail=REAL,  # The least time from its start to the route's finish, where that matters.
)
ROUTE = record(
    size=INT,
    required=INT,
    misfits=INT,  # Tasks that its agent may not serve.
    changes=INT,  # What its tasks add to the members that have come or gone.
    distance=REAL,  # Between its nodes.
    carried=REAL,  # Within its deliveries.
    work=REAL,
    utility=REAL,
    # Only true when it is scored:
    finish=REAL,
    busy=REAL,
    wait=REAL,
    delays=INT,  # Tasks that start later than they were to.
    faulty=INT,  # It is late, overloaded, or has a misfit.
)
OFFER = record(  # What a route asks for the task that is being inserted.
    stamp=INT,
    base=REAL,  # Infinite if it cannot take the task.
    slope=REAL,  # For each unit of detour.
    finish=REAL,
    busy=REAL,
)
# Marks hold the stamp of the step that set them, which saves clearing them.
MARK = record(logged=INT, tried=INT, queued=INT, unsaved=INT)
ROUTE_MARK = record(logged=INT, ruined=INT)
SCRATCH = record(
    random=INT,
    work=INT,  # Done so far, in about nanoseconds.
    iterations=INT,
    stamp=INT,  # The last number that was used for marks.
    move=INT,  # The stamp of the move that is being tried.
    search=INT,  # And that of the insertion.
    cursor=INT,  # How far a pass has come in `State.sequence`.
    nodes=INT,  # How many are in the undo log.
    routes=INT,
    unsaved=INT,  # How many nodes have changed since the best plan.
    gaps=INT,
    detour=REAL,  # The distance that the move has added.
    energy=REAL,  # Of the accepted plan.
    goal=REAL,  # The makespan that insertion aims at.
    blinking=REAL,  # The chance that a position is overlooked.
    boldness=REAL,  # How many times its worth a task may seem to cost, and still be tried.
    penalty=REAL,  # For a unit of overtime. At infinity, shifts are hard.
    price=REAL,  # Of the cheapest position so far,
    position=INT,  # which comes after this node,
    added=REAL,  # and adds this distance.
)


class State(NamedTuple):
    """One worker. The workers share the mission's arrays, which come first."""

    rules: Any
    stops: NDArray[Any]
    agents: NDArray[Any]
    kinds: NDArray[Any]  # Each agent's column of `may_serve`.
    may_serve: NDArray[Any]  # [kind of task, kind of agent]
    demands: NDArray[Any]  # [task, consumable]
    neighbours: NDArray[Any]  # [task, rank]: the nearest in place and time.
    homes: NDArray[Any]  # [task, rank]: the agents that start nearest.
    points: NDArray[Any]
    tables: NDArray[Any]
    levels: NDArray[Any]
    target: NDArray[Any]

    nodes: NDArray[Any]
    routes: NDArray[Any]
    left: NDArray[Any]  # [agent, consumable]
    sums: NDArray[Any]  # Over the routes. For a mean, what comes before it.
    terms: NDArray[Any]
    standing: NDArray[Any]

    logged_nodes: NDArray[Any]  # The undo log: which have changed, and what they were.
    old_nodes: NDArray[Any]
    logged_routes: NDArray[Any]
    old_routes: NDArray[Any]
    old_left: NDArray[Any]
    old_sums: NDArray[Any]
    held: NDArray[Any]  # The standing of the accepted plan.

    best: NDArray[Any]  # The standing of the best plan.
    best_next: NDArray[Any]  # And each of its nodes' successors.
    unsaved: NDArray[Any]

    weights: NDArray[Any]
    settings: Any
    scratch: Any
    sequence: NDArray[Any]  # The order in which a pass takes the tasks.
    gaps: NDArray[Any]  # The nodes after which this move has changed something.
    candidates: NDArray[Any]  # The nodes after which a task is about to be tried.
    offers: NDArray[Any]
    marks: NDArray[Any]
    route_marks: NDArray[Any]
    queue: NDArray[Any]  # A heap of the tasks to insert.
