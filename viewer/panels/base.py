"""What the window expects of a side panel."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from viewer.widgets.worker import Worker


class SidePanel(QWidget):
    """A panel about 420 pixels wide. The window builds it when it is first opened."""

    edited = Signal()
    """The user changed something that ``state`` holds."""
    shared_edited = Signal(object, object)
    """The user typed another age or tumor size here: years and millimetres, or None where missing."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.worker = Worker(self)

    def show_shared(self, age_years: float | None, tumor_mm: float | None) -> None:
        """Take over the case's age and tumor size, without emitting a signal."""

    def state(self) -> dict[str, Any]:
        """What is saved with the case, as JSON values and without paths."""
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        """Show a saved ``state``, without emitting a signal. An empty one clears the panel."""

    @property
    def is_busy(self) -> bool:
        return any(worker.busy for worker in self.findChildren(Worker))

    def shut_down(self) -> None:
        for worker in self.findChildren(Worker):
            worker.close()
