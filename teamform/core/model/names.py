"""Matching names without regard to case or outer spaces, while printing them as typed."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from frozendict import frozendict

from teamform.core.model.plan import NOTHING
from teamform.errors import FieldError, Location, fold, unknown

Value = TypeVar("Value")


class Vocabulary:
    """The names of one kind, each under the first spelling that was met."""

    def __init__(self, kind: str, names: Iterable[str] = ()) -> None:
        self._kind = kind
        self._spellings = {fold(name): name for name in names}

    def add(self, name: str) -> str:
        return self._spellings.setdefault(fold(name), name)

    def add_amounts(self, amounts: Mapping[str, Value]) -> Mapping[str, Value]:
        """The amounts that are not zero, under their names' spellings."""
        spelled = {self.add(name): amount for name, amount in amounts.items()}
        kept = {name: amount for name, amount in spelled.items() if amount}
        return frozendict(kept) if kept else NOTHING

    def declare(self, name: str, location: Location) -> str:
        """Add a name that must be new."""
        if (key := fold(name)) in self._spellings:
            raise FieldError(location, f"the {self._kind} id {name!r} is repeated")
        self._spellings[key] = name
        return name

    def find(self, name: str, location: Location) -> str:
        """The spelling of a name that must be known."""
        if (spelling := self._spellings.get(fold(name))) is None:
            raise FieldError(location, unknown(self._kind, name, self._spellings.values()))
        return spelling

    def respell(self, name: str) -> str:
        """The spelling of a known name, and an unknown one as it is."""
        return self._spellings.get(fold(name), name)
