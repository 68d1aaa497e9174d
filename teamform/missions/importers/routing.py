"""HeteroMRTA and DCMRTA: robots meet at every task, and the last one home sets the makespan."""

from typing import Any

from teamform.core.fields import Amount, Count, List, Map, Name, Number, Point, Positive, Section
from teamform.core.formats.documents import load_document
from teamform.files import StrPath

HETEROMRTA_SPEED = 0.2  # It is in the authors' simulator, and not in their files.

Skills = Map[Name, Count]


class _Pose(Section):
    x: Number
    y: Number


class _SkilledRobot(Section):
    pose: _Pose
    skillset: Skills


class _SkilledTask(Section):
    pos: _Pose
    skillset: Skills
    duration: Amount


class _HeteroMrta(Section):
    setup: Any = None  # A summary of the rest.
    robots: Map[Name, _SkilledRobot]
    tasks: Map[Name, _SkilledTask]


class _SharedTask(Section):
    pos: Point
    duration: Amount
    robots_needed: Count


class _Dcmrta(Section):
    robots: Count
    speed: Positive
    depot: Point
    tasks: List[_SharedTask]
    ctas_d_routes: Any = None  # A published solution, and no part of the problem.


def read_heteromrta(path: StrPath) -> list[dict[str, Any]]:
    source = load_document(path, _HeteroMrta.read)
    # A robot brings all its skills to a task, but would fill only one slot of a service.
    specialists = all(sum(robot.skillset.values()) <= 1 for robot in source.robots.values())
    model = "services" if specialists else "resources"
    agents = [
        {
            "id": f"robot-{name}",
            model: list(_skills(robot.skillset)) if specialists else _skills(robot.skillset),
            "position": [robot.pose.x, robot.pose.y],
            "end_position": [robot.pose.x, robot.pose.y],
            "speed": HETEROMRTA_SPEED,
        }
        for name, robot in source.robots.items()
    ]
    tasks = [
        {
            "id": f"task-{name}",
            model: _skills(task.skillset),
            "position": [task.pos.x, task.pos.y],
            "duration": task.duration,
            "required": True,
        }
        for name, task in source.tasks.items()
    ]
    return [{"objective": "makespan", "agents": agents, "tasks": tasks}]


def _skills(skillset: dict[str, int]) -> dict[str, int]:
    return {f"skill-{name}": level for name, level in skillset.items() if level}


def read_dcmrta(path: StrPath) -> list[dict[str, Any]]:
    source = load_document(path, _Dcmrta.read)
    robots = {
        "id": "robot",
        "count": source.robots,
        "services": ["work"],
        "position": source.depot,
        "end_position": source.depot,
        "speed": source.speed,
    }
    tasks = [
        {
            "id": f"task-{number}",
            "services": {"work": task.robots_needed},
            "position": task.pos,
            "duration": task.duration,
            "required": True,
        }
        for number, task in enumerate(source.tasks, 1)
    ]
    return [{"objective": "makespan", "agents": [robots], "tasks": tasks}]
