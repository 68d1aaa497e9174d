"""Routing with time windows. In both formats a window is on a visit's start, and not its end."""

import math
from itertools import combinations
from typing import Any

from teamform.files import StrPath
from teamform.missions.importers.text import Word, Words

MAX_ROUNDED = 2_000  # Stops, since rounded distances take a table of every pair.


def read_vrptw(path: StrPath) -> list[dict[str, Any]]:
    """Solomon's layout."""
    words = Words(path)
    while words.take("the heading CAPACITY").text.upper() != "CAPACITY":
        pass
    vehicles, capacity = words.count("the number of vehicles"), words.amount("the capacity")
    while not (row := words.line("the depot's row"))[0].text.isdigit():
        pass
    rows = [row]
    while words:
        rows.append(words.line("a customer's row"))
    stops = []
    for row in rows:
        if len(row) != 7:
            raise row[0].fault(f"a customer's row should be 7 values, not {len(row)}")
        load = {"resources": {"load": row[3].amount("a demand")}, "required": True}
        stops.append(_stop(row, row[6], row[4], row[5]) | load)
    fleet = _fleet(stops[0], vehicles) | {"resources": {"load": capacity}}
    rules = {"objective": "distance", "consumable": ["load"], "max_coalition_size": 1}
    return [rules | {"agents": [fleet], "tasks": stops[1:]}]


def read_toptw(path: StrPath) -> list[dict[str, Any]]:
    """Cordeau's layout, with distances rounded down to two decimals as its results have them."""
    words = Words(path)
    header = words.line("the header", 3)
    vehicles, count = header[1].count("the number of vehicles"), header[2].count("the stops")
    if count > MAX_ROUNDED:
        raise header[2].refusal("the number of stops", f"at most {MAX_ROUNDED:,}")
    words.line("the second header line")
    stops: list[dict[str, Any]] = []
    for k in range(count + 1):
        row = words.line(f"stop {k}'s row", 9)
        if len(row) != (size := 9 + row[6].count("a number of visiting patterns")):
            raise row[0].fault(f"stop {k}'s row should be {size} values, not {len(row)}")
        stops.append(_stop(row, row[3], row[-2], row[-1]) | {"utility": row[4].amount("a score")})
    words.end(f"{count} stops")
    places = {stop["id"]: stop["position"] for stop in stops}
    table: dict[str, dict[str, float]] = {}
    for (a, origin), (b, target) in combinations(places.items(), 2):
        table.setdefault(a, {})[b] = math.floor(100 * math.dist(origin, target) + 1e-9) / 100
    depot, *tasks = (stop | {"position": stop["id"]} for stop in stops)
    rules = {"places": places, "travel": {"default": table}}
    return [rules | {"agents": [_fleet(depot, vehicles)], "tasks": tasks}]


def _stop(row: list[Word], service: Word, opens: Word, closes: Word) -> dict[str, Any]:
    duration = service.amount("a service time")
    return {
        "id": f"stop-{row[0].count('a number')}",
        "services": {"visit": 1},
        "position": [row[1].coordinate(), row[2].coordinate()],
        "duration": duration,
        "release": opens.amount("a window's start"),
        "deadline": closes.amount("a window's end") + duration,
    }


def _fleet(depot: dict[str, Any], count: int) -> dict[str, Any]:
    home = {"position": depot["position"], "end_position": depot["position"]}
    shift = {"available": depot["release"], "until": depot["deadline"] - depot["duration"]}
    return {"id": "vehicle", "count": count, "services": ["visit"]} | home | shift
