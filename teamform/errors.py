"""The errors that teamform reports to its users without a traceback."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from unicodedata import normalize


class TeamformError(Exception):
    """A failure whose message says what happened and what to do."""

    exit_status = 2


class PluginError(TeamformError):
    """The plugins that were to make a plan all failed."""

    exit_status = 1


class CriteriaError(TeamformError):
    """No plugin that can run the mission has what its criteria demand."""

    exit_status = 1


class InputError(TeamformError, ValueError):
    """A file, argument or option that cannot be used."""


def fold(name: object) -> str:
    """The form in which names are compared: case, accent encoding and outer spaces aside."""
    return normalize("NFC", str(name)).strip().casefold()


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is not a known `kind`, with the nearest spelling or else the choices."""
    spellings = {fold(choice): choice for choice in known}
    message = f"unknown {kind} {str(name)!r}"
    if near := get_close_matches(fold(name), spellings, n=1):
        return f"{message}; did you mean {spellings[near[0]]!r}?"
    if 0 < len(spellings) <= 24:
        return f"{message}; choose from {', '.join(spellings.values())}"
    return message


Location = tuple[str | int, ...]


class FieldError(InputError):
    """A fault at one location in a document, such as ("tasks", 2, "deadline")."""

    def __init__(self, location: Sequence[str | int], cause: str) -> None:
        self.location, self.cause = tuple(location), cause
        path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
        super().__init__(f"{path.lstrip('.')}: {cause}" if path else cause)
