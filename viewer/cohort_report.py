"""What the treatment, recurrence and microwave reports share."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clinical.sections import Section
from viewer.html import Page

BLUE, ORANGE, GREY = "#2563a8", "#d9730d", "#8a94a0"


def page_of(title: str, sections: Sequence[Section], opening: str = "") -> Page:
    page = Page(title)
    if opening:
        page.text(opening)
    for section in sections:
        page.heading(section.title)
        if section.rows:
            page.table(section.header, section.rows)
        for note in section.notes:
            page.text(note)
    page.heading("Plots")
    return page


def grid_of(count: int, across: int, height_in: float = 2.7) -> tuple[Figure, list[Axes]]:
    """A page-wide figure with ``count`` plots, ``across`` to a row."""
    down = -(-count // across)
    figure = Figure(figsize=(9.5, height_in * down), layout="constrained")
    plots = [figure.add_subplot(down, across, index + 1) for index in range(count)]
    for axes in plots:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8)
    return figure, plots


def diagonal(axes: Axes, end: float = 1) -> None:
    axes.plot([0, end], [0, end], color=GREY, linewidth=0.8, linestyle="--")
