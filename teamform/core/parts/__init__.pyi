from ..analysis.bounds import fewest_tasks as fewest_tasks
from ..analysis.feasibility import Feasibility as Feasibility, work_end as work_end
from ..analysis.pools import approaches as approaches, pools as pools
from ..dispatch.applicability import DISPATCHED as DISPATCHED
from ..dispatch.dispatcher import dispatch as dispatch
from ..fields import (
    Amount as Amount,
    Amounts as Amounts,
    Name as Name,
    Names as Names,
    Number as Number,
    Positive as Positive,
    Section as Section,
)
from ..instance.arrays import (
    NOWHERE as NOWHERE,
    Arrays as Arrays,
    Bools as Bools,
    Floats as Floats,
    Ints as Ints,
    Sites as Sites,
    matrix as matrix,
)
from ..model.construction import MAX_ROBOTS as MAX_ROBOTS
from ..model.mission import TOLERANCE as TOLERANCE
from ..model.plan import NOTHING as NOTHING
from ..runtime.kernels import kernel as kernel
from ..runtime.stopping import clock as clock
from ..scheduling.earliest import (
    Muster as Muster,
    net_utility as net_utility,
    plan_utility as plan_utility,
)
from ..scheduling.matching import (
    Roles as Roles,
    Slots as Slots,
    members_of as members_of,
    within_limit as within_limit,
)
from ..scheduling.schedule import SLACK as SLACK, Schedule as Schedule
from ..transforms.utility import downstream_utility as downstream_utility
from .allocation import (
    Allocation as Allocation,
    by_utility as by_utility,
    central_messages as central_messages,
    running_coalitions as running_coalitions,
)
from .covering import (
    DEEPEST as DEEPEST,
    CoverSearch as CoverSearch,
    greedy_cover as greedy_cover,
    usual_size as usual_size,
    without_spares as without_spares,
)
from .extras import read_extra as read_extra, respelled as respelled
from .greedy import (
    SMALL as SMALL,
    Greedy as Greedy,
    LazyQueue as LazyQueue,
    Pair as Pair,
    Rank as Rank,
    negotiation_messages as negotiation_messages,
)
from .inventory import Inventory as Inventory, covers as covers, draw as draw, pool_of as pool_of
from .timeline import Timeline as Timeline
