"""Every case of a study with its held-out errors, and the study's plots and tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from formats.result_table import ResultTable
from planner.study import AGAINST, GROUPS, Study
from planner.study_tables import cases_table, tables
from viewer.study import plots
from viewer.study.report import overall_plots
from viewer.widgets.choice import Choice
from viewer.widgets.controls import say
from viewer.widgets.layouts import button, column, row, shares
from viewer.widgets.style import label
from viewer.widgets.table import TableView
from viewer.workbench.parts import CSV, PLOT, WorkbenchPage, canvas, card

_MEASURES = {
    "p2p_mean_mm": "Mean error",
    "p2p_p95_mm": "95th percentile",
    "p2p_max_mm": "Worst point",
    "global_predicted_to_simulated_mean_mm": "Global, to simulated",
    "global_simulated_to_predicted_mean_mm": "Global, to predicted",
}
_ALL = {
    "patient": "All patients",
    "density": "All densities",
    "quadrant": "All quadrants",
    "size": "All sizes",
}


class StudyPage(WorkbenchPage):
    case_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.study: Study | None = None
        self._exhibits: dict[str, tuple[str, ResultTable | Callable[[Figure], object]]] = {}
        self.title, self.note = label(role="heading"), label(role="warning")
        self.filters = {group: Choice(group.capitalize(), (), self._show_cases) for group in GROUPS}
        self.model = Choice("Model", (), self._show_cases)
        self.measure = Choice("Measure", _MEASURES, self._show_cases)
        self.cases, self.count = TableView("Cases"), label(role="quiet", wrap=False)
        self.worst = button("Open the worst case", self._open_worst, "primary")
        self.export_cases = button(
            "Cases as CSV…", lambda: self.save("cases.csv", CSV, self.cases.shown().write)
        )
        self.exhibit = Choice("Plot or table", (), self._show_exhibit)
        self.exhibit.setMinimumWidth(200)
        self.plot, self.table, self._stack = canvas("Plot"), TableView("Table"), QStackedWidget()
        self.export_exhibit = button("Save…", self._export_exhibit)
        for widget in (self.plot, self.table):
            self._stack.addWidget(widget)

        listing = card(
            row(*self.filters.values(), None, self.measure),
            self.cases,
            row(self.count, None, self.export_cases, self.worst),
        )
        exhibits = card(shares(row(self.exhibit, self.export_exhibit), 1), self._stack)
        top = shares(row(self.title, "Model", self.model), 1)
        self.setLayout(
            shares(column(top, self.note, shares(row(listing, exhibits), 8, 5), margin=10), 0, 0, 1)
        )
        self.cases.chosen.connect(self.case_chosen)
        self.plot.mpl_connect("pick_event", self._dot_picked)

    def show_study(self, study: Study) -> None:
        self.study, cohort = study, study.cohort
        self.title.setText(
            f"{cohort.folder.resolve().name}: {len(cohort.records)} simulated cases of "
            f"{len(cohort.patients)} patients. Errors are in mm on visible skin, against {AGAINST}."
        )
        notes = [
            f"{model}: {note}" for model in study.models for note in study.results[model].details["notes"]
        ]
        notes += [f"{len(cohort.failures)} cases could not be simulated."] * bool(cohort.failures)
        notes += ["No model has been scored on this cohort yet. Do that under Run."] * (not study.results)
        say(self.note, " ".join(notes))
        for group, choice in self.filters.items():
            choice.offer({"": _ALL[group]} | {level: level for level in study.levels(group)}, "")
        self.model.offer(study.models, study.main_model or "")
        self._exhibits = {}
        if study.results:
            self._exhibits["wound"] = "Error by distance from the wound", self._draw_by_wound
            for group in GROUPS:
                self._exhibits[group] = f"Error by {group}", partial(self._draw_by_group, group=group)
            self._exhibits |= {f"plot {number}": plot for number, plot in enumerate(overall_plots(study))}
        self._exhibits |= {f"table {table.name}": (table.title, table) for table in tables(study)}
        self.exhibit.offer({key: title for key, (title, _) in self._exhibits.items()})
        for part in (self.model, self.measure, self.exhibit, self.export_exhibit):
            part.setEnabled(bool(study.results))
        self._show_cases()

    def _kept(self) -> np.ndarray:
        assert self.study
        tests = [(self.study.groups[group] == c.key) | (not c.key) for group, c in self.filters.items()]
        return np.flatnonzero(np.all(tests, axis=0))

    def _show_cases(self) -> None:
        assert self.study
        table, kept, models = cases_table(self.study, self.measure.key), self._kept(), self.study.models
        # The chosen model first, and all errors before the details, so that they show without scrolling.
        scored = {f"{model} {self.measure.key}": model for model in sorted(models, key=self.model.key.__ne__)}
        names = list(dict.fromkeys(["case", *GROUPS[1:], *scored, *table.header]))
        rows = list(zip(*map(table.column, names), strict=True))
        self.cases.show_table(
            replace(table, header=names, rows=rows), kept.tolist(), [scored.get(n, n) for n in names]
        )
        self.count.setText(f"{len(kept)} of {len(rows)} cases. Click one to see it in 3D.")
        self.worst.setEnabled(bool(models and len(kept)))
        self._show_exhibit()

    def _show_exhibit(self) -> None:
        _, exhibit = self._exhibits.get(self.exhibit.key, ("", None))
        self._stack.setCurrentWidget(self.table if isinstance(exhibit, ResultTable) else self.plot)
        if isinstance(exhibit, ResultTable):
            self.table.show_table(exhibit)
            return
        self.plot.figure.clear()
        if exhibit and len(self._kept()):
            exhibit(self.plot.figure)
        self.plot.draw_idle()

    def _draw_by_wound(self, figure: Figure) -> None:
        assert self.study
        plots.draw_by_wound(figure, self.study, self.study.models, self._kept())

    def _draw_by_group(self, figure: Figure, group: str) -> None:
        assert self.study
        plots.draw_by_group(figure, self.study, self.model.key, group, self._kept())

    def _dot_picked(self, event: Any) -> None:
        if event.mouseevent.name != "button_press_event":  # matplotlib also picks on a turn of the wheel.
            return
        dots = event.artist.axes.transData.transform(event.artist.get_offsets()[event.ind])
        nearest = np.linalg.norm(dots - [event.mouseevent.x, event.mouseevent.y], axis=1).argmin()
        self.case_chosen.emit(int(self._kept()[event.ind[nearest]]))

    def _open_worst(self) -> None:
        assert self.study
        kept = self._kept()
        self.case_chosen.emit(
            int(kept[self.study.errors_mm(self.model.key, self.measure.key)[kept].argmax()])
        )

    def _export_exhibit(self) -> None:
        if self._stack.currentWidget() is self.table:
            self.save(f"{self.table.shown().name}.csv", CSV, self.table.shown().write)
        else:
            self.save("plot.svg", PLOT, partial(plots.save_plot, self.plot.figure))
