"""The stored catalogue, which follows the installed plugins as they come and go."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from teamform.store.database import Database
from teamform.store.tables import plugin_attributes, plugins


@dataclass(frozen=True)
class Entry:
    """What the catalogue says of one plugin."""

    name: str
    code: str | None
    kind: str
    reference: str
    summary: str
    attributes: dict[str, str]


def read_entries(database: Database) -> dict[str, Entry]:
    """The catalogue's entries by name."""
    attributes: dict[str, dict[str, str]] = defaultdict(dict)
    with database.read() as connection:
        for plugin, attribute, value in connection.execute(plugin_attributes.select()):
            attributes[plugin][attribute] = value
        rows = connection.execute(plugins.select()).mappings()
        return {row["name"]: Entry(**row, attributes=attributes[row["name"]]) for row in rows}


def sync_entries(database: Database, installed: Iterable[Entry]) -> None:
    """Make the catalogue hold exactly these entries. Nothing is written if it already does."""
    entries = {entry.name: entry for entry in installed}
    if read_entries(database) == entries:
        return
    rows = [{c.name: getattr(entry, c.name) for c in plugins.c} for entry in entries.values()]
    values = [
        {"plugin": entry.name, "attribute": attribute, "value": value}
        for entry in entries.values()
        for attribute, value in entry.attributes.items()
    ]
    with database.write() as connection:
        connection.execute(plugin_attributes.delete())
        connection.execute(plugins.delete())
        for table, content in ((plugins, rows), (plugin_attributes, values)):
            if content:
                connection.execute(table.insert(), content)
