"""The manual's page on the algorithms, made from the catalogue."""

from collections.abc import Iterable, Iterator, Sequence

from teamform.reports.catalogue import describe_default, describe_range
from teamform.workflows.selection.algorithms import Profile, list_algorithms, show_algorithm

INTRODUCTION = """\
# The algorithms

<!-- Made from the catalogue by `make docs`. -->

`teamform recommend MISSION` picks among these for you ([how](selection.md)), and
`teamform compare MISSION` runs them all. To pick one yourself, find your mission's kind in the
first table, and pass the name to `teamform evaluate MISSION --algorithm NAME`.

The dispatcher runs an untimed algorithm on a timed mission, and restates services as resources,
or resources as services, where that is exact. So most algorithms can run more than they honour.

Each is written after its source, without the full paper; its module's docstring states the
departures. Most attribute values are model-labelled ([which](paper.md#the-attributes)).
"""

COLUMNS = {
    "Model": "capability_model",
    "Structure": "structure",
    "Allocation": "allocation",
    "Technique": "technique",
    "Implementation": "implementation",
    "Communication": "communication",
    "Overlap": "overlap",
    "Preemption": "preemption",
}


def algorithm_page() -> str:
    profiles = [show_algorithm(entry.name) for entry in list_algorithms(kind="algorithm")]
    rows = (
        (p.code or "", f"[{p.name}](#{p.name})", *map(p.attributes.__getitem__, COLUMNS.values()))
        for p in profiles
    )
    sections = (block for profile in profiles for block in _section(profile))
    return (
        "\n\n".join([INTRODUCTION.strip(), _table(["Code", "Name", *COLUMNS], rows), *sections])
        + "\n"
    )


def _section(profile: Profile) -> Iterator[str]:
    yield f"## {profile.name}"
    yield profile.summary
    facts = {
        "Source": profile.reference,
        "Honours": ", ".join(profile.features),
        "Guarantee": profile.guarantee,
    }
    yield "\n".join(f"- **{heading}:** {fact}" for heading, fact in facts.items() if fact)
    if profile.options:
        rows = (
            (f"`{option.name}`", describe_range(option), describe_default(option), option.help)
            for option in profile.options
        )
        yield _table(["Option", "Takes", "Default", "Meaning"], rows)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (headings, ["---"] * len(headings), *rows)
    cells = ([cell.replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
