"""Typed options that a plugin declares and its users set with `--option NAME=VALUE`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Protocol

from teamform.errors import InputError, fold, unknown


@dataclass(frozen=True)
class Option:
    """One keyword argument of a plugin's code. A default of None means "fit it to the mission"."""

    name: str
    type: type[bool] | type[int] | type[float] | type[str]
    default: bool | int | float | str | None
    help: str
    choices: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None

    def parse(self, value: object) -> Any:
        from pydantic import Field, TypeAdapter, ValidationError

        if value is None or value is self.default:
            return self.default
        if self.choices:
            if fold(value) not in self.choices:
                raise InputError(f"option {self.name}: {unknown('value', value, self.choices)}")
            return fold(value)
        finite = False if self.type is float else None
        limits = Field(ge=self.minimum, le=self.maximum, allow_inf_nan=finite)
        kind: Any = Annotated[self.type, limits]
        try:
            return TypeAdapter(kind).validate_python(value)
        except ValidationError as error:
            cause = error.errors()[0]["msg"].replace("Input", repr(value), 1)
            raise InputError(f"option {self.name}: {cause}") from None


class Configurable(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def options(self) -> Sequence[Option]: ...


def resolve_options(
    plugins: Collection[Configurable], given: Mapping[str, object] | None = None
) -> dict[str, dict[str, Any]]:
    """Each plugin's settings, by its name: the defaults, overridden by `given`.

    `PLUGIN.OPTION` sets one plugin's option, and a bare `OPTION` that of every plugin that has it.
    An option that none of them has is refused.
    """
    declared = {(p.name, option.name): option for p in plugins for option in p.options}
    settings = {p.name: {option.name: option.default for option in p.options} for p in plugins}
    for key, value in sorted((given or {}).items(), key=lambda item: "." in item[0]):
        owner, _, name = fold(key).rpartition(".")
        name = name.replace("-", "_")
        targets = [(p, o) for p, o in declared if o == name and owner in ("", p)]
        if not targets:
            known = dict.fromkeys(f"{p}.{o}" if owner else o for p, o in declared)
            raise InputError(unknown("option", key, known))
        for plugin, _ in targets:
            settings[plugin][name] = declared[plugin, name].parse(value)
    return settings
