"""Project scheduling and job shops: nobody travels, and every task is to be done soonest."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from teamform.core.rules.reading import MAX_TASKS
from teamform.files import StrPath
from teamform.missions.importers.text import Word, Words


def read_rcpsp(path: StrPath) -> list[dict[str, Any]]:
    """Patterson's format. Each unit of a resource is an agent with that one service."""
    words = Words(path)
    count, kinds = words.count("the number of activities"), words.count("the number of resources")
    agents = [
        {"id": f"unit{r}", "count": words.count("a capacity"), "services": [f"resource{r}"]}
        for r in range(1, kinds + 1)
    ]
    tasks, after = [], defaultdict[int, list[str]](list)
    for k in range(1, count + 1):
        duration = words.amount(f"activity {k}'s duration")
        needs = {f"resource{r}": words.count("a need") for r in range(1, kinds + 1)}
        tasks.append(
            {"id": f"task-{k}", "duration": duration, "services": needs, "after": after[k]}
        )
        for _ in range(words.count("a number of successors")):
            after[_numbered(words.take("a successor"), "a successor", 1, count)].append(f"task-{k}")
    words.end(f"{count} activities")
    return _soonest(agents, tasks)


def read_jobshop(path: StrPath) -> list[dict[str, Any]]:
    words = Words(path)
    jobs, machines = words.count("the number of jobs"), words.count("the number of machines")

    def operation() -> tuple[list[int], float]:
        machine = _numbered(words.take("a machine"), "a machine", 0, machines - 1)
        return [machine], words.amount("a duration")

    return _shop(words, jobs, lambda: machines, operation)


def read_fjsp(path: StrPath) -> list[dict[str, Any]]:
    words = Words(path)
    header = words.line("the header", 2)
    jobs, machines = header[0].count("the number of jobs"), header[1].count("the machines")

    def operation() -> tuple[list[int], float]:
        size, durations = words.take("an operation"), {}
        for _ in range(_numbered(size, "an operation's number of machines", 1, machines)):
            machine = _numbered(words.take("a machine"), "a machine", 1, machines)
            durations[machine] = words.amount("a duration")
        if min(durations.values()) < max(durations.values()):
            raise size.fault("a duration depends on the machine, which a mission cannot state")
        return sorted(durations), max(durations.values())

    return _shop(words, jobs, partial(words.count, "a number of operations"), operation)


def _shop(
    words: Words, jobs: int, length: Callable[[], int], read: Callable[[], tuple[list[int], float]]
) -> list[dict[str, Any]]:
    """Each set of machines that an operation may use is a service, which they all offer."""
    tasks, services, offers = (
        [],
        dict[tuple[int, ...], str](),
        defaultdict[int, dict[str, None]](dict),
    )
    for job in range(1, min(jobs, MAX_TASKS) + 1):
        for k in range(1, length() + 1):
            machines, duration = read()
            service = services.setdefault(tuple(machines), f"operation{len(services) + 1}")
            for machine in machines:
                offers[machine][service] = None
            task = {"id": f"job{job}-{k}", "services": service, "duration": duration}
            tasks.append(task | {"after": [f"job{job}-{k - 1}"] if k > 1 else []})
    words.end(f"{jobs} jobs")
    return _soonest(
        [{"id": f"machine{m}", "services": [*offers[m]]} for m in sorted(offers)], tasks
    )


def _numbered(word: Word, what: str, first: int, last: int) -> int:
    if not first <= (value := word.count(what)) <= last:
        raise word.refusal(what, f"from {first} to {last}")
    return value


def _soonest(agents: list[dict[str, Any]], tasks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    required = [task | {"required": True} for task in tasks]
    return [{"objective": "makespan", "agents": agents, "tasks": required}]
