"""The study's tables, for the terminal and as Markdown, and its figure."""

from io import BytesIO
from pathlib import Path

from rich.console import Group, RenderableType

from teamform.files import StrPath, write_atomically
from teamform.reports.terminal import table
from teamform.workflows.teams.study import ALPHA, METHODS, Study

TABLES, FIGURE = "study.md", "study.png"
_LABELS = {"cone2": "CONE-2", "neat": "NEAT"}
_COLOURS = {"cone2": "#0072b2", "neat": "#e69f00"}


def render_study(study: Study) -> RenderableType:
    parts: list[RenderableType] = [_method(study)]
    for title, (headings, *rows) in _tables(study).items():
        grid = table(headings[0], *(f">{heading}" for heading in headings[1:]), title=title)
        for row in rows:
            grid.add_row(*row)
        parts += ["", grid]
    return Group(*parts)


def write_study(study: Study, folder: StrPath) -> None:
    """Write the tables and the figure into a folder that exists."""
    lines = [_method(study), "", f"![Blocks joined and team size, by schema]({FIGURE})"]
    for title, (headings, *rows) in _tables(study).items():
        lines += ["", f"{title}:", ""]
        lines += [f"| {' | '.join(row)} |" for row in (headings, ["---:"] * len(headings), *rows)]
    write_atomically(Path(folder, TABLES), "\n".join(lines) + "\n")
    write_atomically(Path(folder, FIGURE), _figure(study))


def _method(study: Study) -> str:
    return (
        f"Mean ± standard deviation of {study.runs} runs of {study.generations} generations, "
        f"from seed {study.seed}. Each team played {study.episodes} unseen episodes."
    )


def _tables(study: Study) -> dict[str, list[list[str]]]:
    labels = [_LABELS[method] for method in METHODS]
    sizes = [f"{label} size" for label in labels]
    results = [["Schema", *(f"{label} blocks" for label in labels), "t", "p", "Ahead", *sizes]]
    correlations = [["Schema", *labels]]
    for row in study.schemas:
        results.append(
            [
                row.name,
                *(f"{m.blocks_mean:.2f} ± {m.blocks_deviation:.2f}" for m in row.methods),
                _cell(row.t, ".2f"),
                _cell(row.p, ".2g"),
                _LABELS[row.ahead] if row.ahead else "neither",
                *(f"{m.size_mean:.1f} ± {m.size_deviation:.1f}" for m in row.methods),
            ]
        )
        correlations.append([row.name, *(_cell(m.pearson, ".2f") for m in row.methods)])
    return {
        f"Blocks joined (unpaired t-test at {ALPHA}) and team size": results,
        "Pearson correlation": correlations,
    }


def _cell(value: float | None, form: str) -> str:
    return "n/a" if value is None else format(value, form)


def _figure(study: Study) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.8), layout="constrained")
    panels = {"blocks": "Blocks joined", "size": "Team size"}
    for axes, (measure, label) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for side, method in enumerate(METHODS):
            results = [row.methods[side] for row in study.schemas]
            axes.bar(
                [place + 0.4 * side - 0.2 for place in range(len(results))],
                [getattr(result, f"{measure}_mean") for result in results],
                yerr=[getattr(result, f"{measure}_deviation") for result in results],
                width=0.4,
                capsize=2,
                color=_COLOURS[method],
                label=_LABELS[method],
            )
        axes.set_xticks(range(len(study.schemas)), [row.name for row in study.schemas])
        axes.set(xlabel="Construction schema", ylabel=label, ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
    handles, names = axes.get_legend_handles_labels()
    figure.legend(handles, names, loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(image := BytesIO(), format="png", dpi=120)
    return image.getvalue()
