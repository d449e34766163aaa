"""A labelled colour bar."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from viewer.scenes.colors import ColorScale
from viewer.widgets.style import QUIET


class Legend(QWidget):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.scale: ColorScale | None = None
        self.setFixedHeight(46)
        self.setMinimumWidth(240)

    def show_scale(self, scale: ColorScale | None) -> None:
        self.scale = scale
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (scale := self.scale):
            return
        bar = QRectF(14, 18, self.width() - 28, 10)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for stop, color in enumerate(scale.colors(np.linspace(scale.low, scale.high, 17))):
            gradient.setColorAt(stop / 16, QColor.fromRgbF(*color))
        centred = Qt.AlignmentFlag.AlignCenter
        with QPainter(self) as painter:
            painter.fillRect(bar, gradient)
            painter.setPen(QColor(QUIET))
            painter.drawText(
                QRectF(0, 0, self.width(), 16), centred, scale.title + f" ({scale.unit})" * bool(scale.unit)
            )
            for tick in scale.ticks():
                x = bar.left() + bar.width() * (tick - scale.low) / ((scale.high - scale.low) or 1.0)
                painter.drawText(QRectF(x - 30, 30, 60, 16), centred, f"{tick:g}")
