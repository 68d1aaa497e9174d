"""The attributes that describe algorithms and team-size methods, and their usual values.

A plugin may bring a value that is not listed here. It may not bring an attribute.
"""

import re
from collections.abc import Iterable, Mapping

from teamform.errors import InputError, fold, unknown

Attributes = Mapping[str, str]
Domains = Mapping[str, tuple[str, ...]]

# The taxonomy of Sen and Adams, in their order: F1 to F18.
ALGORITHM_ATTRIBUTES: Domains = {
    "orientation": ("group", "self"),
    "agent_type": ("heterogeneous", "homogeneous"),
    "capability_model": ("resource", "service"),
    "awareness": ("aware", "partial", "unaware"),
    "structure": ("none", "social", "hierarchy"),
    "inter_task": ("no", "prerequisite", "yes"),
    "preemption": ("no", "yes"),
    "requirement_model": ("resource", "service"),
    "intra_task": ("no", "yes"),
    "coupling": ("tight", "intermediate", "loose"),
    "criterion": ("max_utility", "min_cost", "max_tasks"),
    "communication": ("low", "high"),
    "allocation": ("instantaneous", "time_extended"),
    "spatial": ("no", "yes"),
    "overlap": ("no", "yes"),
    "technique": ("greedy", "auction", "approximation"),
    "implementation": ("centralized", "decentralized"),
    "coalition_size": ("single", "bounded", "unbounded"),
}

# The fourteen that the paper keeps for its influence diagram and its tree.
PROMINENT_ATTRIBUTES: Domains = {
    attribute: values
    for attribute, values in ALGORITHM_ATTRIBUTES.items()
    if attribute not in ("orientation", "agent_type", "awareness", "coupling")
}

TEAM_SIZE_ATTRIBUTES: Domains = {
    "adaptation_signal": ("behaviour", "diversity"),
    "controller_topology": ("fixed", "evolved"),
    "cooperation": ("low", "high"),
    "team_size": ("small", "large"),
}

ATTRIBUTES: Domains = {**ALGORITHM_ATTRIBUTES, **TEAM_SIZE_ATTRIBUTES}


def spelling(word: object) -> str:
    """An attribute or value as the taxonomy spells it: `Time extended` is `time_extended`."""
    text = re.sub(r"[\s_-]+", "_", fold(word))
    return {"true": "yes", "false": "no"}.get(text, text)


def attribute_named(name: object) -> str:
    """The attribute that `name` means, or an error with the nearest spelling."""
    if spelling(name) not in ATTRIBUTES:
        raise InputError(unknown("attribute", name, ATTRIBUTES))
    return spelling(name)


def widen(domains: Domains, described: Iterable[Attributes]) -> Domains:
    """The domains, followed by any new values that the described plugins bring."""
    rows = list(described)
    return {
        attribute: (*values, *sorted({row[attribute] for row in rows} - set(values)))
        for attribute, values in domains.items()
    }


def row_fault(row: Attributes, domains: Domains) -> str | None:
    """What keeps a plugin's attributes from being a whole row of these domains, if anything."""
    for attribute, value in row.items():
        if attribute not in domains:
            return unknown("attribute", attribute, domains)
        if not isinstance(value, str) or not re.fullmatch(r"\w+", value):
            return f"the value of {attribute} must be one word, such as {domains[attribute][0]!r}"
        if value != spelling(value):
            return f"the value of {attribute} must be spelled {spelling(value)!r}"
    if missing := [attribute for attribute in domains if attribute not in row]:
        return f"it lacks the attributes {', '.join(missing)}"
    return None
