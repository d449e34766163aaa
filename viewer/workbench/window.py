"""The workbench's window, which passes cases and studies between its pages."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QMainWindow, QMessageBox, QTabWidget, QWidget

from meshing.distances import to_nearest_point
from planner.study import Study
from planner.study_case import Inspection
from viewer.widgets.controls import say
from viewer.widgets.layouts import button, column, row, shares
from viewer.widgets.progress import StatusBar
from viewer.widgets.style import label
from viewer.widgets.worker import Worker
from viewer.workbench.case_page import CasePage
from viewer.workbench.compare_page import ComparePage
from viewer.workbench.run_page import RunPage
from viewer.workbench.study_page import StudyPage

if TYPE_CHECKING:
    from planner.outcome import Outcome


class Workbench(QMainWindow):
    """Closing it frees its 3D views for good; make a new one to open it again."""

    model_chosen = Signal(object)
    """With the ``Path`` of a model that should make the predictions from now on."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("breastplan workbench")
        self.study_page, self.case_page = StudyPage(), CasePage()
        self.compare_page, self.run_page = ComparePage(), RunPage()
        pages = {
            "Study": self.study_page,
            "Case": self.case_page,
            "Compare": self.compare_page,
            "Run": self.run_page,
        }
        self._case_number: int | None = None
        self._workers = [page.worker for page in pages.values()]
        self._cases, self._loader = Worker(self), Worker(self)
        self._cases.failed.connect(self.complain)
        self._workers.insert(0, self._cases)

        self.tabs, self.failure, self.status = QTabWidget(), label(role="warning"), StatusBar(self._cancel)
        for name, page in pages.items():
            self.tabs.addTab(page, name)
            page.said.connect(self._say)
            page.failed.connect(self.complain)
        for page in (self.study_page, self.case_page):
            self.tabs.setTabEnabled(self.tabs.indexOf(page), False)
        self.tabs.setCurrentWidget(self.run_page)
        opener = button("Open a study…", self._ask_for_study, "segment")
        opener.setShortcut(QKeySequence.StandardKey.Open)
        corner, centre = QWidget(), QWidget()
        corner.setLayout(row(opener))
        corner.setContentsMargins(0, 2, 10, 2)
        self.tabs.setCornerWidget(corner)
        centre.setLayout(shares(column(self.tabs, self.failure), 1))
        self.setCentralWidget(centre)

        self.setStatusBar(self.status)
        self.status.progress.watch(*self._workers)
        for worker in self._workers:
            worker.busy_changed.connect(self._forget_failure)
        self.failure.hide()

        self.study_page.case_chosen.connect(lambda number: self._open_case(number, self.study_page.model.key))
        self.case_page.stepped.connect(self._step)
        self.run_page.study_changed.connect(self.open_study)
        self.run_page.model_chosen.connect(self._choose_model)
        self.resize(1366, 740)

    @property
    def busy(self) -> bool:
        return self.status.busy

    def inspect(self, outcome: "Outcome") -> None:
        """Show a planned case, after running the simulator if it has not run."""
        self._cases.submit(partial(Inspection.of_outcome, outcome), self._show_case)

    def open_study(self, folder: Path | str) -> None:
        self.study_page.worker.submit(lambda _: Study.open(folder), self._show_study)

    def open_compare(self) -> None:
        self.tabs.setCurrentWidget(self.compare_page)

    def closeEvent(self, event: QCloseEvent) -> None:
        question = "A run is under way. Stop it and close the workbench?"
        if self.run_page.worker.busy and (
            QMessageBox.question(self, "Workbench", question) != QMessageBox.StandardButton.Yes
        ):
            event.ignore()
            return
        self.hide()
        self._cancel()
        for worker in (self._cases, self._loader, self.study_page.worker, self.case_page.worker):
            worker.close()
        # A forest or a large file cannot be left midway, and the other windows should not wait for it.
        for worker in (self.run_page.worker, self.compare_page.worker):
            worker.setParent(QApplication.instance())
        for page in (self.case_page, self.compare_page):
            page.views.shut_down()

    def _ask_for_study(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "A cohort's folder"):
            self.open_study(folder)

    def _show_study(self, study: Study) -> None:
        if self._case_number is not None:  # It belongs to the study that is being replaced.
            self._cases.cancel()
            self._case_number = None
            self.tabs.setTabEnabled(self.tabs.indexOf(self.case_page), False)
        self.study_page.show_study(study)
        self.run_page.folder.line.setText(str(study.cohort.folder))
        self._turn_to(self.study_page)
        # Compiled code loads on first use, which would otherwise hold up the window at the first case.
        self._loader.submit(lambda _: to_nearest_point(np.eye(3), np.eye(3)), lambda _: None)

    def _open_case(self, number: int, model: str | None = None) -> None:
        if study := self.study_page.study:
            self._case_number = number
            self.study_page.cases.select(number)
            show = partial(self._show_case, model=model, number=number)
            self._cases.submit(lambda _: Inspection.of_study(study, number), show)

    def _show_case(self, case: Inspection, model: str | None = None, number: int | None = None) -> None:
        self._case_number = number
        self.case_page.show_case(
            case, model if number is not None else next(iter(case.answers)), number is not None
        )
        self._turn_to(self.case_page)

    def _step(self, step: int) -> None:
        """Through the study's list as it is sorted and filtered."""
        if order := self.study_page.cases.order:
            here = order.index(self._case_number) if self._case_number in order else -step
            self._open_case(order[(here + step) % len(order)])

    def _turn_to(self, page: QWidget) -> None:
        self.tabs.setTabEnabled(self.tabs.indexOf(page), True)
        self.tabs.setCurrentWidget(page)

    def _choose_model(self, path: Path) -> None:
        self.model_chosen.emit(path)
        self._say(f"{path.name} is now the active model.")

    def _say(self, words: str) -> None:
        self.failure.hide()
        self.status.tell(words)

    def complain(self, words: str) -> None:
        say(self.failure, words)

    def _forget_failure(self, is_starting: bool) -> None:
        if is_starting:
            self.failure.hide()

    def _cancel(self) -> None:
        for worker in self._workers:
            worker.cancel()
        self._say("Cancelled.")
