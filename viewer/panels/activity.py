"""A panel's work in the background: the buttons that start it, its progress, and why it failed."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QProgressBar, QPushButton, QWidget

from formats.errors import InputError
from viewer.widgets.layouts import button, column, row, shares
from viewer.widgets.style import label
from viewer.widgets.worker import Worker, in_words

MODEL_FILES = "Models (*.model);;All files (*)"


class Activity(QWidget):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.worker = worker
        self.buttons: list[QPushButton] = []
        self.message, self.stop_button = label(role="warning"), button("Stop", worker.cancel)
        self._bar, self._running = QProgressBar(), QWidget()
        self._running.setLayout(shares(row(self._bar, self.stop_button), 1))
        self.setLayout(column(self.message, self._running))
        worker.failed.connect(self.say)
        worker.busy_changed.connect(self._show_busy)
        worker.progressed.connect(lambda fraction, stage: self._bar.setValue(round(100 * fraction)))
        self.say("")
        self._show_busy(False)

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
        self.message.setText(message)
        self.message.setVisible(bool(message))

    def ask_file(self, title: str, kinds: str) -> Path | None:
        return _path(QFileDialog.getOpenFileName(self, title, "", kinds)[0])

    def ask_files(self, title: str, kinds: str) -> list[Path]:
        return list(map(Path, QFileDialog.getOpenFileNames(self, title, "", kinds)[0]))

    def ask_folder(self, title: str) -> Path | None:
        return _path(QFileDialog.getExistingDirectory(self, title))

    def ask_where_to_save(self, title: str, name: str, kinds: str) -> Path | None:
        return _path(QFileDialog.getSaveFileName(self, title, name, kinds)[0])

    def _show_busy(self, busy: bool) -> None:
        self._bar.setValue(0)
        self._running.setVisible(busy)
        for each in self.buttons:
            each.setEnabled(not busy)


def _path(name: str) -> Path | None:
    return Path(name) if name else None
