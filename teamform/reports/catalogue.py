"""The answers to catalogue queries, for the terminal."""

from collections.abc import Mapping, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.tree import Tree

from teamform.core.loader import Source
from teamform.reports.terminal import printable, table
from teamform.store.catalogue import Entry
from teamform.taxonomy.attributes import ATTRIBUTES, PROMINENT_ATTRIBUTES
from teamform.workflows.selection.algorithms import Difference, OptionProfile, Profile, Taxonomy
from teamform.workflows.selection.catalogue import Cluster


def describe_values(values: Mapping[str, str]) -> str:
    return ", ".join(f"{attribute}={value}" for attribute, value in values.items())


def render_entries(entries: Sequence[Entry]) -> RenderableType:
    if not entries:
        return "Nothing in the catalogue matches."
    result = table("Code", "Name", "Kind", "Summary")
    for entry in entries:
        result.add_row(
            printable(entry.code or ""), entry.name, entry.kind, printable(entry.summary)
        )
    return result


def render_profile(profile: Profile) -> RenderableType:
    facts = {
        "Name": profile.name,
        "Code": profile.code,
        "Kind": profile.kind,
        "Version": str(profile.version),
        "Summary": profile.summary,
        "Reference": profile.reference,
        "Guarantee": profile.guarantee,
        "Honours": ", ".join(profile.features),
        **{attribute: profile.attributes.get(attribute) for attribute in ATTRIBUTES},
    }
    grid = Table.grid(padding=(0, 2))
    for heading, fact in facts.items():
        if fact:
            grid.add_row(heading, printable(fact))
    options = table("Option", "Takes", "Default", "Meaning")
    for option in profile.options:
        cells = (option.name, describe_range(option), describe_default(option), option.help)
        options.add_row(*map(printable, cells))
    return Group(grid, "", options if profile.options else "It has no options.")


def describe_default(option: OptionProfile) -> str:
    return "fitted" if option.default is None else str(option.default).lower()


def describe_range(option: OptionProfile) -> str:
    limits = (("from", option.minimum), ("up to", option.maximum))
    stated = [f"{word} {limit:g}" for word, limit in limits if limit is not None]
    return ", ".join(option.choices) or " ".join([option.type, *stated])


def render_difference(difference: Difference) -> RenderableType:
    result = table("", *difference.names)
    for attribute, values in difference.differences.items():
        result.add_row(attribute, *(value or "-" for value in values))
    if any(difference.features):
        result.add_row("alone honours", *(", ".join(own) or "-" for own in difference.features))
    shown = result if result.row_count else "They have the same attributes and features."
    return Group(shown, "", f"Both: {describe_values(difference.shared) or 'nothing'}")


def render_taxonomy(taxonomy: Taxonomy) -> RenderableType:
    count = len(taxonomy.tree.members)
    root = Tree(f"{count} algorithms (partition utility {taxonomy.partition_utility:.3f})")
    _add_branches(root, taxonomy.tree)
    ranking = table("Attribute", ">Share", "Used", title="Principal component ranking")
    for attribute, share in taxonomy.principal_components.items():
        ranking.add_row(
            attribute, f"{share:.1%}", "yes" if attribute in PROMINENT_ATTRIBUTES else "no"
        )
    return Group(root, "", ranking)


def _add_branches(branch: Tree, cluster: Cluster) -> None:
    for child in cluster.children:
        if child.children:
            label = f"[{len(child.members)}] {describe_values(child.shared)}"
            _add_branches(branch.add(label), child)
        else:
            branch.add(", ".join(child.members), style="bold")


def render_sources(sources: Sequence[Source]) -> RenderableType:
    result = table("Source", "From", "Plugins", "Faults")
    for source in sources:
        cells = (source.name, source.origin, ", ".join(source.plugins), "\n".join(source.errors))
        result.add_row(*map(printable, cells))
    return result
