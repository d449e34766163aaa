"""A panel's work in the background: the buttons that start it, its progress, and why it failed."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QPushButton, QWidget

from formats.errors import InputError
from viewer.widgets.controls import say
from viewer.widgets.layouts import button, column
from viewer.widgets.progress import ProgressRow
from viewer.widgets.style import label
from viewer.widgets.worker import Worker, in_words

MODEL_FILES = "Models (*.model);;All files (*)"


class Activity(QWidget):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.worker = worker
        self.buttons: list[QPushButton] = []
        self.message, self.progress = label(role="warning"), ProgressRow(worker.cancel)
        self.setLayout(column(self.message, self.progress))
        self.progress.watch(worker)
        worker.failed.connect(self.say)
        worker.busy_changed.connect(self._show_busy)
        self.say("")

    def button(self, text: str, action: Callable[[], None]) -> QPushButton:
        """It is off while work runs, since a new request would cancel what may be minutes of training."""

        def attempt() -> None:
            self.say("")
            try:
                action()
            except (InputError, MemoryError) as error:
                self.say(in_words(error))

        self.buttons.append(button(text, attempt))
        return self.buttons[-1]

    def say(self, message: str) -> None:
        say(self.message, message)

    def ask_file(self, title: str, kinds: str) -> Path | None:
        return _path(QFileDialog.getOpenFileName(self, title, "", kinds)[0])

    def ask_files(self, title: str, kinds: str) -> list[Path]:
        return list(map(Path, QFileDialog.getOpenFileNames(self, title, "", kinds)[0]))

    def ask_folder(self, title: str) -> Path | None:
        return _path(QFileDialog.getExistingDirectory(self, title))

    def ask_where_to_save(self, title: str, name: str, kinds: str) -> Path | None:
        return _path(QFileDialog.getSaveFileName(self, title, name, kinds)[0])

    def _show_busy(self, busy: bool) -> None:
        for each in self.buttons:
            each.setEnabled(not busy)


def _path(name: str) -> Path | None:
    return Path(name) if name else None
