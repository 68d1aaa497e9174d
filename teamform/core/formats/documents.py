"""Reading YAML and JSON documents, and pointing at the line of whatever is wrong in one.

YAML scalars stay text until the field that holds them gives them a type. So `no` is false where a
flag is expected, `1e3` is a number where a number is, and the id `007` keeps its zeros.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import yaml

from teamform.core.fields import MAX_DEPTH
from teamform.errors import FieldError, InputError, Location, fold
from teamform.files import MEGABYTE, StrPath, read_bytes

MAX_YAML = 16 * MEGABYTE
MAX_VALUES = 8_000_000
Parsed = TypeVar("Parsed")

_NULLS = ("", "~", "null", "Null", "NULL")
_NUMBER = re.compile(r"[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?")


def load_document(path: StrPath, parse: Callable[[Any], Parsed]) -> Parsed:
    """Read a YAML or JSON file and `parse` its data, adding the file and line to a FieldError."""
    content = read_bytes(path)
    data = _decode(path, content)
    try:
        return parse(data)
    except FieldError as error:
        raise InputError(f"{path}, line {_line_of(content, error.location)}: {error}") from None


def _decode(path: StrPath, content: bytes) -> Any:
    # A value can take 30 times more memory than it does in the file, so they are counted first.
    if sum(map(content.count, (b",", b"[", b"{"))) > MAX_VALUES:
        raise InputError(f"{path} has more values than the limit of {MAX_VALUES:,}")
    try:
        return json.loads(content, object_pairs_hook=_unique)
    except (ValueError, RecursionError) as error:
        json_error = error  # JSON is YAML, whose reader also finds the line of a repeated key.
    try:
        if len(content) > MAX_YAML:
            raise InputError(
                f"{path} is not valid JSON ({json_error}), and is past the limit of "
                f"{MAX_YAML // MEGABYTE} MB for YAML"
            )
        return _Builder().build(content)
    except yaml.MarkedYAMLError as error:
        cause = f"{error.problem} {error.context or ''}".strip()
        line = _line(error.problem_mark)
        if isinstance(error, yaml.scanner.ScannerError):
            cause += _quote(content, line, error.problem_mark)
        raise InputError(f"{path}, line {line}: {cause}") from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line}: {error.reason}; save it as UTF-8 text") from None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return mapping


def _line(mark: Any) -> int:
    return mark.line + 1 if mark else 1


def _quote(content: bytes, line: int, mark: Any) -> str:
    """The text at a fault of syntax, spelled so that tabs and odd spaces show."""
    text = b"".join(content.splitlines()[line - 1 : line]).decode(errors="replace")
    start = max(0, mark.column - 30)
    return f", in {text[start : start + 60]!r}"


def _events(content: bytes) -> Iterator[Any]:
    return yaml.parse(content, Loader=yaml.CSafeLoader)


def _fault(event: Any, cause: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=cause, problem_mark=event.start_mark)


class _Builder:
    """Builds data from the parser's events, counting depth and what aliases expand to."""

    def __init__(self) -> None:
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0

    def build(self, content: bytes) -> Any:
        self._events = _events(content)
        data = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, 0, typed=False)
                if data is not None and node is not None:
                    raise _fault(event, "a second document starts here; a file holds one")
                data = data if node is None else node
        return data

    def _node(self, event: Any, depth: int, *, typed: bool) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if depth > MAX_DEPTH:
            raise _fault(event, f"nested more than {MAX_DEPTH} levels deep")
        size = self._size
        self._size += 1
        node: Any
        if isinstance(event, yaml.ScalarEvent):
            self._size += len(event.value)
            node = event.value if event.style else _plain(event.value, typed=typed)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = [self._node(item, depth + 1, typed=typed) for item in self._children()]
        else:
            node = self._mapping(depth + 1, typed=typed)
        if event.anchor:
            self._anchors[event.anchor] = node, self._size - size
        return node

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise _fault(event, f"the alias *{event.anchor} has no anchor before it")
        node, size = self._anchors[event.anchor]
        self._size += size
        if self._size > MAX_YAML:
            raise _fault(event, f"aliases expand past the limit of {MAX_YAML // MEGABYTE} MB")
        return node

    def _mapping(self, depth: int, *, typed: bool) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self._children():
            key = self._node(event, depth, typed=False)
            if not isinstance(key, str):
                raise _fault(event, "a key must be a name")
            if key in mapping:
                raise _fault(event, f"the key {key!r} is repeated")
            free_form = typed or key.lower() == "extra"
            mapping[key] = self._node(next(self._events), depth, typed=free_form)
            if key == "<<":
                merge = event
        if "<<" not in mapping:
            return mapping
        merged = mapping.pop("<<")
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise _fault(merge, "<< merges only mappings")
            mapping = defaults | mapping
        return mapping


def _plain(text: str, *, typed: bool) -> Any:
    """An unquoted scalar. Free-form data has no field to type it, so YAML 1.2 does."""
    if text in _NULLS:
        return None
    if typed and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if typed and _NUMBER.fullmatch(text):
        return int(text) if text.lstrip("+-").isdigit() and len(text) < 20 else float(text)
    return text


@dataclass
class _Level:
    """A collection that the search for a line is inside."""

    is_mapping: bool
    seen: int = 0


def _line_of(content: bytes, location: Location) -> int:
    """The line of the deepest part of `location` that the document has."""
    levels: list[_Level] = []
    line, found = 1, 0
    try:
        for event in _events(content):
            if isinstance(event, yaml.CollectionEndEvent):
                levels.pop()
            elif isinstance(event, yaml.NodeEvent):
                if levels and len(levels) <= found and not _is_value(levels[-1]):
                    break
                if len(levels) == found + 1 and _is_step(levels[-1], event, location[found:]):
                    line, found = _line(event.start_mark), found + 1
                if levels:
                    levels[-1].seen += 1
                if isinstance(event, yaml.CollectionStartEvent):
                    levels.append(_Level(isinstance(event, yaml.MappingStartEvent)))
    except yaml.YAMLError:
        pass  # JSON that the YAML parser cannot follow to its end: the best line so far stands.
    return line


def _is_value(level: _Level) -> bool:
    return level.is_mapping and level.seen % 2 == 1


def _is_step(level: _Level, event: Any, rest: Location) -> bool:
    if not rest or _is_value(level):
        return False
    if level.is_mapping:
        return fold(getattr(event, "value", "")) == fold(rest[0])
    return level.seen == rest[0]
