"""The catalogue: the loaded plugins, their database, and what is compiled from them to choose."""

import json
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from os import fspath
from typing import TYPE_CHECKING, Any

import platformdirs

from teamform.core.contract import Algorithm, Plugin, TeamSizeMethod
from teamform.core.loader import Registry, load_plugins
from teamform.errors import TeamformError
from teamform.files import StrPath, read_bytes, write_atomically
from teamform.store import documents, tables
from teamform.store.catalogue import Entry, sync_entries
from teamform.store.database import Database, open_database
from teamform.taxonomy.attributes import ALGORITHM_ATTRIBUTES, TEAM_SIZE_ATTRIBUTES, Domains, widen
from teamform.taxonomy.diagrams import ALGORITHM_DIAGRAM, TEAM_SIZE_DIAGRAM, Diagram

if TYPE_CHECKING:
    from teamform.taxonomy.cobweb import Concept
    from teamform.taxonomy.measured import Predictor
    from teamform.taxonomy.selector import Selector

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cluster:
    """A node of the COBWEB tree."""

    members: tuple[str, ...]
    shared: dict[str, str]  # What its members agree on, and those of its parent do not.
    children: tuple["Cluster", ...]


class Catalogue:
    """Get one from `open_catalogue`. What only ranking needs is imported and made on first use."""

    def __init__(self, registry: Registry, database: Database) -> None:
        self.registry = registry
        self.database = database
        self.algorithms = registry.of_kind(Algorithm)
        self.methods = registry.of_kind(TeamSizeMethod)

    @cached_property
    def domains(self) -> Domains:
        """Every attribute's values, with those that plugins bring."""
        return {
            **widen(ALGORITHM_ATTRIBUTES, (plugin.attributes for plugin in self.algorithms)),
            **widen(TEAM_SIZE_ATTRIBUTES, (plugin.attributes for plugin in self.methods)),
        }

    @cached_property
    def selector(self) -> "Selector":
        return self._compile(ALGORITHM_DIAGRAM, self.algorithms, Algorithm.kind)

    @cached_property
    def method_selector(self) -> "Selector":
        return self._compile(TEAM_SIZE_DIAGRAM, self.methods, TeamSizeMethod.kind)

    @cached_property
    def tree(self) -> Cluster:
        def describe(concept: "Concept") -> Cluster:
            members = self.selector.members(concept)
            children = sorted(map(describe, concept.children), key=lambda c: -len(c.members))
            return Cluster(tuple(members), self.selector.marks(concept), tuple(children))

        return describe(self.selector.tree)

    @cached_property
    def predictor(self) -> "Predictor":
        from teamform.taxonomy.measured import Predictor, shipped_measurements

        learned = documents.get_all(self.database, tables.measurements)
        versions = {algorithm.name: algorithm.version for algorithm in self.algorithms}
        return Predictor(versions, shipped_measurements(), learned)

    def _compile(self, diagram: Diagram, plugins: Sequence[Plugin], kind: str) -> "Selector":
        from teamform.taxonomy.selector import Selector

        if not plugins:
            raise TeamformError(f"no {kind} plugin is loaded; see `teamform plugins list`")
        return Selector(
            diagram,
            {plugin.name: plugin.attributes for plugin in plugins},
            remember_joints=lambda key, make: self._stored(key, lambda: _cached(key, make)),
            remember_tree=self._stored,
        )

    def _stored(self, key: object, make: Callable[[], Any]) -> Any:
        if (value := documents.get(self.database, tables.compiled, key)) is None:
            documents.put(self.database, tables.compiled, key, value := make())
        return value


def open_catalogue(db: str | None = None, plugins: Sequence[StrPath] = ()) -> Catalogue:
    """The installed plugins, synced into the database, and those in the files `plugins`.

    A process opens each catalogue once, and again if one of the files or the measurements change.
    """
    return _open(open_database(db), tuple((fspath(path), read_bytes(path)) for path in plugins))


def close_catalogues() -> None:
    """Make `open_catalogue` look at the installed plugins and the database again."""
    _open.cache_clear()


def entry_of(plugin: Plugin) -> Entry:
    attributes = dict(plugin.attributes)
    return Entry(
        plugin.name, plugin.code, plugin.kind, plugin.reference, plugin.summary, attributes
    )


@lru_cache(maxsize=16)
def _open(database: Database, files: tuple[tuple[str, bytes], ...]) -> Catalogue:
    registry = load_plugins(path for path, _ in files)
    for source in registry.sources:
        for error in source.errors:
            logger.warning("plugin %s (%s) did not load: %s", source.name, source.origin, error)
    installed = [name for source in registry.sources if source.installed for name in source.plugins]
    sync_entries(database, (entry_of(registry.plugins[name]) for name in installed))
    return Catalogue(registry, database)


def _cached(key: object, make: Callable[[], Any]) -> Any:
    """Keep a value in the user's cache folder, so that a new database need not import pgmpy."""
    path = platformdirs.user_cache_path("teamform", False) / f"{documents.digest(key)}.json"
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    value = make()
    with suppress(OSError, TeamformError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps(value))
    return value
