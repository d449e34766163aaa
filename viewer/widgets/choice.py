"""A drop-down list that shows words and holds a key for each."""

from collections.abc import Callable, Iterable, Mapping

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox

Options = Mapping[str, str] | Iterable[str]
"""The words for each key, or keys that are shown as they are."""


class Choice(QComboBox):
    def __init__(
        self, name: str, options: Options = (), changed: Callable[[], object] | None = None, width: int = 0
    ) -> None:
        super().__init__(maxVisibleItems=24)
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        if width:
            self.setFixedWidth(width)
        self.offer(options)
        if changed:
            self.currentIndexChanged.connect(lambda _: changed())

    @property
    def key(self) -> str:
        return self.currentData() or ""

    def show_key(self, key: str | None) -> None:
        """The first option stands in for a key that is not offered."""
        self.setCurrentIndex(max(self.findData(key), 0))

    def offer(self, options: Options, chosen: str | None = None) -> None:
        """Refills the list without a signal. Unless another is ``chosen``, the choice stays where it can."""
        chosen = self.key if chosen is None else chosen
        with QSignalBlocker(self):
            self.clear()
            for key in options:
                self.addItem(options[key] if isinstance(options, Mapping) else key, key)
            self.show_key(chosen)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a panel must not change an answer."""
        event.ignore()
