"""The records that the search works on.

A plan is a route for each agent: a linked list of visits, one for each coalition that it is in.
Consecutive visits that overlap form one stop. Times follow from the routes, as early as they allow.
A pair of fields `x` and `x_end` is a range of `State.lists`, or for needs of `State.needs`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

NONE = -1
SLACK = 4e-7  # Inside the checker's tolerance, and above the rounding of a timestamp.
# A pending task has lost its members, but holds its place among its prerequisites and successors.
OUT, PENDING, DONE = range(3)
# Where a task may go: anywhere, only where it delays no other, or only at the ends of routes.
ANYWHERE, IDLE_TIME, ROUTE_ENDS = range(3)
# The copies of the plan in `State.plans`.
WORKING, ACCEPTED, BEST = range(3)


def _record(integers: str = "", reals: str = "") -> np.dtype[Any]:
    fields = [(name, "i8") for name in integers.split()] + [(name, "f8") for name in reals.split()]
    return np.dtype(fields, align=True)


# The mission. A capability is a service or a resource; `spent` ones do not come back.
RULES = _record("timed overlap networked has_claims max_size")
TASK = _record(
    "site end_site manager required urgent slots groups needs resources needs_end"
    " after after_end successors successors_end assign assign_end forbid forbid_end"
    " previous previous_end",
    "duration workload deadline utility decay size priority previous_start",
)
AGENT = _record(
    "site end_site table kind twin links links_end", "pace available until rate cost value"
)
POINT = _record(reals="x y z")
NEED = _record("capability together apart", "amount")  # The groups that it is in, as bits.
CAPABILITY = _record("resource spent claimed holders holders_end", "price")

# The plan. A coalition's `order` rises along every route and prerequisite. After its end comes
# at least `tail` more time, and `latest_end` is the latest end that makes nothing late.
TALLY = _record(
    "visits free required tasks changes late", "utility cost makespan finishes load energy"
)
COALITION = _record("status first changes", "release start end order tail latest_end cost")
ROUTE = _record("first last", "way_home finish")
VISIT = _record("task agent prev next peer service shared whole site", "trip start length")

# What the driver sets. The weights are those of a plan's energy; the prices guide insertion.
SETTINGS = _record(
    "reach quota tries keeps_count by_utility exact_starts target_required target_tasks"
    " target_changes",
    "temperature margin speculation target_value pace duration_share"
    " utility_weight task_weight cost_weight makespan_weight finish_weight load_weight"
    " change_weight load_price push_price overrun_price change_price time_price"
    " utility_sign cost_sign makespan_sign",
)

# Scratch. A position is a place in a route where a task could go, if it starts in [ready, until).
SCRATCH = _record(
    "random work iterations cursor stamp search positions active nearby all_nearby size bank unmet groups"
    " assigned best_required best_tasks best_changes",
    "best_value opens latest horizon goal length work_missing bias noise",
)
POSITION = _record(
    "agent prev next shared chosen parent reached",
    "ready until latest_end idle_until tail base price path work",
)
MEMBER = _record("position slot gave")
DEMAND = _record("open mover target", "missing weight")
AGENT_MARK = _record("seen free assigned previous nearby position priced")
TASK_MARK = _record("forward backward queued mate")
ENTRY = _record("item", "key")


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

    plans: NDArray[Any]  # [copy, word]. The next six are views of the working copy.
    tally: Any
    coalitions: NDArray[Any]
    routes: NDArray[Any]
    left: NDArray[Any]  # [agent, resource]
    visits: NDArray[Any]
    contributions: NDArray[Any]  # [visit, resource need of its task]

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
