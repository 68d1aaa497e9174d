"""Small missions in a short notation: a letter is a service, and `aa:5` a task worth 5."""

import random

from teamform.core.dispatch.attempt import attempt
from teamform.core.formats.mission_reader import parse_mission
from teamform.core.model.plan import Coalition, Member


def agents_of(text):
    return [{"id": f"r{i}", "services": list(offers)} for i, offers in enumerate(text.split(), 1)]


def tasks_of(text):
    parts = (task.split(":") for task in text.split())
    return [
        {"id": f"T{t}", "services": list(slots), "utility": float(utility)}
        for t, (slots, utility) in enumerate(parts, 1)
    ]


def mission_of(agents, tasks, **fields):
    """A field named after an agent or a task, such as `r1={"cost": 2}`, adds to it."""
    data = {"agents": agents_of(agents), "tasks": tasks_of(tasks)}
    for entry in (*data["agents"], *data["tasks"]):
        entry.update(fields.pop(entry["id"], {}))
    return parse_mission(data | fields)


def random_mission(seed, *, costs=False):
    draw = random.Random(seed)
    agents = ["".join(draw.sample("abc", draw.randint(1, 2))) for _ in range(draw.randint(1, 6))]
    tasks = [
        f"{''.join(draw.choices('abc', k=draw.randint(1, 3)))}:{draw.randint(0, 40) / 2}"
        for _ in range(draw.randint(1, 6))
    ]
    costs = {f"r{i}": {"cost": draw.randint(0, 5) * costs} for i in range(1, len(agents) + 1)}
    return mission_of(" ".join(agents), " ".join(tasks), **costs)


def at_work(task, service, *agents):
    return Coalition(task, tuple(Member(agent, service) for agent in agents))


def solved(algorithm, mission, *, seed=0, running=(), **options):
    """The algorithm's attempt, which the checker has passed."""
    result = attempt(algorithm, mission, seed=seed, running=running, options=options)
    assert result.status == "ok", result.reason
    return result


def teams(result):
    return {coalition.task: list(coalition.agents) for coalition in result.plan.coalitions}
