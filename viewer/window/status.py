"""The status bar: what is running, how far it is, and a button to stop it."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from viewer.widgets.layouts import button
from viewer.widgets.style import label
from viewer.widgets.worker import Worker

_TOLD_MS = 8000


class Status(QStatusBar):
    def __init__(self, stop: Callable[[], object]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workers: list[Worker] = []
        self.stage = label(role="quiet", wrap=False)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(160)
        self.stop_button = button("Cancel", stop, "segment")
        self.stop_button.setStyleSheet("padding: 1px 8px")
        self.setFixedHeight(26)
        for widget in (self.stage, self.progress, self.stop_button):
            self.addPermanentWidget(widget)
        # One step follows another within moments, and the bar should not blink between them.
        self._settling = QTimer(self, singleShot=True, interval=120)
        self._settling.timeout.connect(self._show_busy)
        self._show_busy()

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self._workers)

    def watch(self, *workers: Worker) -> None:
        for worker in workers:
            self._workers.append(worker)
            worker.progressed.connect(self._show_progress)
            worker.busy_changed.connect(self._on_busy)

    def forget(self, *workers: Worker) -> None:
        self._workers = [worker for worker in self._workers if worker not in workers]

    def tell(self, text: str) -> None:
        self.showMessage(text, _TOLD_MS)

    def _on_busy(self) -> None:
        self._settling.start()

    def _show_progress(self, fraction: float, stage: str) -> None:
        self.stage.setText(stage)
        self.progress.setValue(round(100 * fraction))
        self._show_busy()

    def _show_busy(self) -> None:
        for widget in (self.stage, self.progress, self.stop_button):
            widget.setVisible(self.busy)
        if not self.busy:
            self.stage.clear()
            self.progress.reset()
