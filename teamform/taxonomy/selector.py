"""Ranking a set of choices by expected utility, with the COBWEB tree to skip hopeless ones."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from operator import mul
from typing import Any

from teamform.taxonomy import cobweb
from teamform.taxonomy.attributes import Attributes
from teamform.taxonomy.beliefs import Component
from teamform.taxonomy.cobweb import Concept
from teamform.taxonomy.criteria import Criteria, distribution
from teamform.taxonomy.diagrams import INFERRED_WEIGHT, MEASURED_WEIGHT, STATED_WEIGHT, Diagram

GAMMA = 0.9
MEASURED = "measured"  # The name of the one utility term that is not an attribute.
DIGITS = 12  # Sums that differ only past these are ties.
FORMAT = 1  # Of what is remembered. Raise it when the same key would give something else.

# Returns what was kept under a JSON-able key, or else makes it with the function and keeps it.
Memory = Callable[[object, Callable[[], Any]], Any]


def forget(key: object, make: Callable[[], Any]) -> Any:
    return make()


@dataclass(frozen=True)
class Question:
    """One mission's criteria, after inference, in the form that scoring needs."""

    beliefs: dict[str, list[float]]
    """For each attribute, the probability that each of its values is the one needed."""
    weights: dict[str, float]
    """Each utility term's part of the whole. They sum to 1."""
    earnings: list[float]
    """What offering each column's value adds to the expected utility."""
    bonuses: Mapping[str, float]
    """What the measured term adds for each choice."""


class Selector:
    """The compiled influence diagram and the tree over at least one named choice."""

    def __init__(
        self,
        diagram: Diagram,
        choices: Mapping[str, Attributes],
        remember_joints: Memory = forget,
        remember_tree: Memory = forget,
    ) -> None:
        self.diagram = diagram = diagram.widened(choices.values())
        self.names = sorted(choices)
        self.columns = [(a, value) for a, values in diagram.domains.items() for value in values]
        index = {pair: column for column, pair in enumerate(self.columns)}
        instances = [tuple(index[a, choices[n][a]] for a in diagram.domains) for n in self.names]
        self._instances = dict(zip(self.names, instances, strict=True))
        self._credits = [
            (a, [diagram.credit(a, needed, offered) for needed in diagram.domains[a]])
            for a, offered in self.columns
        ]

        def compile_joints() -> list[list[float]]:
            from teamform.taxonomy import network

            return network.compile_joints(diagram, choices)

        joints = remember_joints(["joints", FORMAT, asdict(diagram)], compile_joints)
        self._components = [
            Component({name: diagram.domains[name] for name in component}, joint)
            for component, joint in zip(diagram.components(), joints, strict=True)
        ]
        width = len(self.columns)
        outline = remember_tree(
            ["tree", FORMAT, instances], lambda: cobweb.best_tree(instances, width).outline()
        )
        self.tree = Concept.restore(outline, instances, width)
        self._members = {c: [self.names[m] for m in sorted(c.members)] for c in self.tree.walk()}
        self._marks = {self.tree: self._agreed(self.tree)} | {
            child: {a: v for a, v in self._agreed(child).items() if a not in inherited}
            for parent in self.tree.walk()
            for inherited in [self._agreed(parent)]
            for child in parent.children
        }
        self._offers = {
            concept: [
                [index[a, value] for value in values if concept.counts[index[a, value]]]
                for a, values in diagram.domains.items()
            ]
            for concept in self.tree.walk()
            if concept.children
        }

    def members(self, concept: Concept) -> list[str]:
        return self._members[concept]

    def marks(self, concept: Concept) -> dict[str, str]:
        """The values on which a concept's members agree, and those of its parent do not."""
        return self._marks[concept]

    def ask(
        self,
        stated: Criteria,
        inferred: Criteria | None = None,
        shares: Mapping[str, float] | None = None,
    ) -> Question:
        """Infer what nobody gave, and weigh the terms. Stated criteria override inferred ones.

        `shares` are predicted shares of the best score. A choice that has none is given the
        highest, so that it loses nothing by being unmeasured.
        """
        domains = self.diagram.domains
        criteria = {**(inferred or {}), **stated}
        given = {a: distribution(a, criteria[a], domains[a]) for a in domains if a in criteria}
        for component in self._components:
            given |= component.marginals(given)
        beliefs = {a: given[a] for a in domains}

        weights = {a: STATED_WEIGHT if a in stated else INFERRED_WEIGHT for a in domains}
        if shares:
            weights[MEASURED] = MEASURED_WEIGHT
        total = sum(weights.values())
        weights = {term: weight / total for term, weight in weights.items()}
        earnings = [weights[a] * sum(map(mul, row, beliefs[a])) for a, row in self._credits]
        bonuses = {}
        if shares:
            best = max(shares.values())
            bonuses = {name: weights[MEASURED] * shares.get(name, best) for name in self.names}
        return Question(beliefs, weights, earnings, bonuses)

    def path(self, question: Question) -> list[Concept]:
        """The clusters from the root down to the one that suits the mission."""
        return cobweb.classify(self.tree, [p for row in question.beliefs.values() for p in row])

    def utility(self, question: Question, name: str) -> float:
        earned = sum(map(question.earnings.__getitem__, self._instances[name]))
        return round(earned + question.bonuses.get(name, 0.0), DIGITS)

    def parts(self, question: Question, name: str) -> dict[str, float]:
        """What each utility term adds to a choice's expected utility."""
        earned = map(question.earnings.__getitem__, self._instances[name])
        parts = dict(zip(self.diagram.domains, earned, strict=True))
        if question.bonuses:
            parts[MEASURED] = question.bonuses[name]
        return parts

    def rank(self, question: Question, names: Iterable[str]) -> dict[str, float]:
        """The expected utility of each named choice, best first. Ties go by name."""
        return _best_first({name: self.utility(question, name) for name in names})

    def search(
        self, question: Question, path: Sequence[Concept], allowed: Collection[str]
    ) -> dict[str, float]:
        """As `rank`, but without the clusters that cannot reach the shortlist.

        The search starts in the mission's cluster, where a high threshold is found soonest.
        """
        utilities: dict[str, float] = {}
        threshold = -math.inf
        pending = [self.tree]
        while pending:
            concept = pending.pop()
            if not concept.children:
                for name in self._members[concept]:
                    if name in allowed:
                        utilities[name] = self.utility(question, name)
                        threshold = max(threshold, _threshold(utilities[name]))
            elif concept in path:
                pending += sorted(concept.children, key=path.__contains__)
            elif self._bound(question, concept) >= threshold:
                pending += concept.children
        return _best_first(utilities)

    def _agreed(self, concept: Concept) -> dict[str, str]:
        pairs = zip(self.columns, concept.counts, strict=True)
        return dict(pair for pair, count in pairs if count == len(concept.members))

    def _bound(self, question: Question, concept: Concept) -> float:
        """No member earns more than the sum of each term's best value in the cluster."""
        earning = question.earnings.__getitem__
        bound = sum([max(map(earning, columns)) for columns in self._offers[concept]])
        if question.bonuses:
            bound += max(map(question.bonuses.__getitem__, self._members[concept]))
        return round(bound, DIGITS)


def shortlist(utilities: Mapping[str, float]) -> list[str]:
    """The choices within `GAMMA` of the best, in the order given."""
    threshold = _threshold(max(utilities.values(), default=0.0))
    return [name for name, utility in utilities.items() if utility >= threshold]


def _threshold(best: float) -> float:
    return GAMMA * best - 10**-DIGITS


def _best_first(utilities: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(utilities.items(), key=lambda item: (-item[1], item[0])))
