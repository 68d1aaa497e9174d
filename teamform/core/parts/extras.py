"""Reading the data that a mission holds for one plugin under `extra`."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from teamform.core.fields import Section
from teamform.core.model.data import to_data
from teamform.core.model.mission import Agent, Mission, Task
from teamform.errors import FieldError, InputError, fold, unknown

Fields = TypeVar("Fields", bound=Section)
Owner = Mission | Agent | Task


def read_extra(section: type[Fields], plugin: str, owner: Owner) -> Fields | None:
    """The owner's data for a plugin, validated, or None if it has none."""
    if (data := owner.extra.get(plugin)) is None:
        return None
    try:
        return section.read(to_data(data))
    except FieldError as error:
        cause = FieldError(["extra", plugin, *error.location], error.cause)
        raise InputError(f"{_label(owner)}: {cause}") from None


def respelled(
    amounts: Mapping[str, float], kind: str, known: Iterable[str], owner: Owner, strict: bool = True
) -> dict[str, float]:
    """Amounts from the owner's `extra`, under the mission's own spelling of their names.

    An unknown name is refused if `strict`, and otherwise left out.
    """
    spellings = {fold(name): name for name in known}
    for name in amounts:
        if strict and fold(name) not in spellings:
            raise InputError(f"{_label(owner)}: extra: {unknown(kind, name, spellings.values())}")
    return {spellings[fold(name)]: x for name, x in amounts.items() if fold(name) in spellings}


def _label(owner: Owner) -> str:
    if isinstance(owner, Mission):
        return "mission"
    return f"{type(owner).__name__.lower()} {owner.id}"
