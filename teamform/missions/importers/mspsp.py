"""Multi-skill project scheduling, from the MiniZinc data files of MSPSP-InstLib."""

import re
from typing import Any

from teamform.errors import InputError, unknown
from teamform.files import StrPath
from teamform.missions.importers.text import Word, read_words

_USED = ("nActs", "dur", "nSkills", "sreq", "nResources", "mastery", "nPrecs", "pred", "succ")
_DERIVED = ("mint", "maxt", "nUnrels", "unpred", "unsucc", "USEFUL_RES", "POTENTIAL_ACT")
# A comment, a mark that has meaning here, or a value. Brackets and commas only separate.
_WORD = re.compile(r"%.*|/\*(?s:.*?)(?:\*/|\Z)|[=;|]|[^\s%=;|,\[\]{}]+")


class _Data:
    """The file's assignments. Each is its name's word, and then the words of its value."""

    def __init__(self, path: StrPath) -> None:
        self._path = path
        self._values: dict[str, list[Word]] = {}
        statement: list[Word] = []
        for word in read_words(path, _WORD):
            if word.text == ";":
                self._assign(statement)
                statement = []
            elif not word.text.startswith(("%", "/*")):
                statement.append(word)
        self._assign(statement)

    def _assign(self, words: list[Word]) -> None:
        if not words:
            return
        name = words[0]
        if len(words) < 2 or words[1].text != "=":
            raise name.fault(f"expected NAME = VALUE; in MiniZinc's form, not {name.text[:40]!r}")
        if name.text not in _USED + _DERIVED:
            raise name.fault(unknown("name", name.text[:40], _USED + _DERIVED))
        if name.text in self._values:
            raise name.fault(f"{name.text} is given twice")
        if any(word.text == "=" for word in words[2:]):
            raise name.fault(f"{name.text} should end with a semicolon")
        self._values[name.text] = [name, *words[2:]]

    def _find(self, name: str) -> list[Word]:
        if name not in self._values:
            raise InputError(f"{self._path}: {name} is missing")
        return self._values[name]

    def size(self, name: str) -> int:
        return self.array(name, 1)[0].count(name)

    def array(self, name: str, length: int) -> list[Word]:
        head, *words = self._find(name)
        if len(words) != length:
            raise head.fault(f"{name} has {len(words)} values, and should have {length}")
        return words

    def matrix(self, name: str, height: int, width: int) -> list[list[Word]]:
        head, *words = self._find(name)
        rows: list[list[Word]] = [[]]
        for word in words:
            if word.text == "|":
                rows.append([])
            else:
                rows[-1].append(word)
        if len(rows := [row for row in rows if row]) != height:
            raise head.fault(f"{name} has {len(rows)} rows, and should have {height}")
        for row in rows:
            if len(row) != width:
                raise row[0].fault(f"a row of {name} has {len(row)} values; nSkills is {width}")
        return rows


def read_mspsp(path: StrPath) -> list[dict[str, Any]]:
    data = _Data(path)
    count, skills = data.size("nActs"), data.size("nSkills")
    agents = [
        {"id": f"robot-{i}", "services": [f"skill-{s}" for s, w in enumerate(row, 1) if _flag(w)]}
        for i, row in enumerate(data.matrix("mastery", data.size("nResources"), skills), 1)
    ]
    rows = zip(data.array("dur", count), data.matrix("sreq", count, skills), strict=True)
    tasks: dict[int, dict[str, Any]] = {
        number: {
            "id": f"task-{number}",
            "services": {f"skill-{s}": word.count("sreq") for s, word in enumerate(needs, 1)},
            "duration": duration.amount("dur"),
            "after": [],
            "required": True,
        }
        for number, (duration, needs) in enumerate(rows, 1)
    }
    ends = ([_activity(w, count) for w in data.array(n, data.size("nPrecs"))] for n in _USED[-2:])
    arcs = list(zip(*ends, strict=True))
    # The dummies that open and close a project would be counted among the tasks done.
    for number, inner_end in ((1, 1), (count, 0)):
        task = tasks.get(number)
        is_empty = task and not task["duration"] and not any(task["services"].values())
        if is_empty and all(arc[inner_end] != number for arc in arcs):
            del tasks[number]
    for earlier, later in arcs:
        if earlier in tasks and later in tasks:
            tasks[later]["after"].append(tasks[earlier]["id"])
    return [{"objective": "makespan", "agents": agents, "tasks": list(tasks.values())}]


def _flag(word: Word) -> bool:
    if word.text.lower() not in ("true", "false", "1", "0"):
        raise word.refusal("mastery", "true or false")
    return word.text.lower() in ("true", "1")


def _activity(word: Word, count: int) -> int:
    if not 1 <= (number := word.count("an activity")) <= count:
        raise word.refusal("an activity", f"from 1 to {count}")
    return number
