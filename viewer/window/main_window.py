"""The window's frame: which page shows, which commands are allowed, and the ways in and out of a case."""

import gc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QStackedWidget, QWidget

from planner.case_name import is_saved_case
from viewer.model import opening
from viewer.widgets.layouts import button, column, framed, row, shares
from viewer.widgets.progress import StatusBar
from viewer.widgets.style import label
from viewer.window.loader import Loader
from viewer.window.menus import WITHOUT_CASE, add_menus
from viewer.window.research import Research
from viewer.window.start_page import StartPage

if TYPE_CHECKING:
    from viewer.window.case_view import CaseView

_COLLECT_AFTER_MS = 50


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.case_view: CaseView | None = None
        self.entry: QWidget | None = None
        """The tape form or the import step, in front of the case until it replaces it."""
        self.model: str | Path = "default"
        self.blanked = False
        self._being_replaced = self._said_to_patient = False
        self.loader, self.research, self.status = Loader(self), Research(self), StatusBar(self._stop)
        self.menu_actions = add_menus(self)
        self._collecting = QTimer(self, singleShot=True, interval=_COLLECT_AFTER_MS)
        self._collecting.timeout.connect(gc.collect)
        self._commands: dict[str, Callable[[], object]] = {
            "tape": self._ask_tape,
            "open": self._ask_file,
            "example": lambda: self.load(opening.example),
            "close": self._close_case,
            "quit": self.close,
            "blank": self._toggle_blank,
            "inspect": self._inspect,
            "study": self.research.choose_study,
            "compare": lambda: self.research.show().open_compare(),
        }
        saved = partial(self._ask_file, "Saved cases (*.breastplan);;All files (*)")
        self.start_page = StartPage(self._commands | {"scan": self._ask_file, "case": saved})
        self.message = label(role="warning")
        self._lay_out()
        for name, action in self.menu_actions.items():
            action.triggered.connect(lambda _=False, name=name: self._run(name))
        self.status.progress.watch(self.loader)
        self.loader.failed.connect(self.complain)
        self.loader.busy_changed.connect(self._release_page)
        self.research.model_chosen.connect(self._use_model)
        self._refresh()

    def open_path(self, path: Path) -> None:
        if path.is_dir():
            self.research.show().open_study(path)
        else:
            self.load(partial(opening.from_file, path), meshes=not is_saved_case(path))

    def load(self, job: opening.Job, meshes: bool = True) -> None:
        """The page that shows is locked meanwhile, or what is meant for the next patient would land on it."""
        self._being_replaced = bool(self.entry or self.case_view)
        self._submit(job, meshes)

    def complain(self, text: str) -> None:
        self.message.setText(text)
        self._said_to_patient = bool(self.case_view and self.case_view.with_patient)
        self._show_notice()

    def closeEvent(self, event: QCloseEvent) -> None:
        if (
            self.case_view and not self.case_view.files.may_discard(bool(self.entry))
        ) or not self.research.close():
            event.ignore()
            return
        self.hide()  # A worker can take a moment to notice that it is cancelled.
        self.loader.close()
        self._set_entry(None)
        self._set_case_view(None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile() and self.menu_actions["open"].isEnabled())

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_path(Path(event.mimeData().urls()[0].toLocalFile()))

    def _lay_out(self) -> None:
        self._blank = label("Press B to show the screen again.")
        self._blank.setObjectName("blank")
        self._blank.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedWidget()
        for page in (self.start_page, self._blank):
            self._pages.addWidget(page)
        notice = row(self.message, button("Dismiss", lambda: self.complain("")), margin=8)
        self._notice = framed(shares(notice, 1), "bar")
        self.setCentralWidget(framed(column(self._notice, self._pages, spacing=0), ""))
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setWindowTitle("breastplan[*]")
        self.setMinimumSize(900, 460)
        self.resize(1366, 768)

    def _run(self, name: str) -> None:
        (self._commands | (self.case_view.commands if self.case_view else {}))[name]()

    def _submit(self, job: opening.Job, meshes: bool = True) -> None:
        self.complain("")
        self._refresh()
        self.loader.open(job, self._arrive, meshes)

    def _release_page(self, busy: bool) -> None:
        if self._being_replaced and not busy:
            self._being_replaced = False
            self._refresh()
            self._focus_page()

    def _refresh(self) -> None:
        case_view = None if self.entry else self.case_view
        private = self.blanked or bool(case_view and case_view.with_patient)
        for name, action in self.menu_actions.items():
            allowed = (
                case_view.allows(name) if case_view and not self._being_replaced else name in WITHOUT_CASE
            )
            action.setEnabled(name in ("blank", "quit") if self.blanked else allowed)
        self._pages.setCurrentWidget(
            self._blank if self.blanked else self.entry or case_view or self.start_page
        )
        self._pages.setEnabled(not self._being_replaced)
        self.menuBar().setVisible(not private)
        self.status.setVisible(not self.blanked)
        self._show_notice()
        self.research.put_away(private)
        self.setWindowModified(bool(self.case_view and self.case_view.session.unsaved))
        if case_view:
            case_view.refresh()

    def _show_notice(self) -> None:
        # An earlier message may name another patient's file.
        with_patient = self.case_view and self.case_view.with_patient and not self.entry
        is_withheld = self.blanked or (with_patient and not self._said_to_patient)
        self._notice.setVisible(bool(self.message.text()) and not is_withheld)

    def _arrive(self, arrival: opening.Ready | opening.ToImport) -> None:
        from viewer.window.case_view import CaseView
        from viewer.window.import_page import ImportPage

        was_active = self.isActiveWindow()
        if isinstance(arrival, opening.ToImport):
            page = ImportPage(arrival, self.loader, self.loader.started_mesher)
            plan = arrival.plan and replace(arrival.plan, lesion=None)  # The page asks which.
            page.confirmed.connect(
                lambda preview, lesion, inputs: self._submit(
                    lambda progress, mesher: opening.from_case(
                        preview.meshed(progress, mesher), progress, plan, lesion, inputs
                    )
                )
            )
            page.cancelled.connect(self._leave_entry)
            self._set_entry(page)
        elif not self.case_view or self.case_view.files.may_discard(is_earlier=True):
            case_view = CaseView(arrival.opened, self.menu_actions, self.model, arrival.path, arrival.lesion)
            case_view.files.inputs += arrival.inputs
            self._set_case_view(case_view)
            self._set_entry(None)
            self.loader.get_ready()
        else:
            self.status.tell("The new case was NOT opened. The earlier one stays open.")
        if was_active:  # Qt reopens a window when it gets its first OpenGL view.
            self.activateWindow()

    def _set_entry(self, page: QWidget | None) -> None:
        if old := self.entry:
            if hasattr(old, "views"):
                old.views.shut_down()
            self._discard(old)
        self.entry = page
        if page:
            self._pages.addWidget(page)
        self._refresh()
        (page or self.case_view or self.start_page).setFocus()

    def _set_case_view(self, case_view: "CaseView | None") -> None:
        old, self.case_view = self.case_view, None
        if old:
            old.shut_down()
            self.status.progress.forget(old.quick, old.slow, old.writer)
            self.status.clearMessage()
            self._discard(old)
        if case_view:
            self.case_view = case_view
            self._pages.addWidget(case_view)
            self.status.progress.watch(case_view.quick, case_view.slow, case_view.writer)
            case_view.changed.connect(self._refresh)
            case_view.writer.failed.connect(self.complain)
            case_view.files.told.connect(self.status.tell)
            case_view.plan_page.results.refused.connect(self.status.tell)
            case_view.session.advance()
        self._refresh()
        self.research.forget_case()

    def _discard(self, page: QWidget) -> None:
        self._pages.removeWidget(page)
        page.deleteLater()
        # A page and its case refer to each other, and would hold her scan until the collector next came by.
        page.destroyed.connect(self._collecting.start)

    def _leave_entry(self) -> None:
        self.loader.cancel()
        self._set_entry(None)
        self.complain("")

    def _ask_tape(self) -> None:
        from viewer.window.tape_page import TapePage

        self.loader.started_mesher()
        page = TapePage()
        page.confirmed.connect(
            lambda side, measurements: self._submit(partial(opening.from_tape, side, measurements))
        )
        page.edited.connect(self.loader.cancel)
        page.cancelled.connect(self._leave_entry)
        self._leave_entry()
        self._set_entry(page)

    def _ask_file(self, kinds: str = "") -> None:
        if name := QFileDialog.getOpenFileName(self, "Open", "", kinds)[0]:
            self.open_path(Path(name))

    def _close_case(self) -> None:
        if self.case_view and self.case_view.files.may_discard():
            self._set_case_view(None)
            self.complain("")

    def _toggle_blank(self) -> None:
        self.blanked = not self.blanked
        self._refresh()
        self._focus_page()

    def _focus_page(self) -> None:
        (self._blank if self.blanked else self.entry or self.case_view or self.start_page).setFocus()

    def _inspect(self) -> None:
        if self.case_view and (findings := self.case_view.session.fresh):
            self.research.inspect(findings.outcome)

    def _use_model(self, model: str | Path) -> None:
        self.model = model
        if self.case_view:
            self.case_view.session.use_model(model)

    def _stop(self) -> None:
        self.loader.cancel()
        if self.case_view:
            self.case_view.writer.cancel()
            if self.case_view.session.busy:
                self.case_view.session.halt("The simulation was cancelled.")
