"""Finding the installed plugins, and those in files, so that a broken one disables nothing else."""

import hashlib
import importlib.machinery
import importlib.util
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import TypeVar

import pluggy

from teamform.core import contract
from teamform.core.contract import Algorithm, Optimizer, Plugin, TeamSizeMethod
from teamform.core.model.features import Feature
from teamform.errors import InputError, fold, unknown
from teamform.files import StrPath, read_bytes
from teamform.taxonomy.attributes import ALGORITHM_ATTRIBUTES, TEAM_SIZE_ATTRIBUTES, row_fault

Kind = TypeVar("Kind", bound=Plugin)
_DOMAINS = {
    Algorithm.kind: ALGORITHM_ATTRIBUTES,
    TeamSizeMethod.kind: TEAM_SIZE_ATTRIBUTES,
    Optimizer.kind: {},
}


@dataclass(frozen=True)
class Source:
    """An entry point or a file: the plugins that it brought, and what went wrong."""

    name: str
    origin: str  # The package and its version, or the file.
    installed: bool
    plugins: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()


@dataclass
class Registry:
    plugins: dict[str, Plugin] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)

    def of_kind(self, kind: type[Kind]) -> list[Kind]:
        return [plugin for plugin in self.plugins.values() if isinstance(plugin, kind)]

    def find(self, name: str, kind: type[Kind]) -> Kind:
        """The plugin with that name or code, in any case."""
        plugins = self.of_kind(kind)
        for plugin in plugins:
            if fold(name) in (plugin.name, fold(plugin.code or plugin.name)):
                return plugin
        label = getattr(kind, "kind", "plugin")
        raise InputError(unknown(label, name, (plugin.name for plugin in plugins)))

    def add(self, name: str, origin: str, load: Callable[[], object], *, installed: bool) -> Source:
        """Register what one module brings, keeping its faults as the source's errors."""
        names, errors = [], []
        try:
            for plugin in _descriptors(load()):
                if fault := self._fault(plugin):
                    errors.append(fault)
                else:
                    self.plugins[plugin.name] = plugin
                    names.append(plugin.name)
        except (Exception, SystemExit) as error:
            errors.append(f"{type(error).__name__}: {error}")
        self.sources.append(Source(name, origin, installed, tuple(names), tuple(errors)))
        return self.sources[-1]

    def _fault(self, plugin: object) -> str | None:
        if not isinstance(plugin, Algorithm | Optimizer | TeamSizeMethod):
            return f"{plugin!r} is not an Algorithm, an Optimizer or a TeamSizeMethod"
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", plugin.name):
            return f"the name {plugin.name!r} must be lower-case letters, digits and hyphens"
        if plugin.name in self.plugins:
            return f"the name {plugin.name!r} is already taken"
        if not all(
            isinstance(t, str) for t in (plugin.summary, plugin.reference, plugin.code or "")
        ):
            return f"{plugin.name}: its summary, reference and code must be text"
        for feature in getattr(plugin, "features", ()):
            if feature not in list(Feature):
                return f"{plugin.name}: {unknown('feature', feature, Feature)}"
        if fault := row_fault(plugin.attributes, _DOMAINS[plugin.kind]):
            return f"{plugin.name}: {fault}"
        return None


def load_plugins(files: Iterable[StrPath] = ()) -> Registry:
    """Load every entry point of the `teamform` group, the bundled ones first, and then `files`.

    A fault in an installed plugin is recorded. One in a file that the user named is an error.
    """
    registry = Registry()
    points = entry_points(group="teamform")
    for point in sorted(points, key=lambda p: (not p.module.startswith("teamform."), p.name)):
        origin = f"{point.dist.name} {point.dist.version}" if point.dist else point.value
        registry.add(point.name, origin, point.load, installed=True)
    for path in map(Path, files):
        load = partial(_import_file, path, read_bytes(path))
        if errors := registry.add(path.stem, str(path), load, installed=False).errors:
            raise InputError(f"cannot load the plugin in {path}: {'; '.join(errors)}")
    return registry


def _descriptors(module: object) -> list[Plugin]:
    # A manager of its own for each module, so that one hook's exception cannot end the others.
    manager = pluggy.PluginManager("teamform")
    manager.add_hookspecs(contract)
    manager.register(module)
    manager.check_pending()
    if not (answers := manager.hook.teamform_register()):
        raise LookupError("it has no teamform_register hook that returns its plugins")
    return [plugin for answer in answers for plugin in answer]


def _import_file(path: Path, source: bytes) -> object:
    # Named by its content, so that two files cannot clash and an edit is never served stale.
    name = f"teamform_plugin_{hashlib.sha256(source).hexdigest()[:12]}"
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None))
    module.__file__ = str(path)
    sys.modules[name] = module
    exec(compile(source, path, "exec"), module.__dict__)
    return module
