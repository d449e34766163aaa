"""One open case in the window: its session, its two pages, and the commands that act on it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget

from viewer.model.session import Opened, Session
from viewer.widgets.worker import Worker
from viewer.window.case_files import CaseFiles
from viewer.window.menus import FOR_PATIENT, PANELS, Actions
from viewer.window.patient_page import PatientPage
from viewer.window.plan_page import PlanPage
from viewer.window.result_tabs import TABS

_NEED_A_RESULT = ("follow_up", "patient_pdf", "record_pdf", "picture", "surfaces", "patient", "inspect")
_PAINT_S = 0.03


class CaseView(QStackedWidget):
    changed = Signal()

    def __init__(
        self, opened: Opened, actions: Actions, model: str | Path, path: Path | None, lesion: int | None
    ) -> None:
        super().__init__()
        self._actions = actions
        self.quick, self.slow, self.writer = Worker(self), Worker(self, _PAINT_S), Worker(self)
        self.session = session = Session(opened, self.quick, self.slow, model)
        self.files = CaseFiles(session, self.writer, self, path)
        self.plan_page = PlanPage(session, actions, lesion)
        self.patient_page: PatientPage | None = None
        self.addWidget(self.plan_page)
        self.setFocusProxy(self.plan_page)
        results = self.plan_page.results
        self.commands: dict[str, Callable[[], object]] = {
            "save": self.files.save,
            "save_as": partial(self.files.save, ask=True),
            "follow_up": self.files.load_follow_up,
            "patient_pdf": partial(self.files.export_pdf, for_patient=True),
            "record_pdf": partial(self.files.export_pdf, for_patient=False),
            "picture": lambda: self.files.export_picture(results.view_set, results.views.camera),
            "surfaces": self.files.export_surfaces,
            "undo": session.undo,
            "redo": session.redo,
            "report": self.plan_page.form.report_button.click,
            "keep": session.keep,
            "patient": self._toggle_patient,
            **{name: partial(self.plan_page.panels.toggle, name) for name in PANELS},
        }
        for number in range(len(TABS)):
            QShortcut(
                QKeySequence(f"Ctrl+{number + 1}"),
                self.plan_page,
                partial(results.tabs.setCurrentIndex, number),
            )
        for worker in (self.quick, self.slow):
            worker.failed.connect(session.halt)
        self.writer.busy_changed.connect(self.changed)
        if path is None and model != "default":
            session.use_model(model)
        session.subscribe(self.changed.emit)
        # What opens with a plan, the example or a command line, can be had again. An import cannot.
        if path is None and opened.current is None:
            session.mark_unsaved()

    @property
    def with_patient(self) -> bool:
        return self.currentWidget() is self.patient_page

    def allows(self, command: str) -> bool:
        session = self.session
        if self.with_patient and command != "patient_pdf":
            return command in FOR_PATIENT
        if command in _NEED_A_RESULT:
            # A second file would call off the first, which is still being written.
            return session.fresh is not None and not self.writer.busy
        return {
            "undo": bool(session.history.past),
            "redo": bool(session.history.future),
            "keep": session.can_keep,
        }.get(command, True)

    def refresh(self) -> None:
        (self.patient_page if self.with_patient and self.patient_page else self.plan_page).refresh()

    def shut_down(self) -> None:
        for worker in (self.quick, self.slow, self.writer):
            worker.close()
        self.plan_page.panels.shut_down()
        self.plan_page.results.views.shut_down()
        if self.patient_page:
            self.patient_page.views.shut_down()

    def _toggle_patient(self) -> None:
        if self.patient_page is None:
            self.patient_page = PatientPage(self.session, self._actions)
            self.patient_page.aim()
            self.addWidget(self.patient_page)
            QShortcut(QKeySequence("Esc"), self.patient_page, self._toggle_patient)
        page = self.plan_page if self.with_patient else self.patient_page
        self.setCurrentWidget(page)
        self.setFocusProxy(page)
        self.changed.emit()
        page.setFocus()
