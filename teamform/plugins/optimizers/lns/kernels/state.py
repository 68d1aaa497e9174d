"""The records that the search works on.

A plan is a route for each agent: a linked list of visits, one for each coalition that it is in.
Consecutive visits that overlap form one stop. Times follow from the routes, as early as they allow.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from teamform.core.parts import SEARCH_SLACK

NONE = -1
SLACK = SEARCH_SLACK
# A pending task has lost its members, but holds its place among its prerequisites and successors.
OUT, PENDING, DONE = range(3)
# Where a task may go: anywhere, only where it delays no other, or only at the ends of routes.
ANYWHERE, IDLE_TIME, ROUTE_ENDS = range(3)
# The copies of the plan in `State.plans`.
WORKING, ACCEPTED, BEST = range(3)

# The places in `State.terms`. The first are those of `Term`, in its order.
UTILITY, TASKS, COST, MAKESPAN, DISTANCE, TRAVEL_TIME, AGENTS, BUSIEST, WAIT = range(9)
REQUIRED, CHANGES = 9, 10
# Smooth stand-ins, which show the way where most moves leave the true term as it is.
FINISHES = 11  # For the makespan: the root mean square of the agents' finishes.
BUSYNESS = 12  # For the busiest agent: the same, of their busy times.
SPREAD = 13  # For the agents used: the sum of the square roots of their numbers of visits.
LOAD = 14  # For the tasks that fit: the time that is taken, weighed by each agent's value.
TERMS = 15

INT, REAL = "i8", "f8"
RANGE = "range"  # Gives `x` and `x_end`: a range of `State.lists`, or for needs of `State.needs`.


def _record(**kinds: str) -> np.dtype[Any]:
    fields = []
    for name, kind in kinds.items():
        fields += [(name, INT), (f"{name}_end", INT)] if kind == RANGE else [(name, kind)]
    return np.dtype(fields, align=True)


# The mission. A field without a comment is the model's own.
RULES = _record(
    timed=INT,
    overlap=INT,
    networked=INT,
    has_claims=INT,
    max_size=INT,
    counts_agents=INT,  # The objective does.
    prior_tasks=INT,
    prior_wait=REAL,
    prior_makespan=REAL,
)
TASK = _record(
    site=INT,
    end_site=INT,
    driven=INT,  # Its members travel to its end site themselves.
    manager=INT,
    required=INT,
    urgent=INT,  # It is required, or comes before a task that is.
    slots=INT,
    groups=INT,  # Its `together` groups, as bits.
    needs=RANGE,
    resources=INT,  # Where its needs pass from services to resources.
    after=RANGE,
    successors=RANGE,
    assign=RANGE,
    forbid=RANGE,
    previous=RANGE,  # Its members in the plan that is being replaced.
    previous_start=REAL,
    duration=REAL,
    workload=REAL,
    release=REAL,
    waits_from=REAL,
    deadline=REAL,
    utility=REAL,
    decay=REAL,
    size=REAL,  # The price of all that it needs.
    priority=REAL,  # Its worth for the size and time that it takes.
)
AGENT = _record(
    site=INT,
    end_site=INT,
    table=INT,
    kind=INT,  # Its row of `State.offers`.
    links=RANGE,
    used=INT,  # By the past, so that it goes home even with no task.
    way_home=REAL,  # The time that this then takes.
    prior_busy=REAL,
    pace=REAL,  # Time per unit of distance.
    available=REAL,
    until=REAL,
    rate=REAL,
    cost=REAL,
    value=REAL,  # The price of all that it offers. An average agent's is 1.
)
POINT = _record(x=REAL, y=REAL, z=REAL)
NEED = _record(capability=INT, together=INT, apart=INT, amount=REAL)  # Its groups are bits.
CAPABILITY = _record(  # A service or a resource.
    resource=INT,
    spent=INT,  # It does not come back.
    claimed=INT,
    holders=RANGE,
    price=REAL,  # Of a unit: high when much is asked of few.
)

# The plan.
TALLY = _record(
    visits=INT,  # How many records have ever been in use. It must come first.
    free=INT,  # The first record that is in use no more.
    tasks=INT,
    late=INT,
    load=REAL,
    energy=REAL,  # What annealing lowers.
)
COALITION = _record(
    status=INT,
    first=INT,  # A member's visit, which leads to the others'.
    changes=INT,  # The members that have come or gone.
    start=REAL,
    end=REAL,
    order=REAL,  # It rises along every route and prerequisite.
    tail=REAL,  # The least time from its end to the plan's.
    latest_end=REAL,  # That makes nothing late.
    cost=REAL,
)
ROUTE = _record(
    first=INT,
    last=INT,
    size=INT,
    trips=REAL,  # The time on the way to its visits.
    work=REAL,  # The time in them.
    carried=REAL,  # The part of that in which it drives deliveries.
    way_home=REAL,
    finish=REAL,
)
VISIT = _record(
    task=INT,
    agent=INT,
    prev=INT,
    next=INT,
    peer=INT,  # The next member's visit, or the next free record.
    service=INT,
    shared=INT,  # It is in one stop with the visit before it.
    whole=INT,  # It takes the whole agent.
    site=INT,  # Where it leaves the agent.
    trip=REAL,
    start=REAL,  # Only on a workload.
    length=REAL,
)

# What the driver sets.
SETTINGS = _record(
    reach=INT,
    quota=INT,  # How many holders of each need are tried.
    tries=INT,  # At forming one coalition.
    speculation=INT,  # Whether a pass takes tasks at a loss, for the required ones after them.
    depth=INT,  # The row of `State.levels` that is being improved. Those before it are held.
    keeps_count=INT,  # What is held would hardly survive the loss of a task.
    keeps_makespan=INT,
    temperature=REAL,
    skipping=REAL,  # The greatest chance that a task is passed over, to leave its room to others.
    margin=REAL,  # How far from the present makespan insertion aims, and may stray.
    levelling=REAL,  # The chance that it aims below the ruined route's own finish instead.
    pace=REAL,  # A typical agent's.
    # The prices that guide insertion, for each unit of:
    cost_price=REAL,
    load_price=REAL,
    duration_share=REAL,  # How much of a task's duration counts in the load.
    travel_price=REAL,
    distance_price=REAL,
    agent_price=REAL,  # An agent that had no task.
    busy_price=REAL,  # Time beyond that of the busiest agent.
    change_price=REAL,  # A member that the task did not have before.
    push_price=REAL,  # Delay to the next visit.
    overrun_price=REAL,  # Time beyond the makespan that is aimed at.
    decay_price=REAL,  # Utility that is lost by ending later.
    wait_price=REAL,  # Time from the task's earliest start.
)

# Scratch.
SCRATCH = _record(
    random=INT,
    work=INT,  # Done so far, in about nanoseconds.
    iterations=INT,
    cursor=INT,  # How far a pass has come in `State.sequence`.
    stamp=INT,  # The last number that was used for marks.
    noise=REAL,  # Of this iteration's prices.
    boldness=REAL,  # How many times its worth a task may seem to cost, and still be tried.
    goal=REAL,  # The makespan that is aimed at.
    horizon=REAL,  # And the longest that is tried.
    nearby=INT,  # How many agents are near the ruin.
    all_nearby=INT,
    # Of the task that is being inserted:
    search=INT,  # Its stamp.
    opens=REAL,
    latest=REAL,  # Its latest end.
    length=REAL,  # The time that is allowed for it.
    positions=INT,
    active=INT,
    # Of the coalition that is being formed for it:
    bank=INT,  # Where its members begin.
    size=INT,
    unmet=INT,  # How many things it still lacks.
    groups=INT,  # The `together` groups among them.
    work_missing=REAL,
    bias=REAL,  # Added to each member's price, to prefer fewer.
)
POSITION = _record(  # A place in a route where a task could go.
    agent=INT,
    prev=INT,
    next=INT,
    shared=INT,
    ready=REAL,  # It is for starts from this time,
    until=REAL,  # and before this one.
    latest_end=REAL,
    idle_until=REAL,  # An end up to this delays nothing.
    tail=REAL,
    detour=REAL,
    base=REAL,  # Its price at any start.
    price=REAL,  # At the start that is being tried.
    work=REAL,  # What its agent would do of a workload.
    chosen=INT,
    # On a network, the way to it from the members so far:
    reached=INT,
    parent=INT,
    path=REAL,  # The price, with that of the relays.
)
MEMBER = _record(position=INT, slot=INT, gave=INT)
DEMAND = _record(  # What is left of a need.
    open=INT,
    missing=REAL,
    weight=REAL,
    mover=INT,  # A member that would free a slot of this service,
    target=INT,  # by moving to that one.
)
# Marks hold the stamp of the step that set them, which saves clearing them.
AGENT_MARK = _record(
    seen=INT, free=INT, assigned=INT, previous=INT, nearby=INT, priced=INT, position=INT
)
TASK_MARK = _record(forward=INT, backward=INT, queued=INT, mate=INT)
ENTRY = _record(item=INT, key=REAL)  # Of a heap.


class State(NamedTuple):
    """One worker of the search. The workers share the mission's arrays, which come first."""

    rules: Any
    tasks: NDArray[Any]
    agents: NDArray[Any]
    needs: NDArray[Any]
    capabilities: NDArray[Any]
    lists: NDArray[Any]
    offers: NDArray[Any]  # [kind of agent, service]
    claims: NDArray[Any]  # [service, resource]
    points: NDArray[Any]
    tables: NDArray[Any]  # [class, site, site]
    levels: NDArray[Any]  # [level, term]: required tasks, the objective, and the tie-break.
    target: NDArray[Any]  # The standing that no plan beats.

    plans: NDArray[Any]  # [copy, word]. The next eight are views of the working copy.
    tally: Any
    terms: NDArray[Any]
    standing: NDArray[Any]  # Its gain on each level.
    coalitions: NDArray[Any]
    routes: NDArray[Any]
    left: NDArray[Any]  # [agent, resource]
    visits: NDArray[Any]
    contributions: NDArray[Any]  # [visit, resource need of its task]

    best: NDArray[Any]  # The standing of the best plan,
    held: NDArray[Any]  # and of the accepted one.
    weights: NDArray[Any]  # Of the terms, in the energy.
    settings: Any
    scratch: Any
    sequence: NDArray[Any]  # The order in which a pass over all tasks takes them.
    supply: NDArray[Any]  # Untimed: at most this much of each capability is free.
    positions: NDArray[Any]
    residual: NDArray[Any]  # [position, need]: what its agent could give.
    active: NDArray[Any]  # The positions that are open at the start being tried.
    members: NDArray[Any]  # Two banks: the coalition being formed, and the cheapest so far.
    shares: NDArray[Any]  # [member, need]
    demands: NDArray[Any]
    nearby: NDArray[Any]  # The agents near the ruin.
    frontier: NDArray[Any]
    agent_marks: NDArray[Any]
    task_marks: NDArray[Any]
    forward: NDArray[Any]  # This and the rest are heaps.
    backward: NDArray[Any]
    starts: NDArray[Any]
    ranking: NDArray[Any]
    queue: NDArray[Any]
