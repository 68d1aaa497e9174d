"""What the tests of comparisons and campaigns share."""

import time
from pathlib import Path

import psutil

from teamform.core.formats.mission_reader import parse_mission

ROOT = Path(__file__).parents[2]
CONTENDERS = Path(__file__).with_name("contenders.py")


def lifting(tasks=4, name=None):
    """As many agents as tasks, each task worth 1."""
    return parse_mission(
        {
            "name": name or f"lifting-{tasks}",
            "agents": [{"id": "robot", "count": tasks, "services": ["lift"]}],
            "tasks": [{"id": f"box {i}", "services": {"lift": 1}} for i in range(tasks)],
        }
    )


def eventually(condition):
    """Wait for another process. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def hung_process(folder):
    """The process in which the `gated` algorithm hangs, once it does."""
    (marker,) = eventually(lambda: list(folder.glob("hung-*")))
    return psutil.Process(int(marker.name.removeprefix("hung-")))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
