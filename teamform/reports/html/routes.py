"""The map: where the tasks are, and each agent's route between them, seen from above."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from teamform.core.model.mission import Mission, Task, positions_of
from teamform.core.model.plan import Plan
from teamform.core.model.travel import Position
from teamform.core.wording import listed, number
from teamform.reports.html.drawing import (
    Label,
    Point,
    fit_points,
    fitted,
    place_labels,
    round_step,
)
from teamform.reports.html.journeys import Journey

MAX_TASKS = 1000
MAX_LABELS = 300
CROWDED = 80  # With more legs than this, routes are faint and have no arrows.


class Site(NamedTuple):
    at: Point
    title: str
    tasks: list[int]
    done: bool
    left_out: bool


class Line(NamedTuple):
    agent: int
    name: str
    colour: int
    path: str


class Map(NamedTuple):
    height: float
    sites: list[Site]
    bases: list[Point]
    routes: list[Line]
    labels: list[Label]
    ruler: tuple[float, str]  # Its length in pixels, and in the mission's units.
    crowded: bool
    tasks_omitted: int


def route_map(
    mission: Mission, plan: Plan, journeys: Sequence[Journey], colours: Mapping[str, int]
) -> Map | None:
    placed = [task for task in mission.tasks if task.position]
    everywhere = positions_of([*mission.agents, *mission.tasks])
    if not mission.timed or not placed or not all(position.located for position in everywhere):
        return None
    here: dict[Point, list[Task]] = {}
    for task in placed[:MAX_TASKS]:
        here.setdefault(_flat(task.position), []).append(task)
    ways = [list(_legs(journey)) for journey in journeys]
    homes = [p for j in journeys for p in (j.agent.position, j.agent.end_position)]
    homes += [visit.task.end_position for journey in journeys for visit in journey.visits]
    bases = {_flat(position): position.place for position in homes if position}
    points = [*{*here, *bases, *(end for way in ways for leg in way for end in leg)}]
    if len(points) < 2:
        return None
    pixels, height, zoom = fit_points(points, 460 if len(points) < 40 else 800)
    at = dict(zip(points, pixels, strict=True))

    done = {coalition.task for coalition in plan.coalitions}
    sites = [_site(mission, at[point], tasks, done) for point, tasks in here.items()]
    names = {point: place for point, place in bases.items() if place}
    names |= {point: _name(tasks) for point, tasks in here.items()}
    crowded = sum(map(len, ways)) > CROWDED
    routes = [
        Line(
            mission.agent_index[journey.agent.id],
            journey.agent.id,
            colours.get(journey.service or "", 0),
            "".join(_arc(at[a], at[b], k) for a, b in way),
        )
        for k, (journey, way) in enumerate(zip(journeys, ways, strict=True))
    ]
    wanted = [(at[point], name) for point, name in names.items()][:MAX_LABELS]
    labels = place_labels(wanted, (at[point] for point in {*here, *bases}), 4 if crowded else 9)
    step = round_step(60 / zoom)
    ruler = (round(step * zoom, 1), number(step))
    omitted = max(0, len(placed) - MAX_TASKS)
    return Map(height, sites, [at[p] for p in bases], routes, labels, ruler, crowded, omitted)


def _flat(position: Position | None) -> Point:
    assert position
    return position.x, position.y


def _legs(journey: Journey) -> Iterator[tuple[Point, Point]]:
    carried = ((visit.task.position, visit.task.end_position) for visit in journey.visits)
    for origin, target in (*(trip[:2] for trip in journey.trips), *carried):
        if origin and target and _flat(origin) != _flat(target):
            yield _flat(origin), _flat(target)


def _arc(a: Point, b: Point, agent: int) -> str:
    """A leg, bent by its agent's own amount so that companions' routes can be told apart.

    It is drawn in two halves, so that an arrow can mark its middle.
    """
    bend, dx, dy = 0.025 + 0.022 * (agent % 4), b[0] - a[0], b[1] - a[1]
    x, y = a[0] + dx / 2 + dy * bend, a[1] + dy / 2 - dx * bend
    return (
        f"M{a[0]:.0f},{a[1]:.0f}Q{x - dx / 4:.0f},{y - dy / 4:.0f} {x:.0f},{y:.0f}"
        f"T{b[0]:.0f},{b[1]:.0f}"
    )


def _site(mission: Mission, at: Point, tasks: list[Task], done: set[str]) -> Site:
    names = [fitted(task.id, 300) + ("" if task.id in done else " (left out)") for task in tasks]
    are_done = [task.id in done for task in tasks]
    indices = [mission.task_index[task.id] for task in tasks]
    return Site(at, listed(names, 8), indices, any(are_done), not all(are_done))


def _name(tasks: list[Task]) -> str:
    place = tasks[0].position and tasks[0].position.place
    return place or listed([task.id for task in tasks], 2)
