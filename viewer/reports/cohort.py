"""What the reports on studies and on the clinical models share."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from formats.result_table import ResultTable
from viewer.reports.html import HtmlPage

BLUE, ORANGE, GREY = "#2563a8", "#d9730d", "#8a94a0"


def page_of(title: str, sections: Sequence[ResultTable], opening: str = "") -> HtmlPage:
    page = HtmlPage(title)
    if opening:
        page.text(opening)
    for section in sections:
        add_table(page, section)
    page.heading("Plots")
    return page


def add_table(page: HtmlPage, table: ResultTable) -> None:
    page.heading(table.title)
    if table.rows:
        page.table(table.header, table.texts())
    for note in table.notes:
        page.text(note)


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
