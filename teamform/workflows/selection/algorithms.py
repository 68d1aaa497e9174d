"""Questions put to the catalogue. None of them imports a plugin's code."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from teamform.core.contract import Algorithm, Optimizer, Plugin, TeamSizeMethod
from teamform.core.loader import Source
from teamform.core.model.features import Feature
from teamform.core.runtime.options import Option
from teamform.errors import InputError, fold, unknown
from teamform.files import StrPath
from teamform.store.catalogue import Entry
from teamform.taxonomy.attributes import (
    ALGORITHM_ATTRIBUTES,
    ATTRIBUTES,
    attribute_named,
    spelling,
)
from teamform.workflows.selection.catalogue import Cluster, entry_of, open_catalogue

KINDS = (Algorithm.kind, TeamSizeMethod.kind, Optimizer.kind)


@dataclass(frozen=True)
class OptionProfile:
    name: str
    type: str
    default: bool | int | float | str | None
    help: str
    choices: tuple[str, ...]
    minimum: float | None
    maximum: float | None


@dataclass(frozen=True)
class Profile(Entry):
    """All that a plugin declares."""

    version: str
    features: tuple[str, ...]
    guarantee: str | None
    options: tuple[OptionProfile, ...]


@dataclass(frozen=True)
class Difference:
    """Each pair is in the order of `names`. None stands for an attribute of another kind."""

    names: tuple[str, str]
    differences: dict[str, tuple[str | None, str | None]]
    shared: dict[str, str]
    features: tuple[tuple[str, ...], tuple[str, ...]]  # Those that the other lacks.


@dataclass(frozen=True)
class Taxonomy:
    tree: Cluster
    partition_utility: float
    principal_components: dict[str, float]  # Each attribute's share of the leading ones.


def list_algorithms(
    where: Mapping[str, object] | Iterable[tuple[str, object]] = (),
    *,
    kind: str | None = None,
    db: str | None = None,
    plugins: Sequence[StrPath] = (),
) -> list[Entry]:
    """The catalogue's entries, of one `kind` or all, that have the attribute values in `where`.

    An attribute that is named more than once may have any of its values.
    """
    catalogue = open_catalogue(db, plugins)
    kinds = KINDS if kind is None else (fold(kind).replace("_", "-"),)
    if kinds[0] not in KINDS:
        raise InputError(unknown("kind", kind, KINDS))
    wanted: dict[str, set[str]] = {}
    for name, value in where.items() if isinstance(where, Mapping) else where:
        attribute = attribute_named(name)
        if spelling(value) not in catalogue.domains[attribute]:
            raise InputError(unknown(f"{attribute} value", value, catalogue.domains[attribute]))
        wanted.setdefault(attribute, set()).add(spelling(value))
    return [
        entry_of(plugin)
        for plugin in sorted(catalogue.registry.plugins.values(), key=_listing_order)
        if plugin.kind in kinds
        and all(plugin.attributes.get(name) in values for name, values in wanted.items())
    ]


def show_algorithm(name: str, *, db: str | None = None, plugins: Sequence[StrPath] = ()) -> Profile:
    """The profile of the plugin, of any kind, with that name or code."""
    plugin = open_catalogue(db, plugins).registry.find(name, Plugin)
    guarantee = getattr(plugin, "guarantee", None)
    return Profile(
        **vars(entry_of(plugin)),
        version=plugin.version,
        features=tuple(f.value for f in Feature if f in getattr(plugin, "features", ())),
        guarantee=guarantee.statement if guarantee else None,
        options=tuple(map(_option_profile, plugin.options)),
    )


def diff_algorithms(
    first: str, second: str, *, db: str | None = None, plugins: Sequence[StrPath] = ()
) -> Difference:
    """Where two plugins differ, in their attributes and in the features that they honour."""
    a, b = (show_algorithm(name, db=db, plugins=plugins) for name in (first, second))
    pairs = {name: (a.attributes.get(name), b.attributes.get(name)) for name in ATTRIBUTES}
    return Difference(
        names=(a.name, b.name),
        differences={name: (x, y) for name, (x, y) in pairs.items() if x != y},
        shared={name: x for name, (x, y) in pairs.items() if x and x == y},
        features=(
            tuple(feature for feature in a.features if feature not in b.features),
            tuple(feature for feature in b.features if feature not in a.features),
        ),
    )


def algorithm_tree(*, db: str | None = None, plugins: Sequence[StrPath] = ()) -> Taxonomy:
    """The COBWEB tree of the algorithms, and the principal component ranking of the attributes."""
    from teamform.taxonomy.cobweb import partition_utility
    from teamform.taxonomy.principal_components import rank_attributes

    catalogue = open_catalogue(db, plugins)
    domains = {name: catalogue.domains[name] for name in ALGORITHM_ATTRIBUTES}
    rows = [algorithm.attributes for algorithm in catalogue.algorithms]
    return Taxonomy(
        catalogue.tree, partition_utility(catalogue.selector.tree), rank_attributes(domains, rows)
    )


def list_plugins(*, db: str | None = None, plugins: Sequence[StrPath] = ()) -> list[Source]:
    """Each entry point and file, with the plugins that it brought and what went wrong."""
    return list(open_catalogue(db, plugins).registry.sources)


def _listing_order(plugin: Plugin) -> tuple[object, ...]:
    code = plugin.code or ""
    return KINDS.index(plugin.kind), not code, len(code), code, plugin.name  # A2 before A10.


def _option_profile(option: Option) -> OptionProfile:
    fields: dict[str, Any] = {**vars(option), "type": option.type.__name__}
    return OptionProfile(**fields)
