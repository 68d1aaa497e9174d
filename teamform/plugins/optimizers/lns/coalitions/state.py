"""The records that the search works on.

A plan is a route for each agent: a linked list of visits, one for each coalition that it is in.
Consecutive visits that overlap form one stop. Times follow from the routes, as early as they allow.
"""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from teamform.plugins.optimizers.lns.common.records import INT, RANGE, REAL, record

# A pending task has lost its members, but holds its place among its prerequisites and successors.
OUT, PENDING, DONE = range(3)
# Where a task may go: anywhere, only where it delays no other, or only at the ends of routes.
ANYWHERE, IDLE_TIME, ROUTE_ENDS = range(3)
# The copies of the plan
WORKING, ACCEPTED, BEST = range(3)

# The mission. A field without a comment is the model's own.
RULES = record(
    timed=INT,
    overlap=INT,
    networked=INT,
    has_claims=INT,
    max_size=INT,
    prior_tasks=INT,
    prior_wait=REAL,
    prior_makespan=REAL,
)
TASK = record(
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
AGENT = record(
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
NEED = record(capability=INT, together=INT, apart=INT, amount=REAL)  # Its groups are bits.
CAPABILITY = record(  # A service or a resource.
    resource=INT,
    spent=INT,  # It does not come back.
    claimed=INT,
    holders=RANGE,
    price=REAL,  # Of a unit: high when much is asked of few.
)

# The plan.
TALLY = record(
    visits=INT,  # How many records have ever been in use.
    free=INT,  # The first record that is in use no more.
    tasks=INT,
    late=INT,  # How many tasks and routes are.
    load=REAL,
    energy=REAL,  # What annealing lowers.
)
COALITION = record(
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
ROUTE = record(
    first=INT,
    last=INT,
    size=INT,
    trips=REAL,  # The time on the way to its visits.
    work=REAL,  # The time in them.
    carried=REAL,  # The part of that in which it drives deliveries.
    way_home=REAL,
    finish=REAL,
)
VISIT = record(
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

# Scratch.
SCRATCH = record(
    random=INT,
    work=INT,  # Done so far, in about nanoseconds.
    iterations=INT,
    changed=INT,  # How many items are listed as such.
    unsaved=INT,
    cursor=INT,  # How far a pass has come in `State.sequence`.
    stamp=INT,  # The last number that was used for marks.
    noise=REAL,  # Of this iteration's prices.
    boldness=REAL,  # How many times its worth a task may seem to cost, and still be tried.
    goal=REAL,  # The makespan that is aimed at.
    horizon=REAL,  # And the longest that is tried.
    related=INT,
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
POSITION = record(  # A place in a route where a task could go.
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
MEMBER = record(position=INT, slot=INT, gave=INT)
DEMAND = record(  # What is left of a need.
    open=INT,
    missing=REAL,
    weight=REAL,
    mover=INT,  # A member that would free a slot of this service,
    target=INT,  # by moving to that one.
)
# Marks hold the stamp of the step that set them, which saves clearing them.
AGENT_MARK = record(
    seen=INT, free=INT, assigned=INT, previous=INT, nearby=INT, priced=INT, position=INT
)
ITEM_MARK = record(changed=INT, unsaved=INT)
TASK_MARK = record(forward=INT, backward=INT, queued=INT, mate=INT, related=INT)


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
    neighbours: NDArray[Any]  # [task, rank]. Without columns where all tasks are looked at.
    memberless: NDArray[Any]  # The tasks that may be on no route.
    levels: NDArray[Any]  # [level, term]: required tasks, the objective, and the tie-break.
    target: NDArray[Any]  # The standing that no plan beats.

    tallies: NDArray[Any]  # [copy]. This and the next six hold the copies of the plan.
    all_sums: NDArray[Any]
    all_coalitions: NDArray[Any]
    all_routes: NDArray[Any]
    all_left: NDArray[Any]
    all_visits: NDArray[Any]
    all_contributions: NDArray[Any]
    tally: Any  # And these are the working copy's.
    sums: NDArray[Any]  # Over tasks and routes. For a mean, what comes before it.
    coalitions: NDArray[Any]
    routes: NDArray[Any]
    left: NDArray[Any]  # [agent, resource]
    visits: NDArray[Any]
    contributions: NDArray[Any]  # [visit, resource need of its task]

    # Items are the tasks, then the routes, and then the visits.
    changed: NDArray[Any]  # Those in which the working plan may differ from the accepted one.
    unsaved: NDArray[Any]  # And in which the accepted plan may differ from the best.
    item_marks: NDArray[Any]

    terms: NDArray[Any]
    standing: NDArray[Any]  # The working plan's gain on each level.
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
    related: NDArray[Any]  # The tasks among which a ruin chooses.
    frontier: NDArray[Any]
    agent_marks: NDArray[Any]
    task_marks: NDArray[Any]
    forward: NDArray[Any]  # This and the rest are heaps.
    backward: NDArray[Any]
    starts: NDArray[Any]
    ranking: NDArray[Any]
    queue: NDArray[Any]
