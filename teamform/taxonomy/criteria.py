"""Uncertain criteria: what a mission asks of an algorithm, as probabilities over values."""

from collections.abc import Iterable, Mapping, Sequence

from teamform.errors import InputError, unknown
from teamform.taxonomy.attributes import attribute_named, spelling

# Attribute -> value -> probability. What is left of 1 is shared among the values not named.
Criteria = dict[str, dict[str, float]]

TOLERANCE = 1e-6


def parse_criteria(raw: Mapping[str, object]) -> Criteria:
    """Criteria from `{attribute: value}` or `{attribute: {value: probability}}`.

    Values are not checked here, because a plugin may bring new ones: see `distribution`.
    """
    if not isinstance(raw, Mapping):
        raise InputError("criteria must map each attribute to a value, as in {overlap: no}")
    criteria: Criteria = {}
    for name, given in raw.items():
        attribute = attribute_named(name)
        if attribute in criteria:
            raise InputError(f"the criterion {attribute} is given twice")
        pairs = given.items() if isinstance(given, Mapping) else [(given, 1.0)]
        criteria[attribute] = _probabilities(attribute, pairs)
    return criteria


def parse_assignments(assignments: Iterable[str]) -> Criteria:
    """Criteria from texts of the form `ATTR=VALUE` or `ATTR=VALUE:P`."""
    pairs: dict[str, list[tuple[object, object]]] = {}
    for assignment in assignments:
        name, equals, rest = assignment.partition("=")
        if not equals:
            raise InputError(f"{assignment!r} is not ATTR=VALUE, as in communication=low")
        value, colon, probability = rest.partition(":")
        pairs.setdefault(attribute_named(name), []).append((value, probability if colon else 1.0))
    return {attribute: _probabilities(attribute, given) for attribute, given in pairs.items()}


def distribution(attribute: str, given: Mapping[str, float], values: Sequence[str]) -> list[float]:
    """A probability for each of the attribute's `values`, summing to 1."""
    for value in given:
        if value not in values:
            raise InputError(unknown(f"{attribute} value", value, values))
    total = sum(given.values())
    others = len(values) - len(given)
    if not others and total < 1 - 0.011:  # Three times 0.33 is meant as the whole.
        raise InputError(
            f"the probabilities of {attribute} sum to {total:g}, and no value is left for the rest"
        )
    if not others or total > 1 - TOLERANCE:
        return [given.get(value, 0.0) / total for value in values]
    return [given.get(value, (1 - total) / others) for value in values]


def _probabilities(attribute: str, pairs: Iterable[tuple[object, object]]) -> dict[str, float]:
    probabilities: dict[str, float] = {}
    for word, probability in pairs:
        if not isinstance(word, str | int) or not spelling(word):
            raise InputError(f"{attribute} needs one value, or a probability for each of several")
        value = spelling(word)
        if value in probabilities:
            raise InputError(f"{attribute}: the value {value!r} is given twice")
        probabilities[value] = _probability(attribute, value, probability)
    if not probabilities:
        raise InputError(f"{attribute} needs a value")
    if (total := sum(probabilities.values())) > 1 + TOLERANCE:
        raise InputError(f"the probabilities of {attribute} sum to {total:g}, which is above 1")
    return probabilities


def _probability(attribute: str, value: str, given: object) -> float:
    try:
        if 0 <= (probability := float(str(given))) <= 1:
            return probability
    except ValueError:
        pass
    raise InputError(
        f"{attribute}: the probability of {value!r} must be a number from 0 to 1, not {given!r}"
    )
