"""The criteria that bind: stated with certainty, they decide which plugins may make the plan."""

from collections.abc import Mapping

from teamform.core.contract import Optimizer, Plugin
from teamform.taxonomy.attributes import Domains
from teamform.taxonomy.criteria import Criteria, distribution

# A fleet that cannot do otherwise states one of these. Any `technique` binds too.
DEMANDING = {"implementation": "decentralized", "communication": "low", "preemption": "yes"}
OPTIMIZER = {"implementation": "centralized", "communication": "low", "preemption": "yes"}


def certain(stated: Criteria, domains: Domains) -> dict[str, str]:
    """The value of each attribute about which the user has left no doubt."""
    values = {}
    for attribute, given in stated.items():
        probabilities = distribution(attribute, given, domains[attribute])
        if max(probabilities) == sum(probabilities):
            values[attribute] = domains[attribute][probabilities.index(max(probabilities))]
    return values


def binding(stated: Criteria, domains: Domains) -> dict[str, str]:
    values = certain(stated, domains).items()
    return {name: v for name, v in values if name == "technique" or DEMANDING.get(name) == v}


def falls_short(plugin: Plugin, demands: Mapping[str, str]) -> tuple[str, ...]:
    """The attributes in which a plugin is not as demanded."""
    own = OPTIMIZER if isinstance(plugin, Optimizer) else plugin.attributes
    return tuple(name for name, value in demands.items() if own.get(name) != value)
