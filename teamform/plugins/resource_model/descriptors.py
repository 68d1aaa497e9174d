"""What the catalogue knows of the resource-model algorithms, without importing their code."""

from teamform.core.api import SCHEDULING, Algorithm, Feature, Guarantee, Mission, Option

# The taxonomy's commonest values in this family. Each algorithm lists where it differs.
_USUAL = {
    "orientation": "group",
    "agent_type": "heterogeneous",
    "capability_model": "resource",
    "awareness": "aware",
    "structure": "none",
    "inter_task": "no",
    "preemption": "no",
    "requirement_model": "resource",
    "intra_task": "no",
    "coupling": "tight",
    "criterion": "max_utility",
    "communication": "high",
    "allocation": "instantaneous",
    "spatial": "no",
    "overlap": "no",
    "technique": "greedy",
    "implementation": "decentralized",
    "coalition_size": "bounded",
}

_POOLING = frozenset({Feature.UNTIMED, Feature.RESOURCES})
_LIMITED = _POOLING | {Feature.SIZE_LIMIT, Feature.FORBID}
_COVERING = _LIMITED | {Feature.MILESTONES, Feature.COSTS}
_ONLINE = _LIMITED | SCHEDULING | {Feature.MILESTONES, Feature.PREREQUISITES}

_SIZE = Option("k", int, None, "Most members in a coalition; by default, fitted.", minimum=1)
_SEARCH = (
    _SIZE,
    Option("search_nodes", int, None, "Most steps in one search for a coalition.", minimum=1),
)


def _fraction(name: str, default: float, meaning: str) -> Option:
    return Option(name, float, default, meaning, minimum=0, maximum=1)


def _greedy_floor(mission: Mission, optimum: float) -> float | None:
    if mission.overlap:
        return None
    return optimum / ((mission.max_coalition_size or len(mission.agents)) + 1)


ALGORITHMS = (
    Algorithm(
        name="shehory-kraus",
        code="A1",
        summary=("Greedy covering that favours large coalitions, with overlap and prerequisites."),
        reference="Shehory and Kraus (1998)",
        run=f"{__package__}.shehory_kraus:solve",
        attributes=_USUAL
        | {"inter_task": "prerequisite", "criterion": "min_cost", "overlap": "yes"},
        features=_COVERING | {Feature.OVERLAP, Feature.PREREQUISITES},
        options=(
            *_SEARCH,
            Option(
                "variant",
                str,
                None,
                "By default, the most that the mission allows.",
                choices=("disjoint", "overlapping", "precedence"),
            ),
            Option("pad", bool, False, "Allow members that a coalition does not need."),
        ),
    ),
    Algorithm(
        name="vig-adams",
        code="A2",
        summary=(
            "Greedy covering that places resources on robots and favours balanced coalitions."
        ),
        reference="Vig and Adams (2006)",
        run=f"{__package__}.vig_adams:solve",
        attributes=_USUAL | {"intra_task": "yes"},
        features=_COVERING | {Feature.PLACEMENT},
        options=(
            *_SEARCH,
            Option("use_ftc", bool, True, "Weigh coalitions by their fault tolerance."),
            _fraction(
                "balance_weight", 0.5, "Balance's part in fault tolerance; size has the rest."
            ),
            Option(
                "size_rate", float, 0.5, "How fast fault tolerance grows with size.", minimum=1e-6
            ),
        ),
    ),
    Algorithm(
        name="abdallah-lesser",
        code="A4",
        summary=("Managers in a hierarchy learn which of their units to ask for each task."),
        reference="Abdallah and Lesser (2004)",
        run=f"{__package__}.abdallah_lesser:solve",
        attributes=_USUAL
        | {
            "awareness": "partial",
            "structure": "hierarchy",
            "inter_task": "prerequisite",
            "communication": "low",
            "allocation": "time_extended",
            "coalition_size": "unbounded",
        },
        features=_POOLING | {Feature.SIZE_LIMIT},
        options=(
            Option("episodes", int, None, "Training episodes: 500, or fewer if large.", minimum=0),
            _fraction("learning_rate", 0.2, "The step of each Q-learning update."),
            _fraction("discount", 1.0, "The weight of a manager's later rewards."),
            _fraction("exploration", 0.2, "How often a training choice is random."),
            _fraction("ask_cost", 0.001, "The cost of an ask, as a part of the largest utility."),
        ),
    ),
    Algorithm(
        name="tosic-agha",
        code="A5",
        summary=("Neighbours agree on fully connected groups, using only local knowledge."),
        reference="Tošić and Agha (2005)",
        run=f"{__package__}.tosic_agha:solve",
        attributes=_USUAL | {"awareness": "partial", "structure": "social", "communication": "low"},
        features=_LIMITED | {Feature.NETWORK},
        options=(
            _SIZE,
            Option("candidates", int, None, "Most cliques that one agent lists.", minimum=1),
        ),
    ),
    Algorithm(
        name="gdap",
        code="A6",
        summary=(
            "Each task's manager gathers resources from its neighbours, most efficient task first."
        ),
        reference="de Weerdt, Zhang and Klos (2007)",
        run=f"{__package__}.gdap:solve",
        attributes=_USUAL
        | {
            "awareness": "partial",
            "structure": "social",
            "communication": "low",
            "overlap": "yes",
            "coalition_size": "unbounded",
        },
        features=_LIMITED | {Feature.NETWORK, Feature.OVERLAP},
    ),
    Algorithm(
        name="campbell-wu",
        code="A7",
        summary=("Lone agents that never communicate learn to refuse tasks that are beneath them."),
        reference="Campbell, Wu and Shumaker (2008)",
        run=f"{__package__}.campbell_wu:solve",
        attributes=_USUAL
        | {
            "awareness": "unaware",
            "coupling": "loose",
            "criterion": "max_tasks",
            "communication": "low",
            "allocation": "time_extended",
            "coalition_size": "single",
        },
        features=_ONLINE,
        options=(
            _fraction("step", 0.125, "How far one lesson moves an agent's threshold."),
            Option("warm_up", int, 0, "Passes over the mission to learn from first.", minimum=0),
        ),
    ),
    Algorithm(
        name="sujit-uav",
        code="A8",
        summary=("The fewest vehicles that can reach each target soonest arrive there together."),
        reference="Sujit, George and Beard (2008)",
        run=f"{__package__}.sujit_uav:solve",
        attributes=_USUAL
        | {
            "awareness": "partial",
            "intra_task": "yes",
            "criterion": "max_tasks",
            "communication": "low",
            "spatial": "yes",
            "coalition_size": "unbounded",
        },
        features=_ONLINE,
        options=(
            Option(
                "trim", str, "exact", "How to find the fewest members.", choices=("exact", "prune")
            ),
        ),
    ),
    Algorithm(
        name="service-adams-resource",
        code="A9",
        summary=("Greedy covering by highest value, within a constant factor of the best utility."),
        reference="Service and Adams (2011)",
        run=f"{__package__}.service_adams_resource:solve",
        attributes=_USUAL,
        features=_COVERING,
        options=_SEARCH,
        guarantee=Guarantee(
            "At least 1/(k+1) of the best utility with disjoint coalitions of k at most.",
            _greedy_floor,
        ),
    ),
    Algorithm(
        name="murdoch",
        code="A10",
        summary=(
            "Auctions each task on arrival to the fittest idle robot, and again on a failure."
        ),
        reference="Gerkey and Matarić (2002)",
        run=f"{__package__}.murdoch:solve",
        attributes=_USUAL
        | {
            "awareness": "partial",
            "coupling": "intermediate",
            "communication": "low",
            "technique": "auction",
            "coalition_size": "single",
        },
        features=_ONLINE,
        options=(
            Option("renewal_period", float, 1.0, "The time between renewals.", minimum=1e-6),
            Option("contract_length", float, 2.0, "How long a renewal lasts.", minimum=1e-6),
        ),
    ),
    Algorithm(
        name="overlapping-pso",
        code="A19",
        summary=("A binary particle swarm that divides agents among overlapping coalitions."),
        reference="Zhang et al. (2010)",
        run=f"{__package__}.overlapping_pso:solve",
        attributes=_USUAL
        | {"overlap": "yes", "implementation": "centralized", "coalition_size": "unbounded"},
        features=_LIMITED | {Feature.OVERLAP, Feature.COSTS},
        options=(
            Option(
                "particles",
                int,
                None,
                "The swarm's size: 30, or fewer if large.",
                minimum=1,
                maximum=1000,
            ),
            Option("generations", int, None, "500, or fewer if large or stalled.", minimum=1),
            Option("cognitive", float, 2.0, "The pull of a particle's own best.", minimum=0),
            Option("social", float, 2.0, "The pull of the swarm's best.", minimum=0),
            Option(
                "max_velocity", float, 5.0, "The bound on a bit's velocity.", minimum=0, maximum=50
            ),
        ),
    ),
)
