"""The descriptors of the service-model algorithms. Their code is imported only to run."""

from teamform.core.api import SCHEDULING, Algorithm, Feature, Guarantee, Option
from teamform.plugins.service_model import limits
from teamform.plugins.service_model.limits import ONE_INSTANT, SHARED_INSTANT

_HERE = "teamform.plugins.service_model"
_WHOLE_MISSION = (
    ONE_INSTANT - {Feature.COSTS}
    | SCHEDULING
    | {Feature.PREREQUISITES, Feature.MILESTONES, Feature.ASSIGN}
)

# The taxonomy's row for a centralised greedy algorithm; the others say where they differ.
_CENTRAL = {
    "orientation": "group",
    "agent_type": "heterogeneous",
    "capability_model": "service",
    "awareness": "aware",
    "structure": "none",
    "inter_task": "no",
    "preemption": "no",
    "requirement_model": "service",
    "intra_task": "no",
    "coupling": "tight",
    "criterion": "max_utility",
    "communication": "low",
    "allocation": "instantaneous",
    "spatial": "no",
    "overlap": "no",
    "technique": "greedy",
    "implementation": "centralized",
    "coalition_size": "unbounded",
}
_LOCAL = _CENTRAL | {"awareness": "partial", "implementation": "decentralized"}
_MARKET = _LOCAL | {
    "orientation": "self",
    "preemption": "yes",
    "communication": "high",
    "technique": "auction",
}
_SCHEDULER = _CENTRAL | {"intra_task": "yes", "allocation": "time_extended", "spatial": "yes"}
_MAX_CELLS = Option(
    "max_cells", int, 20_000_000, "Decline a mission whose tables hold more.", minimum=1
)

RACHNA = Algorithm(
    name="rachna",
    code="A3",
    summary="Tasks bid up agents' salaries, so a valuable task can take agents from a running one.",
    reference="Vig & Adams (2006), Market-based multi-robot coalition formation",
    run=f"{_HERE}.rachna:solve",
    attributes=_MARKET,
    features=ONE_INSTANT,
    options=(
        Option(
            "increment",
            float,
            None,
            "The raise that wins an agent. By default a tenth of the least utility for one slot, "
            "or on large missions a share of each bidder's budget.",
            minimum=1e-12,
        ),
        Option("max_bids", int, None, "End a bidding war after this many bids.", minimum=1),
    ),
)
MATCHING = Algorithm(
    name="service-adams-matching",
    code="A11",
    summary="Staffs the most valuable task first, by matching; the fastest choice at any size.",
    reference="Service & Adams (2011), Coalition formation for task allocation: theory and "
    "algorithms",
    run=f"{_HERE}.matching:solve",
    attributes=_CENTRAL | {"coalition_size": "bounded"},
    features=ONE_INSTANT,
    guarantee=Guarantee(
        "At least 1/(k+1) of the optimum, for tasks of up to k slots and agents without costs.",
        limits.matching_floor,
    ),
    options=(Option("max_size", int, None, "Set aside tasks with more slots.", minimum=1),),
)
CONSTANT_FACTOR = Algorithm(
    name="constant-factor",
    code="A12",
    summary="A dynamic programme over small sets of agents, with a proven share of the optimum.",
    reference="Service & Adams (2011), Constant factor approximation algorithms for coalition "
    "structure generation",
    run=f"{_HERE}.constant_factor:solve",
    attributes=_CENTRAL | {"technique": "approximation"},
    features=ONE_INSTANT,
    guarantee=Guarantee("At least 1/r of the optimum: half, by default.", limits.half_floor),
    declines=limits.too_many_agents,
    options=(
        Option("r", int, 2, "Earn at least 1/r of the optimum; 1 is exact.", minimum=1),
        Option("max_agents", int, 16, "Decline a mission with more.", minimum=1, maximum=24),
        _MAX_CELLS,
    ),
)
TYPES = Algorithm(
    name="service-adams-types",
    code="A13",
    summary="An exact dynamic programme for teams that have few types of agent.",
    reference=MATCHING.reference,
    run=f"{_HERE}.agent_types:solve",
    attributes=CONSTANT_FACTOR.attributes,
    features=ONE_INSTANT - {Feature.FORBID},
    guarantee=Guarantee("Optimal on an untimed mission without overlap.", limits.exact_floor),
    declines=limits.too_many_types,
    options=(_MAX_CELLS,),
)
DESCENDING_AUCTION = Algorithm(
    name="descending-auction",
    code="A14",
    summary="Salaries fall until tasks buy whole teams; it moves agents only when that pays.",
    reference="Service, Sen & Adams (2014), A simultaneous descending auction for multirobot "
    "task allocation",
    run=f"{_HERE}.descending_auction:solve",
    attributes=_MARKET | {"allocation": "time_extended"},
    features=ONE_INSTANT,
    guarantee=Guarantee(
        "At least (optimum - n x decrement)/(k+1), for n agents without costs and up to k slots.",
        limits.auction_floor,
    ),
    options=(
        Option(
            "decrement",
            float,
            None,
            "The fall in price each round; by default, a tenth of the least utility per slot.",
            minimum=1e-12,
        ),
    ),
)
AGENT_NETWORKS = Algorithm(
    name="agent-networks",
    code="A15",
    summary="Agents join their neighbours' teams, and rewire the network where teams keep failing.",
    reference="Gaston & desJardins (2005), Agent-organized networks for dynamic team formation",
    run=f"{_HERE}.agent_networks:solve",
    attributes=_LOCAL
    | {"structure": "social", "coupling": "intermediate", "criterion": "max_tasks"},
    features=_WHOLE_MISSION | {Feature.NETWORK, Feature.REWIRE},
    options=(
        Option(
            "strategy",
            str,
            "performance",
            "How agents move links, if the mission lets them.",
            choices=("performance", "structure", "none"),
        ),
        Option("warmup", int, None, "Steps of rehearsal: 500, or fewer if large.", minimum=0),
        Option("interval", int, 2, "Steps between announcements.", minimum=1, maximum=1000),
        Option("patience", int, 10, "Steps that a task stays open.", minimum=1, maximum=1000),
        Option("announcements", int, None, "How often a task may be announced.", minimum=1),
    ),
)
COCOA = Algorithm(
    name="cocoa",
    code="A16",
    summary="Schedules a small mission with travel and decaying rewards as an integer programme.",
    reference="Koes, Nourbakhsh & Sycara (2005), Heterogeneous multirobot coordination with "
    "spatial and temporal constraints",
    run=f"{_HERE}.cocoa:solve",
    attributes=_SCHEDULER | {"inter_task": "yes"},
    features=_WHOLE_MISSION | {Feature.COSTS, Feature.DECAY},
    declines=limits.too_many_rows,
    options=(
        Option("nodes", int, None, "Branch-and-bound nodes for each horizon.", minimum=1),
        Option("max_rows", int, 6_000, "Decline a mission whose programme is larger.", minimum=1),
    ),
)
CFLA = Algorithm(
    name="cfla",
    code="A17",
    summary="Sends the smallest coalition that meets a deadline, looking one task ahead.",
    reference="Ramchurn, Polukarov, Farinelli, Truong & Jennings (2010), Coalition formation with "
    "spatial and temporal constraints",
    run=f"{_HERE}.cfla:solve",
    attributes=_SCHEDULER | {"coupling": "intermediate", "criterion": "max_tasks"},
    features=_WHOLE_MISSION | {Feature.WORKLOADS},
    options=(
        Option(
            "variant",
            str,
            "cfla",
            "cfla2 looks only to later deadlines, and favours light workloads.",
            choices=("cfla", "cfla2"),
        ),
        Option("breadth", int, None, "Tasks weighed for each allocation.", minimum=1),
    ),
)
COMUTAR = Algorithm(
    name="comutar",
    code="A18",
    summary="Auctions each task once among coalitions of actions, so an agent can serve several.",
    reference="Shiroma & Campos (2009), CoMutaR: a framework for multi-robot coordination and "
    "task allocation",
    run=f"{_HERE}.comutar:solve",
    attributes=_LOCAL | {"inter_task": "prerequisite", "overlap": "yes", "technique": "auction"},
    features=SHARED_INSTANT,
    declines=limits.claims_outlast_offers,
    options=(Option("max_depth", int, 3, "The longest chain of actions.", minimum=1, maximum=20),),
)

ALGORITHMS = (
    RACHNA,
    MATCHING,
    CONSTANT_FACTOR,
    TYPES,
    DESCENDING_AUCTION,
    AGENT_NETWORKS,
    COCOA,
    CFLA,
    COMUTAR,
)
