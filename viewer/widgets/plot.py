"""A matplotlib figure inside a side panel, drawn off the GUI thread."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from viewer.widgets.worker import Worker

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Drawing = Callable[["Figure"], None]


class Plot(QWidget):
    """As wide as its panel, and of a fixed height so that the panel scrolls instead of squeezing it."""

    def __init__(self, height_px: int) -> None:
        super().__init__()
        self.worker = Worker(self)
        self.figure: Figure | None = None
        self._drawing: Drawing | None = None
        self._picture, self._failure, self._size = QImage(), "", QSize()
        self.setFixedHeight(height_px)
        self.setMinimumWidth(240)
        self.worker.failed.connect(lambda failure: self._show(None, QImage(), failure))

    def show_drawing(self, drawing: Drawing) -> None:
        """The old picture goes at once, so that it never stands beside the new one's words."""
        self.worker.cancel()
        self._drawing, self._size = drawing, QSize()
        self._show(None, QImage())
        self._render()

    def showEvent(self, event: QEvent) -> None:
        self._render()

    def resizeEvent(self, event: QEvent) -> None:
        self._render()

    def paintEvent(self, event: QEvent) -> None:
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._picture)
            painter.drawText(self.rect(), Qt.TextFlag.TextWordWrap, self._failure)

    def _render(self) -> None:
        drawing, size, ratio = self._drawing, self.size(), self.devicePixelRatioF()
        if drawing and self.isVisible() and size != self._size:
            self._size = size
            self.worker.submit(lambda _: _rendered(drawing, size, ratio), lambda made: self._show(*made))

    def _show(self, figure: "Figure | None", picture: QImage, failure: str = "") -> None:
        self.figure, self._picture, self._failure = figure, picture, failure
        self.update()


def _rendered(drawing: Drawing, size: QSize, ratio: float) -> tuple["Figure", QImage]:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure((size.width() / 100, size.height() / 100), dpi=100 * ratio, layout="constrained")
    canvas = FigureCanvasAgg(figure)
    drawing(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())
    picture = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888).copy()
    picture.setDevicePixelRatio(ratio)
    return figure, picture
