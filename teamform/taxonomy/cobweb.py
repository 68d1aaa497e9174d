"""COBWEB (Fisher 1987), and Extended-COBWEB's classification of uncertain data (Xia and Xi 2007).

Every attribute-value pair has a column. An instance is the columns that hold for it, one for
each attribute; an uncertain instance is a probability for every column.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from operator import add, mul
from typing import Any

import numpy as np

Instance = tuple[int, ...]
Outline = list[Any]  # A leaf's members, or the outlines of a concept's children.

TRIALS = 30


class Concept:
    """A node of the tree. A leaf holds one instance, or several equal ones."""

    __slots__ = ("children", "counts", "members", "squares")

    def __init__(self, members: list[int], counts: list[int], children: list["Concept"]) -> None:
        self.members = members
        self.counts = counts
        self.children = children
        self.squares = sum(map(mul, counts, counts))

    @classmethod
    def leaf(cls, members: list[int], instance: Instance, width: int) -> "Concept":
        counts = [0] * width
        for column in instance:
            counts[column] = len(members)
        return cls(members, counts, [])

    @classmethod
    def above(cls, children: list["Concept"]) -> "Concept":
        members = [member for child in children for member in child.members]
        counts = [sum(column) for column in zip(*(c.counts for c in children), strict=True)]
        return cls(members, counts, children)

    @classmethod
    def restore(cls, outline: Outline, instances: Sequence[Instance], width: int) -> "Concept":
        if isinstance(outline[0], int):
            return cls.leaf(sorted(outline), instances[outline[0]], width)
        return cls.above([cls.restore(child, instances, width) for child in outline])

    def outline(self) -> Outline:
        """The tree's shape as JSON-able data, from which `restore` makes it again."""
        return [child.outline() for child in self.children] or self.members

    def walk(self) -> Iterator["Concept"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def guesses(self) -> float:
        """How many of its members' values are guessed right, on average, knowing the concept."""
        return self.squares / len(self.members)

    def guesses_with(self, overlap: float, own_squares: float) -> float:
        """`guesses` once an instance has joined, given its products with the counts and itself."""
        return (self.squares + 2 * overlap + own_squares) / (len(self.members) + 1)

    def overlap(self, instance: Instance) -> int:
        return sum(map(self.counts.__getitem__, instance))

    def absorb(self, member: int, instance: Instance) -> None:
        self.squares += 2 * self.overlap(instance) + len(instance)
        self.members.append(member)
        for column in instance:
            self.counts[column] += 1


def partition_utility(concept: Concept) -> float:
    """The mean category utility of the concept's children."""
    if not concept.children:
        return 0.0
    gained = sum(child.guesses for child in concept.children) - concept.guesses
    return gained / len(concept.members) / len(concept.children)


def grow(instances: Sequence[Instance], width: int, order: Iterable[int]) -> Concept:
    """The tree that COBWEB makes when it meets the instances in this order."""
    first, *others = order
    root = Concept.leaf([first], instances[first], width)
    for member in others:
        _insert(root, member, instances[member])
    return root


def best_tree(instances: Sequence[Instance], width: int) -> Concept:
    """The tree with the best first level, of `TRIALS` seeded orderings."""
    orders = (farthest_first(instances, width, seed) for seed in range(TRIALS))
    return max((grow(instances, width, order) for order in orders), key=partition_utility)


def farthest_first(instances: Sequence[Instance], width: int, seed: int) -> list[int]:
    """From a random start, each next instance is the farthest from its nearest forerunner."""
    shuffled = random.Random(seed).sample(range(len(instances)), len(instances))
    holds = np.zeros((len(instances), width), np.float32)
    np.put_along_axis(holds, np.array(instances)[shuffled], 1, axis=1)
    shared = np.zeros(len(instances), np.float32)
    order = [0]
    while len(order) < len(instances):
        np.maximum(shared, holds @ holds[order[-1]], out=shared)
        shared[order[-1]] = np.inf
        order.append(int(shared.argmin()))
    return [shuffled[place] for place in order]


def classify(root: Concept, probabilities: Sequence[float]) -> list[Concept]:
    """The path from the root to the cluster that suits an uncertain instance. Nothing changes.

    The instance adds its probabilities to the counts. It stops where it would do better as a
    class of its own (though never at the root), or where the next step is a single instance.
    """
    own = sum(map(mul, probabilities, probabilities))

    def gain(concept: Concept) -> float:
        overlap = sum(map(mul, concept.counts, probabilities))
        return concept.guesses_with(overlap, own) - concept.guesses

    path = [root]
    while children := path[-1].children:
        gains = [gain(child) for child in children]
        best = children[gains.index(max(gains))]
        spread = sum(child.guesses for child in children) - path[-1].guesses - gain(path[-1])
        alone = (spread + own) / (len(children) + 1) > (spread + max(gains)) / len(children)
        if len(best.members) == 1 or (alone and len(path) > 1):
            break
        path.append(best)
    return path


def _insert(concept: Concept, member: int, instance: Instance) -> None:
    leaf = Concept.leaf([member], instance, len(concept.counts))
    while concept.children:
        host = _choose_host(concept, instance)
        concept.absorb(member, instance)
        if host is None:
            concept.children.append(leaf)
            return
        concept = host
    if concept.overlap(instance) < len(instance) * len(concept.members):
        concept.children = [Concept(concept.members[:], concept.counts[:], []), leaf]
    concept.absorb(member, instance)


def _choose_host(parent: Concept, instance: Instance) -> Concept | None:
    """Apply the best of the four operators. None means that the instance starts a new class."""
    own, size = len(instance), len(parent.members)

    def gain(concept: Concept) -> float:
        return concept.guesses_with(concept.overlap(instance), own) - concept.guesses

    while True:
        children = parent.children
        best, second, *rest = sorted(children, key=lambda c: (-gain(c), -len(c.members)))
        before = sum(child.guesses for child in children) - parent.guesses
        after = before - gain(parent)
        utilities = {
            "add": (after + gain(best)) / len(children) / (size + 1),
            "create": (after + own) / (len(children) + 1) / (size + 1),
        }
        if rest:
            change = _merged_guesses(best, second, instance) - best.guesses - second.guesses
            utilities["merge"] = (after + change) / (len(children) - 1) / (size + 1)
        if best.children:
            change = sum(child.guesses for child in best.children) - best.guesses
            utilities["split"] = (before + change) / (len(children) + len(best.children) - 1) / size
        match max(utilities, key=utilities.__getitem__):
            case "add":
                return best
            case "create":
                return None
            case "merge":
                parent.children = [*rest, Concept.above([best, second])]
                return parent.children[-1]
            case "split":
                parent.children = [second, *rest, *best.children]


def _merged_guesses(first: Concept, second: Concept, instance: Instance) -> float:
    counts = list(map(add, first.counts, second.counts))
    for column in instance:
        counts[column] += 1
    return sum(map(mul, counts, counts)) / (len(first.members) + len(second.members) + 1)
