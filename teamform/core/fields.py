"""The kinds of field that users' documents are made of, read as people really type them."""

import math
import re
from collections import Counter
from functools import cache
from typing import Annotated, Any, Self, TypeVar

from frozendict import frozendict
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
    WrapValidator,
    model_validator,
)

from teamform.errors import FieldError, fold, unknown

LARGEST = 1e15
MAX_DEPTH = 64
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def _name(value: Any) -> Any:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if not isinstance(value, str):
        return value
    if _UNPRINTABLE.search(value := value.strip()):
        raise ValueError("a name may not hold line breaks or other control characters")
    return value


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    if isinstance(value, str) and value.strip().lower().lstrip("+-") in (".inf", ".nan"):
        return value.replace(".", "")
    return value


def _whole(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"[\d.]+[eE]\+?\d+", value):
        return float(value)
    return _number(value)


def _keyword(value: Any) -> Any:
    return fold(value) if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    if isinstance(value, str) and "," in value:
        raise ValueError(f"write several names as a list: [{value}]")
    return [value] if isinstance(value, str | int | float) else value


def _counted(value: Any) -> Any:
    names = _listed(value)
    if isinstance(names, list | tuple) and all(isinstance(n, str | int | float) for n in names):
        spellings: dict[str, Any] = {}
        return Counter(spellings.setdefault(fold(name), name) for name in names)
    return value


def _distinct(value: Any) -> Any:
    if isinstance(value, dict) and len(set(map(fold, value))) < len(value):
        name = Counter(map(fold, value)).most_common(1)[0][0]
        raise ValueError(f"{name!r} is repeated, in another case or spacing")
    return value


def _groups(value: Any) -> Any:
    groups = _listed(value)
    flat = isinstance(groups, list) and groups and not any(isinstance(g, list) for g in groups)
    return [groups] if flat else groups


def _frozen(value: Any, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        raise ValueError(f"nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, dict):
        return frozendict({str(key): _frozen(item, depth + 1) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return tuple(_frozen(item, depth + 1) for item in value)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"should hold only finite numbers, not {value}")
    return value


def current(version: int) -> AfterValidator:
    """Validates a stored format's `version` field."""

    def check(found: int) -> int:
        if found > version:
            raise ValueError(f"format {found} is from a newer teamform; upgrade to read it")
        if found < 1:
            raise ValueError(f"there is no format {found}")
        return found

    return AfterValidator(check)


Key = TypeVar("Key")
Item = TypeVar("Item")
# Only the first fault is shown, and listing millions of them would exhaust the memory.
List = Annotated[list[Item], Field(fail_fast=True)]
Map = Annotated[dict[Key, Item], Field(fail_fast=True), BeforeValidator(_distinct)]
Keyword = BeforeValidator(_keyword)
FreeForm = Annotated[Any, AfterValidator(_frozen)]
Flag = Annotated[bool, Keyword]
Name = Annotated[
    str,
    Field(min_length=1, max_length=200),
    BeforeValidator(_name),
    WithJsonSchema({"type": ["string", "number"], "minLength": 1, "maxLength": 200}),
]
Names = Annotated[List[Name], BeforeValidator(_listed)]
Groups = Annotated[List[Names], BeforeValidator(_groups)]
Real = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_number)]
Number = Annotated[
    float, Field(ge=-LARGEST, le=LARGEST, allow_inf_nan=False), BeforeValidator(_number)
]
Amount = Annotated[float, Field(ge=0, le=LARGEST, allow_inf_nan=False), BeforeValidator(_number)]
Positive = Annotated[
    float, Field(gt=1 / LARGEST, le=LARGEST, allow_inf_nan=False), BeforeValidator(_number)
]
Count = Annotated[int, Field(ge=0, le=10**9), BeforeValidator(_whole)]
PositiveCount = Annotated[Count, Field(ge=1)]
Amounts = Map[Name, Amount]
Counts = Annotated[Map[Name, Count], BeforeValidator(_counted)]


class Section(BaseModel):
    """A mapping with known keys, in any case. A key with an empty value takes its default."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    @classmethod
    def read(cls, data: Any) -> Self:
        """Validate `data`, raising its first fault as a FieldError."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise _field_error(error.errors()[0]) from None

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        keys = _keys(cls)
        if not keys.keys() >= data.keys():
            data = {fold(key): value for key, value in _distinct(data).items()}
            if stranger := next((key for key in data if key not in keys), None):
                raise FieldError([stranger], unknown("key", stranger, keys))
        return {key: value for key, value in data.items() if value is not None}


@cache
def _keys(section: type[Section]) -> dict[str, None]:
    return dict.fromkeys(field.alias or name for name, field in section.model_fields.items())


_EXPECTED = {
    "model_type": "keys and values",
    "dict_type": "names and values, as in {name: 1}",
    "list_type": "a list",
    "tuple_type": "a list",
    "string_type": "a name",
    "float_type": "a number",
    "float_parsing": "a number",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "finite_number": "a finite number",
}


def _field_error(error: Any) -> FieldError:
    location = [part for part in error["loc"] if part != "[key]"]
    kind, context, value = error["type"], error.get("ctx", {}), error["input"]
    cause = context.get("error")
    if isinstance(cause, FieldError):
        return FieldError([*location, *cause.location], cause.cause)
    if kind == "missing":
        cause = "is missing"
    elif kind == "literal_error":
        cause = unknown("value", value, re.findall(r"'(.*?)'", context["expected"]))
    elif kind == "too_long":
        cause = f"has {len(value):,} items, past the limit of {context['max_length']:,}"
    elif cause is None:
        rule = error["msg"].split(" ", 1)[1]
        rule = f"should be {_EXPECTED[kind]}" if kind in _EXPECTED else rule
        cause = f"{rule}, not {_shown(value)}"
    return FieldError(location, str(cause))


def _shown(value: object) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return "empty" if value is None else repr(value)[:60]


Point = Annotated[List[Number], Field(min_length=2, max_length=3)]


def _where(value: Any, _: object) -> Any:
    # Choosing the branch here gives one error, where a union gives one for each branch.
    return (_POINT if isinstance(value, list | tuple | dict) else _PLACE).validate_python(value)


_POINT, _PLACE = TypeAdapter[list[float]](Point), TypeAdapter[str](Name)
Where = Annotated[Point | Name, WrapValidator(_where)]
