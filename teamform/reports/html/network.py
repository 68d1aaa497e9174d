"""The network: agents laid out by their links, with the links that hold coalitions together."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from teamform.core.model.mission import Mission
from teamform.core.model.plan import Plan
from teamform.core.wording import listed
from teamform.reports.html.drawing import COLOURS, Label, Point, fit_points, fitted, place_labels

MAX_AGENTS = 200
MAX_LINKS = 3000
SWEEPS = 150

Link = tuple[str, str]


class Node(NamedTuple):
    at: Point
    title: str
    tasks: list[int]
    colour: int
    manages: bool


class Network(NamedTuple):
    height: float
    radius: float
    nodes: list[Node]
    links: dict[str, str]  # An SVG path for each kind: spare, used, dropped and added.
    labels: list[Label]
    colours: dict[str, int]  # By task, where each agent has one task and the tasks are few.
    links_shown: int
    link_count: int


def network(mission: Mission, plan: Plan) -> Network | None:
    if not mission.networked:
        return None
    managers = {c.task: mission.task(c.task).manager for c in plan.coalitions}
    managing = set(managers.values())
    teams = {c.task: [*c.agents, *filter(None, [managers[c.task]])] for c in plan.coalitions}
    everyone = [*(name for team in teams.values() for name in team), *mission.agent_index]
    shown = {name: k for k, name in enumerate(islice(dict.fromkeys(everyone), MAX_AGENTS))}
    joined: dict[str, list[str]] = {name: [] for name in shown}
    for coalition in plan.coalitions:
        for name in shown.keys() & coalition.agents:
            joined[name].append(coalition.task)

    kinds = _links(mission, plan, shown, teams)
    points = _layout(len(shown), [(shown[a], shown[b]) for a, b in kinds])
    pixels, height, _ = fit_points(points, 420 if len(shown) < 30 else 760)
    paths = dict.fromkeys(("spare", "dropped", "used", "added"), "")
    drawn = sorted(kinds.items(), key=lambda link: link[1] == "spare")[:MAX_LINKS]
    for (a, b), kind in drawn:
        paths[kind] += "M{:.0f},{:.0f}L{:.0f},{:.0f}".format(*pixels[shown[a]], *pixels[shown[b]])

    simple = len(teams) <= COLOURS and all(len(tasks) < 2 for tasks in joined.values())
    colours = {task: k + 1 for k, task in enumerate(teams)} if simple else {}
    nodes = [
        Node(
            at,
            f"{name}: {listed([fitted(task, 300) for task in tasks], 6) or 'idle'}",
            [mission.task_index[task] for task in tasks[:20]],
            colours.get(tasks[0], 1) if tasks else 0,
            name in managing,
        )
        for at, (name, tasks) in zip(pixels, joined.items(), strict=True)
    ]
    radius = 12 if len(shown) < 30 else 6
    labels = place_labels(zip(pixels, shown, strict=True), pixels, radius + 2)
    return Network(height, radius, nodes, paths, labels, colours, len(drawn), len(kinds))


def _links(
    mission: Mission, plan: Plan, shown: dict[str, int], teams: dict[str, list[str]]
) -> dict[Link, str]:
    """The links among the agents shown, each with its kind once all moves are made."""
    within: dict[str, set[str]] = {name: set() for name in shown}
    for task, team in teams.items():
        for name in shown.keys() & team:
            within[name].add(task)
    kinds = {
        (a, b): "spare" if within[a].isdisjoint(within[b]) else "used"
        for a in shown
        for b in mission.agent(a).links
        if a < b and b in shown
    }
    for move in sorted(plan.rewires, key=lambda move: move.time):
        for (a, b), kind in ((sorted(move.drop), "dropped"), (sorted(move.add), "added")):
            if a in shown and b in shown:
                kinds[a, b] = kind
    return kinds


def _layout(count: int, links: Iterable[tuple[int, int]]) -> list[Point]:
    """Points whose distances follow the hops between them: stress majorisation."""
    hops = np.where(np.eye(count), 0.0, np.inf)
    for a, b in links:
        hops[a, b] = hops[b, a] = 1.0
    for k in range(count):
        hops = np.minimum(hops, hops[:, k, None] + hops[k])
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 2
    # Start from classical scaling, shaken so that agents with the same neighbours can part.
    centred = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-0.5 * centred @ hops**2 @ centred)
    axes = vectors * np.sqrt(np.abs(values))
    points = axes[:, [-1, max(-2, -count)]] + np.random.default_rng(0).normal(0, 0.1, (count, 2))
    weights = (hops > 0) / np.maximum(hops, 1) ** 2
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    for _ in range(SWEEPS):
        x, y = points.T
        pull = weights * hops / np.maximum(np.hypot(x[:, None] - x, y[:, None] - y), 1e-9)
        points = inverse @ (pull.sum(axis=1)[:, None] * points - pull @ points)
    # Longest side across, and stretched, as a page is wider than a figure is high.
    points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]
    return [(1.3 * x, y) for x, y in points.tolist()]
