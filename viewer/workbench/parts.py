"""Small parts that the workbench's pages share."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QFileDialog,
    QFrame,
    QLineEdit,
    QWidget,
)

from formats.errors import InputError
from viewer.widgets.layouts import Part, button, column, framed, row
from viewer.widgets.worker import Worker

CSV, PLOT = "Table (*.csv)", "Vector picture (*.svg);;Picture (*.png)"


class WorkbenchPage(QWidget):
    said = Signal(str)
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.worker = Worker(self)
        self.worker.failed.connect(self.failed)

    def ask_to_save(self, name: str, kinds: str) -> Path | None:
        text, kind = QFileDialog.getSaveFileName(self, "Save", name, kinds)
        if not text:
            return None
        path = Path(text)
        if not path.suffix:
            path = path.with_suffix(kind[kind.rindex("*") + 1 : -1] if kind else Path(name).suffix)
            if path.exists():  # The dialog asked about another name.
                self.failed.emit(f"{path.name} exists. To replace it, give its whole name.")
                return None
        return path

    def save(self, name: str, kinds: str, write: Callable[[Path], object]) -> None:
        if path := self.ask_to_save(name, kinds):
            try:
                write(path)
            except InputError as error:
                self.failed.emit(str(error))
            else:
                self.said.emit(f"Saved {path}")


class PathField(QWidget):
    """A path that is typed or browsed for; of a folder unless ``kinds`` of file are given."""

    def __init__(self, name: str, hint: str = "", kinds: str = "") -> None:
        super().__init__()
        self.line = QLineEdit(placeholderText=hint)
        self.line.setAccessibleName(name)
        self._name, self._kinds = name, kinds
        self.setLayout(row(self.line, button("Browse…", self._browse)))

    @property
    def path(self) -> Path | None:
        text = self.line.text().strip().strip('"')
        return Path(text).expanduser() if text else None

    def _browse(self) -> None:
        if self._kinds:
            text = QFileDialog.getOpenFileName(self, self._name, "", self._kinds)[0]
        else:
            text = QFileDialog.getExistingDirectory(self, self._name)
        if text:
            self.line.setText(text)


def canvas(name: str) -> FigureCanvasQTAgg:
    widget = FigureCanvasQTAgg(Figure(layout="constrained"))
    widget.setAccessibleName(name)
    widget.setMinimumSize(240, 120)
    return widget


def card(*parts: Part) -> QFrame:
    return framed(column(*parts, margin=10))
