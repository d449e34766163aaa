"""A diagram of the breast as seen facing her, on which a quadrant is picked."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from meshing.scan import Side
from simulate.body.site import Quadrant, quadrant_of_hour
from viewer.widgets.style import ACCENT, INK, QUIET

_RADIUS_PX = 50
_RIM_MM = 100.0  # The diagram is not to scale; this far from the nipple is its edge.
_MIDDLE_HOURS = (1.5, 4.5, 7.5, 10.5)
_STEPS = {
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Down: 1,
    Qt.Key.Key_Space: 1,
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Up: -1,
}


class ClockFace(QWidget):
    chosen = Signal(str)

    def __init__(self, side: Side) -> None:
        super().__init__()
        self._hours = {quadrant_of_hour(side, hour): hour for hour in _MIDDLE_HOURS}
        self.quadrant: Quadrant | None = None
        self._tumor: tuple[float, float] | None = None
        self.setFixedSize(132, 132)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Quadrant")
        self.setToolTip(f"Her {side} breast, as you face her. Click a quadrant, or use the arrow keys.")

    def show_place(
        self, quadrant: Quadrant | None, hour: float | None = None, from_nipple_mm: float | None = None
    ) -> None:
        self.quadrant = quadrant
        self._tumor = (
            None if hour is None or from_nipple_mm is None else (hour, min(from_nipple_mm / _RIM_MM, 1))
        )
        self.update()

    def position_of(self, hour: float, reach: float = 0.6) -> QPointF:
        angle = hour * math.pi / 6
        return QRectF(self.rect()).center() + QPointF(math.sin(angle), -math.cos(angle)) * (
            reach * _RADIUS_PX
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        gaps = {
            name: (self.position_of(hour) - event.position()).manhattanLength()
            for name, hour in self._hours.items()
        }
        self.chosen.emit(min(gaps, key=gaps.__getitem__))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            names = list(self._hours)
            self.chosen.emit(names[(names.index(self.quadrant) + step) % 4 if self.quadrant else 0])
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        centre = self.position_of(0, 0)
        disc = QRectF(centre.x() - _RADIUS_PX, centre.y() - _RADIUS_PX, 2 * _RADIUS_PX, 2 * _RADIUS_PX)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = self.font()
            font.setPixelSize(10)
            painter.setFont(font)
            for name, hour in self._hours.items():
                painter.setPen(QPen(QColor("#e08a00" if self.hasFocus() else "#c5ccd5"), 1))
                painter.setBrush(QColor(ACCENT if name == self.quadrant else "#f6f1ec"))
                painter.drawPie(disc, round(16 * (45 - 30 * hour)), 16 * 90)
                self._write(
                    painter, self.position_of(hour), name, "#ffffff" if name == self.quadrant else INK
                )
            for mark in (12, 3, 6, 9):
                self._write(painter, self.position_of(mark, 1.17), str(mark), QUIET)
            painter.setPen(QPen(QColor("#ffffff"), 1.5))
            painter.setBrush(QColor("#c4a596"))
            painter.drawEllipse(centre, 6, 6)
            if self._tumor:
                painter.setBrush(QColor("#cc2938"))
                painter.drawEllipse(self.position_of(*self._tumor), 5.5, 5.5)

    @staticmethod
    def _write(painter: QPainter, at: QPointF, text: str, color: str) -> None:
        painter.setPen(QColor(color))
        painter.drawText(QRectF(at.x() - 20, at.y() - 8, 40, 16), Qt.AlignmentFlag.AlignCenter, text)
