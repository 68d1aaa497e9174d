"""A new plugin and a conformance run, for the terminal."""

from shlex import quote

from rich.console import Group, RenderableType
from rich.text import Text

from teamform.core.wording import counted
from teamform.reports.terminal import printable, table
from teamform.workflows.plugins import Conformance, NewPlugin

_STYLES = {"ok": "green", "failed": "bold red", "timeout": "bold red", "skipped": "dim"}


def render_new_plugin(plugin: NewPlugin) -> RenderableType:
    lines = [
        *(f"Wrote {path}" for path in plugin.files),
        "",
        f"Test it:     teamform plugins test {plugin.name} --plugin {quote(str(plugin.module))}",
        f"Install it:  pip install -e {quote(str(plugin.directory.resolve()))}",
    ]
    return Text(printable("\n".join(lines)))


def render_conformance(result: Conformance) -> RenderableType:
    rows = table("Check", "Result", "Fault")
    rows.columns[0].no_wrap = True
    for entry in result.checks:
        status = Text(entry.status, _STYLES[entry.status])
        rows.add_row(entry.check, status, printable(entry.reason or ""))
    failed = sum(entry.status in ("failed", "timeout") for entry in result.checks)
    verdict = f"fails {failed} of" if failed else "passes all"
    return Group(
        rows, "", Text(f"{result.plugin} {verdict} {counted(len(result.checks), 'check')}.", "bold")
    )
