"""What is running, how far it is, and a button to stop it."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from viewer.widgets.layouts import button, row
from viewer.widgets.style import label
from viewer.widgets.worker import Worker

_TOLD_MS = 8000


class ProgressRow(QWidget):
    """It shows only while one of its workers is busy."""

    def __init__(self, stop: Callable[[], object]) -> None:
        super().__init__()
        self._workers: list[Worker] = []
        self._stage, self._bar = label(role="quiet", wrap=False), QProgressBar(textVisible=False)
        self._stage.setMinimumWidth(1)
        self._bar.setFixedWidth(160)
        self.stop_button = button("Cancel", stop, "segment")
        self.stop_button.setStyleSheet("padding: 1px 8px")
        self.setLayout(row(None, self._stage, self._bar, self.stop_button))
        # One step follows another within moments, and the bar should not blink between them.
        self._settling = QTimer(self, singleShot=True, interval=120)
        self._settling.timeout.connect(self._show_busy)
        self.hide()

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self._workers)

    def watch(self, *workers: Worker) -> None:
        for worker in workers:
            self._workers.append(worker)
            worker.progressed.connect(self._show_progress)
            worker.busy_changed.connect(self._settle)

    def forget(self, *workers: Worker) -> None:
        self._workers = [worker for worker in self._workers if worker not in workers]

    def _settle(self) -> None:
        self._settling.start()

    def _show_progress(self, fraction: float, stage: str) -> None:
        self._stage.setText(stage)
        self._bar.setValue(round(100 * fraction))
        self._show_busy()

    def _show_busy(self) -> None:
        self.setVisible(self.busy)
        if not self.busy:
            self._stage.clear()
            self._bar.reset()


class StatusBar(QStatusBar):
    def __init__(self, stop: Callable[[], object]) -> None:
        super().__init__(sizeGripEnabled=False)
        self.progress = ProgressRow(stop)
        self.addPermanentWidget(self.progress)
        self.setFixedHeight(26)

    @property
    def busy(self) -> bool:
        return self.progress.busy

    def tell(self, text: str) -> None:
        self.showMessage(text, _TOLD_MS)
