"""The share of the breast that is removed, against the 10 % and 20 % marks."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from planner.plan import MOST_PERCENT
from viewer.model.wording import SHARE_BASIS
from viewer.widgets.style import ACCENT, INK, QUIET, RULE

MARKS_PERCENT = (10, 20)


class ShareGauge(QWidget):
    """One colour throughout: the marks inform a choice, and rule nobody out."""

    def __init__(self) -> None:
        super().__init__()
        self.percent: float | None = None
        self.setFixedHeight(32)
        self.setToolTip(SHARE_BASIS)

    def show_share(self, percent: float | None) -> None:
        self.percent = percent
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        per_percent = self.width() / MOST_PERCENT
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for color, percent in ((RULE, MOST_PERCENT), (ACCENT, self.percent or 0)):
                painter.setBrush(QColor(color))
                painter.drawRoundedRect(QRectF(0, 4, percent * per_percent, 8), 4, 4)
            for mark in MARKS_PERCENT:
                x = round(mark * per_percent) + 0.5
                painter.setPen(QColor(INK))
                painter.drawLine(QPointF(x, 1), QPointF(x, 15))
                painter.setPen(QColor(QUIET))
                painter.drawText(QRectF(x - 30, 16, 60, 16), Qt.AlignmentFlag.AlignCenter, f"{mark} %")
