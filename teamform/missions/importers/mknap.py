"""OR-Library's multidimensional knapsacks: an item is a task, and a row a kind of robot."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from teamform.errors import InputError
from teamform.files import StrPath
from teamform.missions.importers.text import MAX_TEXT, Word, read_words


def read_mknap(path: StrPath) -> list[dict[str, Any]]:
    words = read_words(path, re.compile(r"\S+"))
    if (first := next(words, None)) is None:
        raise InputError(f"{path} is empty")
    if not (count := first.count("the number of problems")):
        raise first.refusal("the number of problems", "1 or more")
    problems = [_problem(words, f"{path} ends in problem {k} of {count}") for k in range(count)]
    if extra := next(words, None):
        raise extra.fault(f"the file starts by counting {count} problems, and goes on after them")
    return problems


def _problem(words: Iterator[Word], cut_short: str) -> dict[str, Any]:
    def take(count: int, what: str) -> list[Word]:
        if len(taken := list(islice(words, min(count, MAX_TEXT)))) < count:
            raise InputError(f"{cut_short} (counting from 0), before all its {what}")
        return taken

    items, rows, optimum = take(3, "sizes")
    width, height = items.count("the number of items"), rows.count("the number of rows")
    optimum.amount("the optimum")
    if not width:
        raise items.refusal("the number of items", "1 or more")
    tasks: list[dict[str, Any]] = [
        {"id": f"item-{j}", "utility": word.amount("a profit"), "services": {}}
        for j, word in enumerate(take(width, "profits"), 1)
    ]
    for k, word in enumerate(take(width * height, "weights")):
        tasks[k % width]["services"][f"row{k // width + 1}"] = word.count("a weight")
    agents = [
        {"id": f"robot{i}", "count": word.count("a capacity"), "services": [f"row{i}"]}
        for i, word in enumerate(take(height, "capacities"), 1)
    ]
    return {"agents": agents, "tasks": tasks}
