"""The two influence diagrams, as data: one chooses algorithms, the other team-size methods.

The paper gives no numbers, so these are ours. An attribute that nobody states has a prior under
which no offer gains much.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from teamform.taxonomy.attributes import (
    PROMINENT_ATTRIBUTES,
    TEAM_SIZE_ATTRIBUTES,
    Attributes,
    Domains,
    widen,
)

# Expected utility is the weighted mean of its terms. What the user states outweighs what is
# guessed for them; a measured share of the best score says more than either.
INFERRED_WEIGHT = 1.0
STATED_WEIGHT = 30.0
MEASURED_WEIGHT = 150.0

PARTIAL_CREDIT = 0.5

Odds = Mapping[str, float]


@dataclass(frozen=True)
class Diagram:
    """A chance node and a utility term for each attribute."""

    domains: Domains
    priors: Mapping[str, Odds] = field(default_factory=dict)
    """The odds of each value, for nodes without a parent. Even, where none are given."""
    arcs: Mapping[str, tuple[str, Mapping[str, Odds]]] = field(default_factory=dict)
    """A node's parent, and the node's odds under each value of that parent."""
    exceeds: Mapping[str, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)
    """For a value on offer, the needs that it more than meets."""

    def widened(self, described: Iterable[Attributes]) -> "Diagram":
        """The diagram with any new values that plugins bring."""
        return replace(self, domains=widen(self.domains, described))

    def chances(self, attribute: str, parent_value: str | None = None) -> list[float]:
        """A column of the node's table. A new value is as likely as the rarest known one."""
        if parent_value is None:
            odds = self.priors.get(attribute, {})
        else:
            odds = self.arcs[attribute][1].get(parent_value, {})
        rarest = min(odds.values(), default=1.0)
        column = [odds.get(value, rarest) for value in self.domains[attribute]]
        return [entry / sum(column) for entry in column]

    def credit(self, attribute: str, needed: str, offered: str) -> float:
        """The utility table: full credit for a match, part for more than is needed, else none."""
        if needed == offered:
            return 1.0
        return PARTIAL_CREDIT if needed in self.exceeds.get(attribute, {}).get(offered, ()) else 0.0

    def components(self) -> list[list[str]]:
        """The chance nodes, in groups that no arc connects."""
        groups: dict[str, list[str]] = {}
        for attribute in self.domains:
            root = attribute
            while root in self.arcs:
                root = self.arcs[root][0]
            groups.setdefault(root, []).append(attribute)
        return list(groups.values())


_SELDOM = {"no": 7, "yes": 3}
_YES_COVERS_NO = {"yes": ("no",)}

ALGORITHM_DIAGRAM = Diagram(
    PROMINENT_ATTRIBUTES,
    priors={
        "structure": {"none": 5, "social": 2, "hierarchy": 1},
        "inter_task": {"no": 6, "prerequisite": 2, "yes": 1},
        "preemption": _SELDOM,
        "criterion": {"max_utility": 2, "min_cost": 1, "max_tasks": 2},
        "spatial": _SELDOM,
        "overlap": _SELDOM,
        "coalition_size": {"single": 1, "bounded": 4, "unbounded": 3},
    },
    arcs={
        "requirement_model": (
            "capability_model",
            {"resource": {"resource": 19, "service": 1}, "service": {"resource": 1, "service": 19}},
        ),
        # Travel makes it likely that tasks are scheduled, and that they have time windows.
        "allocation": (
            "spatial",
            {
                "no": {"instantaneous": 17, "time_extended": 3},
                "yes": {"instantaneous": 1, "time_extended": 4},
            },
        ),
        "intra_task": ("spatial", {"no": {"no": 4, "yes": 1}, "yes": {"no": 1, "yes": 1}}),
        # Agents that reach only their neighbours send little, and decide among themselves.
        "communication": (
            "structure",
            {
                "none": {"low": 1, "high": 3},
                "social": {"low": 4, "high": 1},
                "hierarchy": {"low": 4, "high": 1},
            },
        ),
        "implementation": (
            "structure",
            {
                "none": {"centralized": 4, "decentralized": 1},
                "social": {"centralized": 1, "decentralized": 6},
                "hierarchy": {"centralized": 1, "decentralized": 2},
            },
        ),
    },
    exceeds={
        "structure": {"social": ("none",), "hierarchy": ("none",)},
        "inter_task": {"prerequisite": ("no",), "yes": ("no", "prerequisite")},
        "preemption": _YES_COVERS_NO,
        "intra_task": _YES_COVERS_NO,
        "criterion": {"max_utility": ("max_tasks",)},
        "communication": {"low": ("high",)},
        "allocation": {"time_extended": ("instantaneous",)},
        "spatial": _YES_COVERS_NO,
        "overlap": _YES_COVERS_NO,
        "implementation": {"decentralized": ("centralized",)},
        "coalition_size": {"bounded": ("single",), "unbounded": ("single", "bounded")},
    },
)

TEAM_SIZE_DIAGRAM = Diagram(TEAM_SIZE_ATTRIBUTES)
