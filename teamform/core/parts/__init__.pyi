from teamform.core.analysis.bounds import Bounds as Bounds, fewest_tasks as fewest_tasks
from teamform.core.analysis.feasibility import Feasibility as Feasibility
from teamform.core.analysis.pools import approaches as approaches, pools as pools
from teamform.core.dispatch.applicability import DISPATCHED as DISPATCHED
from teamform.core.dispatch.dispatcher import dispatch as dispatch
from teamform.core.fields import (
    Amount as Amount,
    Amounts as Amounts,
    Name as Name,
    Names as Names,
    Number as Number,
    Positive as Positive,
    Section as Section,
)
from teamform.core.instance.arrays import (
    Arrays as Arrays,
    Bools as Bools,
    Floats as Floats,
    Ints as Ints,
    matrix as matrix,
)
from teamform.core.instance.calendar import Calendar as Calendar, work_end as work_end
from teamform.core.instance.sites import NOWHERE as NOWHERE, Sites as Sites
from teamform.core.model.construction import MAX_ROBOTS as MAX_ROBOTS
from teamform.core.model.itinerary import visits_by_agent as visits_by_agent
from teamform.core.model.plan import NOTHING as NOTHING
from teamform.core.model.tolerance import (
    SEARCH_SLACK as SEARCH_SLACK,
    SLACK as SLACK,
    SOLVER_SLACK as SOLVER_SLACK,
)
from teamform.core.model.travel import CLOSED as CLOSED
from teamform.core.parts.allocation import (
    Allocation as Allocation,
    by_utility as by_utility,
    central_messages as central_messages,
    running_coalitions as running_coalitions,
)
from teamform.core.parts.covering import (
    DEEPEST as DEEPEST,
    CoverSearch as CoverSearch,
    greedy_cover as greedy_cover,
    usual_size as usual_size,
    without_spares as without_spares,
)
from teamform.core.parts.extras import read_extra as read_extra, respelled as respelled
from teamform.core.parts.greedy import (
    SMALL as SMALL,
    Greedy as Greedy,
    LazyQueue as LazyQueue,
    Pair as Pair,
    Rank as Rank,
    negotiation_messages as negotiation_messages,
)
from teamform.core.parts.inventory import (
    Inventory as Inventory,
    covers as covers,
    draw as draw,
    pool_of as pool_of,
)
from teamform.core.parts.timeline import Timeline as Timeline
from teamform.core.replanning.changes import DELAY as DELAY, change_price as change_price
from teamform.core.runtime.compiling import (
    by_reference as by_reference,
    inlined as inlined,
    kernel as kernel,
    step as step,
)
from teamform.core.runtime.cores import cores as cores
from teamform.core.runtime.stopping import clock as clock
from teamform.core.scheduling.earliest import (
    earliest_coalition as earliest_coalition,
    net_utility as net_utility,
    plan_utility as plan_utility,
)
from teamform.core.scheduling.matching import (
    Roles as Roles,
    Slots as Slots,
    members_of as members_of,
    staff as staff,
    within_limit as within_limit,
)
from teamform.core.scheduling.schedule import Schedule as Schedule, pruned as pruned
from teamform.core.transforms.utility import downstream_utility as downstream_utility
