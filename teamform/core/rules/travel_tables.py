"""Tables of distances that replace straight lines, and the trips that they close."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations, product
from typing import Annotated, Any

from frozendict import frozendict

from teamform.core.fields import Amount, Keyword, Map, Name
from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission, positions_of
from teamform.core.model.travel import CLOSED, DEFAULT_CLASS, MissingTrips, Travel
from teamform.core.rules.draft import Draft, Entry
from teamform.core.rules.reading import Reading
from teamform.core.rules.rule import Field, Rule
from teamform.core.rules.travel import travels
from teamform.core.wording import as_typed
from teamform.errors import FieldError, Location

MAX_CELLS = 50_000_000
Rows = Mapping[str, Mapping[str, float | None]]


def _read(stated: Mapping[str, Rows], reading: Reading, at: Location) -> Travel:
    tables = {}
    for name, rows in stated.items():
        given = {}
        for origin, row in rows.items():
            start = reading.place_names.respell(origin)
            for target, distance in (row or {origin: 0.0}).items():
                end = reading.place_names.respell(target)
                if start == end and distance:
                    raise FieldError((*at, name, origin), "a place is at distance 0 from itself")
                given[start, end] = CLOSED if distance is None and start != end else distance or 0.0
        both_ways = {(end, start): distance for (start, end), distance in given.items()} | given
        tables[reading.classes.find(name, (*at, name))] = frozendict(both_ways)
    return Travel(frozendict(tables), reading.source.missing_trips if tables else None)


def _write(travel: Travel) -> dict[str, Rows]:
    tables: dict[str, Any] = {name: {} for name in travel.trips}
    for name, trips in travel.trips.items():
        rows = defaultdict[str, dict[str, float | None]](dict)
        for (start, end), distance in trips.items():
            if start <= end or trips[end, start] != distance:
                rows[start][end] = None if distance == CLOSED else as_typed(distance)
        tables[name] = {start: dict(sorted(rows[start].items())) for start in sorted(rows)}
    return tables


def _amend(mission: Mission, data: dict[str, Any]) -> None:
    if mission.travel.missing_trips:
        data["missing_trips"] = mission.travel.missing_trips


def _complete(mission: Mission, reading: Reading) -> Mission:
    if not mission.travel:
        if reading.source.missing_trips:
            raise FieldError(["missing_trips"], "applies only with `travel` tables")
        return mission
    places = len(mission.tabled_places)
    if (cells := len({DEFAULT_CLASS, *mission.travel.trips}) * places**2) > MAX_CELLS:
        size = f"{places:,} places in use make {cells:,} distances, past the limit of {MAX_CELLS:,}"
        raise FieldError(["travel"], size)
    for name in dict.fromkeys(agent.travel_class for agent in mission.agents):
        at = ("travel", name if name in mission.travel.trips else DEFAULT_CLASS)
        if cause := _gap(mission, name) or _uncharted(mission, name):
            raise FieldError(at, cause)
    return mission


def _gap(mission: Mission, travel_class: str) -> str | None:
    pairs = mission.travel.table(travel_class).missing_pairs()
    if mission.travel.missing_trips or not (pair := next(pairs, None)):
        return None
    return (
        f"there is no distance from {pair[0]!r} to {pair[1]!r}; give every pair, or say what a gap "
        "means with `missing_trips`: shortest_path, straight or closed"
    )


def _uncharted(mission: Mission, travel_class: str) -> str | None:
    """A trip that would be a straight line to a place that has no coordinates."""
    agents = [agent for agent in mission.agents if agent.travel_class == travel_class]
    positions, table = positions_of([*agents, *mission.tasks]), mission.travel.table(travel_class)
    if table.missing_trips != "straight" and all(p.place in table.places for p in positions):
        return None
    for origin, target in product((p for p in positions if not p.located), positions):
        if origin != target and table.distance(origin.place, target.place) is None:
            trip = f"from {origin.place!r} to {target.to_data()!r}"
            return f"no table gives the distance {trip}, and {origin.place!r} has no coordinates"
    return None


def _has_closed_trips(mission: Mission) -> bool:
    if not mission.travel or not travels(mission):
        return False
    tables = map(mission.travel.table, {agent.travel_class for agent in mission.agents})
    return any((table.matrix(mission.tabled_places) == CLOSED).any() for table in set(tables))


def _draw_tables(draft: Draft) -> None:
    draft.data["travel"] = {DEFAULT_CLASS: _table(draft, 1.3), "heavy": _table(draft, 2.0)}
    for agent in draft.some(draft.agents, 0.3):
        agent["class"] = "heavy"


def _table(draft: Draft, detour: float) -> Entry:
    table: Entry = {}
    for (start, a), (end, b) in combinations(draft.data["places"].items(), 2):
        distance = math.dist(a, b) * draft.rng.uniform(1, detour)
        table.setdefault(start, {})[end] = math.ceil(distance)
    return table


def _close_trips(draft: Draft) -> None:
    """One way of some trips between places that are in use."""
    entries = [*draft.agents, *draft.work]
    used = {entry["position"]: None for entry in entries if "position" in entry}
    if len(used) < 2:  # Give the first agent somewhere else to be.
        draft.agents[0]["position"] = min(draft.data["places"].keys() - used.keys())
        used[draft.agents[0]["position"]] = None
    pairs = list(combinations(sorted(used, key=list(draft.data["places"]).index), 2))
    for start, end in draft.rng.sample(pairs, math.ceil(0.15 * len(pairs))):
        for table in draft.data["travel"].values():
            table.setdefault(end, {})[start] = None


TRAVEL_TABLES = Rule(
    Feature.TRAVEL_TABLES,
    lambda mission: bool(mission.travel) and travels(mission),
    agent=[
        Field(
            "class",
            Name,
            "Picks a travel table.",
            lambda name, reading, _: reading.classes.add(name),
            attribute="travel_class",
        )
    ],
    mission=[
        Field(
            "travel",
            Map[Name, Map[Name, Map[Name, Amount | None]]],
            "Distances from place to place, for each class. null closes a trip.",
            _read,
            _write,
        ),
        Field("missing_trips", Annotated[MissingTrips, Keyword], "What a gap in a table means."),
    ],
    complete=_complete,
    amend=_amend,
    implies=[Feature.TRAVEL],
    generate=_draw_tables,
)
CLOSED_TRIPS = Rule(
    Feature.CLOSED_TRIPS,
    _has_closed_trips,
    only_restricts=True,
    implies=[Feature.TRAVEL_TABLES],
    generate=_close_trips,
)
