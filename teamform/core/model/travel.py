"""Positions, and the distances between them: by a table where one applies, and else straight."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from teamform.core.model.plan import NOTHING
from teamform.core.model.tolerance import TOLERANCE
from teamform.core.wording import as_typed

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DEFAULT_CLASS = "default"
CLOSED = math.inf  # The distance of a trip that cannot be made.
MissingTrips = Literal["shortest_path", "straight", "closed"]
Trips = Mapping[tuple[str, str], float]  # From place to place, with both directions filled in.


class Position(NamedTuple):
    x: float
    y: float
    z: float = 0.0
    place: str | None = None  # Travel tables apply only between named places.
    located: bool = True  # A place that only a table names has no coordinates.

    def coincides(self, other: "Position") -> bool:
        if self.located and other.located:
            return math.dist(self[:3], other[:3]) <= TOLERANCE
        return self.place == other.place

    def to_data(self) -> str | list[float]:
        return self.place or self.coordinates

    @property
    def coordinates(self) -> list[float]:
        return [as_typed(x) for x in ((self.x, self.y, self.z) if self.z else (self.x, self.y))]


class Table:
    """What one class of agent goes by: its own trips, over the default ones."""

    def __init__(self, trips: Trips, missing_trips: MissingTrips | None) -> None:
        self.trips, self.missing_trips = trips, missing_trips
        self.places = {name: k for k, name in enumerate(dict.fromkeys(a for a, _ in trips))}
        self._paths: dict[str, NDArray[np.float64]] = {}

    def distance(self, origin: str | None, target: str | None) -> float | None:
        """None where the trip is a straight line."""
        if origin not in self.places or target not in self.places:
            return None
        assert origin and target
        if origin == target:
            return 0.0
        if self.missing_trips == "shortest_path":
            return float(self._paths_from(origin)[self.places[target]])
        return self.trips.get((origin, target), CLOSED if self.missing_trips == "closed" else None)

    def matrix(self, names: Sequence[str]) -> "NDArray[np.float64]":
        """`distance` among these places, with NaN for None."""
        import numpy as np

        matrix = np.full((len(names), len(names)), np.nan)
        rows = {name: k for k, name in enumerate(names) if name in self.places}
        own = list(rows.values())
        if self.missing_trips == "shortest_path":
            columns = [self.places[name] for name in rows]
            for name, k in rows.items():
                matrix[k, own] = self._paths_from(name)[columns]
            return matrix
        if self.missing_trips == "closed":
            matrix[np.ix_(own, own)] = CLOSED
        for (origin, target), distance in self.trips.items():
            if origin in rows and target in rows:
                matrix[rows[origin], rows[target]] = distance
        matrix[own, own] = 0.0
        return matrix

    def missing_pairs(self) -> Iterator[tuple[str, str]]:
        return (pair for pair in permutations(self.places, 2) if pair not in self.trips)

    def _paths_from(self, origin: str) -> "NDArray[np.float64]":
        if origin not in self._paths:
            from scipy.sparse.csgraph import dijkstra

            self._paths[origin] = dijkstra(self._roads, indices=self.places[origin])
        return self._paths[origin]

    @cached_property
    def _roads(self) -> Any:
        from scipy.sparse import csr_matrix

        roads = {pair: length for pair, length in self.trips.items() if length < CLOSED}
        ends = [[self.places[pair[side]] for pair in roads] for side in (0, 1)]
        size = len(self.places)
        return csr_matrix((list(roads.values()), ends), shape=(size, size), dtype=float)


@dataclass(frozen=True)
class Travel:
    """A mission's travel tables, by class. It is false if there are none."""

    trips: Mapping[str, Trips] = NOTHING
    missing_trips: MissingTrips | None = None
    _tables: dict[str, Table] = field(default_factory=dict, init=False, compare=False, repr=False)

    def __bool__(self) -> bool:
        return bool(self.trips)

    def table(self, travel_class: str) -> Table:
        name = travel_class if travel_class in self.trips else DEFAULT_CLASS
        if name not in self._tables:
            trips = self.trips.get(DEFAULT_CLASS, NOTHING)
            if name != DEFAULT_CLASS:
                trips = {**trips, **self.trips[name]}
            self._tables[name] = Table(trips, self.missing_trips)
        return self._tables[name]

    def distance(
        self, travel_class: str, origin: Position | None, target: Position | None
    ) -> float:
        """No position is no distance from any other."""
        if origin is None or target is None:
            return 0.0
        if self.trips:
            distance = self.table(travel_class).distance(origin.place, target.place)
            if distance is not None:
                return distance
        return math.dist(origin[:3], target[:3])

    def between(self, origin: Position, target: Position, share: float) -> Position:
        """The point that far along a trip. With tables, which know none between, its origin."""
        if self.trips:
            return origin
        x, y, z = (a + share * (b - a) for a, b in zip(origin[:3], target[:3], strict=True))
        return Position(x, y, z)
