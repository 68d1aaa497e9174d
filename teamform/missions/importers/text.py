"""Plain-text instances, as words that know their line."""

import math
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from teamform.errors import InputError
from teamform.files import MEGABYTE, StrPath, read_bytes

MAX_TEXT = 4 * MEGABYTE
_NUMBER = re.compile(r"\+?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)


class Word(NamedTuple):
    text: str
    path: StrPath
    line: int

    def fault(self, cause: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {cause}")

    def refusal(self, what: str, expected: str) -> InputError:
        return self.fault(f"{what} should be {expected}, not {self.text[:40]!r}")

    def amount(self, what: str) -> float:
        if not _NUMBER.fullmatch(self.text) or not math.isfinite(value := float(self.text)):
            raise self.refusal(what, "a number, 0 or more")
        return value

    def coordinate(self) -> float:
        size = self._replace(text=self.text.removeprefix("-")).amount("a coordinate's size")
        return -size if self.text.startswith("-") else size

    def count(self, what: str) -> int:
        if not _NUMBER.fullmatch(self.text) or not (value := float(self.text)).is_integer():
            raise self.refusal(what, "a whole number, 0 or more")
        return int(value)


def read_words(path: StrPath, pattern: re.Pattern[str]) -> Iterator[Word]:
    """Each match of the pattern in the file."""
    try:
        content = read_bytes(path, MAX_TEXT).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: {error.reason}; save it as UTF-8 text") from None
    text = re.sub("\r\n?", "\n", content)
    line, seen = 1, 0
    for match in pattern.finditer(text):
        line += text.count("\n", seen, match.start())
        seen = match.start()
        yield Word(match[0], path, line)


class Words:
    """A file's words, taken one after another."""

    def __init__(self, path: StrPath) -> None:
        self.path, self._words = path, deque(read_words(path, re.compile(r"\S+")))

    def __bool__(self) -> bool:
        return bool(self._words)

    def take(self, what: str) -> Word:
        if not self._words:
            raise InputError(f"{self.path} ends before {what}")
        return self._words.popleft()

    def count(self, what: str) -> int:
        return self.take(what).count(what)

    def amount(self, what: str) -> float:
        return self.take(what).amount(what)

    def line(self, what: str, least: int = 1) -> list[Word]:
        """The rest of the line, which must have so many words."""
        words = [self.take(what)]
        while self._words and self._words[0].line == words[0].line:
            words.append(self._words.popleft())
        if len(words) < least:
            raise words[0].fault(f"{what} should be {least} values or more, not {len(words)}")
        return words

    def end(self, counted: str) -> None:
        if self._words:
            raise self._words[0].fault(f"the file counts {counted}, and goes on after them")
